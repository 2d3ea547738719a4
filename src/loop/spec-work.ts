import { bullets, clip, lines, oneLine } from '../diagnostics/text.ts';
import type { Spec } from '../plan/specs/spec.ts';
import { nextTask, openTasks, type SpecTask } from '../plan/specs/tasks.ts';

export interface Parked {
  key: string;
  task: string;
  question: string;
}

/** How far a loop has come through its spec. It grows with the spec, and not with the run. */
export interface SpecWork {
  /** The keys of the ticked tasks. */
  done: string[];
  parked: Parked[];
}

export const doneKeys = ({ tasks }: Spec): string[] =>
  tasks.filter(({ status }) => status === 'done').map(({ key }) => key);

export interface Advance {
  work: SpecWork;
  /** The keys of the tasks that were ticked in this iteration. */
  ticked: string[];
  /** Why the loop must pause: only parked tasks are left, or the agent's question is about no task. */
  blocked: string | null;
}

/** What an iteration did to the spec. A question parks the task that it names, else the one at hand. Pure. */
export function advance(before: SpecWork, spec: Spec, withOptional: boolean, questions: string[]): Advance {
  const open = openTasks(spec.tasks, withOptional);
  const parked = before.parked.filter(({ key }) => open.some((task) => task.key === key));
  const next = () => nextTask(spec.tasks, withOptional, parked);
  const atHand = next();
  const general: string[] = [];
  for (const question of questions) {
    const task = open.find((each) => isNamedIn(question, each)) ?? atHand;
    const known = parked.find(({ key }) => key === task?.key);
    if (!task) general.push(question);
    else if (!known) parked.push({ key: task.key, task: oneLine(task.text, 120), question: clip(question, 600) });
    else if (!known.question.includes(question))
      parked.splice(parked.indexOf(known), 1, { ...known, question: clip(`${known.question} ${question}`, 600) });
  }
  const done = doneKeys(spec);
  const stuck = general.length > 0 || (parked.length > 0 && !next());
  return {
    work: { done, parked },
    ticked: done.filter((key) => !before.done.includes(key)),
    blocked: stuck
      ? lines(...general, parked.length > 0 && `\n${questionsText(parked)}`) || 'It gave no reason.'
      : null,
  };
}

/** "Task 2", "2:" or "2.1" at its start. In "2 ways to do this", the number is no task's. */
const NAMING = /^[\s*`(]*(?:(?:task|任[务務])\s*#?([a-z]*-?[\d.]*\d)|(\d+(?:\.\d+)+|[a-z]+-?\d+|\d+(?=\**[:.)])))/i;

function isNamedIn(question: string, { number }: SpecTask): boolean {
  const [, worded, bare] = NAMING.exec(question.normalize('NFKC')) ?? [];
  return (worded ?? bare)?.toUpperCase() === number;
}

const questionsText = (parked: Parked[]): string => bullets(parked.map(({ task, question }) => `${task}: ${question}`));
