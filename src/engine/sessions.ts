// Keeps a conversation's task list, messages and checkpoint up to date as its host sends events.
import { openStore } from '../checkpoints/store.ts';
import { loadConfig } from '../config/config.ts';
import { BUILTIN } from '../config/schema.ts';
import { attempt, type Diagnostic, isError } from '../diagnostics/diagnostic.ts';
import { paragraphs } from '../diagnostics/text.ts';
import { readLoop } from '../loop/journal.ts';
import { activeLoop } from '../loop/owner.ts';
import { isOver } from '../loop/state.ts';
import { folderOf, keepsSessions, plainName, type SessionFolder } from '../sessions/folders.ts';
import { pruneSessions, recordMessage, takeCheckpoint } from '../sessions/session.ts';
import {
  askForList,
  editedTasksText,
  type HostTask,
  openTasksText,
  type TaskList,
  taskList,
  withHostTasks,
  withoutHostIds,
} from '../sessions/tasks.ts';
import { pruneUserEdits, saveAgentTree, saveUserTree } from '../sessions/user-edits.ts';
import type { Caller } from '../workspace/caller.ts';
import { logFailure } from '../workspace/log.ts';
import { displayPath } from '../workspace/paths.ts';
import { digest } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readContext, updateContext } from './context.ts';
import type { Reply } from './events.ts';
import { noticeOf } from './memory.ts';

/** A runner's children share their loop's list, since each of them lives for one iteration. */
export function listFor(caller: Caller, agent: string | undefined): TaskList {
  const loop = logFailure(caller.workspace, 'read the loop', () => activeLoop(caller));
  const id = loop?.owner.id ?? caller.session?.id ?? '';
  return taskList(folderOf(caller.workspace, id), agent);
}

const hashOf = (markdown: string) => (markdown.trim() ? digest(markdown) : null);

export const markSeen = (caller: Caller, agent: string | undefined, list: TaskList): void =>
  updateContext(caller, agent, { tasks: hashOf(list.read()) });

export const isSeen = (caller: Caller, agent: string | undefined, list: TaskList): boolean =>
  readContext(caller, agent).tasks === hashOf(list.read());

/** A session's open tasks or, with none, the request to keep a list. */
export function tasksText(workspace: Workspace, list: TaskList): string {
  const path = displayPath(workspace, list.file);
  const open = openTasksText(logFailure(workspace, 'read the task list', list.read) ?? '', path);
  return paragraphs(open, keepsSessions(workspace) && askForList(path));
}

const UNREADABLE = 'unreadable';

/** Tells the model if its task list was edited on disk. If the list cannot be read, tells the user, once. */
export function editedTasks(caller: Caller, agent: string | undefined): Reply {
  const list = listFor(caller, agent);
  const errors: Diagnostic[] = [];
  const markdown = attempt(errors, list.read);
  const hash = markdown === undefined ? UNREADABLE : hashOf(markdown);
  if (readContext(caller, agent).tasks === hash) return {};
  updateContext(caller, agent, { tasks: hash });
  if (markdown === undefined) return { notice: noticeOf(caller.workspace, errors) };
  return { context: editedTasksText(markdown, displayPath(caller.workspace, list.file)) };
}

export async function mirrorTasks(
  caller: Caller,
  agent: string | undefined,
  tasks: HostTask[],
  whole: boolean,
): Promise<void> {
  const list = listFor(caller, agent);
  const seen = isSeen(caller, agent, list);
  await list.edit((markdown) => withHostTasks(markdown, tasks, whole));
  if (seen) markSeen(caller, agent, list);
}

/** A loop's open tasks go with it to the session that resumes it. */
export async function handOverTasks(workspace: Workspace, from: string, to: string): Promise<void> {
  const markdown = from === to ? '' : withoutHostIds(taskList(folderOf(workspace, from)).read());
  const list = taskList(folderOf(workspace, to));
  if (markdown.trim() && !list.read().includes(markdown.trim()))
    await list.edit((own) => paragraphs(own.trim(), markdown));
}

/** The caller's session folder; undefined if its conversation is not recorded. */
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
  await saveUserTree(workspace, tree ?? (await openStore(workspace).snapshot()).tree);
}

/** `tree` is the checkpoint that a loop took at this very stop. */
export async function recordAnswer(caller: Caller, text: string, tree: string | undefined): Promise<undefined> {
  const folder = recordedIn(caller);
  if (!folder) return;
  recordMessage(folder, 'assistant', text);
  if (keepsSessions(caller.workspace)) await saveAgentTree(caller.workspace, (await takeCheckpoint(folder, tree)).tree);
}

/** A paused loop's session stays however old it is, since it holds the loop's tasks. */
export async function pruneOldSessions({ workspace, session }: Caller): Promise<void> {
  const { settings, diagnostics } = loadConfig(workspace);
  // What cannot be read may be the very setting that keeps them.
  if (diagnostics.some(isError)) return;
  const inUse = logFailure(workspace, 'prune old sessions', () => {
    const loop = readLoop(workspace);
    return [session?.id, loop && !isOver(loop) && loop.owner.id].flatMap((id) => (id ? plainName(id) : []));
  });
  // If the loop cannot be read, any session may be the one that holds its tasks.
  if (!inUse) return;
  await pruneSessions(workspace, settings['sessions.keepDays'], inUse);
  await pruneUserEdits(workspace);
}
