// What the model is told about the spec: the next task and its requirements, never the whole.
import { bullets, clip, lines, paragraphs, some } from '../diagnostics/text.ts';
import { rank } from '../memory/notes/search.ts';
import { namedBy, type Requirement } from '../plan/specs/requirements.ts';
import { type Spec, tallyOf } from '../plan/specs/spec.ts';
import { nextTask, openTasks, type SpecTask } from '../plan/specs/tasks.ts';
import type { Parked } from './spec-work.ts';

const MAX_REQUIREMENTS_TEXT = 6000;
const MAX_DETAILS = 3000;
const MAX_MATCHED = 3;

export interface Links {
  named: Requirement[];
  /** These only share words with the task. OpenSpec's tasks name no requirement, and Spec Kit's only their story. */
  near: Requirement[];
}

/** `FR-` for `FR-004`, and nothing for `2.3`. Undefined for a title. */
const seriesOf = ({ id }: Requirement) => /^([A-Z]*-?)[\d.]+[a-z]?$/.exec(id)?.[1];

/** Finds the requirements of a spec's tasks. */
export function linksIn({ tasks, requirements }: Spec): (task: SpecTask) => Links {
  const namedByKey = new Map(tasks.map((task) => [task.key, namedBy(task, requirements)]));
  // Where tasks refer to a series by number, a task with no such reference means none of it.
  const inUse = new Set([...namedByKey.values()].flat().flatMap((each) => seriesOf(each) ?? []));
  return (task) => {
    const named = [task.key, task.parent].map((key) => namedByKey.get(key ?? '')).find((found) => found?.length) ?? [];
    const candidates = requirements.filter((each) => {
      const series = seriesOf(each);
      return series === undefined ? named.length === 0 : !inUse.has(series);
    });
    const ranked = rank(candidates, [task.text, ...task.details].join('\n'));
    const near = ranked.filter(({ score }) => score >= (ranked[0]?.score ?? 0) / 2).slice(0, MAX_MATCHED);
    return { named, near: near.map(({ item }) => item) };
  };
}

export function assignmentText(spec: Spec, withOptional: boolean, parked: Parked[]): string {
  const { done, total } = tallyOf(spec);
  const task = nextTask(spec.tasks, withOptional, parked);
  const more = spec.documents.length > 0 && `When you need more, read ${some(spec.documents, 12)}.`;
  if (!task) {
    const isOver = openTasks(spec.tasks, withOptional).length === 0;
    return lines(
      isOver && 'Every required task is ticked. Check the result against the requirements, and then promise.',
      more,
    );
  }
  const parent = spec.tasks.find(({ key }) => key === task.parent);
  const { named, near } = linksIn(spec)(task);
  const waiting = parked.map((each) => each.task);
  const rules = [
    'Do this task, tick its box (`[x]`) once it is really done, and stop: the next one follows. Tick a parent along with its last child, if its own details are done too.',
    'You may add tasks. Never remove, reword or soften a task or a requirement, and do not archive the spec.',
    'If a task needs the user or cannot be done, leave it unticked and ask in `<blocked>…</blocked>`, starting with its number if it is not this one. It is then parked, and the others go on.',
    !withOptional && spec.tasks.some(({ optional }) => optional) && 'Skip the optional tasks, marked `[ ]*`.',
    waiting.length > 0 && `Parked until the user answers: ${some(waiting, 10)}.`,
  ];
  return paragraphs(
    lines(
      `## Next task (${done} of ${total} done; ${spec.tasksFile}:${task.line})`,
      task.text,
      clip(task.details.join('\n'), MAX_DETAILS),
      (parent || task.heading) && `It is part of: ${parent?.text ?? task.heading}`,
      parent && clip(parent.details.join('\n'), MAX_DETAILS),
    ),
    requirementsText('## The requirements that it refers to', named),
    requirementsText('## The requirements closest to it in wording', near),
    bullets(rules.filter((rule) => rule !== false)),
    more,
  );
}

function requirementsText(title: string, requirements: Requirement[]): string {
  if (requirements.length === 0) return '';
  const texts = requirements.map(({ context, text }, at) =>
    lines(context !== requirements[at - 1]?.context && context, text),
  );
  return paragraphs(title, clip(paragraphs(...texts), MAX_REQUIREMENTS_TEXT));
}
