import { randomUUID } from 'node:crypto';
import { openStore } from '../../checkpoints/store.ts';
import type { Input, Outcome } from '../../commands/command.ts';
import {
  applyRestore,
  expectedId,
  planRestore,
  type Restoration,
  restorationText,
  skippedWarnings,
} from '../../commands/restore.ts';
import { type Diagnostic, diagnose, fail } from '../../diagnostics/diagnostic.ts';
import { count, lines } from '../../diagnostics/text.ts';
import { readLoop } from '../../loop/journal.ts';
import { folderOf, type SessionFolder } from '../../sessions/folders.ts';
import { BACKUP, readSession, refuseNewerSession, takeCheckpoint, writeLabel } from '../../sessions/session.ts';
import { type TaskList, taskList, withoutHostIds } from '../../sessions/tasks.ts';
import { noteAgentsTree, noteUserEdits, userEditsAfter } from '../../sessions/user-edits.ts';
import type { Caller } from '../../workspace/caller.ts';
import { isNewerFormat } from '../../workspace/stored.ts';

const unlessNewer = (thrown: unknown) => (diagnose(thrown).some(isNewerFormat) ? Promise.reject(thrown) : undefined);

/** Brings back a session's files and tasks together. What they replace is first saved as a session of its own. */
export async function restoreSession(
  caller: Caller,
  folder: SessionFolder,
  input: Input,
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
  const { tree: now } = await store.snapshot({ since: checkpoint.tree });
  const edits = userEditsAfter(workspace, checkpoint.time, now);
  const plan = await planRestore(workspace, { now, target: checkpoint.tree, edits }, input);
  const tasks = withoutHostIds(checkpoint.tasks);
  const changesTasks = !input.flags.path && tasks.trim() !== withoutHostIds(list.read()).trim();
  const common = { id: folder.id, tasks: changesTasks, expect: expectedId(input, plan.restoration, changesTasks) };
  if (input.flags['dry-run']) {
    diagnostics.push(...skippedWarnings(plan.restoration));
    const text = lines(restorationText(plan.restoration, true), changesTasks && 'The task list would go back too.');
    return { data: { ...common, ...plan.restoration, undo: null }, text };
  }
  const { undo, ...done } = await bringBack(caller, { now, ...plan, list, label });
  diagnostics.push(...skippedWarnings(done));
  if (changesTasks) await list.edit(() => tasks);
  return {
    data: { ...common, ...done, undo },
    text: lines(
      `Restored ${changesTasks ? 'the tasks and ' : ''}${count(done.restored.length, 'file')}.`,
      restorationText(done, false),
      `Take it back with ${spell('sessions')} restore ${undo}.`,
    ),
  };
}

/** Turns the project from `now` into `tree`. The files and `list` as they are now are first saved as the session `undo`. */
export async function bringBack(
  { workspace, spell }: Caller,
  {
    now,
    tree,
    restoration,
    list,
    label,
  }: { now: string; tree: string; restoration: Restoration; list: TaskList; label: string },
) {
  if (readLoop(workspace)?.state === 'running') {
    fail('already-running', 'A loop is at work on these files.', { fix: `Run ${spell('pause')} first.` });
  }
  await noteUserEdits(workspace, now);
  const saved = folderOf(workspace, `${BACKUP}${randomUUID().slice(0, 5)}`);
  if (list.read().trim()) await taskList(saved).edit(list.read);
  await takeCheckpoint(saved, now);
  writeLabel(saved, label);
  const done = await applyRestore(workspace, now, tree, restoration);
  await noteAgentsTree(workspace, tree);
  return { ...done, undo: saved.id };
}
