// Lists of paths that are saved between snapshots, so that git need not list a whole tree at each one.
// Both records can be worked out again, so they are not flushed to disk. Callers hold the store's lock.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import * as z from 'zod';
import { tolerate } from '../diagnostics/diagnostic.ts';
import { stateFile } from '../workspace/paths.ts';
import { codec } from '../workspace/stored.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { isIgnoreFile } from './hidden.ts';
import { fileBeside } from './repository.ts';
import { type Entries, type Entry, entriesOf, pick } from './trees.ts';

/** No path holds this. One long string is read and validated far faster than an array of 50,000. */
const SEPARATOR = '//';
const splitPaths = (joined: string): string[] => (joined ? joined.split(SEPARATOR) : []);

/** What a snapshot needs to know of an earlier tree. */
export interface TreePaths {
  paths: string[];
  ignoreFiles: Entries;
}

const treePathsRecord = codec<{ paths: string; ignoreFiles: [string, Entry][] }>({
  schema: () =>
    z.looseObject({
      paths: z.string(),
      ignoreFiles: z.array(z.tuple([z.string(), z.looseObject({ mode: z.string(), blob: z.string() })])),
    }),
  ifDamaged: 'reset',
});

export const pathsIn = (entries: Entries): TreePaths => ({
  paths: [...entries.keys()],
  ignoreFiles: pick(entries, isIgnoreFile),
});

/** Asks git once for each tree. */
export async function pathsOfTree(workspace: Workspace, tree: string): Promise<TreePaths> {
  const file = fileBeside(workspace, tree, 'paths.json');
  const saved = treePathsRecord.read(file);
  if (saved) return { paths: splitPaths(saved.paths), ignoreFiles: new Map(saved.ignoreFiles) };
  const { paths, ignoreFiles } = pathsIn(await entriesOf(workspace, tree));
  treePathsRecord.write(file, { paths: paths.join(SEPARATOR), ignoreFiles: [...ignoreFiles] }, { fsync: false });
  return { paths, ignoreFiles };
}

/** What the store's index holds. */
export interface LastSnapshot {
  tree: string;
  paths: string[];
}

const lastSnapshotRecord = codec({
  schema: () => z.looseObject({ indexChecksum: z.string(), tree: z.string(), paths: z.string() }),
  ifDamaged: 'reset',
});

const lastSnapshotFile = (workspace: Workspace) => stateFile(workspace, 'checkpoints', 'last-snapshot.json');

/** Undefined if the index has changed since it was saved, as when a process was killed or an older release ran. */
export function readLastSnapshot(workspace: Workspace): LastSnapshot | undefined {
  const saved = lastSnapshotRecord.read(lastSnapshotFile(workspace));
  if (!saved || saved.indexChecksum !== readIndexSummary(workspace)?.checksum) return undefined;
  return { tree: saved.tree, paths: splitPaths(saved.paths) };
}

export function saveLastSnapshot(workspace: Workspace, { tree, paths }: LastSnapshot): void {
  const index = readIndexSummary(workspace);
  // Git leaves out a file that vanished just before it was read. The list would then be wrong.
  if (index?.files !== paths.length) return;
  const record = { indexChecksum: index.checksum, tree, paths: paths.join(SEPARATOR) };
  lastSnapshotRecord.write(lastSnapshotFile(workspace), record, { fsync: false });
}

/** A git index has its number of files in bytes 8 to 11, and ends with a SHA-1 of all the rest. */
function readIndexSummary(workspace: Workspace): { files: number; checksum: string } | undefined {
  const handle = tolerate(['ENOENT'], () => openSync(stateFile(workspace, 'checkpoints', 'index'), 'r'));
  if (handle === undefined) return undefined;
  try {
    const [count, checksum] = [Buffer.alloc(4), Buffer.alloc(20)];
    readSync(handle, count, { position: 8 });
    readSync(handle, checksum, { position: Math.max(0, fstatSync(handle).size - checksum.length) });
    return { files: count.readUInt32BE(), checksum: checksum.toString('hex') };
  } finally {
    closeSync(handle);
  }
}

/**
 * The paths that only one of two lists has. Neither may hold a path twice. Any order gives the right answer, and lists
 * that are sorted alike give it several times faster than two sets would.
 */
export function compareLists(before: string[], after: string[]): { removed: string[]; added: string[] } {
  const [removed, added] = [new Set<string>(), new Set<string>()];
  let at = 0;
  for (const path of after) {
    while (at < before.length && before[at] !== path && (before[at] as string) < path)
      removed.add(before[at++] as string);
    if (before[at] === path) at += 1;
    else added.add(path);
  }
  for (const path of before.slice(at)) removed.add(path);
  for (const path of added) if (removed.delete(path)) added.delete(path);
  return { removed: [...removed], added: [...added] };
}

/** A binary search. */
export function includesSorted(sorted: string[], path: string): boolean {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as string) < path) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === path;
}
