import { fail } from '../diagnostics/diagnostic.ts';
import { markProcess } from '../process/alive.ts';
import { type Caller, REVIEW_VARIABLE } from '../workspace/caller.ts';
import { readLoop } from './journal.ts';
import { isOver, type Loop, type Owner } from './state.ts';

/** Set for a runner's children, to the id of their loop. */
export const RUN_VARIABLE = 'SOLOBOT_RUN';

/** Marks an agent's shell without naming the session: Gemini CLI sets no id, and a Codex subagent has its own. */
const SHELL_MARKS: Record<string, string> = { codex: 'CODEX_THREAD_ID', gemini: 'GEMINI_CLI' };

/** Any of these marks an agent's shell. `SOLOBOT_SESSION` comes from the built-in agent and our plugin for OpenCode. */
export const AGENT_VARIABLES = [
  RUN_VARIABLE,
  'CLAUDE_CODE_SESSION_ID',
  'SOLOBOT_SESSION',
  ...Object.values(SHELL_MARKS),
];

export function ownerFor({ session }: Caller): Owner {
  if (!session) return fail('no-agent', 'A loop needs an agent.', { fix: 'Start it with `solobot run` or in a host.' });
  const { id, host, runner = false, pid } = session;
  return { id, host, runner, process: pid ? markProcess(pid) : null };
}

export const owns = ({ session }: Caller, loop: Loop): boolean => loop.owner.id === session?.id;

/** The loop that the caller's agent is working in: as its owner, or as a child of the runner that owns it. */
export function activeLoop(caller: Caller): Loop | undefined {
  const loop = readLoop(caller.workspace);
  if (!loop || (loop.state !== 'running' && !loop.inFlight)) return undefined;
  return owns(caller, loop) || caller.workspace.system.env[RUN_VARIABLE] === loop.id ? loop : undefined;
}

/** Throws if the command comes from the shell of a loop's agent. */
export function refuseAgent({ workspace, session }: Caller, command: string): void {
  const { env } = workspace.system;
  const loop = session && !session.runner ? undefined : readLoop(workspace);
  // Most hosts put the session's id in their agent's environment, each under a name of its own.
  const marked = ({ id, host = '' }: Owner) => Object.values(env).includes(id) || env[SHELL_MARKS[host] ?? ''];
  const inOwnersShell = loop && !isOver(loop) && marked(loop.owner);
  if (!env[RUN_VARIABLE] && !env[REVIEW_VARIABLE] && !inOwnersShell) return;
  fail('user-only', `Only the user may ${command}, and this is the shell of a loop's agent.`, {
    fix: 'The agent can ask in <blocked>…</blocked>. The user can type the command in the conversation, or use another terminal.',
  });
}

export const requireLoop = ({ workspace, commandName }: Caller): Loop =>
  readLoop(workspace) ??
  fail('no-loop', 'No loop has run in this project on this machine.', {
    fix: `Start one with ${commandName('run')} <prompt>.`,
  });
