// Finds the evidence for a promise: the tests that fail without the agent's change and pass with it.

import { fileChanges, openTree } from '../checks/tree-files.ts';
import { abridge } from '../diagnostics/text.ts';
import { baseName } from '../ecosystems/data.ts';
import { isManifest } from '../ecosystems/dependencies.ts';
import { isFailed, keyOfTest, type TestResult } from '../ecosystems/results/results.ts';
import { compileGlobs } from '../patterns/globs.ts';
import type { BaselineRun } from './baseline.ts';
import { type CommandRun, type LoopDeps, optionsOf } from './commands.ts';
import type { Evidence, RedToGreen } from './gates/gate.ts';
import { findOriginals } from './original-tests.ts';
import type { CommandResult } from './run-command.ts';
import { type CopyRun, failsInCopyText, reasonOf, runInCopy, UNCHANGED } from './run-in-copy.ts';
import type { Layout } from './scratch.ts';
import { addsAssertion, readTestSources, type Sources } from './test-sources.ts';

/** A test or command that passes now, and may be evidence. */
interface Candidate {
  command: string;
  /** Null for the command as a whole. */
  test: TestResult | null;
  failedAtStart: boolean;
  /** And it did so in the project itself, written as it is now. */
  wasRed: boolean;
  /** Whether failing to load counts against it. An old test fails with its file, whatever the reason. */
  isNew: boolean;
}

type Rejected = RedToGreen['rejected'];

export interface Found {
  evidence: Evidence[];
  rejected: Rejected;
  problem: string | null;
}

interface Search {
  deps: LoopDeps;
  commands: string[];
  sources: Sources;
  /** The source of the start with the tests as they are now, and the project as it is now. */
  red: Layout;
  green: Layout;
  /** The tests, helpers, fixtures and test settings that the agent added or changed. */
  testPaths: string[];
}

