import { fileChanges, openTree } from '../checks/tree-files.ts';
import { isOnlyExtended } from '../ecosystems/python-replay.ts';
import { isRunnerSetup, isTestFile } from '../ecosystems/test-files.ts';
import { hasTestSettings, restoreTestSettings } from '../ecosystems/test-settings.ts';
import { knownTests } from '../guard/known-tests.ts';
import { compileGlobs } from '../patterns/globs.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { followProof } from './scripts.ts';

export interface TestChange {
  /** For a moved file, where it was. */
  path: string;
  status: string;
}

export interface ProofScope {
  commands: string[];
  /** Globs of the files that may change freely. */
  allowed: string[];
}

/** What turns the final tree into the final code with the original tests. */
export interface Originals {
  changes: TestChange[];
  /** To be as in the baseline, which for some means absent. */
  restored: string[];
  /** Files that keep their final text but for the settings that steer tests. */
  rewritten: Map<string, string>;
  newTests: string[];
  /** Those of `restored` that may hold or serve new pytest tests, and show no sign of doing more. */
  extended: string[];
  /** The new path of each moved source file, by its old one. */
  movedSources: Map<string, string>;
  /** Every simple command that the proof is known to run. */
  commands: string[][];
  finalPaths: Set<string>;
}

/** The changes that make a replay necessary. New tests alone are none. */
export async function testChanges(
  workspace: Workspace,
  baselineTree: string,
  tree: string,
  proof: ProofScope,
): Promise<TestChange[]> {
  return (await findOriginals(workspace, baselineTree, tree, proof)).changes;
}

/** A replay asks what `testChanges` has just asked, and trees never change. */
const latest = new WeakMap<Workspace, { question: string; originals: Originals }>();

export async function findOriginals(
  workspace: Workspace,
  baselineTree: string,
  tree: string,
  proof: ProofScope,
): Promise<Originals> {
  const question = JSON.stringify([baselineTree, tree, proof.commands, proof.allowed]);
  const known = latest.get(workspace);
  const originals =
    known?.question === question ? known.originals : await compare(workspace, baselineTree, tree, proof);
  latest.set(workspace, { question, originals });
  return originals;
}

async function compare(
  workspace: Workspace,
  baselineTree: string,
  tree: string,
  proof: ProofScope,
): Promise<Originals> {
  const [baseline, final] = [await openTree(workspace, baselineTree), await openTree(workspace, tree)];
  const changes = await fileChanges(workspace, baselineTree, tree);
  const { commands, words, checks } = await followProof(baseline, proof.commands);
  const changed = changes.flatMap(({ from }) => from ?? []);
  const { isTest, helpers, hadTests: hadKnownTests } = await knownTests(baseline, final, changed);
  const judges = (path: string) => isTest(path) || isRunnerSetup(path) || checks.has(path) || helpers.has(path);
  const isAllowed = compileGlobs(proof.allowed);
  const hadTests = (path: string) =>
    hadKnownTests(path) || (path.endsWith('.py') && [...checks].some((check) => check.endsWith('.py')));
  const found: Originals = {
    changes: [],
    restored: [],
    rewritten: new Map(),
    newTests: [],
    extended: [],
    movedSources: new Map(),
    commands,
    finalPaths: final.paths,
  };
  const restore = (path: string, status: string) => {
    found.changes.push({ path, status });
    found.restored.push(path);
  };

  const settings: string[] = [];
  for (const { from, to, status } of changes) {
    const path = from ?? to ?? '';
    const isNew = to !== undefined && to !== from && !isAllowed(to);
    if (isNew && isRunnerSetup(to) && hadTests(to)) restore(to, 'added');
    else if (isNew && hasTestSettings(to) && !/(^|\/)(_*fixtures_*|testdata)\//.test(to)) settings.push(to);
    else if (isNew && !from && isTest(to)) found.newTests.push(to);
    if (!from || isAllowed(path)) continue;
    if (hasTestSettings(from) && !isTestFile(from)) settings.push(from);
    else if (judges(from)) {
      restore(from, status);
      // With both copies in place, pytest fails on the module's name.
      if (isNew && isTest(to)) found.restored.push(to);
    } else if (to && to !== from) found.movedSources.set(from, to);
  }

  const python = found.changes
    .map(({ path }) => path)
    .filter(
      (path) => path.endsWith('.py') && final.paths.has(path) && (!isRunnerSetup(path) || path.endsWith('conftest.py')),
    );
  const read = [...settings, ...python];
  const [before, after] = [await baseline.texts(read), await final.texts(read)];
  found.extended = python.filter((path) => isOnlyExtended(path, before.get(path) ?? '', after.get(path) ?? ''));
  for (const path of settings) {
    const [original, text] = [before.get(path), after.get(path)];
    const restored = restoreTestSettings(path, original ?? '', text ?? '', { words, hadTests: hadTests(path) });
    if (restored === (text ?? '')) continue;
    const status = text === undefined ? 'deleted' : original === undefined ? 'added' : 'modified';
    if (text === undefined || restored === (original ?? '')) restore(path, status);
    else {
      found.changes.push({ path, status });
      found.rewritten.set(path, restored);
    }
  }
  return found;
}
