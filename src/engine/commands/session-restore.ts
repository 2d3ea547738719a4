import { randomUUID } from 'node:crypto';
import { openStore } from '../../checkpoints/store.ts';
import { type Diagnostic, warning } from '../../diagnostics/diagnostic.ts';
import { diagnose, fail } from '../../diagnostics/failure.ts';
import { count, lines, some } from '../../diagnostics/text.ts';
import { readLoop } from '../../loop/journal.ts';
import { NOTE_FOLDERS } from '../../memory/notes/notes.ts';
import { folderOf, type SessionFolder } from '../../sessions/folders.ts';
import { writeLabel } from '../../sessions/labels.ts';
import { readSession, refuseNewerSession, takeCheckpoint } from '../../sessions/session.ts';
import { type TaskList, taskList, withoutHostIds } from '../../sessions/tasks.ts';
import { PROJECT_FILES } from '../../workspace/locations.ts';
import { isNewerFormat } from '../../workspace/stored.ts';
import type { Caller, Outcome } from '../command.ts';

/** What was learnt or decided since then is no part of the work that goes back. */
const MEMORY = [PROJECT_FILES.decisions, PROJECT_FILES.archivedGoals, ...NOTE_FOLDERS];
export const isMemory = (path: string): boolean => MEMORY.some((kept) => `${path}/`.startsWith(`${kept}/`));

const unlessNewer = (thrown: unknown) => (diagnose(thrown).some(isNewerFormat) ? Promise.reject(thrown) : undefined);

/** Brings back a session's files and tasks together. What they replace is first saved as a session of its own. */
export async function restoreSession(
  caller: Caller,
  folder: SessionFolder,
  diagnostics: Diagnostic[],
): Promise<Outcome> {
  const { workspace, session, spell } = caller;
  refuseNewerSession(folder);
  const { checkpoint } = readSession(folder, diagnostics);
  const store = openStore(workspace);
  if (!checkpoint || !(await store.list(checkpoint.tree).catch(unlessNewer))) {
    const why =
      folder.source === 'soloncode'
        ? 'SolonCode keeps no files with a session.'
        : 'Its checkpoint is not on this machine.';
    return fail('no-checkpoint', `${folder.id} cannot be restored. ${why}`, {
      fix: `Read it with ${spell('sessions')} show ${folder.id}.`,
    });
  }

  // In a conversation, the tasks are wanted there; in a terminal, in the session that the user will reopen.
  const list = taskList(session ? folderOf(workspace, session.id) : folder);
  const label = `The project before ${folder.id} was restored`;
  const { restored, skipped, undo } = await bringBack(
    caller,
    { tree: checkpoint.tree, list, label, stays: isMemory },
    diagnostics,
  );
  if (checkpoint.tasks || list.read()) await list.edit(() => withoutHostIds(checkpoint.tasks));
  return {
    data: { id: folder.id, restored, skipped, undo },
    text: lines(
      `Restored the tasks and ${count(restored.length, 'file')}${restored.length > 0 ? `: ${some(restored, 10)}` : '.'}`,
      `Take it back with ${spell('sessions')} restore ${undo}.`,
    ),
  };
}

/** Turns the project into `tree`. The files and `list` as they are now are first saved as the session `undo`. */
export async function bringBack(
  { workspace, spell }: Caller,
  { tree, list, label, stays }: { tree: string; list: TaskList; label: string; stays(path: string): boolean },
  diagnostics: Diagnostic[],
) {
  if (readLoop(workspace)?.state === 'running') {
    fail('already-running', 'A loop is at work on these files.', { fix: `Run ${spell('pause')} first.` });
  }
  const saved = folderOf(workspace, `before-${randomUUID().slice(0, 5)}`);
  if (list.read().trim()) await taskList(saved).edit(list.read);
  const { tree: current } = await takeCheckpoint(saved);
  writeLabel(saved, label);

  const store = openStore(workspace);
  const { skipped } = await store.restore(current, tree, stays);
  const restored = (await store.changes(current, tree))
    .map(({ path }) => path)
    .filter((path) => !skipped.includes(path) && !stays(path));
  if (skipped.length > 0) {
    diagnostics.push(
      warning('not-restored', `Left alone, so as to lose no file that checkpoints lack: ${some(skipped, 10)}.`),
    );
  }
  return { restored, skipped, undo: saved.id };
}
