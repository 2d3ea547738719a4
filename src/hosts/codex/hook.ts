import { codexFolders, ownHooks } from '../../commands/doctor-codex.ts';
import { diagnose, formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import { openWorkspace, type System, type Workspace } from '../../workspace/workspace.ts';
import { encodeOutput, forUser } from '../shared/hook-output.ts';
import { HANDLERS } from './hooks.ts';
import { readHookInput } from './input.ts';
import { PROJECT_HOOK, spell } from './wiring.ts';

/** Codex runs the hooks of every file, so with both scopes installed each stop would end two iterations. */
const isSecondCopy = (workspace: Workspace): boolean =>
  Boolean(workspace.system.env[PROJECT_HOOK]) &&
  ownHooks(codexFolders(workspace).user).some(({ command }) => !command.includes(PROJECT_HOOK));

/** Answers one hook of Codex, JSON in and JSON out. Never throws: a fault is shown, and the session goes on. */
export async function answerHook(system: System, json: string, signal: AbortSignal): Promise<string> {
  try {
    const input = readHookInput(json);
    const handler = new Map(Object.entries(HANDLERS)).get(input.hook_event_name);
    // The process starts in the session's folder, whereas the input's `cwd` follows each command.
    const workspace = openWorkspace(system);
    if (!handler || isSecondCopy(workspace)) return '{}';
    const caller = { workspace, session: { id: input.session_id, host: 'codex' }, spell, signal };
    return encodeOutput(input.hook_event_name, await handler(caller, input));
  } catch (thrown) {
    return JSON.stringify(forUser(`SoloBot: ${formatDiagnostics(diagnose(thrown))}`));
  }
}
