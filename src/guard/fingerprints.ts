import { readFileSync, readlinkSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { blobId, cachesIn, filesIn, ifReachable, leftOut, lstatOf } from '../checkpoints/disk.ts';
import { compileGlobs } from '../patterns/globs.ts';
import { stateFile } from '../workspace/paths.ts';
import { readStored, writeStored } from '../workspace/stored.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** What is known of the protected files that a checkpoint does not hold. Never their contents. */
export interface Fingerprints {
  /** The patterns of each `protect` that was searched for. Of other paths, nothing is known. */
  protect: string[][];
  /** By path. A fingerprint is the blob id that the file would have in the store. */
  files: Map<string, string>;
}

/** Above this, size and time stand in for the contents. */
const MAX_HASHED_BYTES = 256 * 1024 * 1024;
/** File times are coarse, so a file this fresh could change again and look the same. */
const SETTLE_MS = 2000;

/** Tools write to their caches all the time, so a `protect` reaches into one only by naming it. */
function mayEnter(patterns: string[], path: string): boolean {
  const named = (cache: string) => patterns.some((pattern) => !pattern.startsWith('!') && pattern.includes(cache));
  return cachesIn(path).every((cache, depth) => named(cache) || (depth > 0 && cache !== '__pycache__'));
}

/** Whether an uncaptured file at a path is one that these checks fingerprint. */
export function coverage(protect: string[][]): (path: string) => boolean {
  const checks = protect.map((patterns) => ({ patterns, matches: compileGlobs(patterns) }));
  return (path) => checks.some(({ patterns, matches }) => mayEnter(patterns, path) && matches(path));
}

/** False only where the pattern surely matches nothing below the folder, which spares a walk through `target/`. */
function mayReach(patterns: string[], folder: string): boolean {
  const bases = patterns
    .filter((pattern) => !pattern.startsWith('!'))
    .map((pattern) => /^(?:\.?\/)?((?:\.?\w[\w.-]*\/)+)(?=[^/])/.exec(pattern)?.[1] ?? '');
  return bases.length === 0 || bases.some((base) => base.startsWith(folder) || folder.startsWith(base));
}

/** The protected files among a snapshot's uncaptured files and folders. */
export function protectedAmong(workspace: Workspace, protect: string[][], uncaptured: string[]): string[] {
  const [isCovered, isLeftOut] = [coverage(protect), leftOut(workspace)];
  const enter = (folder: string) =>
    !isLeftOut(folder) && protect.some((patterns) => mayReach(patterns, folder) && mayEnter(patterns, folder));
  return filesIn(workspace.root, uncaptured, enter).filter((path) => isCovered(path) && !isLeftOut(path));
}

/** Reads only the files that have changed on disk since the last call. */
export function fingerprint(workspace: Workspace, paths: string[]): Map<string, string> {
  const prints = new Map<string, string>();
  if (paths.length === 0) return prints;
  const cacheFile = stateFile(workspace, 'checkpoints', 'fingerprints.json');
  const known = readStored<{ byStamp: Record<string, string> }>(cacheFile)?.byStamp ?? {};
  const byStamp: Record<string, string> = {};
  for (const path of paths) {
    const file = join(workspace.root, path);
    const stats = lstatOf(file);
    if (!stats?.isFile() && !stats?.isSymbolicLink()) continue;
    const stamp = `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}:${path}`;
    const print = known[stamp] ?? hashOf(file, stats) ?? `${stats.size}:${stats.mtimeMs}`;
    if (Date.now() - stats.ctimeMs > SETTLE_MS) byStamp[stamp] = print;
    prints.set(path, print);
  }
  if (Object.keys(byStamp).some((stamp) => !known[stamp])) writeStored(cacheFile, { byStamp });
  return prints;
}

function hashOf(file: string, stats: Stats): string | undefined {
  if (stats.size > MAX_HASHED_BYTES) return undefined;
  return ifReachable(() => blobId(stats.isSymbolicLink() ? readlinkSync(file, 'buffer') : readFileSync(file)));
}
