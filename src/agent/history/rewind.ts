import { join } from 'node:path';
import { pathsOf } from '../../checkpoints/diff.ts';
import { openStore } from '../../checkpoints/store.ts';
import { isHistory, planRestore, restorationText, skippedWarnings } from '../../commands/restore.ts';
import { restoreWithBackup } from '../../commands/sessions.ts';
import { formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import { lines } from '../../diagnostics/text.ts';
import { listFor } from '../../engine/sessions.ts';
import { keepsSessions } from '../../sessions/folders.ts';
import { promptRefs } from '../../sessions/session.ts';
import type { Caller } from '../../workspace/caller.ts';
import { isRepository, type Workspace } from '../../workspace/workspace.ts';
import type { Entry, History } from './history.ts';

/** Any other folder may be the home, or hold a disk's worth of files. */
const isProject = (workspace: Workspace): boolean =>
  keepsSessions(workspace) || (workspace.root !== workspace.system.home && isRepository(workspace.root));

const latestMark = ({ entries }: History) =>
  entries.findLast((entry) => entry.type === 'user' || 'tree' in entry)?.type;

async function noteTree(workspace: Workspace, id: string, history: History, type: 'checkpoint' | 'settled') {
  const store = openStore(workspace);
  const { tree } = await store.snapshot();
  await store.keep(`${promptRefs(id)}/${tree}`, tree);
  history.add({ type, tree });
}

/** Notes the working tree before the first change of a turn, so that `/rewind` can bring it back. */
export async function checkpointOnce(workspace: Workspace, id: string, history: History): Promise<void> {
  const mark = latestMark(history);
  if (mark && mark !== 'checkpoint' && isProject(workspace)) await noteTree(workspace, id, history, 'checkpoint');
}

/** Notes what a turn has left, so that what changes from here on is known to be the user's. */
export async function settleCheckpoint(workspace: Workspace, id: string, history: History): Promise<void> {
  if (history.entries.findLast((entry) => 'tree' in entry)?.type === 'checkpoint')
    await noteTree(workspace, id, history, 'settled');
}

export interface Changed {
  /** The tree before the first of the changes. */
  tree: string;
  /** What changed while the agent was at work. */
  paths: string[];
  /** Those of them that also changed while it was not. */
  shared: string[];
}

/** What going back to before these entries would undo. Undefined if they hold no checkpoint. */
export async function changedSince(workspace: Workspace, entries: Entry[]): Promise<Changed | undefined> {
  const marks = entries.filter((entry) => 'tree' in entry);
  const first = marks.find(({ type }) => type === 'checkpoint');
  if (!first) return undefined;
  const store = openStore(workspace);
  const { tree: now } = await store.snapshot();
  const between = async (from: string, to: string) => (await store.changes(from, to)).flatMap(pathsOf);
  const [agents, users] = [new Set<string>(), new Set<string>()];
  for (const [at, { type, tree }] of [...marks.entries()].slice(marks.indexOf(first))) {
    for (const path of await between(tree, marks[at + 1]?.tree ?? now)) (type === 'settled' ? users : agents).add(path);
  }
  const paths = (await between(first.tree, now)).filter((path) => agents.has(path) && !isHistory(path));
  return { tree: first.tree, paths, shared: paths.filter((path) => users.has(path)) };
}

/** Puts these files back, and says how to undo that. */
export async function rewindFiles(caller: Caller, { tree, paths }: Changed): Promise<string> {
  const { workspace } = caller;
  const list = listFor(caller, undefined);
  const { tree: now } = await openStore(workspace).snapshot();
  const input = { args: [], flags: { path: paths.map((path) => join(workspace.root, path)) } };
  const plan = await planRestore(workspace, { now, target: tree, edits: [] }, input);
  const { undo, ...done } = await restoreWithBackup(caller, {
    now,
    ...plan,
    list,
    label: 'The project before a rewind',
  });
  return lines(
    restorationText(done, false),
    `To have them as they were just now: ${caller.commandName('sessions')} restore ${undo}`,
    formatDiagnostics(skippedWarnings(done)),
  );
}
