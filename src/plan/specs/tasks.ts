// Reads a spec's task list, compares the wording of tasks, and picks the next one to work on.

import { type Diagnostic, warning } from '../../diagnostics/diagnostic.ts';
import { listUpTo } from '../../diagnostics/text.ts';
import type { Progress } from '../../markdown/checklist.ts';
import { outline } from '../../markdown/outline.ts';
import { digest } from '../../workspace/read.ts';
import { wordsOf } from '../plan.ts';
import { askedIn, contextIn, type LooseLine, type TaskList } from './context.ts';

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
  /** Only in a spec with several task files. */
  file?: string;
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

const EXCUSE =
  /^\P{L}*(?:(?:note|status|备注|状态)\P{L}+)?(?:skipped|deferred|postponed|n\/a|not (?:needed|applicable|done|implemented)|won['’]?t (?:do|fix)|已?(?:跳过|推迟|延后)|暂不实现|暂缓)[*_]*\s*(?:$|[:：,，.。()（）—–-](?![*_\s]*(?:\d|none\b|nothing\b))|(?:because|for now|until)\b)/iu;

/** The same for a line below the task, where "Skipped rows are logged" and "Skipped: 0" are reports. */
export const excuses = (line: string): boolean => EXCUSE.test(line);

const boxed = (box: RegExp) =>
  new RegExp(String.raw`^(\s*)(?:[-*+]|\d{1,9}[.)])\s*${box.source}(\\?\*(?!\*|\S+\*))?\s*(.*)`, box.flags);
/** A letter or a digit in brackets is a label or a footnote, such as Spec Kit's `[P]`. */
const TASK = boxed(/\[\s*([xX]|[^\s\]\p{L}\p{N}]?)\s*\](?!\()/u);
/** OpenSpec takes any one UTF-16 unit, so no emoji, unless a link follows. */
const OPENSPEC_TASK = boxed(/\[(?:\s*([^\s\]]?)\s*\](?![([])|\s+\])/);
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

/** As in CommonMark, a comment that opens within a line ends within its paragraph, or is only text. */
const SPAN_OR_COMMENT =
  /(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|<!--(?:(?<=^[ \t]*<!--)[\s\S]*?|(?:(?!\n[ \t]*(?:[-*+]|\d+[.)]|#+)?\s)[\s\S]|\n(?=[ \t]+[^\s\d*+-]))*?)-->/gm;

/** The numbers of the lines in code fences, and every line without its comments. */
export function samplesIn(markdown: string): { fenced: Set<number>; said: string[] } {
  const source = markdown.split('\n');
  const fenced = new Set<number>();
  const blocks = /```|~~~/.test(markdown) ? outline(markdown) : [];
  for (const { kind, line, endLine } of blocks) {
    // A fence that is never closed would hide every task after it.
    if (kind !== 'fence' || endLine === line || !/^[\s>]*(?:`{3,}|~{3,})\s*$/.test(source[endLine - 1] ?? '')) continue;
    for (let at = line; at <= endLine; at += 1) fenced.add(at);
  }
  const said = source
    .map((line, index) => (fenced.has(index + 1) ? '' : line))
    .join('\n')
    .replace(SPAN_OR_COMMENT, (found, ticks) => (ticks ? found : found.replace(/.+/g, '')))
    .split('\n');
  return { fenced, said: said.map((line, index) => (fenced.has(index + 1) ? (source[index] ?? '') : line)) };
}

interface Reading {
  /** Counts line by line as OpenSpec does, in code fences and comments too. */
  asOpenSpec?: boolean;
  /** Shared by the files of one spec. */
  keyFor?: (text: string) => string;
  samples?: ReturnType<typeof samplesIn>;
}

/** What is counted, or left out, against a reader's expectation goes to `diagnostics`. */
export function parseTasks(
  markdown: string,
  file: string,
  diagnostics: Diagnostic[],
  { asOpenSpec = false, keyFor = keyMaker(), samples = samplesIn(markdown) }: Reading,
): TaskList {
  const tasks: SpecTask[] = [];
  const loose: LooseLine[] = [];
  const surplus: number[] = [];
  let above: { task: SpecTask; indent: number }[] = [];
  let heading = '';
  markdown.split('\n').forEach((source, index) => {
    const [line, said] = [index + 1, samples.said[index] ?? ''];
    const isFenced = samples.fenced.has(line);
    const isTask = !isFenced && TASK.test(said);
    const box = asOpenSpec ? OPENSPEC_TASK.exec(source) : isTask ? (TASK.exec(source) ?? TASK.exec(said)) : null;
    const [, space = '', mark = '', star, written] = box ?? [];
    if (written === undefined) {
      const [, level = '', title] = (!isFenced && said.trim() && /^(#{1,6})\s*(\S.*)/.exec(source)) || [];
      const indent = widthOf(/^\s*/.exec(source)?.[0] ?? '');
      if (title) [heading, above] = [title.trim(), []];
      const owner = above.findLast((outer) => outer.indent < indent)?.task;
      if (!owner) loose.push({ text: said.trimEnd(), line, depth: level.length });
      else if (source.trim()) owner.details.push(source.trim());
      return;
    }
    if (!isTask && STATUSES[mark] !== 'done') surplus.push(line);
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
      line,
    };
    tasks.push(task);
    above.push({ task, indent });
  });
  const warn = (code: string, lines: number[], what: string, fix: string) => {
    const message = `These lines ${what}: ${listUpTo(lines.map(String), 8)}.`;
    if (lines.length > 0) diagnostics.push(warning(code, message, { file, line: lines[0], fix }));
  };
  const uncounted = uncountedIn(samples, tasks);
  warn(
    'not-a-task',
    uncounted,
    'look like tasks, and are not counted or worked on',
    'Start each with "- [ ] ", in ASCII.',
  );
  const fix = 'If they are not work, take their brackets away before the loop starts.';
  warn('counted-as-task', surplus, 'look like samples or notes, and OpenSpec counts them as open tasks', fix);
  return { tasks, contextOf: (task) => contextIn(loose, tasks, task), asked: askedIn(loose, tasks) };
}

const LOOKS_OPEN = /^\s*(?:#+|>\s*[-*+]|[-*+•·－＊]|\d+[.)、．）])?\s*(?:[[［【]\s?[\]］】]|[☐□⬜])\s*[^\s(]/u;

const LABELLED = /^\s*(?:[-*+]|\d+[.)])\s*\[\p{L}+\]\s+(.*)/u;

/** The lines that a person would take for open tasks. A label is one if it has a task's number, or is next to a task. */
function uncountedIn({ fenced, said }: ReturnType<typeof samplesIn>, tasks: SpecTask[]): number[] {
  const counted = new Set(tasks.map(({ line }) => line));
  return said.flatMap((text, index) => {
    const line = index + 1;
    const rest = LABELLED.exec(text)?.[1];
    const isBoxless = rest !== undefined && (NUMBER.test(rest) || counted.has(line - 1) || counted.has(line + 1));
    const isOpen = LOOKS_OPEN.test(text) || (TASK.test(text) && STATUSES[TASK.exec(text)?.[2] ?? ''] !== 'done');
    return (isBoxless || isOpen) && !counted.has(line) && !fenced.has(line) ? line : [];
  });
}

/** The tasks that must still be ticked. */
export const openTasks = (tasks: SpecTask[], withOptional: boolean): SpecTask[] =>
  tasks.filter(({ status, optional }) => status !== 'done' && (withOptional || !optional));

/** Whether its work is its children's. Kiro hangs optional tests under tasks that are work themselves. */
export const isGroup = ({ key, optional }: SpecTask, tasks: SpecTask[]): boolean =>
  tasks.some((child) => child.parent === key && child.optional === optional);

/** Gives a task, its parent, and so on up. */
export function lineageIn(tasks: SpecTask[]): (task: SpecTask) => SpecTask[] {
  const byKey = new Map(tasks.map((task) => [task.key, task]));
  const lineage = (task?: SpecTask): SpecTask[] => (task ? [task, ...lineage(byKey.get(task.parent ?? ''))] : []);
  return lineage;
}

/** What to work on: a task in progress, else the first. A group waits for its children, and a parked task for the user. */
export function nextTask(tasks: SpecTask[], withOptional: boolean, parked: { key: string }[]): SpecTask | undefined {
  const open = openTasks(tasks, withOptional);
  const lineage = lineageIn(tasks);
  const isParked = ({ key }: SpecTask) => parked.some((each) => each.key === key);
  const waits = (task: SpecTask) => isGroup(task, tasks) && open.some(({ parent }) => parent === task.key);
  const ready = open.filter((task) => !lineage(task).some(isParked) && !waits(task));
  return (
    ready.find(({ status }) => status === 'active') ??
    ready.find((task) => lineage(task).some(({ status }) => status === 'active')) ??
    // An empty box counts, and says nothing to do.
    ready.find(({ text }) => text) ??
    ready[0]
  );
}
