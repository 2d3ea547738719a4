import { fail } from '../../diagnostics/failure.ts';
import type { Outcome } from '../../engine/command.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export async function chat(
  _workspace: Workspace,
  _options: { sessionId: string; model?: string; allow: string[] },
): Promise<Outcome> {
  return fail('usage', 'Only one answer at a time is available.', { fix: 'Use solobot cli -p PROMPT.' });
}
