import { openStore } from '../../checkpoints/store.ts';
import { loadConfig } from '../../config/config.ts';
import { BUILTIN } from '../../config/schema.ts';
import { attempt, isError } from '../../diagnostics/diagnostic.ts';
import { readLoop } from '../../loop/journal.ts';
import { isOver } from '../../loop/state.ts';
import { folderOf, keepsSessions, plainName, type SessionFolder } from '../../sessions/folders.ts';
import { pruneSessions, recordMessage, takeCheckpoint } from '../../sessions/session.ts';
import { noteAgentsTree, noteUserEdits, pruneUserEdits } from '../../sessions/user-edits.ts';
import type { Caller } from '../../workspace/caller.ts';

function recordedIn({ workspace, session }: Caller): SessionFolder | undefined {
  // No other program keeps the built-in agent's conversations.
  const wanted =
    session &&
    (keepsSessions(workspace) || session.host === BUILTIN) &&
    loadConfig(workspace).settings['sessions.record'];
  return wanted ? folderOf(workspace, session.id) : undefined;
}

export function recordPrompt(caller: Caller, text: string): void {
  const folder = recordedIn(caller);
  if (folder) recordMessage(folder, 'user', text);
}

/** As a turn begins: what has changed since an agent last stopped is the user's, and outlasts a restore. */
export async function recordUserEdits(caller: Caller, tree?: string): Promise<undefined> {
  const { workspace } = caller;
  if (!keepsSessions(workspace) || !recordedIn(caller)) return;
  await noteUserEdits(workspace, tree ?? (await openStore(workspace).snapshot()).tree);
}

/** `tree` is the checkpoint that a loop took at this very stop. */
export async function recordAnswer(caller: Caller, text: string, tree: string | undefined): Promise<undefined> {
  const folder = recordedIn(caller);
  if (!folder) return;
  recordMessage(folder, 'assistant', text);
  if (keepsSessions(caller.workspace))
    await noteAgentsTree(caller.workspace, (await takeCheckpoint(folder, tree)).tree);
}

/** A paused loop's session stays however old it is, since it holds the loop's tasks. */
export async function pruneOldSessions({ workspace, session }: Caller): Promise<void> {
  const { settings, diagnostics } = loadConfig(workspace);
  // What cannot be read may be the very setting that keeps them.
  if (diagnostics.some(isError)) return;
  const loop = attempt([], () => readLoop(workspace));
  const inUse = [session?.id, loop && !isOver(loop) && loop.owner.id].flatMap((id) => (id ? plainName(id) : []));
  await pruneSessions(workspace, settings['sessions.keepDays'], inUse);
  await pruneUserEdits(workspace);
}
