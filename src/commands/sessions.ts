import { type Diagnostic, fail } from '../diagnostics/diagnostic.ts';
import { count, lines, oneLine, paragraphs, squeeze } from '../diagnostics/text.ts';
import { restoreSession } from '../engine/commands/session-restore.ts';
import { refuseAgent } from '../loop/owner.ts';
import { MARKS } from '../markdown/checklist.ts';
import { localStamp } from '../plan/decisions.ts';
import { findFolder, keepsSessions, type SessionFolder } from '../sessions/folders.ts';
import { latestFirst, readSession, removeSession, type Session, writeLabel } from '../sessions/session.ts';
import type { Caller } from '../workspace/caller.ts';
import type { Command, Input, Outcome } from './command.ts';
import { RESTORE_FLAGS } from './restore.ts';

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

function named({ workspace, spell }: Caller, [id]: string[]): SessionFolder {
  if (!id?.trim()) fail('usage', 'Name the session, by its id or the start of it.');
  return findFolder(workspace, id, `See ${spell('sessions')} list.`);
}

const fold = (text: string) => text.normalize('NFKC').toLowerCase();

const ACTIONS: Record<string, Action> = {
  list({ workspace, spell }, _, diagnostics) {
    const all = latestFirst(workspace).map((folder) => readSession(folder, diagnostics));
    const none = keepsSessions(workspace)
      ? 'No sessions yet.'
      : `Sessions are kept once you have run ${spell('init')}.`;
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
