// Finds the tests, helpers and test settings that the agent changed, so that a replay can put the originals back.

import { posix } from 'node:path';
import { type FileChange, fileChanges, openTree, type TreeFiles } from '../checks/tree-files.ts';
import { baseName } from '../ecosystems/data.ts';
import { type Folder, testIn } from '../ecosystems/ecosystem.ts';
import { ECOSYSTEMS } from '../ecosystems/ecosystems.ts';
import { mayHaveInlineTests, restoreInlineTests } from '../ecosystems/inline-tests.ts';
import { isOnlyExtended } from '../ecosystems/python-replay.ts';
import { isRunnerSetup, isTestFile } from '../ecosystems/test-files.ts';
import {
  isHelper,
  isOnlyForTests,
  isSuspect,
  mayBeHelper,
  mayNameTests,
  setupFilesIn,
  testPatternsIn,
} from '../ecosystems/test-helpers.ts';
import { hasTestSettings, restoreTestSettings } from '../ecosystems/test-settings.ts';
import { compileGlobs } from '../patterns/globs.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { followProof } from './scripts.ts';
import { checkerSettings, checkersRun, unsilencedSources } from './silenced-checkers.ts';

export interface TestChange {
  /** For a moved file, where it was. */
  path: string;
  /** As in a diff, or `silenced`: a source file, and no test, out of which a suppression is taken. */
  status: string;
}

export interface ProofScope {
  commands: string[];
  /** Globs of the files that may change freely. */
  allowed: string[];
  /** Leaves linters and type checkers as they are. */
  onlyTests?: boolean;
}

