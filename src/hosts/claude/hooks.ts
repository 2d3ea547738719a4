import { existsSync } from 'node:fs';
import { diagnose, formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import type { HostEvent, Reply } from '../../engine/events.ts';
import { type Caller, REVIEW_VARIABLE } from '../../workspace/caller.ts';
import { projectFile } from '../../workspace/paths.ts';
import { openWorkspace, type System, type Workspace } from '../../workspace/workspace.ts';
import { CALLER_PARAMETER, commandName, encodeOutput, forUser, type HookOutput } from '../shared/hook-output.ts';
import { lastModel } from '../shared/transcript.ts';
import { deliver, deliverAtStop, deliverBeforeCall, deliverShared, discardOutboxes } from './delivery.ts';
import { type HookInput, readHookInput } from './input.ts';
import { finalMessage } from './transcript.ts';
import { type HookName, OWN_TOOL_PREFIX, wiringOf } from './wiring.ts';

/** `hooks` is how many hooks answer this same event. */
type Handler = (caller: Caller, input: HookInput, hooks: number) => Promise<HookOutput>;

const START_REASONS: Record<string, 'resume' | 'compact'> = { resume: 'resume', fork: 'resume', compact: 'compact' };

/** SoloBot's own commands, and the client's message that background work has ended. */
const NOT_THE_USERS_WORDS = /^\s*(\/solobot(?![\w-])|<task-notification>)/;

/** Background work that ends by itself and then wakes the main agent. A shell or a monitor may never end. */
const AGENT_WORK = ['subagent', 'workflow', 'teammate', 'cloud session'];
const UNFINISHED = ['running', 'pending'];

/** The other modes are chosen so that nothing waits for an answer. */
const ASKING_MODES = ['default', 'acceptEdits', 'plan'];

/** Only the terminal's entry point is `cli`. The client changes it for `claude -p`, also if that has inherited it. */
const canAsk = ({ workspace }: Caller, input: HookInput): boolean =>
  workspace.system.env.CLAUDE_CODE_ENTRYPOINT === 'cli' && ASKING_MODES.includes(input.permission_mode);

/** The engine is loaded on demand: five of a session's six start hooks never need it. */
async function sendEvent(caller: Caller, input: HookInput, event: HostEvent): Promise<Reply> {
  const { handle } = await import('../../engine/handle.ts');
  return handle(caller, input.agent_id ? { ...event, agent: input.agent_id } : event);
}

const start: Handler = (caller, input, hooks) =>
  deliverShared(caller, input, hooks, () =>
    sendEvent(caller, input, { type: 'start', reason: START_REASONS[input.source] ?? 'new' }),
  );

const HANDLERS: Record<HookName, Handler> = {
  SessionStart: start,
  SubagentStart: start,

  async UserPromptSubmit(caller, input) {
    (await import('./commands.ts')).keepTypedLine(caller.workspace, input);
    if (NOT_THE_USERS_WORDS.test(input.prompt)) return {};
    return deliver(caller, input, await sendEvent(caller, input, { type: 'prompt', text: input.prompt }));
  },

  async UserPromptExpansion(caller, input) {
    const { runSlashCommand } = await import('./commands.ts');
    return runSlashCommand(caller, input);
  },

  async PreToolUse(caller, input) {
    if (input.tool_name.startsWith(OWN_TOOL_PREFIX)) {
      const session = { id: input.session_id, agent: input.agent_id || undefined };
      const updatedInput = { ...(input.tool_input as object), [CALLER_PARAMETER]: session };
      return { specific: { permissionDecision: 'allow', updatedInput } };
    }
    const { toolUse } = await import('./tool-calls.ts');
    const { cwd, home } = caller.workspace.system;
    const use = toolUse(input.tool_name, input.tool_input, { cwd: input.cwd || cwd, home });
    const reply = await sendEvent(caller, input, { type: 'tool', ...use, canAsk: canAsk(caller, input) });
    return deliverBeforeCall(caller, input, reply);
  },

  async PostToolUse(caller, input) {
    const { tasksEvent } = await import('./tool-calls.ts');
    const event = tasksEvent(input.tool_name, input.tool_input, input.tool_response);
    return event ? forUser((await sendEvent(caller, input, event)).notice) : {};
  },

  async PostToolBatch(caller, input) {
    const calls = input['tool_calls.length'] ?? input.tool_calls.length;
    return deliver(caller, input, await sendEvent(caller, input, { type: 'tools-done', calls }));
  },

  async Stop(caller, input) {
    if (input.background_tasks.some((task) => AGENT_WORK.includes(task.type) && UNFINISHED.includes(task.status))) {
      return forUser(
        (await sendEvent(caller, input, { type: 'waiting', message: input.last_assistant_message })).notice,
      );
    }
    // The whole reply costs a short wait, which a project without a loop is spared.
    const hasLoop = existsSync(projectFile(caller.workspace, 'loopState'));
    const message = hasLoop ? await finalMessage(caller.workspace, input) : input.last_assistant_message;
    return deliverAtStop(caller, input, await sendEvent(caller, input, { type: 'stop', message }));
  },

  async StopFailure(caller, input) {
    // A subagent's failure goes back to the main agent, which carries on.
    if (input.agent_id) return {};
    return forUser((await sendEvent(caller, input, { type: 'end', error: input.error || 'unknown' })).notice);
  },

  async SessionEnd(caller, input) {
    discardOutboxes(caller.workspace, input);
    return forUser((await sendEvent(caller, input, { type: 'end' })).notice);
  },
};

/** The session's project. A hook's own folder follows the agent's `cd`, so it serves only outside the client. */
export const sessionWorkspace = (system: System): Workspace =>
  openWorkspace({ ...system, cwd: system.env.CLAUDE_PROJECT_DIR || system.cwd });

/** There a reply names its model otherwise than a request must. */
const usesCloud = ({ env }: System): boolean =>
  Boolean(env.CLAUDE_CODE_USE_BEDROCK || env.CLAUDE_CODE_USE_VERTEX || env.CLAUDE_CODE_USE_FOUNDRY);

/**
 * Answers one hook of Claude Code, JSON in and JSON out. Never throws: an error is shown, and the session goes on.
 * `shared` says that the hook is one of the plugin's several copies for this event.
 */
export async function answerHook(system: System, json: string, signal?: AbortSignal, shared = false): Promise<string> {
  try {
    const input = readHookInput(json);
    const wiring = wiringOf(input.hook_event_name);
    if (!wiring || system.env[REVIEW_VARIABLE]) return '{}';
    const workspace = sessionWorkspace(system);
    const model = () => (usesCloud(system) ? undefined : lastModel(workspace, input.transcript_path));
    const session = { id: input.session_id, host: 'claude', pid: Number(system.env.CLAUDE_PID) || undefined, model };
    const caller = { workspace, session, commandName, signal };
    const handler = HANDLERS[input.hook_event_name as HookName];
    return encodeOutput(input.hook_event_name, await handler(caller, input, (shared && wiring.copies) || 1));
  } catch (thrown) {
    return JSON.stringify(forUser(`SoloBot: ${formatDiagnostics(diagnose(thrown))}`));
  }
}

/** Answers a hook that came through the MCP server. Commands and the end of an iteration never come this way. */
export async function answerServerHook(system: System, fields: Record<string, unknown>): Promise<string> {
  if (wiringOf(fields.hook_event_name)?.via !== 'server') return '{}';
  // The client gives its pid to command hooks only; one found here was inherited from some outer client.
  const env = { ...system.env, CLAUDE_PID: undefined };
  return answerHook({ ...system, env }, JSON.stringify(fields), undefined, fields.copy !== undefined);
}
