import { printable } from '../diagnostics/text.ts';
import { runShell } from '../process/run.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface CommandResult {
  command: string;
  passed: boolean;
  exitCode: number | null;
  timedOut: boolean;
  /** Both streams, bounded and free of terminal escapes. */
  output: string;
  ms: number;
}

export interface CommandOptions {
  timeoutMs: number;
  signal?: AbortSignal;
  cwd?: string;
  /** Added to SoloBot's own environment. */
  env?: NodeJS.ProcessEnv;
}

/** Runs a proof command, in the project unless told otherwise. One that is missing or times out has failed. */
export async function runCommand(
  { root, system }: Workspace,
  command: string,
  { timeoutMs, signal, cwd = root, env }: CommandOptions,
): Promise<CommandResult> {
  const options = { cwd, env: { ...system.env, ...env }, platform: system.platform, timeoutMs, signal };
  const { exitCode, timedOut, aborted, output, ms } = await runShell(command, options);
  const passed = exitCode === 0 && !timedOut && !aborted;
  return { command, passed, exitCode, timedOut, output: printable(output).trim(), ms };
}

export type Verdict = Pick<CommandResult, 'passed' | 'timedOut' | 'exitCode'>;

/** `passed`, `timed out` or `failed (exit 1)` */
export function verdictOf({ passed, timedOut, exitCode }: Verdict): string {
  if (passed) return 'passed';
  return timedOut ? 'timed out' : `failed (${exitCode === null ? 'killed' : `exit ${exitCode}`})`;
}
