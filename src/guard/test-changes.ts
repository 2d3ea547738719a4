import { baseName } from '../ecosystems/data.ts';
import { isRunnerSetup, isTestFile } from '../ecosystems/test-files.ts';
import { isHelper, mayBeHelper, mayNameSetupFiles, setupFilesIn } from '../ecosystems/test-helpers.ts';
import { hasTestSettings, restoreTestSettings } from '../ecosystems/test-settings.ts';
import { compileGlobs } from '../patterns/globs.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { followProof } from './proof-scripts.ts';
import { type FileChange, fileChanges, openTree, type TreeFiles } from './tree-files.ts';

export interface TestChange {
  /** For a moved file, where it was. */
  path: string;
  status: string;
}

export interface Proof {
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
  proof: Proof,
): Promise<TestChange[]> {
  return (await findOriginals(workspace, baselineTree, tree, proof)).changes;
}

export async function findOriginals(
  workspace: Workspace,
  baselineTree: string,
  tree: string,
  proof: Proof,
): Promise<Originals> {
  const [baseline, final] = [await openTree(workspace, baselineTree), await openTree(workspace, tree)];
  const changes = await fileChanges(workspace, baselineTree, tree);
  const { commands, words, checks } = await followProof(baseline, proof.commands);
  const helpers = await helpersAmong(baseline, changes);
  const judges = (path: string) => isTestFile(path) || isRunnerSetup(path) || checks.has(path) || helpers.has(path);
  const isAllowed = compileGlobs(proof.allowed);
  const hadTests = testedPackages(baseline, final);
  const found: Originals = {
    changes: [],
    restored: [],
    rewritten: new Map(),
    newTests: [],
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
    else if (isNew && !from && isTestFile(to)) found.newTests.push(to);
    if (!from || isAllowed(path)) continue;
    if (hasTestSettings(from) && !isTestFile(from)) settings.push(from);
    else if (judges(from)) {
      restore(from, status);
      // With both copies in place, pytest fails on the module's name.
      if (isNew && isTestFile(to)) found.restored.push(to);
    } else if (to && to !== from) found.movedSources.set(from, to);
  }

  const [before, after] = [await baseline.texts(settings), await final.texts(settings)];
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

async function helpersAmong(baseline: TreeFiles, changes: FileChange[]): Promise<Set<string>> {
  const settings = await baseline.texts([...baseline.paths].filter(mayNameSetupFiles));
  const named = new Set([...settings].flatMap(([path, text]) => setupFilesIn(path, text)));
  const candidates = await baseline.texts(changes.flatMap(({ from }) => (from && mayBeHelper(from) ? from : [])));
  const isNamed = (path: string) => named.has(path) || named.has(path.replace(/\.\w+$/, ''));
  return new Set([...candidates].filter(([path, text]) => isNamed(path) || isHelper(path, text)).map(([path]) => path));
}

/** Whether the Node package that holds a path, or else the project, had tests at the start. */
function testedPackages(baseline: TreeFiles, final: TreeFiles): (path: string) => boolean {
  const tests = [...baseline.paths].filter(isTestFile);
  const packages = [...final.paths]
    .filter((path) => baseName(path) === 'package.json' && !isTestFile(path))
    .map((path) => path.slice(0, -'package.json'.length))
    .sort((a, b) => b.length - a.length);
  return (path) => {
    const folder = packages.find((candidate) => path.startsWith(candidate)) ?? '';
    return tests.some((test) => test.startsWith(folder));
  };
}
