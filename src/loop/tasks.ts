// Works through a spec: which task is next, what the agent is told about it, and what the report says of it.
import type { Finding } from '../checks/finding.ts';
import type { Settings } from '../config/schema.ts';
import { type Diagnostic, isError } from '../diagnostics/diagnostic.ts';
import { bullets, clip, code, lines, listUpTo, oneLine, paragraphs } from '../diagnostics/text.ts';
import { rank } from '../memory/notes/search.ts';
import { howToTick, isPrd } from '../plan/specs/checklist.ts';
import { excerptOf, excerptsOf } from '../plan/specs/documents.ts';
import type { NamedList } from '../plan/specs/named-lists.ts';
import { namedBy, type Requirement } from '../plan/specs/requirements.ts';
import { type FullSpec, fileOf, isOneFile, readSpec, type Spec, tallyOf } from '../plan/specs/spec.ts';
import { isGroup, lineageIn, nextTask, openTasks, type SpecTask } from '../plan/specs/tasks.ts';
import { folderOf } from '../sessions/folders.ts';
import { taskList } from '../sessions/tasks.ts';
import { logFailure } from '../workspace/log.ts';
import { displayPath } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Attempts, judgeAttempts, withAttempt } from './attempts.ts';
import { readKeptTasks } from './runs.ts';
import type { JournalEntry, Loop } from './state.ts';

const MAX_REQUIREMENTS_TEXT = 6000;
const MAX_DETAILS = 3000;
const MAX_CONTEXT = 3000;
const MAX_MATCHED = 3;

/** A task that is set aside until the user answers the agent's question. */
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
  attempts?: Attempts[];
}

export const doneKeys = ({ tasks }: Spec): string[] =>
  tasks.filter(({ status }) => status === 'done').map(({ key }) => key);

export interface Advance {
  work: SpecWork;
  /** The keys of the tasks that were ticked in this iteration. */
  ticked: string[];
  /** Why the loop must pause: only parked tasks are left, or the agent's question is about no task. */
  blocked: string | null;
  warnings: Finding[];
}

/** What the agent did in an iteration. */
interface Effort {
  questions: string[];
  /** The paths that it changed. Null if it did nothing, which is a stall of the loop and not the task's fault. */
  changed: string[] | null;
}

/** What an iteration did to the spec. A question parks the task that it names, else the current one. Pure. */
export function advance(
  before: SpecWork,
  spec: Spec,
  withOptional: boolean,
  { questions, changed }: Effort,
  settings: Settings,
): Advance {
  const open = openTasks(spec.tasks, withOptional);
  const parked = before.parked.filter(({ key }) => open.some((task) => task.key === key));
  const next = () => nextTask(spec.tasks, withOptional, parked);
  const current = next();
  const general: string[] = [];
  for (const question of questions) {
    // Each of a spec's task files may have a task of that number.
    const named = open.filter((each) => isNamedIn(question, each));
    const task = named.find(({ file }) => file === current?.file) ?? named[0] ?? current;
    const known = parked.find(({ key }) => key === task?.key);
    if (!task) general.push(question);
    else if (!known) parked.push({ key: task.key, task: oneLine(task.text, 120), question: clip(question, 600) });
    else if (!known.question.includes(question))
      parked.splice(parked.indexOf(known), 1, { ...known, question: clip(`${known.question} ${question}`, 600) });
  }
  const done = doneKeys(spec);
  const ticked = done.filter((key) => !before.done.includes(key));
  const attempts = new Map(before.attempts?.map((each) => [each.key, each]));
  const warnings: Finding[] = [];
  if (current && changed && ticked.length === 0 && next() === current) {
    const tried = withAttempt(attempts.get(current.key), current.key, changed);
    attempts.set(current.key, tried);
    const { question, warnings: found } = judgeAttempts(tried, current, fileOf(spec, current), settings);
    warnings.push(...found);
    if (question) parked.push({ key: current.key, task: oneLine(current.text, 120), question });
  }
  // A ticked step is progress on every task above it.
  const advanced = spec.tasks.filter(({ key }) => ticked.includes(key)).flatMap(lineageIn(spec.tasks));
  for (const { key } of [...advanced, ...parked]) attempts.delete(key);
  const counted = open.flatMap(({ key }) => attempts.get(key) ?? []);
  const stuck = general.length > 0 || (parked.length > 0 && !next());
  return {
    work: { done, parked, ...(counted.length > 0 && { attempts: counted }) },
    ticked,
    warnings,
    blocked: stuck
      ? lines(...general, parked.length > 0 && `\n${questionsText(parked)}`) || 'It gave no reason.'
      : null,
  };
}

