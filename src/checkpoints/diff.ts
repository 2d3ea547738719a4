// What differs between two trees in the store: which files, and which lines.
import { clip } from '../diagnostics/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { fromZ, ifTooLarge, MAX_DIFF_BYTES, MAX_DIFF_LINES, PATHS_PER_CALL, refuseLargeDiff, treeGit } from './git.ts';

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

/** The lines of a deleted file have the path `/dev/null`. */
export type ChangedLine = PatchLine & { path: string };

const STATUSES: Record<string, Change['status']> = { A: 'added', D: 'deleted', R: 'renamed' };
const PATCH = ['--literal-pathspecs', 'diff-tree', '-p', '-M', '--no-prefix'];
const ADDED_LINES = [...PATCH, '-U0', '--ignore-cr-at-eol'];
/** A diff up to this size is read whole, once for all checks. Of a larger one, each check reads only its own files. */
const SMALL_DIFF_BYTES = 512 * 1024;
/** How much of one file's diff is shown to a person. */
const [MAX_SHOWN_LINES, MAX_SHOWN_LINE_LENGTH] = [2000, 1000];

export const pathsOf = ({ path, oldPath }: Change): string[] => (oldPath ? [oldPath, path] : [path]);

export async function changesBetween(
  workspace: Workspace,
  from: string,
  to: string,
  pathspecs: string[] = [],
): Promise<Change[]> {
  if (from === to) return [];
  return (
    parseChanges(await treeGit(workspace, ['diff-tree', '-r', '-z', '-M', from, to, '--', ...pathspecs])).get('') ?? []
  );
}

/** The changes from each of several trees, with one git process. A tree that the store has lost is left out. */
export async function changesFromEach(workspace: Workspace, froms: string[], to: string) {
  const input = froms.map((from) => `${from} ${to}\n`).join('');
  return parseChanges(await treeGit(workspace, ['diff-tree', '--stdin', '-r', '-z', '-M'], { input }));
}

const asInput = (pairs: string[]) => [...new Set(pairs)].map((pair) => `${pair}\n`).join('');

/** The changes within each pair of trees, written `from to`. One git process serves them all. */
export async function changesOfPairs(workspace: Workspace, pairs: string[]): Promise<Map<string, Change[]>> {
  if (pairs.length === 0) return new Map();
  const output = await treeGit(workspace, ['diff-tree', '--stdin', '-r', '-z', '-M'], { input: asInput(pairs) });
  return parseChanges(output, (pair) => pair);
}

/** Likewise the added and removed lines, each with its file, even a deleted one. Refuses what is too large for memory. */
export async function linesOfPairs(workspace: Workspace, pairs: string[]) {
  const byPair = new Map<string, () => Iterable<ChangedLine>>();
  if (pairs.length === 0) return byPair;
  const patch = await treeGit(workspace, [...ADDED_LINES, '--stdin'], {
    input: asInput(pairs),
    maxBytes: MAX_DIFF_BYTES,
  });
  const parts = `\n${patch}`.split(/\n([\da-f]{40,} [\da-f]{40,})(?=\n)/);
  for (let at = 1; at < parts.length; at += 2) {
    byPair.set(parts[at] ?? '', () => parsePatch(parts[at + 1]?.split('\n') ?? [], true));
  }
  return byPair;
}

/** With `--stdin`, git puts a line "from to" before each pair's changes. They are given by `keyOf` that, or else by ''. */
function parseChanges(
  output: Buffer,
  keyOf = (pair: string) => pair.slice(0, pair.indexOf(' ')),
): Map<string, Change[]> {
  let changes: Change[] = [];
  const byTree = new Map([['', changes]]);
  const orNull = (blob: string) => (/^0+$/.test(blob) ? null : blob);
  const fields = fromZ(Buffer.concat([output, Buffer.from('\0')])).values();
  for (const field of fields) {
    const pairs = field.split('\n');
    const header = pairs.pop();
    for (const pair of pairs) {
      changes = [];
      byTree.set(keyOf(pair), changes);
    }
    if (!header) continue;
    const [, , oldBlob = '', blob = '', letters = ''] = header.split(' ');
    const status = STATUSES[letters.charAt(0)] ?? 'modified';
    const moved = status === 'renamed' ? { oldPath: fields.next().value } : {};
    changes.push({ ...moved, path: fields.next().value ?? '', status, oldBlob: orNull(oldBlob), blob: orNull(blob) });
  }
  return byTree;
}

