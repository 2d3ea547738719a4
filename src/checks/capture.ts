// Captures the project for the checks, and moves accepted changes into a baseline.

import { pathsOf } from '../checkpoints/diff.ts';
import { openStore, type Snapshot } from '../checkpoints/store.ts';
import { isManifest } from '../ecosystems/dependencies.ts';
import { isRunnerSetup, isTestFile } from '../ecosystems/test-files.ts';
import type { Plan } from '../plan/plan.ts';
import type { Workspace } from '../workspace/workspace.ts';
import {
  type Capture,
  changesOf,
  coverage,
  fingerprint,
  fingerprintsOf,
  protectedAmong,
  withFingerprints,
} from './fingerprints.ts';
import { diffChecksOf } from './kinds.ts';

export type Captured = { capture: Capture } & Omit<Snapshot, 'tree'>;

/** Baseline files, tests and files that a check watches are captured even if the agent adds them to `.gitignore`. */
export async function capture(
  workspace: Workspace,
  { items }: Pick<Plan, 'items'>,
  baseline?: Capture,
): Promise<Captured> {
  const checks = diffChecksOf(items);
  // Only ignored files are asked about, so the patterns are often not needed.
  let watched: ((path: string) => boolean)[] | undefined;
  const watch = (path: string) => {
    watched ??= [isTestFile, isRunnerSetup, ...checks.map(({ kind, check }) => kind.watches(workspace, check))];
    return watched.some((matches) => matches(path));
  };
  const { tree, oversized, uncaptured } = await openStore(workspace).snapshot({ since: baseline?.tree, watch });
  const protect = checks.flatMap(({ kind, check }) => (kind.fingerprints ? [kind.fingerprints(check)] : []));
  const files = fingerprint(workspace, protectedAmong(workspace, protect, uncaptured));
  return { capture: withFingerprints(workspace, tree, { protect, files }), oversized, uncaptured };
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
  const [accepted, wasCovered] = [new Set(paths), coverage(workspace, known.protect)];
  const files = new Map([
    ...[...known.files].filter(([path]) => !accepted.has(path)),
    ...[...fresh.files].filter(([path]) => accepted.has(path) || !wasCovered(path)),
  ]);
  const protect = new Map([...known.protect, ...fresh.protect].map((patterns) => [patterns.join('\n'), patterns]));
  return withFingerprints(workspace, tree, { protect: [...protect.values()], files });
}

/**
 * The baseline with the edits that others made between two captures. In a file that the agent had also changed, only
 * their lines join it: a version bump must not exempt a rewritten test script.
 */
export async function addEditsToBaseline(
  workspace: Workspace,
  baseline: Capture,
  from: Capture,
  to: Capture,
): Promise<Capture> {
  const whole = await addToBaseline(workspace, baseline, to, await changedPaths(workspace, from, to));
  const decidesProof = (path: string) => isTestFile(path) || isRunnerSetup(path) || isManifest(path);
  const tree = await openStore(workspace).applyEdits(baseline.tree, from.tree, to.tree, decidesProof);
  return withFingerprints(workspace, tree, fingerprintsOf(workspace, whole));
}
