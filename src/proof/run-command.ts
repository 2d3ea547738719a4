import { modelKeyVariables, variablesNamedIn, without } from '../config/environment.ts';
import { maskSecrets } from '../config/redact.ts';
import { lines, printable } from '../diagnostics/text.ts';
import type { TestResult, TestRun } from '../ecosystems/results/results.ts';
import { runShell } from '../process/run.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface CommandResult {
  command: string;
  passed: boolean;
  exitCode: number | null;
  timedOut: boolean;
  /** Both streams, bounded and free of terminal escapes and secrets. */
  output: string;
  ms: number;
  /** Null if no known runner started. */
  tests: TestResult[] | null;
}

export interface CommandOptions {
  timeoutMs: number;
  signal?: AbortSignal;
  cwd?: string;
  /** Added to SoloBot's own environment. */
  env?: NodeJS.ProcessEnv;
  /** Asks for each test's result. The two fields are those of `TestRun`. */
  collect?: Pick<TestRun, 'only' | 'reports'>;
}

/** Where a long output lost its middle. The words on either side may be halves of a key. */
const GAP = /[\w+/=.-]{0,300}(\n\[\d+ characters left out\]\n)[\w+/=.-]{0,300}/;

/**
 * Runs a proof command, in the project unless told otherwise. One that is missing or times out has failed.
 * It runs the agent's code, so it gets a model's key only by naming the variable.
 */
export async function runCommand(
  workspace: Workspace,
  command: string,
  { timeoutMs, signal, cwd = workspace.root, env }: CommandOptions,
): Promise<CommandResult> {
  const { system } = workspace;
  const withheld = withheldFrom(workspace, [command]);
  const options = {
    cwd,
    env: without({ ...system.env, ...env }, withheld),
    platform: system.platform,
    timeoutMs,
    signal,
  };
  const { exitCode, timedOut, aborted, output, ms } = await runShell(command, options);
  const passed = exitCode === 0 && !timedOut && !aborted;
  const whole = output.includes(' characters left out]') ? output.replace(GAP, '$1') : output;
  const said = maskSecrets(workspace, printable(whole).trim());
  const missed = passed ? [] : withheld.filter((name) => said.split(/\W+/).includes(name));
  return { command, passed, exitCode, timedOut, output: lines(said, ...missed.map(howToAsk)), ms, tests: null };
}

/** The variables that at least one of these commands does not get. */
export const withheldFrom = (workspace: Workspace, commands: string[]): string[] =>
  modelKeyVariables(workspace).filter((name) => commands.some((command) => !variablesNamedIn(command).includes(name)));

const howToAsk = (name: string) =>
  `SoloBot: ${name} holds a model's key, so this command did not get it. If it should, the user can start it with ${name}=$${name}.`;
