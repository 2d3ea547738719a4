import { diagnose, formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import { openWorkspace, type System } from '../../workspace/workspace.ts';
import { spell } from '../hooks/names.ts';
import { encodeAnswer } from '../shared/hook-output.ts';
import { withConversation, withConversationAlone } from './conversation.ts';
import { HANDLERS } from './hooks.ts';
import { readHookInput } from './input.ts';
import { isWired, PID_VARIABLE, WIRING } from './wiring.ts';

/** Answers one hook of Gemini CLI, JSON in and JSON out. Never throws: a fault is shown, and the session goes on. */
export async function answerHook(system: System, json: string, signal: AbortSignal): Promise<string> {
  try {
    const input = readHookInput(json);
    const event = input.hook_event_name;
    if (!isWired(event)) return '{}';
    // The client also sets CLAUDE_PROJECT_DIR, so the environment says nothing about which host is calling.
    const session = { id: input.session_id, host: 'gemini', pid: Number(system.env[PID_VARIABLE]) || undefined };
    const caller = { workspace: openWorkspace({ ...system, cwd: input.cwd || system.cwd }), session, spell, signal };
    const open = WIRING[event].runsCommands ? withConversation : withConversationAlone;
    return encodeAnswer(await open(caller, (conversation) => HANDLERS[event](caller, input, conversation)));
  } catch (thrown) {
    return encodeAnswer({ systemMessage: `SoloBot: ${formatDiagnostics(diagnose(thrown))}` });
  }
}
