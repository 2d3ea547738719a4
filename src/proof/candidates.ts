// Chooses the tests and commands that may be evidence, and names those that cannot be.

import { sourceFinder } from '../ecosystems/compiled.ts';
import { isFailed, keyOfTest, type TestResult } from '../ecosystems/results/results.ts';
import type { BaselineRun } from './baseline.ts';
import type { CommandRun, LoopDeps } from './commands.ts';
import { NOT_STARTED } from './failures.ts';
import type { RedToGreen } from './gates/gate.ts';
import type { Layout } from './scratch.ts';
import { addsAssertion, readTestSources, type Sources } from './test-sources.ts';

/** A test or command that passes now, and may be evidence. */
export interface Candidate {
  command: string;
  /** Null for the command as a whole. */
  test: TestResult | null;
  failedAtStart: boolean;
  /** And it did so in the project itself, written as it is now. */
  wasRed: boolean;
  /** Whether failing to load counts against it. An old test fails with its file, whatever the reason. */
  isNew: boolean;
}

export type Rejected = RedToGreen['rejected'];

export interface Search {
  deps: LoopDeps;
  commands: string[];
  sources: Sources;
  /** The source of the start with the tests as they are now, and the project as it is now. */
  red: Layout;
  green: Layout;
  /** The tests, helpers, fixtures and test settings that the agent added or changed. */
  testPaths: string[];
}

/** A test that ran from an ignored build folder is judged by the file that it was compiled from. */
export function withSourceFiles({ after }: Sources, runs: CommandRun[]): CommandRun[] {
  const sourceOf = sourceFinder(after.paths);
  const located = (test: TestResult): TestResult => {
    const source = test.file && !after.paths.has(test.file) && sourceOf(test.file);
    return source ? { ...test, file: source, line: null } : test;
  };
  return runs.map((run) => ({ ...run, tests: run.tests?.map(located) ?? null }));
}

/** The tests that did not pass at the start, and those in the files that the agent changed. */
export async function changedTests(
  { sources }: Search,
  { command, tests }: CommandRun,
  start: BaselineRun | undefined,
) {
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

/** The command itself, where it has no tests, or failed at the start in something else, such as a type check. */
export async function wholeCommand(
  search: Search,
  run: CommandRun,
  start: BaselineRun | undefined,
): Promise<Candidate[]> {
  const { command, tests, passed, flaky } = run;
  // A runner that started and ran no test has shown nothing.
  const ranNothing = tests ? !tests.some(({ status, isUnit }) => status === 'passed' && !isUnit) : !!start?.tests;
  if (!passed || flaky || ranNothing) return [];
  const failed = !!start && !start.passed && !start.tests?.some(isFailed) && start.tests?.length !== 0;
  const wasRed = failed && start.isCertain && !NOT_STARTED.includes(start.exitCode ?? 0);
  const isTestAdded = !tests && search.testPaths.length > 0 && (await addsAssertion(search.sources, search.testPaths));
  return failed || isTestAdded ? [{ command, test: null, failedAtStart: failed, wasRed, isNew: true }] : [];
}

/**
 * A command that failed and now passes, with no test or script of it changed, needs no copy. It may check a service.
 * But what it lacked may only have been installed or built since.
 */
export function isPlainlyMended(
  { testPaths }: Search,
  { command, test, wasRed }: Candidate,
  runs: CommandRun[],
  starts: BaselineRun[],
): boolean {
  if (test || !wasRed || testPaths.length > 0) return false;
  const [now, start] = [runs.find((run) => run.command === command), starts.find((run) => run.command === command)];
  return !now?.tests && !start?.lackedSomething;
}

export function otherTests(
  { testPaths }: Search,
  runs: CommandRun[],
  tried: Candidate[],
  rejected: Rejected,
): Candidate[] {
  const files = new Set(runs.flatMap(({ tests }) => tests?.map(({ file }) => file) ?? []));
  if (testPaths.every((path) => files.has(path))) return [];
  const [known, names] = [new Set(tried.map(({ test }) => test)), new Set(rejected.map(({ test }) => test))];
  return runs.flatMap(({ command, tests }) =>
    (tests ?? [])
      .filter((test) => test.status === 'passed' && !test.flaky && !known.has(test) && !names.has(test.name))
      .map((test) => ({ command, test, failedAtStart: false, wasRed: false, isNew: false })),
  );
}
