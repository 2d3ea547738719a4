import { join } from 'node:path';
import { formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import { attempt, diagnose } from '../../diagnostics/failure.ts';
import { readText } from '../../workspace/read.ts';
import type { System } from '../../workspace/system.ts';
import { openWorkspace } from '../../workspace/workspace.ts';
import { encodeOutput, forUser } from '../shared/hook-output.ts';
import { HANDLERS } from './handlers.ts';
import { readHookInput } from './input.ts';
import { codexHome, HOOK_ARGUMENTS, PROJECT_HOOK, spell } from './wiring.ts';

/** Codex runs the hooks of every file, so with both scopes installed each stop would end two iterations. */
function isSecondCopy(system: System): boolean {
  const usersHooks = () => attempt([], () => readText(join(codexHome(system), 'hooks.json'))) ?? '';
  return Boolean(system.env[PROJECT_HOOK]) && usersHooks().includes(` ${HOOK_ARGUMENTS}"`);
}

/** Answers one hook of Codex, JSON in and JSON out. Never throws: a fault is shown, and the session goes on. */
export async function answerHook(system: System, json: string, signal: AbortSignal): Promise<string> {
  try {
    const input = readHookInput(json);
    const handler = new Map(Object.entries(HANDLERS)).get(input.hook_event_name);
    if (!handler || isSecondCopy(system)) return '{}';
    // The process starts in the session's folder, whereas the input's `cwd` follows each command.
    const caller = {
      workspace: openWorkspace(system),
      session: { id: input.session_id, host: 'codex' },
      spell,
      signal,
    };
    return encodeOutput(input.hook_event_name, await handler(caller, input));
  } catch (thrown) {
    return JSON.stringify(forUser(`SoloBot: ${formatDiagnostics(diagnose(thrown))}`));
  }
}
