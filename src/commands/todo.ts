import { fail } from '../diagnostics/diagnostic.ts';
import { lines } from '../diagnostics/text.ts';
import { isSeen, listFor, markSeen } from '../engine/sessions.ts';
import { readLoop } from '../loop/journal.ts';
import { isOver } from '../loop/state.ts';
import { readChecklist } from '../markdown/checklist.ts';
import { findFolder, folderOf } from '../sessions/folders.ts';
import { BACKUP, latestFirst } from '../sessions/session.ts';
import { type TaskList, taskList, withTask } from '../sessions/tasks.ts';
import type { Caller } from '../workspace/caller.ts';
import { displayPath } from '../workspace/paths.ts';
import { normalizeText } from '../workspace/read.ts';
import type { Command } from './command.ts';

/** What people type by the habit of other tools. Added as a task, it would be handed to the agent. */
const LIKE_AN_ACTION = /^(list|ls|show|clear|(done|rm|remove) \d+)$/i;

export const todo: Command = {
  name: 'todo',
  summary: "Show the session's task list, add a task to it, or replace it",
  argument: { label: 'task', kind: 'text' },
  flags: [
    {
      name: 'list',
      summary: 'The whole new list, in Markdown: "- [ ]" open, "- [/]" in progress, "- [x]" done',
      value: { label: 'MARKDOWN', kind: 'text' },
    },
    { name: 'session', summary: "Another session's list", value: { label: 'ID', kind: 'word' } },
  ],
  async run(caller, { args, flags }) {
    const { workspace, byModel, commandName } = caller;
    const agent = caller.session?.agent;
    const [task, whole] = [normalizeText(args.join(' ')).trim(), flags.list?.at(-1)];
    if (LIKE_AN_ACTION.test(task)) {
      fail('usage', `"${task}" is no action, and was not added as a task.`, {
        fix: `${commandName('todo')} alone shows the list and its file. Tick or remove tasks there.`,
      });
    }
    const list = chosenList(caller, flags.session?.at(-1));
    if (!list) {
      if (task || whole)
        fail('no-session', 'There is no session to keep a list for.', { fix: `See ${commandName('sessions')}.` });
      return { data: { file: null, tasks: [] }, text: 'No session has tasks yet.' };
    }
    if (whole !== undefined) await replace(caller, list, normalizeText(whole));
    if (task) await list.edit((markdown) => withTask(markdown, task));
    if (byModel) markSeen(caller, agent, list);

    const [file, markdown] = [displayPath(workspace, list.file), list.read()];
    const tasks = readChecklist(markdown);
    const done = tasks.filter(({ status }) => status === 'done').length;
    const tally = tasks.length > 0 ? `${done} of ${tasks.length} done (${file})` : `No tasks in ${file}.`;
    return { data: { file, tasks }, text: lines(whole === undefined && markdown.trim(), tally) };
  },
};

/** In a terminal, the list of the loop under way, or else of the latest session. */
function chosenList(caller: Caller, typed: string | undefined): TaskList | undefined {
  const { workspace, session, commandName } = caller;
  if (typed) return taskList(findFolder(workspace, typed, `See ${commandName('sessions')}.`));
  if (session) return listFor(caller, session.agent);
  const loop = readLoop(workspace);
  // What a restore replaced is no conversation, however new it is.
  const latest = () => latestFirst(workspace).find(({ id }) => !id.startsWith(BACKUP));
  const folder = loop && !isOver(loop) ? folderOf(workspace, loop.owner.id) : latest();
  return folder && taskList(folder);
}

async function replace(caller: Caller, list: TaskList, markdown: string): Promise<void> {
  if (markdown.trim() && readChecklist(markdown).length === 0) {
    fail('usage', 'This list has no task.', { fix: 'Start each task with "- [ ] ", on a line of its own.' });
  }
  const agent = caller.session?.agent;
  await list.edit((old) => {
    if (!caller.byModel || !old.trim() || isSeen(caller, agent, list)) return markdown;
    markSeen(caller, agent, list);
    return fail('list-edited', `The list was edited on disk, so yours was not saved. It is now:\n${old}`, {
      fix: 'Send your list again, with these edits in it.',
    });
  });
}
