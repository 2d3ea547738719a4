import { attempt } from '../diagnostics/failure.ts';
import { abridge, duration, oneLine, printable } from '../diagnostics/text.ts';
import { programOf } from '../engine/driving/agent-choice.ts';
import { RUN_VARIABLE } from '../engine/ownership.ts';
import { verdictOf } from '../guard/commands.ts';
import { launchOf, newTurn, type Turn } from '../hosts/headless/client.ts';
import { CLIENTS } from '../hosts/headless/clients.ts';
import { type Fault, faultOf } from '../hosts/headless/faults.ts';
import type { Agent, HostAgent } from '../loop/state.ts';
import { runProgram, runShell, type ShellOptions, type ShellResult } from '../process/run.ts';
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
  fault?: Fault;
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

async function runCommand(command: string, job: Job, options: ShellOptions): Promise<Attempt> {
  const turn = newTurn();
  const result = await runShell(command, { ...options, onOutput: (text) => job.onProgress(text, turn) });
  const { aborted, stdout, output } = result;
  if (result.exitCode === 0) return { turn: { ...turn, message: stdout }, aborted };
  const text = `${endingOf(result, job)}. ${abridge(output.trim(), 400)}`.trim();
  return { turn, aborted, fault: { kind: 'crash', text } };
}

async function runClient(agent: HostAgent, job: Job, options: ShellOptions): Promise<Attempt> {
  const { system } = job.workspace;
  const client = CLIENTS[agent.name];
  const turn = newTurn();
  const reader = client.reader(turn, system.now);
  let complaints: string[] = [];
  const complain = (line: string) => {
    if (line.trim() && !/^\s+at /.test(line)) complaints = [...complaints.slice(-2), oneLine(printable(line), 300)];
  };
  const streams = {
    stdout: byLine((line) => {
      // A line of a shape that a later release has changed is passed over.
      if (line.startsWith('{')) job.onProgress(attempt([], () => reader.event(JSON.parse(line) as never)) ?? '', turn);
      else complain(line);
    }),
    stderr: byLine((line) => {
      reader.log?.(line);
      complain(line);
    }),
  };
  const { args, env } = launchOf(client, job.workspace, agent);
  const [program = agent.name, ...first] = programOf(agent.name, system) ?? [];
  const result = await runProgram(program, [...first, ...args], {
    ...options,
    env: { ...options.env, ...env },
    onOutput: (text, stream) => streams[stream](text),
  });
  for (const add of Object.values(streams)) add('\n');

  const { aborted, exitCode, timedOut } = result;
  if (turn.error) return { turn, aborted, fault: faultOf({ ...turn.error, text: oneLine(turn.error.text, 400) }) };
  if (turn.finished && exitCode === 0) return { turn, aborted };
  if (timedOut) return { turn, aborted, fault: { kind: 'crash', text: `${endingOf(result, job)}.` } };
  const ending = exitCode === 0 ? 'it exited without finishing its turn' : endingOf(result, job);
  return { turn, aborted, fault: faultOf({ text: [`${ending}.`, ...complaints].join(' ') }) };
}

function byLine(take: (line: string) => void): (text: string) => void {
  let begun = '';
  return (text) => {
    const pieces = text.split('\n');
    pieces[0] = begun + pieces[0];
    begun = pieces.pop() ?? '';
    pieces.forEach(take);
  };
}
