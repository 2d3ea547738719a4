import { modelKeyVariables, variablesNamedIn, without } from '../config/environment.ts';
import { maskSecrets } from '../config/redact.ts';
import { abridge, lines, printable } from '../diagnostics/text.ts';
import type { Seal } from '../plan/seal.ts';
import { runShell, type Verdict, verdictOf } from '../process/run.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface CommandResult {
  command: string;
  passed: boolean;
  exitCode: number | null;
  timedOut: boolean;
  /** Both streams, bounded and free of terminal escapes and secrets. */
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
  return { command, passed, exitCode, timedOut, output: lines(said, ...missed.map(howToAsk)), ms };
}

/** The variables that at least one of these commands does not get. */
export const withheldFrom = (workspace: Workspace, commands: string[]): string[] =>
  modelKeyVariables(workspace).filter((name) => commands.some((command) => !variablesNamedIn(command).includes(name)));

const howToAsk = (name: string) =>
  `SoloBot: ${name} holds a model's key, so this command did not get it. If it should, the user can start it with ${name}=$${name}.`;

/** A command's result as the journal keeps it. */
export interface ProofResult extends CommandResult {
  /** It failed, and passed when tried again. */
  flaky: boolean;
  /** It was not run, because it had passed on this very tree. */
  cached: boolean;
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
      const unrun = { exitCode: 0, timedOut: false, output: '', ms: 0 };
      evidence.push({ command, passed: true, ...unrun, flaky: false, cached: true });
      continue;
    }
    deps.progress?.(`Running ${command}`);
    const first = await run(command);
    const last = first.passed || !retry || deps.signal?.aborted ? first : await run(command);
    const output = last.passed ? '' : abridge(last.output, OUTPUT_LIMIT);
    evidence.push({ ...last, output, flaky: last.passed && !first.passed, cached: false });
  }
  return evidence;
}

export const describeResult = (evidence: Verdict & Pick<ProofResult, 'flaky'>): string =>
  evidence.flaky ? 'passed on a second try (flaky)' : verdictOf(evidence);
