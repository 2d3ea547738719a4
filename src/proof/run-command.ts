import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { basename } from 'node:path';
import { modelKeyVariables, variablesNamedIn, without } from '../config/environment.ts';
import { type Mask, redactor } from '../config/redact.ts';
import { abridge, clip, lines, oneLine, printable, squeeze } from '../diagnostics/text.ts';
import { collectAll } from '../ecosystems/results/collect.ts';
import type { TestResult, TestRun } from '../ecosystems/results/results.ts';
import { ownerPrefix } from '../process/alive.ts';
import { runShell, UNATTENDED } from '../process/run.ts';
import { removeTree } from '../workspace/files.ts';
import { logFailure } from '../workspace/log.ts';
import { stateFile } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { captureOutput } from './excerpt.ts';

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

const NAME_LIMIT = 500;
const MESSAGE_LIMIT = 2000;

/**
 * Runs a proof command, in the project unless told otherwise. One that is missing or times out has failed.
 * It runs the agent's code, so it gets a model's key only by naming the variable.
 */
export async function runCommand(
  workspace: Workspace,
  command: string,
  { timeoutMs, signal, cwd = workspace.root, env: added, collect }: CommandOptions,
): Promise<CommandResult> {
  const { platform } = workspace.system;
  const withheld = withheldFrom(workspace, [command]);
  const env = without({ ...UNATTENDED, ...workspace.system.env, ...added }, withheld);
  const guard = <T>(step: () => T) => logFailure(workspace, 'collect the results of tests', step);
  const folder = collect && guard(() => makeFolder(workspace));
  try {
    const collector =
      collect && folder ? collectAll({ ...collect, command, root: cwd, folder, env, platform }, guard) : undefined;
    const output = captureOutput(collector?.onLine);
    const options = { cwd, env: { ...env, ...collector?.env }, platform, timeoutMs, signal, onOutput: output.add };
    const { exitCode, timedOut, aborted, ms } = await runShell(command, options);
    const passed = exitCode === 0 && !timedOut && !aborted;
    const mask = redactor(workspace);
    const clean = (text: string) => mask(printable(text).trim());
    const said = clean(output.end());
    const missed = passed ? [] : withheld.filter((name) => said.split(/\W+/).includes(name));
    const tests = collector?.read()?.map((test) => cleaned(test, clean)) ?? null;
    // What collects the results may be what stopped it, as when Node's permissions forbid reading the preload.
    if (!passed && !timedOut && !tests && folder && said.includes(basename(folder)))
      return await runCommand(workspace, command, { timeoutMs, signal, cwd, env: added });
    return { command, passed, exitCode, timedOut, output: lines(said, ...missed.map(howToAsk)), ms, tests };
  } finally {
    if (folder) guard(() => removeTree(folder));
  }
}

/** Its name lets the next scratch copy remove it, if this process is killed. */
export function makeFolder(workspace: Workspace): string {
  mkdirSync(stateFile(workspace, 'scratch'), { recursive: true, mode: 0o700 });
  return mkdtempSync(stateFile(workspace, 'scratch', `results-${ownerPrefix()}`));
}

function cleaned(test: TestResult, clean: Mask): TestResult {
  const result = { ...test, name: boundedName(squeeze(clean(test.name))) };
  if (test.message !== undefined) result.message = abridge(clean(test.message), MESSAGE_LIMIT);
  if (test.place !== undefined) result.place = oneLine(clean(test.place), NAME_LIMIT);
  return result;
}

/** Two long names that differ only at their ends must stay two. */
function boundedName(name: string): string {
  if (name.length <= NAME_LIMIT) return name;
  return `${clip(name, NAME_LIMIT - 9)} ${createHash('sha256').update(name).digest('hex').slice(0, 8)}`;
}

/** The variables that at least one of these commands does not get. */
export const withheldFrom = (workspace: Workspace, commands: string[]): string[] =>
  modelKeyVariables(workspace).filter((name) => commands.some((command) => !variablesNamedIn(command).includes(name)));

const howToAsk = (name: string) =>
  `SoloBot: ${name} holds a model's key, so this command did not get it. If it should, the user can start it with ${name}=$${name}.`;
