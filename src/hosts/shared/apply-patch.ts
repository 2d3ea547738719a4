import { resolve } from 'node:path';
import { Failure, tolerate } from '../../diagnostics/diagnostic.ts';
import { normalizeText, readText } from '../../workspace/read.ts';

import { editing, type ToolUse } from './hook-input.ts';

interface Hunk {
  /** The text after `@@`: a line somewhere above the change. */
  below: string;
  before: string[];
  after: string[];
  atEnd: boolean;
}

const FILE_HEADER = /^[ \t]*\*\*\* (Add|Update|Delete) File:(.*)$/m;
const MOVE = /^\*\*\* Move to:(.*)$/m;

/** The files that a patch in the `apply_patch` format writes, and each as it would be afterwards. A removed one is empty. */
export function patchUse(patchText: string, cwd: string): ToolUse {
  const [, ...parts] = normalizeText(patchText).split(FILE_HEADER);
  const contents = new Map<string, string>();
  while (parts.length > 0) {
    const [action, name = '', body = ''] = parts.splice(0, 3);
    const path = resolve(cwd, name.trim());
    const hunks = hunksOf(body);
    const old = action === 'Update' ? (contents.get(path) ?? textBefore(path)) : '';
    const target = MOVE.exec(body)?.[1];
    contents.set(path, '');
    if (action !== 'Delete') contents.set(target ? resolve(cwd, target.trim()) : path, patched(old, hunks));
  }
  return editing(...[...contents].map(([path, content]) => ({ path, content })));
}

/** Empty for a file that is missing, closed, too large or not text. The lines that the patch adds are still checked. */
function textBefore(path: string): string {
  try {
    return tolerate(['EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'], () => readText(path)) ?? '';
  } catch (thrown) {
    if (thrown instanceof Failure) return '';
    throw thrown;
  }
}

function hunksOf(body: string): Hunk[] {
  const open = (below: string): Hunk => ({ below, before: [], after: [], atEnd: false });
  let hunk = open('');
  const hunks = [hunk];
  for (const line of body.replace(/^\n|\n+$/g, '').split('\n')) {
    if (line.startsWith('*** End Patch')) break;
    if (line.startsWith('@@')) {
      hunk = open(line.slice(2).trim());
      hunks.push(hunk);
    } else if (line.startsWith('***')) hunk.atEnd ||= line.startsWith('*** End of File');
    else {
      if (!line.startsWith('+')) hunk.before.push(line.slice(1));
      if (!line.startsWith('-')) hunk.after.push(line.slice(1));
    }
  }
  return hunks;
}

/** The hosts match more loosely than this, so the lines of a hunk that fits nowhere still count: they go to the end. */
function patched(text: string, hunks: Hunk[]): string {
  const lines = text ? text.replace(/\n$/, '').split('\n') : [];
  let from = 0;
  for (const { below, before, after, atEnd } of hunks) {
    if (below) from = Math.max(from, seek(lines, [below], from) + 1);
    const at = before.length > 0 ? seek(lines, before, atEnd ? lines.length - before.length : from) : -1;
    if (at < 0) lines.push(...after);
    else {
      lines.splice(at, before.length, ...after);
      from = at + after.length;
    }
  }
  return lines.map((line) => `${line}\n`).join('');
}

/** The index of these lines: an exact match or, failing that, one that ignores the space around them. */
function seek(lines: string[], wanted: string[], from: number): number {
  const find = (form: (line: string) => string) =>
    lines.findIndex((_, at) => at >= from && wanted.every((line, n) => form(lines[at + n] ?? '\0') === form(line)));
  const exact = find((line) => line);
  return exact >= 0 ? exact : find((line) => line.trim());
}
