import { attempt, fail, warning } from '../diagnostics/diagnostic.ts';
import { clip, lines, oneLine, paragraphs } from '../diagnostics/text.ts';
import { AGENT_VARIABLES } from '../loop/owner.ts';
import { AGENT_RANK, IMPORTANT } from '../memory/notes/delivery.ts';
import { type Author, DEFAULT_IMPORTANCE, MAX_IMPORTANCE } from '../memory/notes/note-file.ts';
import { listNotes, type Note } from '../memory/notes/notes.ts';
import { removeNotes, saveNote } from '../memory/notes/store.ts';
import { type Decision, readDecisions } from '../plan/decisions.ts';
import { GITIGNORE_TEMPLATE } from '../plan/planmem.ts';
import type { Caller } from '../workspace/caller.ts';
import { projectFile } from '../workspace/paths.ts';
import { statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { createFile } from '../workspace/write.ts';
import type { Command, Input } from './command.ts';
import { scopeFlag, scopeFrom } from './config.ts';
import { wholeNumber } from './flags.ts';

const MAX_FOUND = 10;
const MAX_LISTED = 50;

export function authorOf({ byModel, session, workspace }: Caller): Author {
  const inAgentsShell = !session && AGENT_VARIABLES.some((name) => workspace.system.env[name]);
  return byModel || inAgentsShell ? 'agent' : 'user';
}

/** Sessions are recorded wherever `.solobot/` exists, so a `write` that makes the folder must keep them out of git. */
export async function guardingNewFolder<T>(workspace: Workspace, write: () => T | Promise<T>): Promise<T> {
  const hasFolder = () => statOf(projectFile(workspace, 'folder')) !== undefined;
  const existed = hasFolder();
  const result = await write();
  if (!existed && hasFolder()) createFile(projectFile(workspace, 'gitignore'), GITIGNORE_TEMPLATE);
  return result;
}

function importanceFrom({ flags }: Input): number | undefined {
  const typed = flags.importance?.at(-1);
  const importance = typed === undefined ? undefined : wholeNumber(typed, '--importance');
  if (importance && importance > MAX_IMPORTANCE) fail('usage', `--importance goes from 1 to ${MAX_IMPORTANCE}.`);
  return importance;
}

const shown = ({ key, text, scope, author, importance, time, path }: Note) => ({
  key,
  text,
  scope,
  author,
  importance,
  time,
  path,
});

export const remember: Command = {
  name: 'remember',
  summary: 'Keep one fact as a note for later conversations',
  argument: { label: 'text', kind: 'text', required: true },
  flags: [
    scopeFlag('workspace for this project (default), user for all projects'),
    { name: 'key', summary: 'A short name; the note that has it is replaced', value: { label: 'KEY', kind: 'word' } },
    {
      name: 'importance',
      summary: `1 to ${MAX_IMPORTANCE} (default ${DEFAULT_IMPORTANCE}); from ${IMPORTANT}, conversations start with it`,
      value: { label: 'N', kind: 'word' },
    },
  ],
  async run(caller, input) {
    const { workspace } = caller;
    const draft = {
      text: input.args.join(' '),
      author: authorOf(caller),
      scope: scopeFrom(input),
      key: input.flags.key?.at(-1),
      importance: importanceFrom(input),
    };
    const { note, replaced, hiddenBy } = await guardingNewFolder(workspace, () => saveNote(workspace, draft));
    const hidden = ({ file }: Note) =>
      warning('shadowed', "In this project, this note has the same key and wins over the user's.", {
        file,
        fix: `Remove it with ${caller.commandName('forget')} --scope workspace, or choose another key.`,
      });
    return {
      data: { note, replaced },
      text: lines(`Remembered as "${note.key}" in ${note.path}.`, replaced && `It replaces: ${oneLine(replaced, 300)}`),
      diagnostics: hiddenBy ? [hidden(hiddenBy)] : [],
    };
  },
};

export const recall: Command = {
  name: 'recall',
  summary: 'Search the notes and decisions, in English or Chinese; without a query, list the notes',
  argument: { label: 'query', kind: 'text' },
  async run(caller, { args }) {
    const query = args.join(' ').trim();
    const { notes, diagnostics } = listNotes(caller.workspace);
    const decisions = (query && attempt(diagnostics, () => readDecisions(caller.workspace))) || [];
    const all: (Note | Decision)[] = [...notes, ...decisions.toReversed()];
    const matches = query ? (await import('../memory/notes/search.ts')).find(all, query) : all;
    const isAgent = authorOf(caller) === 'agent';
    const found = matches.slice(0, query ? MAX_FOUND : isAgent ? MAX_LISTED : undefined);
    const nothing = query
      ? 'No note or decision matches.'
      : `No notes yet. Write one with ${caller.commandName('remember')} <text>.`;
    const results = found.map((item) =>
      'key' in item ? { kind: 'note', ...shown(item) } : { kind: 'decision', ...item },
    );
    const text = paragraphs(
      found.length === 0 ? nothing : isAgent && AGENT_RANK,
      ...found.map((item) => `${headline(item)}\n${clip(item.text, 2000).replace(/^/gm, '  ')}`),
      found.length < matches.length && `${matches.length - found.length} more. Narrow the search to see them.`,
    );
    return { data: { results, total: matches.length }, text, diagnostics };
  },
};

const WRITERS = { user: 'by the user', agent: 'by the agent', unknown: 'author unknown' };

function headline(item: Note | Decision): string {
  if (!('key' in item)) return `Decision of ${item.time.replace(/T\d.*Z$/, '')}`;
  return `${oneLine(item.key, 80)} (${item.scope} note, ${WRITERS[item.author]}, importance ${item.importance})`;
}

export const forget: Command = {
  name: 'forget',
  summary: 'Remove the note with this key',
  argument: { label: 'key', kind: 'text', required: true },
  flags: [scopeFlag('Only from this scope (default: both)')],
  async run(caller, input) {
    const notes = await removeNotes(caller.workspace, input.args.join(' ').trim(), authorOf(caller), scopeFrom(input));
    const removed = notes.map(({ path, text }) => `Removed ${path}: ${oneLine(text, 300)}`);
    return { data: { forgotten: notes.map(shown) }, text: lines(...removed) };
  },
};