/** Every line that is added to or removed from a text file, or undefined if the diff is not small. A new line ending alone adds none. */
export async function linesChangedIfFew(workspace: Workspace, from: string, to: string) {
  try {
    const patch = await treeGit(workspace, [...ADDED_LINES, from, to], { maxBytes: SMALL_DIFF_BYTES });
    return [...parsePatch(patch.toString().split('\n'))];
  } catch (thrown) {
    ifTooLarge(thrown);
    return undefined;
  }
}

/** The lines that these changes add. Refuses a diff that is too large to hold in memory. */
export async function linesAdded(workspace: Workspace, from: string, to: string, changes: Change[]) {
  const added: AddedLine[][] = [];
  let [maxBytes, maxLines] = [MAX_DIFF_BYTES, MAX_DIFF_LINES];
  for (let at = 0; at < changes.length; at += PATHS_PER_CALL) {
    const batch = changes.slice(at, at + PATHS_PER_CALL);
    const patch = await treeGit(workspace, [...ADDED_LINES, from, to, '--', ...batch.flatMap(pathsOf)], { maxBytes });
    const rows = patch.toString().split('\n', maxLines + 1);
    if (rows.length > maxLines) refuseLargeDiff();
    maxBytes -= patch.length;
    maxLines -= rows.length;
    const wanted = new Set(batch.map(({ path }) => path));
    added.push(addedIn(parsePatch(rows)).filter(({ path }) => wanted.has(path)));
  }
  return added.flat();
}

export function addedIn(lines: Iterable<ChangedLine>): AddedLine[] {
  const added: AddedLine[] = [];
  for (const { path, sign, line, text } of lines) {
    if (sign === '+' && line !== null) added.push({ path, line, text: text.replace(/^\uFEFF/, '') });
  }
  return added;
}

/** A unified diff of each of these changes, which must be few enough for one command line. */
export async function patchesOf(workspace: Workspace, from: string, to: string, changes: Change[]) {
  if (changes.length === 0) return [];
  const args = [...PATCH, '--ignore-cr-at-eol', from, to, '--', ...changes.flatMap(pathsOf)];
  const patch = await treeGit(workspace, args, { maxBytes: MAX_DIFF_BYTES });
  return patch
    .toString()
    .trimEnd()
    .split(/\n(?=diff --git )/);
}

/** One file's diff, cut to a size that can be read. It has no lines for a binary file or a pure move. */
export async function patchOf(workspace: Workspace, from: string, to: string, change: Change) {
  const patch = await treeGit(workspace, [...PATCH, from, to, '--', ...pathsOf(change)]);
  const lines: PatchLine[] = [];
  for (const { sign, line, text } of parsePatch(patch.toString().split('\n'))) {
    if (lines.length === MAX_SHOWN_LINES) return { lines, cut: true };
    lines.push({ sign, line, text: clip(text, MAX_SHOWN_LINE_LENGTH) });
  }
  return { lines, cut: false };
}

/** The lines that differ within each pair of trees, written `from to`. One git process serves them all. */
export async function countLines(workspace: Workspace, pairs: string[]): Promise<Map<string, LineCount>> {
  const counts = new Map(pairs.map((pair) => [pair, { added: 0, removed: 0 }]));
  if (counts.size === 0) return counts;
  const input = `${[...counts.keys()].join('\n')}\n`;
  const output = await treeGit(workspace, ['diff-tree', '--stdin', '-r', '-M', '--numstat'], { input });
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

/** The lines of a unified diff, each with its file. `parsePatch` of `diff` would drop a space at the end of a name. */
function* parsePatch(rows: string[], namesDeleted = false): Generator<ChangedLine> {
  let path = '';
  // Undefined in a file's header, where "+++" names the file and is not an added "++".
  let next: { old: number; new: number } | undefined;
  for (const row of rows) {
    const sign = row[0];
    if (row.startsWith('diff ')) next = undefined;
    else if (sign === '@') {
      const [, oldStart, newStart, heading = ''] = /^@@ -(\d+)\S* \+(\d+)\S* @@ ?(.*)/.exec(row) ?? [];
      next = { old: Number(oldStart), new: Number(newStart) };
      yield { path, sign, line: null, text: heading };
    } else if (!next) {
      const names = row.startsWith('+++ ') || row.startsWith('--- ');
      if (names && !(namesDeleted && row.endsWith(' /dev/null'))) path = unquote(row.slice(4).replace(/\t$/, ''));
    } else if (sign === '+' || sign === '-' || sign === ' ') {
      yield { path, sign, line: sign === '-' ? next.old : next.new, text: row.slice(1).replace(/\r$/, '') };
      if (sign !== '+') next.old += 1;
      if (sign !== '-') next.new += 1;
    }
  }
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
