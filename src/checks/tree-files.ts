import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type PatchLine, pathsOf } from '../checkpoints/diff.ts';
import { blobId, ifReachable, lstatOf } from '../checkpoints/disk.ts';
import { type Change, openStore } from '../checkpoints/store.ts';
import { readFiles } from '../checkpoints/trees.ts';
import { baseName } from '../ecosystems/data.ts';
import { isTestFile } from '../ecosystems/test-files.ts';
import { normalizeText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** A checkpoint's files. */
export interface TreeFiles {
  paths: Set<string>;
  /** With no BOM and with LF line endings. */
  texts(paths: string[]): Promise<Map<string, string>>;
}

/** A file before and after. One path is missing where it was added or deleted. */
export interface FileChange {
  from?: string;
  to?: string;
  status: string;
}

export async function openTree(workspace: Workspace, tree: string): Promise<TreeFiles> {
  const store = openStore(workspace);
  const paths = new Set(await store.list(tree));
  return {
    paths,
    async texts(wanted) {
      const blobs = await store.read(
        tree,
        wanted.filter((path) => paths.has(path)),
      );
      return new Map([...blobs].map(([path, bytes]) => [path, normalizeText(bytes.toString('utf8'))]));
    },
  };
}

/** These changed files on both sides, by path. Ordinary edits start no git process, and all others share one. */
export async function changedTexts(workspace: Workspace, from: string, to: string, paths: string[], maxBytes?: number) {
  const wanted = new Set(paths);
  const changes = (await openStore(workspace).changes(from, to)).filter((change) =>
    pathsOf(change).some((path) => wanted.has(path)),
  );
  const contents = (await rebuildAll(workspace, from, to, changes)) ?? (await readAll(workspace, changes, maxBytes));
  const [before, after] = [new Map<string, string>(), new Map<string, string>()];
  for (const { path, oldPath = path, oldBlob, blob } of changes) {
    if (oldBlob && wanted.has(oldPath)) before.set(oldPath, contents.get(oldBlob)?.toString() ?? '');
    if (blob && wanted.has(path)) after.set(path, contents.get(blob)?.toString() ?? '');
  }
  return { before, after };
}

const blobsOf = ({ oldBlob, blob }: Change): string[] => [oldBlob, blob].filter((id) => id !== null);

const readAll = (workspace: Workspace, changes: Change[], maxBytes?: number) =>
  readFiles(workspace, new Map(changes.flatMap(blobsOf).map((blob) => [blob, { mode: '100644', blob }])), maxBytes);

/** Past these, one git process is quicker than rebuilding. */
const MAX_REBUILT = { files: 20, bytes: 256 * 1024 };

/** Both sides by blob id, from the file on disk and the diff. Undefined unless each has the hash that git gave. */
async function rebuildAll(workspace: Workspace, from: string, to: string, changes: Change[]) {
  if (changes.length > MAX_REBUILT.files) return undefined;
  const contents = new Map<string, Buffer>();
  for (const change of changes) {
    const file = join(workspace.root, change.path);
    const stats = lstatOf(file);
    const now = stats?.isFile() && stats.size <= MAX_REBUILT.bytes && ifReachable(() => readFileSync(file));
    if (!now) return undefined;
    const lines = (await openStore(workspace).changedLines(from, to)).filter(({ path }) => path === change.path);
    for (const bytes of [now, undo(now.toString(), lines)]) contents.set(blobId(bytes), bytes);
    if (!blobsOf(change).every((blob) => contents.has(blob))) return undefined;
  }
  return contents;
}

function undo(now: string, changed: PatchLine[]): Buffer {
  const ending = now.includes('\r\n') ? '\r\n' : '\n';
  const added = new Set(changed.filter(({ sign }) => sign === '+').map(({ line }) => line));
  const lines = now.split(ending).filter((_, at) => !added.has(at + 1));
  for (const { sign, line, text } of changed) if (sign === '-' && line) lines.splice(line - 1, 0, text);
  return Buffer.from(lines.join(ending));
}

/** Git misses the move of a short file that was also edited. Failing that, a lone pair with one of these in common is one. */
const LIKENESSES: ((path: string) => string)[] = [
  baseName,
  (path) => path.replace(/\.\w+$/, ''),
  (path) => (isTestFile(path) ? path : posix.extname(path)),
];

export async function fileChanges(workspace: Workspace, from: string, to: string): Promise<FileChange[]> {
  const changes = (await openStore(workspace).changes(from, to)).map(
    ({ path, oldPath, status }): FileChange => ({
      from: status === 'added' ? undefined : (oldPath ?? path),
      to: status === 'deleted' ? undefined : path,
      status,
    }),
  );
  return LIKENESSES.reduce(pairUp, changes);
}

function pairUp(changes: FileChange[], likeness: (path: string) => string): FileChange[] {
  const groups = new Map<string, FileChange[]>();
  for (const change of changes.filter(({ from, to }) => !from || !to)) {
    const key = likeness(change.from ?? change.to ?? '');
    groups
      .set(key, groups.get(key) ?? [])
      .get(key)
      ?.push(change);
  }
  const paired = new Map<FileChange, FileChange[]>();
  for (const group of groups.values()) {
    const [deleted, added] = [group.find(({ from }) => from), group.find(({ to }) => to)];
    if (group.length !== 2 || !deleted || !added) continue;
    paired.set(deleted, [{ from: deleted.from, to: added.to, status: 'renamed' }]).set(added, []);
  }
  return changes.flatMap((change) => paired.get(change) ?? change);
}