export async function findEvidence(
  deps: LoopDeps,
  trees: { baseline: string; current: string },
  runs: CommandRun[],
  starts: BaselineRun[],
): Promise<Found> {
  const search = await prepare(deps, trees, runs);
  const candidates: Candidate[] = [];
  const rejected: Rejected = [];
  for (const run of runs) {
    const start = starts.find(({ command }) => command === run.command);
    const tests = await changedTests(search, run, start);
    const isEmptyTestAdded = tests.rejected.some(({ why }) => why === 'asserts-nothing');
    candidates.push(...tests.candidates, ...(isEmptyTestAdded ? [] : await wholeCommand(search, run, start)));
    rejected.push(...tests.rejected);
  }
  const isPlain = (candidate: Candidate) => isPlainlyMended(search, candidate, runs);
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

/** The tests that did not pass at the start, and those in the files that the agent changed. */
async function changedTests({ sources }: Search, { command, tests }: CommandRun, start: BaselineRun | undefined) {
  const changed = new Set(sources.changes.flatMap(({ to }) => to ?? []));
  const before = new Map(start?.tests?.map((test) => [keyOfTest(test), test.status]));
  const unloaded = new Set(start?.tests?.filter((test) => test.isUnit && isFailed(test)).map(({ unit }) => unit));
  const isEdited = ({ file }: TestResult) => file !== null && changed.has(file);
  const ofInterest = (tests ?? []).filter(
    (test) => !isFailed(test) && (isEdited(test) || before.get(keyOfTest(test)) !== test.status),
  );
  const read = await readTestSources(sources, ofInterest);

  const [candidates, rejected]: [Candidate[], Rejected] = [[], []];
  for (const [index, test] of ofInterest.entries()) {
    const { asserts = true, isOld } = read[index] ?? {};
    const status = before.get(keyOfTest(test));
    const failedAtStart = status === 'failed' || unloaded.has(test.unit);
    const isUsers = test.file !== null && !isEdited(test);
    const isNew = failedAtStart || (isUsers ? status === undefined : !(isOld ?? status !== undefined));
    // The user's own test counts as it is, even if all that it shows is that nothing crashes.
    const isEmpty = !asserts && (!isUsers || test.isUnit);
    const why = test.status === 'skipped' ? 'skipped' : test.flaky ? 'flaky' : isEmpty ? 'asserts-nothing' : undefined;
    if (!why)
      candidates.push({ command, test, failedAtStart, wasRed: failedAtStart && !!start?.isCertain && isUsers, isNew });
    else if (isNew) rejected.push({ test: test.name, why });
  }
  return { candidates, rejected };
}

/** The shell's codes for a program that is missing or may not be run. Installing it mends nothing. */
const NOT_STARTED = [126, 127, 9009];

/** The command itself, where it has no tests, or failed at the start in something else, such as a type check. */
async function wholeCommand(search: Search, run: CommandRun, start: BaselineRun | undefined): Promise<Candidate[]> {
  const { command, tests, passed, flaky } = run;
  // A runner that started and ran no test has shown nothing.
  const ranNothing = tests ? !tests.some(({ status, isUnit }) => status === 'passed' && !isUnit) : !!start?.tests;
  if (!passed || flaky || ranNothing) return [];
  const failed = !!start && !start.passed && !start.tests?.some(isFailed) && start.tests?.length !== 0;
  const wasRed = failed && start.isCertain && !NOT_STARTED.includes(start.exitCode ?? 0);
  const isTestAdded = !tests && search.testPaths.length > 0 && (await addsAssertion(search.sources, search.testPaths));
  return failed || isTestAdded ? [{ command, test: null, failedAtStart: failed, wasRed, isNew: true }] : [];
}

/** A command that failed and now passes, with no test or script of it changed, needs no copy. It may check a service. */
const isPlainlyMended = ({ testPaths }: Search, { command, test, wasRed }: Candidate, runs: CommandRun[]): boolean =>
  !test && wasRed && testPaths.length === 0 && runs.some((run) => run.command === command && !run.tests);

function otherTests({ testPaths }: Search, runs: CommandRun[], tried: Candidate[], rejected: Rejected): Candidate[] {
  const files = new Set(runs.flatMap(({ tests }) => tests?.map(({ file }) => file) ?? []));
  if (testPaths.every((path) => files.has(path))) return [];
  const [known, names] = [new Set(tried.map(({ test }) => test)), new Set(rejected.map(({ test }) => test))];
  return runs.flatMap(({ command, tests }) =>
    (tests ?? [])
      .filter((test) => test.status === 'passed' && !test.flaky && !known.has(test) && !names.has(test.name))
      .map((test) => ({ command, test, failedAtStart: false, wasRed: false, isNew: false })),
  );
}

/**
 * Runs the candidates without the change. One that was red at the start runs too, since it may have failed by chance
 * or for want of a package. Any other must then pass in an exact copy, or its failure was the copy's fault.
 */
async function tryInCopies(search: Search, candidates: Candidate[], all = false): Promise<Found> {
  const { deps, commands } = search;
  const run = (layout: Layout, wanted: Candidate[]): Promise<CopyRun> => {
    const files = wanted.map(({ test }) => test?.file ?? null);
    const only = all || files.includes(null) ? undefined : [...new Set(files as string[])];
    const upTo = commands.findLast((command) => wanted.some((candidate) => candidate.command === command));
    const { collect, ...options } = optionsOf(deps);
    return runInCopy(deps.workspace, layout, { ...options, commands, upTo, collect: { ...collect, only } });
  };
  const found: Found = { evidence: [], rejected: [], problem: null };
  if (candidates.length === 0) return found;

  let red = candidates;
  let green: Candidate[] = [];
  try {
    deps.progress?.('Trying the tests without the change');
    const without = outcomes(await run(search.red, candidates));
    const passing = new Set(candidates.filter((candidate) => without(candidate) === 'passed'));
    found.rejected = [...passing]
      .filter(({ isNew }) => isNew)
      .map(({ command, test }) => ({ test: test?.name ?? command, why: 'passes-without-change' }));
    red = candidates.filter((each) => !passing.has(each) && (each.wasRed || isRed(search, each, without(each))));

    const unsure = red.filter(({ wasRed }) => !wasRed);
    if (unsure.length > 0) {
      const control = await run(search.green, unsure);
      const withChange = outcomes(control);
      green = unsure.filter((candidate) => withChange(candidate) === 'passed');
      const broken = control.results.findLast(({ passed }) => !passed);
      if (green.length === 0 && broken) found.problem = failsInCopyText(broken, control.leftOut);
    }
  } catch (thrown) {
    found.problem = reasonOf(thrown);
  }
  found.evidence = [...red.filter(({ wasRed }) => wasRed), ...green].map(evidenceOf);
  return { ...found, problem: found.problem && abridge(found.problem, 4000) };
}

/** `unloaded`: its file or package, or a build before the runner, failed. `absent`: it did not run for another reason. */
type Outcome = 'passed' | 'failed' | 'unloaded' | 'absent';

function outcomes({ results }: CopyRun): (candidate: Candidate) => Outcome {
  const byCommand = new Map(results.map((result) => [result.command, outcomesOf(result)]));
  return ({ command, test }) => byCommand.get(command)?.(test) ?? 'absent';
}

function outcomesOf({ passed, tests }: CommandResult): (test: TestResult | null) => Outcome {
  const failed = (tests ?? []).filter(isFailed);
  const passedKeys = new Set(tests?.filter(({ status }) => status === 'passed').map(keyOfTest));
  const failedKeys = new Set(failed.map(keyOfTest));
  const unloaded = new Set(failed.filter(({ isUnit }) => isUnit).map(({ unit }) => unit));
  const ranUnits = new Set(tests?.map(({ unit }) => unit));
  return (test) => {
    // A command with tests is the evidence only where it fails in something else.
    if (!test) return passed ? 'passed' : failed.length === 0 ? 'failed' : 'passed';
    if (failedKeys.has(keyOfTest(test))) return 'failed';
    if (passedKeys.has(keyOfTest(test))) return 'passed';
    const brokeFirst = !passed && failed.length === 0 && !ranUnits.has(test.unit);
    return unloaded.has(test.unit) || brokeFirst ? 'unloaded' : 'absent';
  };
}

function isRed({ sources, red }: Search, { test, isNew }: Candidate, outcome: Outcome): boolean {
  if (outcome === 'failed') return true;
  // An inline test of a new module is missing with that module.
  const isInNewModule =
    !!test?.file &&
    !sources.before.paths.has(test.file) &&
    !red.restored.includes(test.file) &&
    sources.after.paths.has(test.file);
  return isNew && (outcome === 'unloaded' || isInNewModule);
}

const evidenceOf = ({ command, test, wasRed }: Candidate): Evidence => ({
  test: test?.name ?? command,
  wholeCommand: test === null,
  file: test?.file ?? null,
  command,
  redIn: wasRed ? 'baseline' : 'copy',
});
