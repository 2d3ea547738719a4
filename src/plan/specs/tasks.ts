// Reads a spec's task list, compares the wording of tasks, and picks the next one to work on.

import { type Diagnostic, warning } from '../../diagnostics/diagnostic.ts';
import { listUpTo } from '../../diagnostics/text.ts';
import type { Progress } from '../../markdown/checklist.ts';
import { digest } from '../../workspace/read.ts';
import { wordsOf } from '../plan.ts';

export interface SpecTask {
  /** Names it across ticks, notes and renumbering. */
  key: string;
  /** As written, such as `2.1` or `T014`. */
  number: string | null;
  /** With its number. */
  text: string;
  /** The lines below it that are not tasks. */
  details: string[];
  heading: string;
  status: Progress;
  /** Kiro's `[ ]*`, on it or on a task above it. */
  optional: boolean;
  /** The task that it is indented under or, as in Kiro's flat lists, numbered under. */
  parent: string | null;
  line: number;
  /** A story's notes, which the agent may rewrite. */
  notes?: string;
}

/** Check marks, and the bullet and box at the start of a line. */
const MARKS = /([✅✔☑✓√])|\uFE0F|^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+(?:\[.?\])?|\[.?\])/gmu;

/** The words, whatever is ticked, check-marked or formatted. */
export const gistOf = (text: string): string => wordsOf(text.replace(MARKS, ''));

/** What is struck out or commented out is no longer asked for. */
export const withoutStruckOut = (text: string): string => text.replace(/~~[\s\S]*?~~|<!--[\s\S]*?-->/g, '');

/** The rest of the line on which `text` has said all of `original`. Undefined if it starts otherwise. */
export function noteAfter(original: string, text: string): string | undefined {
  const wanted = gistOf(original).replace(/[.。:：]$/, '');
  // A check mark sets off a note, so it leaves a sign that `wordsOf` passes over.
  const marked = text.replace(MARKS, (_, check) => (check ? '+' : ''));
  if (!wordsOf(marked).startsWith(wanted)) return undefined;
  let end = 0;
  for (const unit of wanted.split('')) end = marked.indexOf(unit, end) + 1;
  return marked.slice(end).split('\n', 1)[0]?.trim();
}

/** A note is set off from its sentence. Words that carry the sentence on, such as "if that is easy", change it. */
export const isNote = (rest: string): boolean =>
  !/^[*_\s]*[\p{L}\p{N},，、]/u.test(rest) || /^[*_\s]*(done|completed?|已?完成)/i.test(rest);

