import type { Check } from '../patterns/check-syntax.ts';
import { compileGlobs } from '../patterns/globs.ts';
import { compileRegex } from '../patterns/regex.ts';
import { isPlanFile } from './own-files.ts';

export type Forbid = Extract<Check, { kind: 'forbid' }>;

export interface Line {
  line: number;
  text: string;
}

export function filesOf({ patterns }: Forbid): (path: string) => boolean {
  const matches = patterns.length > 0 ? compileGlobs(patterns) : () => true;
  return (path) => !isPlanFile(path) && matches(path);
}

/** Line by line as git counts them. */
export const linesOf = (text: string): Line[] =>
  text
    .replace(/^\uFEFF/, '')
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((line, at) => ({ line: at + 1, text: line }));

export function matching<T extends Line>({ regex, flags }: Forbid, lines: T[]): T[] {
  const matches = compileRegex(regex, flags);
  return lines.filter(({ text }) => matches(text));
}

/** The lines that `earlier` lacks. One that was only moved or indented is not new; a second copy of it is. */
export function beyond(lines: Line[], earlier: Line[]): Line[] {
  const left = new Map<string, number>();
  for (const { text } of earlier) left.set(text.trim(), (left.get(text.trim()) ?? 0) + 1);
  return lines.filter(({ text }) => {
    const copies = left.get(text.trim()) ?? 0;
    left.set(text.trim(), copies - 1);
    return copies <= 0;
  });
}
