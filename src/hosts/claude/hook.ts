import { diagnose, formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import { openWorkspace, type System, type Workspace } from '../../workspace/workspace.ts';
import { spell } from '../hooks/names.ts';
import { encodeOutput, forUser } from '../shared/hook-output.ts';
import { HANDLERS } from './hooks.ts';
import { readHookInput } from './input.ts';
import { type HookName, wiringOf } from './wiring.ts';

/** The session's project. A hook's own folder follows the agent's `cd`, so it serves only outside the client. */
export const sessionWorkspace = (system: System): Workspace =>
  openWorkspace({ ...system, cwd: system.env.CLAUDE_PROJECT_DIR || system.cwd });

/**
 * Answers one hook of Claude Code, JSON in and JSON out. Never throws: a fault is shown, and the session goes on.
 * `shared` says that the hook is one of the plugin's several copies for this event.
 */
export async function answerHook(system: System, json: string, signal?: AbortSignal, shared = false): Promise<string> {
  try {
    const input = readHookInput(json);
    const wiring = wiringOf(input.hook_event_name);
    if (!wiring) return '{}';
    const session = { id: input.session_id, host: 'claude', pid: Number(system.env.CLAUDE_PID) || undefined };
    const caller = { workspace: sessionWorkspace(system), session, spell, signal };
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
