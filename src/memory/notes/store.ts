import { join } from 'node:path';
import { closest } from 'fastest-levenshtein';
import { untrustedWarning } from '../../config/trust.ts';
import { Failure, fail } from '../../diagnostics/diagnostic.ts';
import { clip } from '../../diagnostics/text.ts';
import { removeFile } from '../../workspace/files.ts';
import { withUserLock } from '../../workspace/lock.ts';
import { displayPath } from '../../workspace/paths.ts';
import { digest, normalizeText, statOf } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { editText } from '../../workspace/write.ts';
import { type Author, DEFAULT_IMPORTANCE, fileNameOf, noteText, readNoteFile } from './note-file.ts';
import { foldKey, isExpired, type Note, type NoteScope, notesFolder, storedNotes, untrustedNote } from './notes.ts';

export interface Draft {
  text: string;
  author: Author;
  scope?: NoteScope;
  key?: string;
  importance?: number;
}

export interface Saved {
  note: Pick<Note, 'key' | 'text' | 'author' | 'importance' | 'scope' | 'path'>;
  /** The text that the key held before. */
  replaced: string | null;
  /** The note that wins over this one. */
  hiddenBy?: Note;
}

/** No separator and no leading dot, so a key is never a path. SolonCode would split the name at a `__`. */
const KEY = /^(?!.*__)[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,59}$/u;

const keyed = (notes: Note[], key: string): Note[] => notes.filter((note) => foldKey(note.key) === foldKey(key));

/** Writes a note where its key was found in that scope, else as a new file. */
export const saveNote = (workspace: Workspace, draft: Draft): Promise<Saved> =>
  withUserLock(workspace, 'notes', () => {
    const { author } = draft;
    const text = normalizeText(draft.text).trim();
    const stored = storedNotes(workspace).notes;
    const live = stored.filter((note) => !isExpired(workspace, note));
    const scope = workspace.root === workspace.system.home ? 'user' : (draft.scope ?? 'workspace');
    const inScope = (note: Note) => note.scope === scope;
    const twin = draft.key === undefined ? live.find((note) => inScope(note) && note.text === text) : undefined;
    const old = twin ?? keyed(live, draft.key ?? '').find(inScope);
    const folder = notesFolder(workspace, scope);
    const isTaken = (key: string) => keyed(stored, key).length > 0 || Boolean(statOf(join(folder, fileNameOf(key))));
    const key = old?.key ?? (draft.key === undefined ? keyFor(text, isTaken) : checkedKey(draft.key));
    const file = old?.file ?? join(folder, fileNameOf(key));
    const importance = draft.importance ?? old?.importance ?? DEFAULT_IMPORTANCE;
    const note = { key, text, author, importance, scope, path: displayPath(workspace, file) };
    if (twin && author === 'agent' && twin.author !== 'agent') {
      return { note: { ...note, author: twin.author, importance: twin.importance }, replaced: null };
    }

    // Hiding a person's note behind one of the same key would be as good as overwriting it.
    refuseAgent(author, [...keyed(live, key), ...stored.filter((other) => other.file === file)], 'replace');
    const request = scope === 'workspace' && untrustedNote(workspace, file);
    if (request) throw new Failure([{ ...untrustedWarning(request), severity: 'error' }]);
    const there = readNoteFile(file)?.fact;
    if (there?.text && foldKey(there.key) !== foldKey(key)) {
      fail('key-taken', `This file holds the note "${there.key}".`, { file, fix: 'Choose another key.' });
    }
    editText(file, (before) => noteText(before, note, workspace.system.now()));
    const hiddenBy = scope === 'user' ? keyed(live, key).find((other) => other.scope !== scope) : undefined;
    return { note, replaced: old && old.text !== text ? old.text : null, hiddenBy };
  });

/** Removes the notes with this key, from both scopes unless one is given. The key is looked up, never opened. */
export const removeNotes = (workspace: Workspace, key: string, author: Author, scope?: NoteScope): Promise<Note[]> =>
  withUserLock(workspace, 'notes', () => {
    const notes = storedNotes(workspace).notes.filter((note) => note.scope === (scope ?? note.scope));
    const isOutOfSight = (note: Note) => author === 'agent' && note.author !== 'agent' && isExpired(workspace, note);
    const doomed = keyed(notes, key).filter((note) => !isOutOfSight(note));
    if (doomed.length === 0) {
      const keys = notes.map((note) => note.key);
      fail('no-note', `There is no ${scope ? `${scope} ` : ''}note with the key "${clip(key, 80)}".`, {
        fix: keys.length > 0 ? `The nearest key is "${closest(key, keys)}"; recall lists them all.` : null,
      });
    }
    refuseAgent(author, doomed, 'forget');
    for (const { file } of doomed) removeFile(file);
    return doomed;
  });

function refuseAgent(author: Author, notes: Note[], verb: string): void {
  const guarded = author === 'agent' && notes.find((note) => note.author !== 'agent');
  if (!guarded) return;
  const who = guarded.author === 'user' ? 'A person wrote' : 'A person may have written';
  fail('users-note', `${who} the note "${guarded.key}", so the agent may not ${verb} it.`, {
    file: guarded.file,
    fix: 'If it is wrong, tell the user, and record what you found under another key.',
  });
}

function checkedKey(typed: string): string {
  const key = foldKey(typed);
  if (KEY.test(key)) return key;
  return fail('bad-key', `"${clip(typed, 80)}" cannot be a key, since a key names the note's file.`, {
    fix: 'Use up to 60 letters and digits, with "-", "." or single "_" between them, such as db-choice.',
  });
}

/** The first words of the text. Another fact that starts alike gets a key of its own. */
function keyFor(text: string, isTaken: (key: string) => boolean): string {
  const words = foldKey(text).match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? ['note'];
  const limit = /\p{sc=Han}/u.test(text) ? 20 : 40;
  const start = [...words.slice(0, 5).join('-')].slice(0, limit).join('').replace(/-$/, '');
  let key = start;
  while (isTaken(key)) key = `${start}-${digest(key + text).slice(0, 4)}`;
  return key;
}
