import { randomUUID } from 'node:crypto';
import { openStore } from '../checkpoints/store.ts';
import { type Diagnostic, diagnose, fail, formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { count, lines, oneLine, paragraphs, squeeze } from '../diagnostics/text.ts';
import { readLoop } from '../loop/journal.ts';
import { refuseAgent } from '../loop/owner.ts';
import { MARKS } from '../markdown/checklist.ts';
import { localStamp } from '../plan/decisions.ts';
import { findFolder, folderOf, keepsSessions, type SessionFolder } from '../sessions/folders.ts';
import {
  BACKUP,
  latestFirst,
  readSession,
  refuseNewerSession,
  removeSession,
  type Session,
  takeCheckpoint,
  writeLabel,
} from '../sessions/session.ts';
import { type TaskList, taskList, withoutHostIds } from '../sessions/tasks.ts';
import { saveAgentTree, saveUserTree, userEditsAfter } from '../sessions/user-edits.ts';
import type { Caller } from '../workspace/caller.ts';
import { writeLog } from '../workspace/log.ts';
import { isNewerFormat } from '../workspace/stored.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Command, Input, Outcome } from './command.ts';
import {
  applyRestore,
  expectedId,
  planRestore,
  RESTORE_FLAGS,
  type Restoration,
  restorationText,
  skippedWarnings,
} from './restore.ts';

type Action = (caller: Caller, words: string[], diagnostics: Diagnostic[], input: Input) => Outcome | Promise<Outcome>;

const minute = (time: string) => localStamp(new Date(time)).slice(0, 16);

function summaryOf({ messages, tasks, checkpoint, ...rest }: Session) {
  const openTasks = tasks.filter(({ status }) => status !== 'done').length;
  return { ...rest, messageCount: messages.length, openTasks, checkpoint: checkpoint?.tree ?? null };
}

export type SessionSummary = ReturnType<typeof summaryOf>;

function lineOf(session: Session): string {
  const { id, source, label, lastActivity, messageCount, openTasks } = summaryOf(session);
  const facts = [
    count(messageCount, 'message'),
    openTasks > 0 && count(openTasks, 'open task'),
    source === 'soloncode' && 'SolonCode',
  ];
  const short = /^[\da-f-]{36}$/.test(id) ? id.slice(0, 8) : id;
  return `${short.padEnd(12)}  ${minute(lastActivity)}  ${oneLine(label, 60)} (${facts.filter(Boolean).join(', ')})`;
}

function named({ workspace, commandName }: Caller, [id]: string[]): SessionFolder {
  if (!id?.trim()) fail('usage', 'Name the session, by its id or the start of it.');
  return findFolder(workspace, id, `See ${commandName('sessions')} list.`);
}

const fold = (text: string) => text.normalize('NFKC').toLowerCase();

const ACTIONS: Record<string, Action> = {
  list({ workspace, commandName }, _, diagnostics) {
    const all = latestFirst(workspace).map((folder) => readSession(folder, diagnostics));
    const none = keepsSessions(workspace)
      ? 'No sessions yet.'
      : `Sessions are kept once you have run ${commandName('init')}.`;
    return { data: { sessions: all.map(summaryOf) }, text: lines(...all.map(lineOf)) || none };
  },

  show(caller, words, diagnostics) {
    const session = readSession(named(caller, words), diagnostics);
    const { messages, tasks } = session;
    const text = paragraphs(
      lineOf(session),
      ...messages.map(({ role, text, time }) => `[${role}${time ? `, ${minute(time)}` : ''}]\n${text.trim()}`),
      tasks.length > 0 && lines('Tasks', ...tasks.map(({ status, text }) => `${MARKS[status]} ${text}`)),
    );
    return { data: { ...summaryOf(session), messages, tasks }, text };
  },

  label(caller, words) {
    const folder = named(caller, words);
    const label = squeeze(words.slice(1).join(' ')) || fail('usage', 'Give the label after the id.');
    writeLabel(folder, label);
    return { data: { id: folder.id, label }, text: `Labelled ${folder.id}.` };
  },

  search({ workspace }, words, diagnostics) {
    const terms = fold(words.join(' '))
      .split(/[\s,、]+/)
      .filter(Boolean);
    if (terms.length === 0) fail('usage', 'Give the words to look for.');
    const found = latestFirst(workspace).flatMap((folder) => {
      const session = readSession(folder, diagnostics);
      const texts = [...session.messages, ...session.tasks, { text: session.label }].map(({ text }) => text);
      const folded = texts.map(fold);
      if (!terms.every((term) => folded.some((text) => text.includes(term)))) return [];
      const at = folded.findIndex((text) => text.includes(terms[0] ?? ''));
      const from = Math.max(0, (folded[at] ?? '').indexOf(terms[0] ?? '') - 40);
      return { session, excerpt: oneLine(`${from > 0 ? '…' : ''}${texts[at]?.slice(from, from + 400)}`, 140) };
    });
    return {
      data: { sessions: found.map(({ session, excerpt }) => ({ ...summaryOf(session), excerpt })) },
      text:
        lines(...found.map(({ session, excerpt }) => `${lineOf(session)}\n  ${excerpt}`)) ||
        'No session has those words.',
    };
  },

  restore(caller, words, diagnostics, input) {
    refuseAgent(caller, 'sessions restore');
    return restoreSession(caller, named(caller, words), input, diagnostics);
  },

  async rm(caller, words) {
    refuseAgent(caller, 'sessions rm');
    if (words.length === 0) named(caller, words);
    const folders = words.map((id) => named(caller, [id]));
    for (const folder of folders) await removeSession(folder);
    const removed = folders.map(({ id }) => id);
    return { data: { removed }, text: `Removed ${removed.join(', ')}.` };
  },
};

export const sessions: Command = {
  name: 'sessions',
  summary: 'Past conversations: list, show ID, label ID TEXT, search WORDS, restore ID, rm ID',
  argument: { label: 'action', kind: 'words' },
  flags: RESTORE_FLAGS.map((flag) => ({
    ...flag,
    summary: `With restore: ${flag.summary.replace(/^./, (letter) => letter.toLowerCase())}`,
  })),
  async run(caller, input) {
    const [name = 'list', ...words] = input.args;
    const action = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
    if (!action)
      fail('usage', `"${name}" is not an action.`, { fix: `Use one of ${Object.keys(ACTIONS).join(', ')}.` });
    const flag = RESTORE_FLAGS.find((each) => input.flags[each.name]);
    if (flag && name !== 'restore') fail('usage', `--${flag.name} is only for restore.`);
    const diagnostics: Diagnostic[] = [];
    return { ...(await action(caller, words, diagnostics, input)), diagnostics };
  },
};

/** A session can come with a clone, and its tree then is in no store here. Git's reason goes to the log. */
async function isStored(workspace: Workspace, tree: string): Promise<boolean> {
  try {
    await openStore(workspace).list(tree);
    return true;
  } catch (thrown) {
    if (diagnose(thrown).some(isNewerFormat)) throw thrown;
    writeLog(workspace, `could not read checkpoint ${tree}: ${formatDiagnostics(diagnose(thrown))}`);
    return false;
  }
}

/** Brings back a session's files and tasks together. What they replace is first saved as a session of its own. */
async function restoreSession(
  caller: Caller,
  folder: SessionFolder,
  input: Input,
  diagnostics: Diagnostic[],
): Promise<Outcome> {
  const { workspace, session, commandName } = caller;
  refuseNewerSession(folder);
  const { checkpoint } = readSession(folder, diagnostics);
  const store = openStore(workspace);
  if (!checkpoint || !(await isStored(workspace, checkpoint.tree))) {
    const why =
      folder.source === 'soloncode'
        ? 'SolonCode keeps no files with a session.'
        : 'Its checkpoint is not on this machine.';
    return fail('no-checkpoint', `${folder.id} cannot be restored. ${why}`, {
      fix: `Read it with ${commandName('sessions')} show ${folder.id}.`,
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
  const { undo, ...done } = await restoreWithBackup(caller, { now, ...plan, list, label });
  diagnostics.push(...skippedWarnings(done));
  if (changesTasks) await list.edit(() => tasks);
  return {
    data: { ...common, ...done, undo },
    text: lines(
      `Restored ${changesTasks ? 'the tasks and ' : ''}${count(done.restored.length, 'file')}.`,
      restorationText(done, false),
      `Take it back with ${commandName('sessions')} restore ${undo}.`,
    ),
  };
}

/** Turns the project from `now` into `tree`. The files and `list` as they are now are first saved as the session `undo`. */
export async function restoreWithBackup(
  { workspace, commandName }: Caller,
  {
    now,
    tree,
    restoration,
    list,
    label,
  }: { now: string; tree: string; restoration: Restoration; list: TaskList; label: string },
) {
  if (readLoop(workspace)?.state === 'running') {
    fail('already-running', 'A loop is at work on these files.', { fix: `Run ${commandName('pause')} first.` });
  }
  await saveUserTree(workspace, now);
  const saved = folderOf(workspace, `${BACKUP}${randomUUID().slice(0, 5)}`);
  if (list.read().trim()) await taskList(saved).edit(list.read);
  await takeCheckpoint(saved, now);
  writeLabel(saved, label);
  const done = await applyRestore(workspace, now, tree, restoration);
  await saveAgentTree(workspace, tree);
  return { ...done, undo: saved.id };
}
