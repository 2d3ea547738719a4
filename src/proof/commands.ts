import { abridge } from '../diagnostics/text.ts';
import type { Seal } from '../plan/seal.ts';
import { type Verdict, verdictOf } from '../process/run.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type CommandResult, runCommand } from './run-command.ts';

/** A command's result as the journal keeps it. */
export interface ProofResult extends Omit<CommandResult, 'tests'> {
  /** It failed, and passed when tried again. */
  flaky: boolean;
  /** It was not run, because it had passed on this very tree. */
  cached: boolean;
  /** Null if no runner gave a result for each test. The command as a whole is then the one result. */
  counts: { passed: number; failed: number; skipped: number } | null;
  /** The first hundred failures, new ones first. If it failed and no test did, the one failure is the command. */
  failing: FailingTest[];
  /** The tests that passed only on a second try. */
  flakyTests: string[];
}

export interface FailingTest {
  /** Its name or, with `wholeCommand`, the command. */
  test: string;
  wholeCommand: boolean;
  file: string | null;
  /** Where it failed, as `path:line`. */
  place: string | null;
  message: string;
  /** It failed at the start too. */
  old: boolean;
  /** It is old, and `--allow-failing` lets it fail. */
  waived: boolean;
}

/** What the slow parts of the guard need. */
export interface LoopDeps {
  workspace: Workspace;
  seal: Seal;
  signal?: AbortSignal;
  progress?(line: string): void;
}

const OUTPUT_LIMIT = 5000;

export const limitsOf = ({ seal, signal }: LoopDeps) => ({
  timeoutMs: seal.settings['guard.verifyTimeout'] * 1000,
  signal,
});

/** Runs the commands one after another, since they share the project's ports and build folders. */
export async function runProofCommands(
  deps: LoopDeps,
  commands: string[],
  { retry, passed = () => false }: { retry: boolean; passed?(command: string): boolean },
): Promise<ProofResult[]> {
  const evidence: ProofResult[] = [];
  const run = (command: string) => runCommand(deps.workspace, command, limitsOf(deps));
  for (const command of commands) {
    if (deps.signal?.aborted) break;
    if (passed(command)) {
      const unrun = { exitCode: 0, timedOut: false, output: '', ms: 0, counts: null, failing: [], flakyTests: [] };
      evidence.push({ command, passed: true, ...unrun, flaky: false, cached: true });
      continue;
    }
    deps.progress?.(`Running ${command}`);
    const first = await run(command);
    const last = first.passed || !retry || deps.signal?.aborted ? first : await run(command);
    const output = last.passed ? '' : abridge(last.output, OUTPUT_LIMIT);
    const { tests: _, ...result } = last;
    evidence.push({
      ...result,
      output,
      flaky: last.passed && !first.passed,
      cached: false,
      counts: null,
      failing: [],
      flakyTests: [],
    });
  }
  return evidence;
}

export const describeResult = (evidence: Verdict & Pick<ProofResult, 'flaky'>): string =>
  evidence.flaky ? 'passed on a second try (flaky)' : verdictOf(evidence);
