// Finds the evidence for a promise: the tests that fail without the agent's change and pass with it.

import { fileChanges, openTree } from '../checks/tree-files.ts';
import { baseName } from '../ecosystems/data.ts';
import { isManifest } from '../ecosystems/dependencies.ts';
import { compileGlobs } from '../patterns/globs.ts';
import type { BaselineRun } from './baseline.ts';
import {
  type Candidate,
  changedTests,
  isPlainlyMended,
  otherTests,
  type Rejected,
  type Search,
  wholeCommand,
  withSourceFiles,
} from './candidates.ts';
import type { CommandRun, LoopDeps } from './commands.ts';
import type { Evidence } from './gates/gate.ts';
import { findOriginals } from './original-tests.ts';
import { UNCHANGED } from './run-in-copy.ts';
import type { Layout } from './scratch.ts';
import type { Sources } from './test-sources.ts';
import { evidenceOf, type Found, tryInCopies } from './try-candidates.ts';

export async function findEvidence(
  deps: LoopDeps,
  trees: { baseline: string; current: string },
  results: CommandRun[],
  starts: BaselineRun[],
): Promise<Found> {
  const search = await prepare(deps, trees, results);
  const runs = withSourceFiles(search.sources, results);
  const candidates: Candidate[] = [];
  const rejected: Rejected = [];
  for (const run of runs) {
    const start = starts.find(({ command }) => command === run.command);
    const tests = await changedTests(search, run, start);
    const isEmptyTestAdded = tests.rejected.some(({ why }) => why === 'asserts-nothing');
    candidates.push(...tests.candidates, ...(isEmptyTestAdded ? [] : await wholeCommand(search, run, start)));
    rejected.push(...tests.rejected);
  }
  const isPlain = (candidate: Candidate) => isPlainlyMended(search, candidate, runs, starts);
  const found = await tryInCopies(
    search,
    candidates.filter((candidate) => !isPlain(candidate)),
  );
  found.evidence.unshift(...candidates.filter(isPlain).map(evidenceOf));
  found.rejected.push(...rejected);
  if (found.evidence.length > 0 || found.problem) return found;

  const mended = await tryAsFirstWritten(search, candidates);
  if (mended.length > 0) return { ...found, evidence: mended };
  // A changed fixture or snapshot changes tests that cannot be named in advance.
  const others = otherTests(search, runs, candidates, rejected);
  return others.length > 0 ? { ...(await tryInCopies(search, others, true)), rejected: found.rejected } : found;
}

/**
 * What failed at the start and has been edited since counts if it passes as it was written, or if the user allowed
 * that edit.
 */
async function tryAsFirstWritten(search: Search, candidates: Candidate[]): Promise<Evidence[]> {
  const { deps, sources, red, green, testPaths } = search;
  const edited = testPaths.filter((path) => sources.before.paths.has(path));
  if (edited.length === 0) return [];
  const isAllowed = compileGlobs(deps.seal.settings['guard.allowTestChanges']);
  const layouts = {
    red: { ...red, ...UNCHANGED, restored: red.restored.filter((path) => !edited.includes(path)) },
    green: { ...green, baselineTree: red.tree, restored: edited.filter((path) => !isAllowed(path)) },
  };
  const failed = candidates.filter(({ failedAtStart }) => failedAtStart).map((each) => ({ ...each, wasRed: false }));
  return (await tryInCopies({ ...search, ...layouts }, failed)).evidence;
}

/** The red layout is the replay's with the two trees swapped: the start's files, with the tests of the other tree. */
async function prepare(
  deps: LoopDeps,
  { baseline, current }: { baseline: string; current: string },
  runs: CommandRun[],
) {
  const { workspace } = deps;
  const commands = runs.map(({ command }) => command);
  const sources: Sources = {
    before: await openTree(workspace, baseline),
    after: await openTree(workspace, current),
    changes: await fileChanges(workspace, baseline, current),
  };
  const swapped = await findOriginals(workspace, current, baseline, { commands, allowed: [], onlyTests: true });
  const changed = sources.changes.flatMap(({ to }) => to ?? []);
  // A new test may need a new library, and that is no reason for it to fail. Node's are installed beside the manifest.
  const manifests = changed.filter(
    (path) => DEPENDENCY_LOCK.test(path) || (isManifest(path) && baseName(path) !== 'package.json'),
  );
  const finalPaths = new Set([...sources.before.paths, ...sources.after.paths]);
  const red: Layout = {
    ...swapped,
    baselineTree: current,
    tree: baseline,
    restored: [...new Set([...swapped.restored, ...swapped.newTests, ...manifests])],
    rewritten: new Map([...swapped.rewritten].filter(([path]) => !manifests.includes(path))),
    finalPaths,
  };
  const testPaths = [...swapped.restored, ...swapped.rewritten.keys()].filter((path) => sources.after.paths.has(path));
  return { deps, commands, sources, red, green: { ...red, ...UNCHANGED, tree: current }, testPaths } satisfies Search;
}

const DEPENDENCY_LOCK = /(^|\/)(Cargo\.lock|go\.sum|go\.work(\.sum)?|(uv|poetry|pdm)\.lock|vendor\/modules\.txt)$/;
