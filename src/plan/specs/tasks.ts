import type { Progress } from '../../markdown/checklist.ts';
import { digest } from '../../workspace/digest.ts';
import { wordsOf } from '../plan.ts';

export interface SpecTask {
  /** Names it across ticks and renumbering. */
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
  parent: string | null;
  line: number;
}

/** Line by line, code fences and comments included, because that is how OpenSpec counts. */
const TASK = /^([ \t\u3000]*)(?:[-*+]|\d+[.)])\s*\[\s*([^\s\]]?)\s*\](?!\()(\\?\*(?!\*|\S+\*))?\s*(.*)$/;
const NUMBER = /^\**(\d+(?:\.\d+)*|[A-Z]{1,4}-?\d+)\**(?:[.、:：]\**\s*|\s+|(?=\p{sc=Han}))/u;
const STATUSES: Record<string, Progress> = { x: 'done', X: 'done', '-': 'active', '/': 'active' };

const widthOf = (indent: string) => indent.replaceAll('\t', '    ').length;

export function parseTasks(markdown: string): SpecTask[] {
  const tasks: SpecTask[] = [];
  const seen = new Map<string, number>();
  let above: { task: SpecTask; indent: number }[] = [];
  let [heading, fenced] = ['', false];
  markdown.split('\n').forEach((source, index) => {
    const [, space = '', mark = '', star, written] = TASK.exec(source) ?? [];
    if (/^\s*(```|~~~)/.test(source)) fenced = !fenced;
    if (written === undefined) {
      const title = fenced ? undefined : /^#{1,6}\s*(\S.*)/.exec(source)?.[1];
      const indent = widthOf(/^\s*/.exec(source)?.[0] ?? '');
      if (title) [heading, above] = [title.trim(), []];
      else if (source.trim()) above.findLast((outer) => outer.indent < indent)?.task.details.push(source.trim());
      return;
    }
    const [text, indent] = [written.trim(), widthOf(space)];
    const words = wordsOf(text.replace(NUMBER, ''));
    seen.set(words, (seen.get(words) ?? 0) + 1);
    above = above.filter((outer) => outer.indent < indent);
    const parent = above.at(-1)?.task;
    const task: SpecTask = {
      key: digest(`${words}\0${seen.get(words)}`).slice(0, 8),
      number: NUMBER.exec(text)?.[1] ?? null,
      text,
      details: [],
      heading,
      status: STATUSES[mark] ?? 'open',
      optional: star !== undefined || (parent?.optional ?? false),
      parent: parent?.key ?? null,
      line: index + 1,
    };
    tasks.push(task);
    above.push({ task, indent });
  });
  return tasks;
}

/** The tasks that must still be ticked. */
export const openTasks = (tasks: SpecTask[], withOptional: boolean): SpecTask[] =>
  tasks.filter(({ status, optional }) => status !== 'done' && (withOptional || !optional));

/** What to work on: a task in progress, else the first. A parent waits for its children, and a parked task for the user. */
export function nextTask(tasks: SpecTask[], withOptional: boolean, parked: string[]): SpecTask | undefined {
  const open = openTasks(tasks, withOptional);
  const parents = new Map(tasks.map(({ key, parent }) => [key, parent]));
  const isParked = (key: string | null | undefined): boolean =>
    !!key && (parked.includes(key) || isParked(parents.get(key)));
  const ready = open.filter(({ key }) => !isParked(key) && !open.some(({ parent }) => parent === key));
  return ready.find(({ status }) => status === 'active') ?? ready[0];
}
