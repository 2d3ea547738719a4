import { stripVTControlCharacters } from 'node:util';
import { programOf } from '../config/programs.ts';
import { fail } from '../diagnostics/diagnostic.ts';
import { abridge, duration, oneLine } from '../diagnostics/text.ts';
import { agentNamed } from '../hosts/hosts.ts';
import { type AgentError, classifyError, launchOf, newTurn, type Turn, type Work } from '../hosts/shared/headless.ts';
import { listen } from '../hosts/shared/listen.ts';
import { readLoop } from '../loop/journal.ts';
import { RUN_VARIABLE } from '../loop/owner.ts';
import { readSeal, runFile } from '../loop/runs.ts';
import { closingLimit, statedReset } from '../loop/service-limits.ts';
import type { Agent, HostAgent } from '../loop/state.ts';
import { runProgram, runShell, type ShellOptions, type ShellResult, verdictOf } from '../process/run.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface Job {
  workspace: Workspace;
  loopId: string;
  prompt: string;
  timeoutMs: number;
  signal: AbortSignal;
  /** Called as the agent works, with the text to show and all that is known so far. */
  onProgress(text: string, turn: Turn): void;
}

/** One run of the agent. Not every one becomes an iteration. */
export interface Attempt {
  turn: Turn;
  error?: AgentError;
  aborted: boolean;
}

export function runAgent(agent: Agent, job: Job): Promise<Attempt> {
  const { root, system } = job.workspace;
  const { prompt: input, timeoutMs, signal } = job;
  const env = { ...system.env, [RUN_VARIABLE]: job.loopId };
  const options = { cwd: root, env, platform: system.platform, input, timeoutMs, signal, endStrays: true };
  return 'command' in agent ? runCommand(agent.command, job, options) : runClient(agent, job, options);
}

const endingOf = (result: ShellResult, { timeoutMs }: Job): string =>
  result.timedOut
    ? `it was stopped at its time limit, after ${duration(timeoutMs / 1000)}`
    : `it ${verdictOf({ ...result, passed: false })}`;

/** `EX_TEMPFAIL` of sysexits.h, with which any program asks for a wait. */
const ASKS_TO_WAIT = 75;
/** A pipe into `tee` hides the exit code, so this counts at exit 0 too, if it is all that was printed. */
const ONLY_A_LIMIT = /^[^\n]* [·∙•] resets [\w ,:]+ \([\w/+-]+\)$/;

/** By its whole text, since what tells two limits apart may come last. */
function classified(error: NonNullable<Turn['error']>, otherwise: AgentError['kind'], job: Job): AgentError {
  const now = job.workspace.system.now();
  const resetAt = error.resetAt ?? statedReset(error.text, now);
  return { ...classifyError({ ...error, resetAt }, otherwise, now), text: oneLine(error.text, 400) };
}

function limitOfCommand({ exitCode, output }: ShellResult, job: Job): AgentError | undefined {
  const said = stripVTControlCharacters(output).trim();
  if (exitCode === ASKS_TO_WAIT) {
    const text = said.slice(said.lastIndexOf('\n') + 1) || 'the command asked for a wait.';
    return { kind: 'limit', text: oneLine(text, 400), resetAt: statedReset(text, job.workspace.system.now()) };
  }
  const text = exitCode || (exitCode === 0 && ONLY_A_LIMIT.test(said)) ? closingLimit(said) : undefined;
  return text ? classified({ text, status: 429 }, 'limit', job) : undefined;
}

async function runCommand(command: string, job: Job, options: ShellOptions): Promise<Attempt> {
  const turn = newTurn();
  const result = await runShell(command, { ...options, onOutput: (text) => job.onProgress(text, turn) });
  const { aborted, stdout, output } = result;
  const limit = limitOfCommand(result, job);
  if (limit) return { turn, aborted, error: limit };
  if (result.exitCode === 0) return { turn: { ...turn, message: stdout }, aborted };
  const text = `${endingOf(result, job)}. ${abridge(output.trim(), 400)}`.trim();
  return { turn, aborted, error: { kind: 'crash', text } };
}

async function runClient(agent: HostAgent, job: Job, options: ShellOptions): Promise<Attempt> {
  const { system } = job.workspace;
  const { client } = agentNamed(agent.name);
  const stopRetrying = new AbortController();
  const { turn, onOutput, end } = listen(job.workspace, client, (text, soFar) => {
    job.onProgress(text, soFar);
    if (soFar.error?.futile) stopRetrying.abort();
  });
  const { args, env } = launchOf(client, agent, workOf(agent, job));
  const [program = agent.name, ...first] = programOf(agent.name, system) ?? [];
  const result = await runProgram(program, [...first, ...args], {
    ...options,
    env: { ...options.env, ...env },
    signal: AbortSignal.any([job.signal, stopRetrying.signal]),
    onOutput,
  });
  const said = end();

  const aborted = result.aborted && job.signal.aborted;
  return { turn, aborted, error: errorOfRun(turn, result, job, said) };
}

/** Read for each attempt, since an amendment may have changed the commands. */
function workOf({ args }: HostAgent, { workspace }: Job): Work {
  const loop = readLoop(workspace) ?? fail('no-loop', "The loop's state is gone.", { fix: 'Start the loop again.' });
  const commands = readSeal(workspace, loop).commands.map(({ command }) => command.trim());
  return { workspace, commands, folder: runFile(workspace, loop.run), args };
}

/** Only a crash costs an iteration, so a client that fails before the model's first answer has not crashed. */
function errorOfRun(
  { error, begun, finished }: Turn,
  result: ShellResult,
  job: Job,
  said: string[],
): AgentError | undefined {
  const { exitCode, timedOut } = result;
  if (error) {
    const otherwise = error.waiting && timedOut ? 'limit' : begun ? 'crash' : 'passing';
    return classified(error, otherwise, job);
  }
  if (finished && exitCode === 0) return undefined;
  if (timedOut) return { kind: 'crash', text: `${endingOf(result, job)}.` };
  const ending = exitCode === 0 ? 'it exited without finishing its turn' : endingOf(result, job);
  return classifyError({ text: [`${ending}.`, ...said].join(' ') }, exitCode && !begun ? 'setup' : 'crash');
}
