// The text of a task file that is indented under no box, and which tasks it is about.
import type { SpecTask } from './tasks.ts';

/** A line of a task file that is neither a task nor one of its details. `depth` is a heading's, else 0. */
export interface LooseLine {
  text: string;
  line: number;
  depth: number;
}

type Excerpt = Omit<LooseLine, 'depth'>;

export interface TaskContext {
  /** The headings above it, outermost first, each with the text before its first box. */
  above: Excerpt[];
  /** What follows it, up to the next box or heading. */
  below: Excerpt[];
  /** The headings of the sections that hold text and no task, and the paragraphs set off between the boxes near it. */
  elsewhere: Excerpt[];
}

/** The tasks of one file. */
export interface TaskList {
  tasks: SpecTask[];
  contextOf(task: SpecTask): TaskContext;
  /** The lines to seal beside the tasks. */
  asked?: Excerpt[];
}

/** "Backend:" or "**Phase 2**", which introduces the boxes after it. */
const LABEL = /[:：][*_]*\s*$|^\s*(?:[-*+] )?\*\*[^*]+\*\*\s*$/;
const hasWords = ({ text }: Excerpt) => /[\p{L}\p{N}]/u.test(text);

/** Keeps the blank lines between them, so that a cut can be pointed to by its line. */
function joined(lines: LooseLine[]): Excerpt[] {
  const said = lines.filter(({ text }) => text.trim() && !/^\s*([-*_])\1\1+\s*$/.test(text));
  const text = said.map(({ text: each, line }, at) => '\n'.repeat(line - (said[at - 1]?.line ?? line)) + each);
  return said[0] && said.some(hasWords) ? [{ text: text.join(''), line: said[0].line }] : [];
}

const RULES = /\b(constraints?|rules?|requirements?|acceptance|criteria|non-goals|scope)\b|约束|规则|要求|验收/i;
/** Such as "Progress: 0 of 5" or "| T1 | pending |", which an agent is expected to keep up to date. */
const STATUS =
  /^\P{L}*(?:\p{L}+ )?(?:status|progress|updated|date|completed?|done|remaining|total|current|next|owner|notes?)(?: \p{L}+)?[*_]*\s*[:：|]|^\P{L}*\p{sc=Han}{0,4}(?:状态|进度|日期|时间|更新|完成|备注)[*_]*\s*[:：|]|[:：|][\s*_(]*(?:todo|tbd|pending|open|not started|in progress|待办|未开始|进行中)[\s*_)]*(?:\||$)|\d+\s*(?:\/|of)\s*\d+\**\s*(?:tasks?|done|complete)|[☐⬜⏳🚧]/iu;

/** What the sections with tasks, and those with rules for them, say beside their boxes. */
export function askedIn(loose: LooseLine[], tasks: SpecTask[]): Excerpt[] {
  const headings = loose.filter(({ depth }) => depth > 0);
  const isAboutTasks = ({ line, depth, text }: LooseLine) => {
    const end = headings.find((next) => next.line > line && next.depth <= depth)?.line ?? Infinity;
    return RULES.test(text) || tasks.some((task) => line < task.line && task.line < end);
  };
  let isAsked = true;
  return loose.flatMap((each) => {
    if (each.depth > 0) isAsked = isAboutTasks(each);
    const text = each.text.trim();
    return isAsked && each.depth === 0 && hasWords(each) && !STATUS.test(text) ? { text, line: each.line } : [];
  });
}

export function contextIn(loose: LooseLine[], tasks: SpecTask[], { line }: SpecTask): TaskContext {
  const headings = loose.filter(({ depth }) => depth > 0);
  const boxAfter = (start: number) => tasks.find((task) => task.line > start)?.line ?? Infinity;
  const headingAfter = (start: number, depth = 6) =>
    headings.find((heading) => heading.line > start && heading.depth <= depth)?.line ?? Infinity;
  const after = (start: number) => {
    const end = Math.min(boxAfter(start), headingAfter(start));
    return loose.filter((each) => start < each.line && each.line < end && each.text.trim());
  };
  const labelAfter = (start: number) => {
    const last = after(start).at(-1);
    return last && boxAfter(start) < headingAfter(start) && LABEL.test(last.text) ? last : undefined;
  };

  const outer = headings.filter((heading) => heading.line < line && line < headingAfter(heading.line, heading.depth));
  const earlier = tasks.filter((task) => (outer.at(-1)?.line ?? 0) < task.line && task.line < line);
  const nearest = earlier.findLast((task) => labelAfter(task.line));
  const label = nearest && labelAfter(nearest.line);
  const labelOfNext = labelAfter(line);
  const bare = headings.filter((heading) => boxAfter(heading.line) >= headingAfter(heading.line, heading.depth));
  const isInside = (inner: LooseLine) =>
    bare.some((heading) => heading.line < inner.line && inner.line < headingAfter(heading.line, heading.depth));
  const saysSomething = (heading: LooseLine) => {
    const end = headingAfter(heading.line, heading.depth);
    return loose.some((each) => heading.line < each.line && each.line < end && hasWords(each));
  };
  // A paragraph that a blank line sets off from a box may be about the boxes after it, or about the whole list.
  const blanks = new Set(loose.filter(({ text }) => !text.trim()).map((each) => each.line));
  const asideAfter = (task?: SpecTask) =>
    task && task.line !== line
      ? after(task.line).find((each) => blanks.has(each.line - 1) && each !== label && hasWords(each))
      : undefined;
  const last = tasks.findLast((task) => task.line < headingAfter(line));
  const asides = [asideAfter(earlier.findLast(asideAfter)), asideAfter(last)].filter((each) => each !== undefined);
  return {
    above: [
      ...joined(after(0)),
      ...outer.flatMap((heading) => joined([heading, ...after(heading.line)])),
      ...joined(label ? [label] : []),
    ],
    below: joined(after(line).filter((each) => each !== labelOfNext)),
    elsewhere: [...asides, ...bare.filter((heading) => !isInside(heading) && saysSomething(heading))],
  };
}
