// Differences between trees, as people read them.
import { clip } from '../diagnostics/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Change, pathsOf } from './diff.ts';
import { storeGit } from './git.ts';

export interface LineCount {
  added: number;
  removed: number;
}

export interface PatchLine {
  /** `@` starts a hunk. */
  sign: '+' | '-' | ' ' | '@';
  /** In the new file or, for a removed line, in the old one. */
  line: number | null;
  text: string;
}

const MAX_PATCH_LINES = 2000;
const MAX_LINE_LENGTH = 1000;

/** The lines that differ within each pair of trees, written `from to`. One git process serves them all. */
export async function countLines(workspace: Workspace, pairs: string[]): Promise<Map<string, LineCount>> {
  const counts = new Map(pairs.map((pair) => [pair, { added: 0, removed: 0 }]));
  if (counts.size === 0) return counts;
  const input = `${[...counts.keys()].join('\n')}\n`;
  const output = await storeGit(workspace, ['diff-tree', '--stdin', '-r', '-M', '--numstat'], { input });
  let current: LineCount | undefined;
  for (const row of output.toString().split('\n')) {
    current = counts.get(row) ?? current;
    const [, added, removed] = /^(\d+)\t(\d+)\t/.exec(row) ?? [];
    if (!current || !added) continue;
    current.added += Number(added);
    current.removed += Number(removed);
  }
  return counts;
}

/** One file's diff, cut to a size that can be read. It has no lines for a binary file or a pure move. */
export async function patchOf(workspace: Workspace, from: string, to: string, change: Change) {
  const args = ['--literal-pathspecs', 'diff-tree', '-p', '-M', from, to, '--', ...pathsOf(change)];
  const lines: PatchLine[] = [];
  let at: { old: number; new: number } | undefined;
  for (const row of (await storeGit(workspace, args)).toString().split('\n')) {
    if (lines.length === MAX_PATCH_LINES) return { lines, cut: true };
    const [sign] = row;
    const hunk = /^@@ -(\d+)\S* \+(\d+)\S* @@ ?(.*)/.exec(row);
    if (row.startsWith('diff ')) at = undefined;
    else if (hunk) {
      at = { old: Number(hunk[1]), new: Number(hunk[2]) };
      lines.push({ sign: '@', line: null, text: hunk[3] ?? '' });
    } else if (at && (sign === '+' || sign === '-' || sign === ' ')) {
      const text = clip(row.slice(1).replace(/\r$/, ''), MAX_LINE_LENGTH);
      lines.push({ sign, line: sign === '-' ? at.old : at.new, text });
      if (sign !== '+') at.old += 1;
      if (sign !== '-') at.new += 1;
    }
  }
  return { lines, cut: false };
}
