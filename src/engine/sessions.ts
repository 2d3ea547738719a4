import { attempt, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { paragraphs } from '../diagnostics/text.ts';
import { loopAtWork } from '../loop/owner.ts';
import { folderOf, keepsSessions } from '../sessions/folders.ts';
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
import type { Caller } from '../workspace/caller.ts';
import { displayPath } from '../workspace/paths.ts';
import { digest } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readContext, updateContext } from './context.ts';
import type { Reply } from './events.ts';
import { noticeOf } from './memory.ts';

/** A runner's children share their loop's list, since each of them lives for one iteration. */
export function listFor(caller: Caller, agent: string | undefined): TaskList {
  const id = attempt([], () => loopAtWork(caller))?.owner.id ?? caller.session?.id ?? '';
  return taskList(folderOf(caller.workspace, id), agent);
}

const printOf = (markdown: string) => (markdown.trim() ? digest(markdown) : null);

export const markSeen = (caller: Caller, agent: string | undefined, list: TaskList): void =>
  updateContext(caller, agent, { tasks: printOf(list.read()) });

export const isSeen = (caller: Caller, agent: string | undefined, list: TaskList): boolean =>
  readContext(caller, agent).tasks === printOf(list.read());

/** A session's open tasks or, with none, the request to keep a list. */
export function tasksText(workspace: Workspace, list: TaskList): string {
  const path = displayPath(workspace, list.file);
  const open = openTasksText(attempt([], () => list.read()) ?? '', path);
  return paragraphs(open, keepsSessions(workspace) && askForList(path));
}

const UNREADABLE = 'unreadable';

/** Tells the model of an edit that it did not make through us, or the user, once, of a list that cannot be read. */
export function editedTasks(caller: Caller, agent: string | undefined): Reply {
  const list = listFor(caller, agent);
  const faults: Diagnostic[] = [];
  const markdown = attempt(faults, list.read);
  const print = markdown === undefined ? UNREADABLE : printOf(markdown);
  if (readContext(caller, agent).tasks === print) return {};
  updateContext(caller, agent, { tasks: print });
  if (markdown === undefined) return { notice: noticeOf(caller.workspace, faults) };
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