/** "Task 2", "2:" or "2.1" at its start. In "2 ways to do this", the number is no task's. */
const NAMING = /^[\s*`(]*(?:(?:task|任[务務])\s*#?([a-z]*-?[\d.]*\d)|(\d+(?:\.\d+)+|[a-z]+-?\d+|\d+(?=\**[:.)])))/i;

function isNamedIn(question: string, { number }: SpecTask): boolean {
  const [, worded, bare] = NAMING.exec(question.normalize('NFKC')) ?? [];
  // A story's id may have any form, such as `AUTH-LOGIN-1`.
  const [firstWord] = /[a-z][\w-]*/i.exec(question) ?? [];
  return [worded ?? bare, firstWord].some((name) => name?.toUpperCase() === number);
}

const questionsText = (parked: Parked[]): string => bullets(parked.map(({ task, question }) => `${task}: ${question}`));

export interface Links {
  named: Requirement[];
  /** These only share words with the task. OpenSpec's tasks name no requirement, and Spec Kit's only their story. */
  near: Requirement[];
}

/** `FR-` for `FR-004`, and nothing for `2.3`. Undefined for a title. */
const seriesOf = ({ id }: Requirement) => /^([A-Z]*-?)[\d.]+[a-z]?$/.exec(id)?.[1];

/** Finds the requirements of a spec's tasks. */
function linksIn({ tasks, requirements }: Spec): (task: SpecTask) => Links {
  const namedByKey = new Map(tasks.map((task) => [task.key, namedBy(task, requirements)]));
  // Where tasks refer to a series by number, a task with no such reference means none of it.
  const inUse = new Set([...namedByKey.values()].flat().flatMap((each) => seriesOf(each) ?? []));
  const lineage = lineageIn(tasks);
  return (task) => {
    const named =
      lineage(task)
        .map(({ key }) => namedByKey.get(key))
        .find((found) => found?.length) ?? [];
    const candidates = requirements.filter((each) => {
      const series = seriesOf(each);
      return series === undefined ? named.length === 0 : !inUse.has(series);
    });
    const ranked = rank(candidates, [task.text, ...task.details].join('\n'));
    const near = ranked.filter(({ score }) => score >= (ranked[0]?.score ?? 0) / 2).slice(0, MAX_MATCHED);
    return { named, near: near.map(({ item }) => item) };
  };
}

/** What the model is told about the spec: the next task and its requirements, never the whole. */
export function assignmentText(spec: FullSpec, withOptional: boolean, parked: Parked[]): string {
  const { done, total } = tallyOf(spec);
  const task = nextTask(spec.tasks, withOptional, parked);
  const more = spec.documents.length > 0 && `When you need more, read ${listUpTo(spec.documents, 12)}.`;
  if (!task) {
    const isOver = openTasks(spec.tasks, withOptional).length === 0;
    return lines(
      isOver &&
        `Every required task is ticked. Check the result against the ${isOneFile(spec) ? 'tasks' : 'requirements'}, and then promise.`,
      more,
    );
  }
  const { named, near } = linksIn(spec)(task);
  const waiting = parked.map((each) => each.task);
  const rules = [
    `Do this task, ${howToTick(spec.tasksFile)} once it is really done, and stop: the next one follows${isPrd(spec.tasksFile) ? ', in the order of priority. You may write in its `notes`.' : '. Tick a parent along with its last child, if its own details are done too.'}`,
    `You may add tasks. Never remove, reword or soften a task or ${isOneFile(spec) ? 'its details' : 'a requirement, and do not archive the spec'}.`,
    'If a task needs the user or cannot be done, leave it unticked and ask in `<blocked>…</blocked>`, starting with its number if it is not this one. It is then parked, and the others go on.',
    !withOptional && spec.tasks.some(({ optional }) => optional) && 'Skip the optional tasks, marked `[ ]*`.',
    waiting.length > 0 && `Parked until the user answers: ${listUpTo(waiting, 10)}.`,
  ];
  return paragraphs(
    `## Next task (${done} of ${total} done; ${fileOf(spec, task)}:${task.line})\n${taskText(spec, task)}`,
    spec.instruction && lines('## What its schema asks for', excerptOf(spec.instruction, MAX_CONTEXT)),
    requirementsText('## The requirements that it refers to', named),
    requirementsText('## The requirements closest to it in wording', near),
    bullets(rules.filter((rule) => rule !== false)),
    more,
  );
}