const WAIVER =
  /^\P{L}*(?:(?:skip(?:ped)?|deferred|postponed|later|optional|n\/a|not (?:needed|required|applicable|done|implemented)|won['’]?t|wontfix|cancell?ed|obsolete|out of scope|if|unless|except)\b(?![-./_]\w)|已?(?:跳过|推迟|延后|取消)|暂不|暂缓|可选|不需要|不适用)/iu;

/**
 * Whether a note drops its task. Only its first word counts:
 * "(12 pass, 1 skipped)" is a report, and "(skipped)" drops the task.
 */
export const waives = (note: string): boolean => WAIVER.test(note);

/** Line by line, code fences and comments included, because that is how OpenSpec counts. */
const TASK = /^([ \t\u3000]*)(?:[-*+]|\d+[.)])\s*\[\s*([^\s\]]?)\s*\](?!\()(\\?\*(?!\*|\S+\*))?\s*(.*)$/;
const NUMBER = /^(?:[*\s✅✔☑✓]|\uFE0F)*(\d+(?:\.\d+)*|[A-Z]{1,4}-?\d+)\**(?:[.、:：]\**\s*|\s+|(?=\p{sc=Han}))/u;
const STATUSES: Record<string, Progress> = { x: 'done', X: 'done', '-': 'active', '/': 'active' };

export const unnumbered = (text: string): string => text.replace(NUMBER, '');

const widthOf = (indent: string) => indent.replaceAll('\t', '    ').length;

/** Gives each task of one list its key, in order. Tasks that read alike get different ones. */
export function keyMaker(): (text: string) => string {
  const seen = new Map<string, number>();
  return (text) => {
    const words = gistOf(unnumbered(text));
    seen.set(words, (seen.get(words) ?? 0) + 1);
    return digest(`${words}\0${seen.get(words)}`).slice(0, 8);
  };
}

/** A box on one of the lines in `examples` is only text. */
export function parseTasks(markdown: string, examples?: Set<number>): SpecTask[] {
  const tasks: SpecTask[] = [];
  const keyFor = keyMaker();
  let above: { task: SpecTask; indent: number }[] = [];
  let [heading, fenced] = ['', false];
  markdown.split('\n').forEach((source, index) => {
    const [, space = '', mark = '', star, written] = TASK.exec(source) ?? [];
    if (/^\s*(```|~~~)/.test(source)) fenced = !fenced;
    if (written === undefined || examples?.has(index + 1)) {
      const title = fenced ? undefined : /^#{1,6}\s*(\S.*)/.exec(source)?.[1];
      const indent = widthOf(/^\s*/.exec(source)?.[0] ?? '');
      if (title) [heading, above] = [title.trim(), []];
      else if (source.trim()) above.findLast((outer) => outer.indent < indent)?.task.details.push(source.trim());
      return;
    }
    const [text, indent] = [written.trim(), widthOf(space)];
    above = above.filter((outer) => outer.indent < indent);
    const outer = above.at(-1)?.task;
    const number = NUMBER.exec(text)?.[1] ?? null;
    const parent = outer ?? tasks.findLast((each) => each.heading === heading && number?.startsWith(`${each.number}.`));
    const task: SpecTask = {
      key: keyFor(text),
      number,
      text,
      details: [],
      heading,
      status: STATUSES[mark] ?? 'open',
      optional: star !== undefined || (outer?.optional ?? false),
      parent: parent?.key ?? null,
      line: index + 1,
    };
    tasks.push(task);
    above.push({ task, indent });
  });
  return tasks;
}

const LOOKS_OPEN = /^\s*(?:#+|>\s*[-*+]|[-*+•·－＊]|\d+[.)、．）])?\s*(?:[[［【]\s?[\]］】]|[☐□⬜])\s*[^\s(]/u;

/** Names the lines that a person would take for open tasks, and that are not counted. */
export function warnOfUncounted(
  markdown: string,
  file: string,
  diagnostics: Diagnostic[],
  examples?: Set<number>,
): void {
  const uncounted = markdown
    .split('\n')
    .flatMap((line, index) =>
      LOOKS_OPEN.test(line) && !TASK.test(line) && !examples?.has(index + 1) ? index + 1 : [],
    );
  if (uncounted.length === 0) return;
  const message = `These lines look like tasks, and are not counted or worked on: ${listUpTo(uncounted.map(String), 8)}.`;
  const fix = 'Start each with "- [ ] ", in ASCII.';
  diagnostics.push(warning('not-a-task', message, { file, line: uncounted[0], fix }));
}

/** The tasks that must still be ticked. */
export const openTasks = (tasks: SpecTask[], withOptional: boolean): SpecTask[] =>
  tasks.filter(({ status, optional }) => status !== 'done' && (withOptional || !optional));

/** Whether its work is its children's. Kiro hangs optional tests under tasks that are work themselves. */
export const isGroup = ({ key, optional }: SpecTask, tasks: SpecTask[]): boolean =>
  tasks.some((child) => child.parent === key && child.optional === optional);

/** What to work on: a task in progress, else the first. A group waits for its children, and a parked task for the user. */
export function nextTask(tasks: SpecTask[], withOptional: boolean, parked: { key: string }[]): SpecTask | undefined {
  const open = openTasks(tasks, withOptional);
  const byKey = new Map(tasks.map((task) => [task.key, task]));
  const lineage = (task?: SpecTask): SpecTask[] => (task ? [task, ...lineage(byKey.get(task.parent ?? ''))] : []);
  const isParked = ({ key }: SpecTask) => parked.some((each) => each.key === key);
  const waits = (task: SpecTask) => isGroup(task, tasks) && open.some(({ parent }) => parent === task.key);
  const ready = open.filter((task) => !lineage(task).some(isParked) && !waits(task));
  return (
    ready.find(({ status }) => status === 'active') ??
    ready.find((task) => lineage(task).some(({ status }) => status === 'active')) ??
    ready[0]
  );
}
