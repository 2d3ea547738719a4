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
  /** The headings of the sections that hold text and no task. */
  elsewhere: Excerpt[];
}

/** The tasks of one file. */
export interface TaskList {
  tasks: SpecTask[];
  contextOf(task: SpecTask): TaskContext;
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
  return {
    above: [
      ...joined(after(0)),
      ...outer.flatMap((heading) => joined([heading, ...after(heading.line)])),
      ...joined(label ? [label] : []),
    ],
    below: joined(after(line).filter((each) => each !== labelOfNext)),
    elsewhere: bare.filter((heading) => !isInside(heading) && saysSomething(heading)),
  };
}
