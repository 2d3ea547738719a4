import { clip } from '../diagnostics/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { fromZ, MAX_DIFF_BYTES, MAX_DIFF_LINES, refuseLargeDiff, storeGit } from './git.ts';

export interface Change {
  path: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** Only for a rename. */
  oldPath?: string;
  /** Null on the side where there is no file. The two are equal for a pure move or a change of mode. */
  oldBlob: string | null;
  blob: string | null;
}

export interface AddedLine {
  path: string;
  line: number;
  text: string;
}

const STATUSES: Record<string, Change['status']> = { A: 'added', D: 'deleted', R: 'renamed' };
/** Keeps the paths of one call within every system's limit on arguments. */
const FILES_PER_DIFF = 100;

export async function changesBetween(workspace: Workspace, from: string, to: string): Promise<Change[]> {
  if (from === to) return [];
  const fields = fromZ(await storeGit(workspace, ['diff-tree', '-r', '-z', '-M', from, to])).values();
  const changes: Change[] = [];
  const orNull = (blob: string) => (/^0+$/.test(blob) ? null : blob);
  for (const header of fields) {
    const [, , oldBlob = '', blob = '', letters = ''] = header.split(' ');
    const status = STATUSES[letters.charAt(0)] ?? 'modified';
    const moved = status === 'renamed' ? { oldPath: fields.next().value } : {};
    changes.push({ ...moved, path: fields.next().value ?? '', status, oldBlob: orNull(oldBlob), blob: orNull(blob) });
  }
  return changes;
}

export const pathsOf = ({ path, oldPath }: Change): string[] => (oldPath ? [oldPath, path] : [path]);

/** The lines that these changes add to text files. A new line ending alone adds none. */
export async function linesAdded(workspace: Workspace, from: string, to: string, changes: Change[]) {
  const edited = changes.filter(({ blob, oldBlob }) => blob && blob !== oldBlob);
  const added: AddedLine[][] = [];
  let [maxBytes, maxLines] = [MAX_DIFF_BYTES, MAX_DIFF_LINES];
  for (let at = 0; at < edited.length; at += FILES_PER_DIFF) {
    const batch = edited.slice(at, at + FILES_PER_DIFF);
    const diff = ['--literal-pathspecs', 'diff-tree', '-p', '-U0', '-M', '--no-prefix', '--ignore-cr-at-eol'];
    const patch = await storeGit(workspace, [...diff, from, to, '--', ...batch.flatMap(pathsOf)], { maxBytes });
    const rows = patch.toString().split('\n', maxLines + 1);
    if (rows.length > maxLines) refuseLargeDiff();
    maxBytes -= patch.length;
    maxLines -= rows.length;
    const wanted = new Set(batch.map(({ path }) => path));
    added.push(parsePatch(rows).filter(({ path }) => wanted.has(path)));
  }
  return added.flat();
}

/** A unified diff of each of these changes, which must be few enough for one command line. */
export async function patchesOf(workspace: Workspace, from: string, to: string, changes: Change[]) {
  if (changes.length === 0) return [];
  const diff = [
    '-c',
    'core.quotePath=false',
    '--literal-pathspecs',
    'diff-tree',
    '-p',
    '-M',
    '--no-prefix',
    '--ignore-cr-at-eol',
  ];
  const patch = await storeGit(workspace, [...diff, from, to, '--', ...changes.flatMap(pathsOf)], {
    maxBytes: MAX_DIFF_BYTES,
  });
  return patch
    .toString()
    .trimEnd()
    .split(/\n(?=diff --git )/);
}

function parsePatch(rows: string[]): AddedLine[] {
  const added: AddedLine[] = [];
  // `line` is 0 in a file's header, where "+++" names the file and is not an added "++".
  let [path, line] = ['', 0];
  for (const row of rows) {
    if (row.startsWith('diff ')) line = 0;
    else if (row.startsWith('@@')) line = Number(/\+(\d+)/.exec(row)?.[1]);
    else if (line === 0 && row.startsWith('+++ ')) path = unquote(row.slice(4).replace(/\t$/, ''));
    else if (row.startsWith('+')) added.push({ path, line: line++, text: row.slice(1).replace(/^\uFEFF|\r$/g, '') });
  }
  return added;
}

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** Git writes a name with quotes or control characters in it as a C string. */
function unquote(name: string): string {
  if (!name.startsWith('"')) return name;
  return name
    .slice(1, -1)
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
}

// Differences between trees, as people read them.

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
