// A checkpoint holds no ignored or oversized file. To see a change in a protected one, its hash is kept beside the tree.

import { readFileSync, readlinkSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { blobId, cachesIn, filesIn, ifReachable, leftOut, lstatOf } from '../checkpoints/disk.ts';
import { fileBeside } from '../checkpoints/repository.ts';
import { type Change, openStore } from '../checkpoints/store.ts';
import { fail } from '../diagnostics/diagnostic.ts';
import { ignoresCase, stateFile } from '../workspace/paths.ts';
import { digest, statOf } from '../workspace/read.ts';
import { codec, refuseNewer } from '../workspace/stored.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { globsIn } from './kinds/kind.ts';

/** The project at one moment, as the checks see it. Keeping its tree in the store keeps all of it. */
export interface Capture {
  tree: string;
  /** Names the fingerprints of protected files outside the tree. Absent where none were looked for. */
  prints?: string;
}

/** What is known of the protected files that a checkpoint does not hold. Never their contents. */
export interface Fingerprints {
  /** The patterns of each `protect` that was searched for. Of other paths, nothing is known. */
  protect: string[][];
  /** By path. A fingerprint is the blob id that the file would have in the store. */
  files: Map<string, string>;
}

const STORED = codec({
  schema: () =>
    z.looseObject({ protect: z.array(z.array(z.string())), files: z.array(z.tuple([z.string(), z.string()])) }),
  ifDamaged: 'refuse',
});

/** The hashes from the last call, by each file's inode, size, times and path. */
const CACHE = codec({ schema: () => z.looseObject({ byStamp: z.record(z.string(), z.string()) }), ifDamaged: 'reset' });

/** Above this, the size and the time are compared instead of the contents. */
const MAX_HASHED_BYTES = 256 * 1024 * 1024;
/** File times are coarse, so a file this fresh could change again and look the same. */
const SETTLE_MS = 2000;

/** Tools write to their caches all the time, so a `protect` reaches into one only by naming it. */
function mayEnter(patterns: string[], path: string): boolean {
  const named = (cache: string) => patterns.some((pattern) => !pattern.startsWith('!') && pattern.includes(cache));
  return cachesIn(path).every((cache, depth) => named(cache) || (depth > 0 && cache !== '__pycache__'));
}

/** Whether an uncaptured file at a path is one that these checks fingerprint. */
export function coverage(workspace: Workspace, protect: string[][]): (path: string) => boolean {
  const checks = protect.map((patterns) => ({ patterns, matches: globsIn(workspace, patterns) }));
  return (path) => checks.some(({ patterns, matches }) => mayEnter(patterns, path) && matches(path));
}

/** False only where the pattern surely matches nothing below the folder, which spares a walk through `target/`. */
export function mayReach(workspace: Workspace, patterns: string[], named: string): boolean {
  const fold = (text: string) => (ignoresCase(workspace) ? text.toLowerCase() : text);
  const folder = fold(named);
  const bases = patterns
    .filter((pattern) => !pattern.startsWith('!'))
    .map((pattern) => /^(?:\.?\/)?((?:\.?\w[\w.-]*\/)+)(?=[^/])/.exec(fold(pattern))?.[1] ?? '');
  return bases.length === 0 || bases.some((base) => base.startsWith(folder) || folder.startsWith(base));
}

/** The protected files among a snapshot's uncaptured files and folders. */
export function protectedAmong(workspace: Workspace, protect: string[][], uncaptured: string[]): string[] {
  if (uncaptured.length === 0) return [];
  const [isCovered, isLeftOut] = [coverage(workspace, protect), leftOut(workspace)];
  const enter = (folder: string) =>
    !isLeftOut(folder) &&
    protect.some((patterns) => mayReach(workspace, patterns, folder) && mayEnter(patterns, folder));
  return filesIn(workspace.root, uncaptured, enter).filter((path) => isCovered(path) && !isLeftOut(path));
}

/** Reads only the files that have changed on disk since the last call. */
export function fingerprint(workspace: Workspace, paths: string[]): Map<string, string> {
  const hashes = new Map<string, string>();
  if (paths.length === 0) return hashes;
  const cacheFile = stateFile(workspace, 'checkpoints', 'fingerprints.json');
  const known = CACHE.read(cacheFile)?.byStamp ?? {};
  const byStamp: Record<string, string> = {};
  for (const path of paths) {
    const file = join(workspace.root, path);
    const stats = lstatOf(file);
    if (!stats?.isFile() && !stats?.isSymbolicLink()) continue;
    const stamp = `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}:${path}`;
    const hash = known[stamp] ?? hashOf(file, stats) ?? `${stats.size}:${stats.mtimeMs}`;
    if (Date.now() - stats.ctimeMs > SETTLE_MS) byStamp[stamp] = hash;
    hashes.set(path, hash);
  }
  if (Object.keys(byStamp).some((stamp) => !known[stamp])) CACHE.write(cacheFile, { byStamp });
  return hashes;
}

function hashOf(file: string, stats: Stats): string | undefined {
  if (stats.size > MAX_HASHED_BYTES) return undefined;
  return ifReachable(() => blobId(stats.isSymbolicLink() ? readlinkSync(file, 'buffer') : readFileSync(file)));
}

export function withFingerprints(workspace: Workspace, tree: string, { protect, files }: Fingerprints): Capture {
  if (protect.length === 0) return { tree };
  const stored = { protect, files: [...files].sort() };
  const prints = digest(JSON.stringify(stored));
  const file = fileBeside(workspace, tree, prints);
  refuseNewer(file);
  // The last capture has usually written the same, and a write waits for the disk.
  if (!statOf(file)?.isFile() || readFileSync(file, 'utf8') !== STORED.encode(stored)) STORED.write(file, stored);
  return { tree, prints };
}

export function fingerprintsOf(workspace: Workspace, { tree, prints }: Capture): Fingerprints {
  if (!prints) return { protect: [], files: new Map() };
  const file = fileBeside(workspace, tree, prints);
  const { protect, files } =
    STORED.read(file) ??
    fail('damaged-state', 'Part of a checkpoint is missing.', { file, fix: 'Cancel the loop and start it again.' });
  return { protect, files: new Map(files) };
}

/** What differs in the trees, and in the protected files outside them that both sides looked for. */
export async function changesOf(workspace: Workspace, from: Capture, to: Capture): Promise<Change[]> {
  const inTrees = await openStore(workspace).changes(from.tree, to.tree);
  const [before, after] = [fingerprintsOf(workspace, from), fingerprintsOf(workspace, to)];
  const changes = new Map(inTrees.map((change) => [change.path, change]));
  const moved = new Set(inTrees.map((change) => change.oldPath));
  const covered = [coverage(workspace, before.protect), coverage(workspace, after.protect)];
  for (const path of new Set([...before.files.keys(), ...after.files.keys()])) {
    // A file that enters or leaves the tree, by its size or by an ignore rule, has not changed by that alone.
    const inTree = changes.get(path);
    if (inTree?.oldPath || moved.has(path) || !(inTree || covered.every((covers) => covers(path)))) continue;
    const oldBlob = inTree?.oldBlob ?? before.files.get(path) ?? null;
    const blob = inTree?.blob ?? after.files.get(path) ?? null;
    if (inTree?.status === 'modified') continue;
    if (oldBlob === blob) changes.delete(path);
    else changes.set(path, { path, status: !oldBlob ? 'added' : blob ? 'modified' : 'deleted', oldBlob, blob });
  }
  return [...changes.values()];
}