/** All that its file says about a task: its own text, that of the tasks and headings above it, and where there is more. */
function taskText(spec: FullSpec, task: SpecTask): string {
  const file = fileOf(spec, task);
  const placed = (excerpts: { text: string; line: number }[]) => excerpts.map((each) => ({ ...each, file }));
  const upTo = (text: string, { line }: SpecTask) =>
    lines(clip(text, MAX_DETAILS), text.length > MAX_DETAILS && `[Cut short. Read all of it at ${file}:${line}.]`);
  const bodyOf = (each: SpecTask) =>
    lines(
      each.text,
      upTo(each.details.join('\n'), each),
      ...excerptsOf(placed(spec.contextOf(each).below), MAX_DETAILS),
      each.notes && `Notes: ${upTo(each.notes, each)}`,
    );
  const [, ...parents] = lineageIn(spec.tasks)(task);
  const { above, elsewhere } = spec.contextOf(task);
  const isBare = above.every(({ text }) => /^#.*$/.test(text)) && above.length < 2;
  const others = elsewhere.map(({ text, line }) => `${oneLine(text.replace(/^#+/, ''), 60)} (${file}:${line})`);
  return paragraphs(
    lines(
      bodyOf(task),
      ...parents.map((parent) => `It is part of: ${bodyOf(parent)}`),
      isBare && task.heading && `It is part of: ${task.heading}`,
    ),
    // Quoted, so that the file's headings do not read as this message's own.
    !isBare &&
      lines(
        'Above it, the file says:',
        excerptsOf(placed(above), MAX_CONTEXT)
          .join('\n')
          .replace(/\n{3,}/g, '\n\n')
          .replace(/^/gm, '> '),
      ),
    others.length > 0 && `These passages hold no task, and may bear on it: ${listUpTo(others, 12)}.`,
  );
}

/** Said from the start, so that work which is done and not ticked costs no iteration. */
export const watchedListsText = (lists: NamedList[] = []): string =>
  lines(
    ...lists
      .filter(({ watched }) => watched)
      .map(
        ({ file }) => `Once a task in ${code(file)} is really done, ${howToTick(file)}. Do not remove or reword any.`,
      ),
  );

/** The agent's own task list, now and as the loop found it. */
export function todoOf(workspace: Workspace, { owner, run }: Loop) {
  const found = logFailure(workspace, 'read the task list', () => {
    const list = taskList(folderOf(workspace, owner.id));
    return { file: displayPath(workspace, list.file), now: list.read() };
  });
  return { file: '', now: '', ...found, atStart: readKeptTasks(workspace, run, '0') ?? '' };
}

function requirementsText(title: string, requirements: Requirement[]): string {
  if (requirements.length === 0) return '';
  const texts = requirements.map(({ context, text }, at) =>
    lines(context !== requirements[at - 1]?.context && context, text),
  );
  const whole = paragraphs(...texts);
  const cut = requirements.filter((_, at) => paragraphs(...texts.slice(0, at + 1)).length > MAX_REQUIREMENTS_TEXT);
  const places = cut.map(({ file, line }) => `${file}:${line}`);
  return paragraphs(
    title,
    clip(whole, MAX_REQUIREMENTS_TEXT),
    cut.length > 0 && `[Cut short. Read the rest at ${listUpTo(places, 12)}.]`,
  );
}

export interface TracedTask {
  text: string;
  done: boolean;
  optional: boolean;
  /** The iteration in which it was ticked; null if it is open, or the loop's agent did not tick it. */
  iteration: number | null;
  /** It was ticked in an iteration that changed nothing else. */
  tickedWithoutWork: boolean;
}

export interface Trace {
  tasks: TracedTask[];
  /** `tasks` are indexes into the list above. `named` is false where the link is only by wording. */
  requirements: { id: string; file: string; tasks: { index: number; named: boolean }[] }[];
}

/** From requirements to tasks to iterations. */
export function traceOf(spec: Spec, entries: JournalEntry[]): Trace {
  const ticks = new Map<string, { iteration: number; bare: boolean }>();
  for (const { event, loop } of entries) {
    if (event.type !== 'iteration' || !event.ticks) continue;
    for (const key of event.ticks.keys) ticks.set(key, { iteration: loop.iteration, bare: event.ticks.bare });
  }
  const links = spec.tasks.map(linksIn(spec));
  return {
    tasks: spec.tasks.map((task) => {
      const { key, text, status, optional } = task;
      const tick = status === 'done' ? ticks.get(key) : undefined;
      return {
        text,
        done: status === 'done',
        optional,
        iteration: tick?.iteration ?? null,
        tickedWithoutWork: !isGroup(task, spec.tasks) && (tick?.bare ?? false),
      };
    }),
    requirements: spec.requirements.map((requirement) => ({
      id: requirement.id,
      file: requirement.file,
      tasks: links.flatMap(({ named, near }, index) =>
        [...named, ...near].includes(requirement) ? { index, named: named.includes(requirement) } : [],
      ),
    })),
  };
}

/** Once a spec is archived, the sealed copy and the journal still say what was done. */
export function specNow(workspace: Workspace, sealed: Spec, loop: Loop | undefined, diagnostics?: Diagnostic[]): Spec {
  const problems: Diagnostic[] = [];
  const now = readSpec(workspace, sealed, diagnostics && problems);
  // Warnings about how the tasks are written were given when the spec was sealed.
  diagnostics?.push(...problems.filter(isError));
  if (now.tasks.length > 0) return now;
  return {
    ...sealed,
    tasks: sealed.tasks.map((task) => (loop?.spec?.done.includes(task.key) ? { ...task, status: 'done' } : task)),
  };
}
