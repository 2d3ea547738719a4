// Runs a loop's proof commands in the project, and sums their results up for the journal.

import { isFailed, keyOfTest, type TestResult } from '../ecosystems/results/results.ts';
import type { Seal } from '../plan/seal.ts';
import { type Verdict, verdictOf } from '../process/run.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { excerpt } from './excerpt.ts';
import type { FailingTest } from './failures.ts';
import { type CommandResult, runCommand } from './run-command.ts';

export type { FailingTest };

/** A command's result, with that of every test. */
export interface CommandRun extends CommandResult {
  /** It failed, and passed when tried again. */
  flaky: boolean;
  /** It was not run, because it had passed on this very tree. */
  cached: boolean;
}

/** A command's result as the journal keeps it. */
export interface ProofResult extends Omit<CommandRun, 'tests'> {
  /** Null if no runner gave a result for each test. The command as a whole is then the one result. */
  counts: { passed: number; failed: number; skipped: number } | null;
  /** The first hundred failures, new ones first. If it failed and no test did, the one failure is the command. */
  failing: FailingTest[];
  /** The tests that passed only on a second try. */
  flakyTests: string[];
}

/** What the slow parts of the guard need. */
export interface LoopDeps {
  workspace: Workspace;
  seal: Seal;
  signal?: AbortSignal;
  progress?(line: string): void;
}

const OUTPUT_LIMIT = 5000;
const MAX_LISTED = 100;

export const optionsOf = ({ seal: { settings }, signal }: LoopDeps) => ({
  timeoutMs: settings['guard.verifyTimeout'] * 1000,
  signal,
  collect: { reports: settings['guard.testReports'] },
});

/** Runs the commands one after another, since they share the project's ports and build folders. */
export async function runProofCommands(
  deps: LoopDeps,
  commands: string[],
  { retry, passed = () => false }: { retry: boolean; passed?(command: string): boolean },
): Promise<CommandRun[]> {
  const runs: CommandRun[] = [];
  const run = (command: string) => runCommand(deps.workspace, command, optionsOf(deps));
  for (const command of commands) {
    if (deps.signal?.aborted) break;
    if (passed(command)) {
      const unrun = { exitCode: 0, timedOut: false, output: '', ms: 0, tests: null };
      runs.push({ command, passed: true, ...unrun, flaky: false, cached: true });
      continue;
    }
    deps.progress?.(`Running ${command}`);
    const first = await run(command);
    const last = first.passed || !retry || deps.signal?.aborted ? first : await run(command);
    const tests = last.tests && markFlaky(last.tests, last === first ? [] : (first.tests ?? []));
    runs.push({ ...last, tests, flaky: last.passed && !first.passed, cached: false });
  }
  return runs;
}

function markFlaky(tests: TestResult[], firstTry: TestResult[]): TestResult[] {
  const failed = firstTry.filter(isFailed);
  const [keys, units] = [new Set(failed.map(keyOfTest)), new Set(failed.flatMap((t) => (t.isUnit ? t.unit : [])))];
  const isFlaky = (test: TestResult) => test.status === 'passed' && (keys.has(keyOfTest(test)) || units.has(test.unit));
  return tests.map((test) => (isFlaky(test) ? { ...test, flaky: true } : test));
}

export function summarize({ tests, ...run }: CommandRun, failing: FailingTest[]): ProofResult {
  const tally = (status: TestResult['status']) => tests?.filter((test) => test.status === status).length ?? 0;
  return {
    ...run,
    output: run.passed ? '' : excerpt(run.output, OUTPUT_LIMIT),
    counts: tests && { passed: tally('passed'), failed: tally('failed'), skipped: tally('skipped') },
    failing: failing.slice(0, MAX_LISTED),
    flakyTests: (tests ?? []).flatMap(({ name, flaky }) => (flaky ? name : [])).slice(0, MAX_LISTED),
  };
}

/** Whether it passed, or failed in nothing but what `--allow-failing` waives. */
export const isAccepted = ({ passed, failing }: ProofResult): boolean =>
  passed || (failing.length > 0 && failing.every(({ waived }) => waived));

/** Whether it failed, and only in what failed at the start too. */
export const failsAsBefore = ({ passed, failing }: Pick<ProofResult, 'passed' | 'failing'>): boolean =>
  !passed && failing.length > 0 && failing.every(({ old }) => old);

export const describeResult = (result: Verdict & Pick<ProofResult, 'flaky'>): string =>
  result.flaky ? 'passed on a second try (flaky)' : verdictOf(result);
