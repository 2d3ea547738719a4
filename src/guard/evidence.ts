import { abridge } from '../diagnostics/text.ts';
import type { Seal } from '../plan/seal.ts';
import { type Verdict, verdictOf } from '../process/run.ts';
import { type CommandResult, runCommand } from '../proof/commands.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** A command's result as the journal keeps it. */
export interface Evidence extends CommandResult {
  /** It failed, and passed when tried again. */
  flaky: boolean;
  /** It was not run, because it had passed on this very tree. */
  cached: boolean;
}

/** What the slow parts of the guard need. */
export interface Bench {
  workspace: Workspace;
  seal: Seal;
  signal?: AbortSignal;
  progress?(line: string): void;
}

const OUTPUT_LIMIT = 5000;

export const limitsOf = ({ seal, signal }: Bench) => ({
  timeoutMs: seal.settings['guard.verifyTimeout'] * 1000,
  signal,
});

/** Runs the commands one after another, since they share the project's ports and build folders. */
export async function gatherEvidence(
  bench: Bench,
  commands: string[],
  { retry, passed = () => false }: { retry: boolean; passed?(command: string): boolean },
): Promise<Evidence[]> {
  const evidence: Evidence[] = [];
  const run = (command: string) => runCommand(bench.workspace, command, limitsOf(bench));
  for (const command of commands) {
    if (bench.signal?.aborted) break;
    if (passed(command)) {
      const unrun = { exitCode: 0, timedOut: false, output: '', ms: 0 };
      evidence.push({ command, passed: true, ...unrun, flaky: false, cached: true });
      continue;
    }
    bench.progress?.(`Running ${command}`);
    const first = await run(command);
    const last = first.passed || !retry || bench.signal?.aborted ? first : await run(command);
    const output = last.passed ? '' : abridge(last.output, OUTPUT_LIMIT);
    evidence.push({ ...last, output, flaky: last.passed && !first.passed, cached: false });
  }
  return evidence;
}

export const describeEvidence = (evidence: Verdict & Pick<Evidence, 'flaky'>): string =>
  evidence.flaky ? 'passed on a second try (flaky)' : verdictOf(evidence);