/** What turns the final tree into the final code with the original tests. */
export interface Originals {
  changes: TestChange[];
  /** To be as in the baseline, which for some means absent. */
  restored: string[];
  /** Files that keep their final text but for inline tests, new suppressions and the settings of tests and checkers. */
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
const latest = new WeakMap<Workspace, { key: string; originals: Originals }>();

export async function findOriginals(
  workspace: Workspace,
  baselineTree: string,
  tree: string,
  proof: ProofScope,
): Promise<Originals> {
  const key = JSON.stringify([baselineTree, tree, proof.commands, proof.allowed, proof.onlyTests]);
  const known = latest.get(workspace);
  const originals = known?.key === key ? known.originals : await compare(workspace, baselineTree, tree, proof);
  latest.set(workspace, { key, originals });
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
  const decidesProof = (path: string) => isTest(path) || isRunnerSetup(path) || checks.has(path) || helpers.has(path);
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

  const checkers = proof.onlyTests ? [] : await checkersRun(baseline, words);
  const isFree = (path: string) => isAllowed(path) || isTest(path);
  const touched = changes.flatMap(({ from, to }) => [from ?? [], to ?? []].flat()).filter((path) => !isFree(path));
  const ofCheckers = await checkerSettings([baseline, final], touched, checkers, commands);
  const settings = new Set(ofCheckers.keys());
  for (const { from, to, status } of changes) {
    const path = from ?? to ?? '';
    const isNew = to !== undefined && to !== from && !isAllowed(to);
    if (isNew && isRunnerSetup(to) && hadTests(to)) restore(to, 'added');
    else if (isNew && hasTestSettings(to) && !/(^|\/)(_*fixtures_*|testdata)\//.test(to)) settings.add(to);
    else if (isNew && !from && isTest(to)) found.newTests.push(to);
    if (!from || isAllowed(path)) continue;
    if (settings.has(from) || (hasTestSettings(from) && !isTestFile(from))) settings.add(from);
    else if (decidesProof(from)) {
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
    const forTests = restoreTestSettings(path, original ?? '', text ?? '', { words, hadTests: hadTests(path) });
    const restored = ofCheckers.get(path)?.(original ?? '', forTests) ?? forTests;
    if (restored === (text ?? '')) continue;
    const status = text === undefined ? 'deleted' : original === undefined ? 'added' : 'modified';
    if (text === undefined || restored === (original ?? '')) restore(path, status);
    else {
      found.changes.push({ path, status });
      found.rewritten.set(path, restored);
    }
  }
  for (const [path, text] of await originalInlineTests(baseline, final, changes)) {
    if (isAllowed(path) || decidesProof(path) || found.rewritten.has(path)) continue;
    found.changes.push({ path, status: 'modified' });
    found.rewritten.set(path, text);
  }

  const unsilenced = await unsilencedSources(workspace, [baselineTree, tree], changes, checkers, found.rewritten);
  // Old tests are put back whole, and a new one may rightly say that a call must not compile.
  const isSource = (path: string) => !isFree(path) && !settings.has(path) && !found.restored.includes(path);
  for (const [path, text] of unsilenced) {
    if (!isSource(path)) continue;
    if (!found.rewritten.has(path)) found.changes.push({ path, status: 'silenced' });
    found.rewritten.set(path, text);
  }
  return found;
}

async function originalInlineTests(baseline: TreeFiles, final: TreeFiles, changes: FileChange[]) {
  const code = changes.filter(({ from, to }) => mayHaveInlineTests(to ?? from ?? ''));
  const before = await baseline.texts(code.flatMap(({ from }) => from ?? []));
  const after = await final.texts(code.flatMap(({ to }) => to ?? []));
  return restoreInlineTests(
    code.map(({ from = '', to = '' }) => ({
      path: to || from,
      before: before.get(from) ?? '',
      after: after.get(to) ?? '',
    })),
  );
}

/** What a project's files say about its tests at the start, beyond the usual names. */
export interface KnownTests {
  isTest(path: string): boolean;
  /** Those of the changed files that serve the tests from among the sources. */
  helpers: Set<string>;
  /** Whether the Node package that holds a path, or else the project, had tests or a way to run them. */
  hadTests(path: string): boolean;
}

const isMarker = (path: string) =>
  ECOSYSTEMS.some(({ markers }) => markers.some((marker) => marker.test(baseName(path))));

async function knownTests(baseline: TreeFiles, final: TreeFiles, changed: string[]): Promise<KnownTests> {
  const paths = [...baseline.paths];
  const settings = await baseline.texts(paths.filter((path) => mayNameTests(path) || isMarker(path)));
  const said = (read: (path: string, text: string) => string[]) =>
    [...settings].flatMap(([path, text]) => (mayNameTests(path) ? read(path, text) : []));
  const isCollected = compileGlobs(said(testPatternsIn));
  const isTest = (path: string) => isTestFile(path) || isCollected(path);
  const servesTests = (path: string) => isTest(path) || isRunnerSetup(path);

  const loaded = new Set(said(setupFilesIn));
  const candidates = [...(await baseline.texts(changed.filter((path) => mayBeHelper(path) && !servesTests(path))))];
  const suspects = candidates.filter(([path, text]) => isSuspect(path, text)).map(([path]) => path);
  const code = await baseline.texts(suspects.length > 0 ? paths.filter(mayBeHelper) : []);
  const helpers = candidates
    .filter(([path, text]) => loaded.has(path) || loaded.has(path.replace(/\.\w+$/, '')) || isHelper(path, text))
    .map(([path]) => path)
    .concat(suspects.filter((path) => isOnlyForTests(path, code, servesTests)));

  const signs = paths.filter(servesTests);
  const packages = [...final.paths]
    .filter((path) => baseName(path) === 'package.json' && !isTestFile(path))
    .map((path) => path.slice(0, -'package.json'.length))
    .sort((a, b) => b.length - a.length);
  const hadTests = (path: string) => {
    const folder = packages.find((candidate) => path.startsWith(candidate)) ?? '';
    return signs.some((sign) => sign.startsWith(folder)) || hasTestCommand(folder, paths, settings);
  };
  return { isTest, helpers: new Set(helpers), hadTests };
}

function hasTestCommand(prefix: string, paths: string[], texts: Map<string, string>): boolean {
  const inside = paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  const folder: Folder = {
    windows: false,
    usesCmd: () => false,
    has: (name) => inside.some((path) => path === name || path.startsWith(`${name}/`)),
    read: (name) => texts.get(prefix + name) ?? '',
    list: (name) => inside.filter((path) => posix.dirname(path) === name).map(baseName),
    folders: () => [...new Set(inside.flatMap((path) => /^[^/]+(?=\/)/.exec(path) ?? []))],
  };
  return ECOSYSTEMS.some((ecosystem) => testIn(folder, ecosystem));
}
