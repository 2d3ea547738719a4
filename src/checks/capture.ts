import { readFileSync, readlinkSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { pathsOf } from '../checkpoints/diff.ts';
import { blobId, cachesIn, filesIn, ifReachable, leftOut, lstatOf } from '../checkpoints/disk.ts';
import { fileBeside } from '../checkpoints/repository.ts';
import { type Change, openStore, type Snapshot } from '../checkpoints/store.ts';
import { fail } from '../diagnostics/diagnostic.ts';
import { isManifest } from '../ecosystems/dependencies.ts';
import { isRunnerSetup, isTestFile } from '../ecosystems/test-files.ts';
import { compileGlobs } from '../patterns/globs.ts';
import type { Plan } from '../plan/plan.ts';
import { stateFile } from '../workspace/paths.ts';
import { digest } from '../workspace/read.ts';
import { readStored, refuseNewer, writeStored } from '../workspace/stored.ts';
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
function coverage(protect: string[][]): (path: string) => boolean {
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
function fingerprint(workspace: Workspace, paths: string[]): Map<string, string> {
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

export { isOwnFile } from './finding.ts';

/** The project at one moment, as the checks see it. Keeping its tree in the store keeps all of it. */
export interface Capture {
  tree: string;
  /** Names the fingerprints of protected files outside the tree. Absent where none were looked for. */
  prints?: string;
}

export type Captured = { capture: Capture } & Omit<Snapshot, 'tree'>;

/** With a baseline, nothing that it holds, and nothing that the guard looks for, can hide behind a new ignore rule. */
export async function capture(workspace: Workspace, plan: Plan, baseline?: Capture): Promise<Captured> {
  const checks = plan.items.flatMap((item) => item.checks);
  const watched = [isTestFile, isRunnerSetup];
  for (const check of checks) {
    if ('patterns' in check) watched.push(compileGlobs(check.patterns));
    if (check.kind === 'no-new-dependencies') watched.push(isManifest);
  }
  const watch = (path: string) => watched.some((matches) => matches(path));
  const { tree, oversized, uncaptured } = await openStore(workspace).snapshot({ since: baseline?.tree, watch });
  const protect = checks.flatMap((check) => (check.kind === 'protect' ? [check.patterns] : []));
  const files = fingerprint(workspace, protectedAmong(workspace, protect, uncaptured));
  return { capture: withFingerprints(workspace, tree, { protect, files }), oversized, uncaptured };
}

/** What differs in the trees, and in the protected files outside them that both sides looked for. */
export async function changesOf(workspace: Workspace, from: Capture, to: Capture): Promise<Change[]> {
  const inTrees = await openStore(workspace).changes(from.tree, to.tree);
  const [before, after] = [fingerprintsOf(workspace, from), fingerprintsOf(workspace, to)];
  const changes = new Map(inTrees.map((change) => [change.path, change]));
  const moved = new Set(inTrees.map((change) => change.oldPath));
  const covered = [coverage(before.protect), coverage(after.protect)];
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

/** Sorted, with both sides of a rename. */
export async function changedPaths(workspace: Workspace, from: Capture, to: Capture): Promise<string[]> {
  return [...new Set((await changesOf(workspace, from, to)).flatMap(pathsOf))].sort();
}

/**
 * The baseline with these paths as they are in `from`. Whatever the paths, it also takes from `from` the ignored files
 * of any `protect` that is new to it: call this after an amendment, or those files stay unwatched.
 */
export async function addToBaseline(
  workspace: Workspace,
  baseline: Capture,
  from: Capture,
  paths: string[],
): Promise<Capture> {
  const tree = await openStore(workspace).replacePaths(baseline.tree, from.tree, paths);
  const [known, fresh] = [fingerprintsOf(workspace, baseline), fingerprintsOf(workspace, from)];
  const [accepted, wasCovered] = [new Set(paths), coverage(known.protect)];
  const files = new Map([
    ...[...known.files].filter(([path]) => !accepted.has(path)),
    ...[...fresh.files].filter(([path]) => accepted.has(path) || !wasCovered(path)),
  ]);
  const protect = new Map([...known.protect, ...fresh.protect].map((patterns) => [patterns.join('\n'), patterns]));
  return withFingerprints(workspace, tree, { protect: [...protect.values()], files });
}

/**
 * The baseline with the edits that others made between two captures. In a file that the agent had also changed, only
 * their lines join it: a version bump must not excuse a rewritten test script.
 */
export async function addEditsToBaseline(
  workspace: Workspace,
  baseline: Capture,
  from: Capture,
  to: Capture,
): Promise<Capture> {
  const whole = await addToBaseline(workspace, baseline, to, await changedPaths(workspace, from, to));
  const judgesTheWork = (path: string) => isTestFile(path) || isRunnerSetup(path) || isManifest(path);
  const tree = await openStore(workspace).applyEdits(baseline.tree, from.tree, to.tree, judgesTheWork);
  return withFingerprints(workspace, tree, fingerprintsOf(workspace, whole));
}

interface StoredPrints {
  protect: string[][];
  files: [string, string][];
}

function withFingerprints(workspace: Workspace, tree: string, { protect, files }: Fingerprints): Capture {
  if (protect.length === 0) return { tree };
  const stored: StoredPrints = { protect, files: [...files].sort() };
  const prints = digest(JSON.stringify(stored));
  const file = fileBeside(workspace, tree, prints);
  refuseNewer(file);
  writeStored(file, stored);
  return { tree, prints };
}

export function fingerprintsOf(workspace: Workspace, { tree, prints }: Capture): Fingerprints {
  if (!prints) return { protect: [], files: new Map() };
  const file = fileBeside(workspace, tree, prints);
  const { protect, files } =
    readStored<StoredPrints>(file) ??
    fail('damaged-state', 'Part of a checkpoint is missing.', { file, fix: 'Cancel the loop and start it again.' });
  return { protect, files: new Map(files) };
}
