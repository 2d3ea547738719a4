import { readdirSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { loadConfig } from '../../config/config.ts';
import { type TrustRequest, untrustedLink, untrustedWarning } from '../../config/trust.ts';
import { attempt, type Diagnostic, warning } from '../../diagnostics/diagnostic.ts';
import { displayPath, resolveLinks, within } from '../../workspace/paths.ts';
import { cachedByFile, statOf } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type Fact, readNoteFile } from './note-file.ts';

/** Highest first. */
const SCOPES = ['workspace', 'user'] as const;
export type NoteScope = (typeof SCOPES)[number];

export interface Note extends Fact {
  scope: NoteScope;
  /** As people read it. */
  path: string;
  /** Absolute. */
  file: string;
}

export interface Notes {
  notes: Note[];
  diagnostics: Diagnostic[];
  /** The project's links to outside, which wait for the user's trust. `diagnostics` warns of each. */
  untrusted: TrustRequest[];
}

const OWN = { dialect: 'solobot', folder: '.solobot/memory', needsMatter: false };
const FOLDERS = [OWN, { dialect: 'soloncode', folder: '.soloncode/memory', needsMatter: true }];
export const NOTE_FOLDERS = FOLDERS.map(({ folder }) => folder);

const baseOf = ({ root, system }: Workspace, scope: NoteScope): string => (scope === 'user' ? system.home : root);

/** Where a new note goes. */
export const notesFolder = (workspace: Workspace, scope: NoteScope): string =>
  join(baseOf(workspace, scope), OWN.folder);

/** Keys are file names, and some file systems ignore case. */
export const foldKey = (key: string): string => key.normalize('NFKC').trim().replace(/\s+/g, '-').toLowerCase();

export const isExpired = ({ system }: Workspace, { expires }: Fact): boolean =>
  expires !== null && new Date(expires) <= system.now();

/** The notes in force, the most important first. Never throws. A repeat call costs about one `stat` per file. */
export function listNotes(workspace: Workspace): Notes {
  const found = storedNotes(workspace);
  const byKey = new Map<string, Note>();
  for (const note of found.notes) {
    const key = foldKey(note.key);
    if (!isExpired(workspace, note) && !byKey.has(key)) byKey.set(key, note);
  }
  const newer = (a: Note, b: Note) => Number((b.time ?? '') > (a.time ?? '')) - Number((b.time ?? '') < (a.time ?? ''));
  return { ...found, notes: [...byKey.values()].sort((a, b) => b.importance - a.importance || newer(a, b)) };
}

/** Every note on disk, expired and hidden ones included. Of equal keys, the one that wins comes first. */
export function storedNotes(workspace: Workspace): Notes {
  const found: Notes = { notes: [], diagnostics: [], untrusted: [] };
  const dialects: readonly string[] = loadConfig(workspace).settings['memory.dialects'];
  const folders = FOLDERS.filter((row) => row === OWN || dialects.includes(row.dialect));
  for (const scope of workspace.root === workspace.system.home ? (['user'] as const) : SCOPES) {
    for (const row of folders) attempt(found.diagnostics, () => readFolder(workspace, scope, row, found));
  }
  found.diagnostics.push(...found.untrusted.map(untrustedWarning));
  return found;
}

/** The trust that a project's note lacks. A trusted folder covers the files in it. */
export function untrustedNote(workspace: Workspace, file: string): TrustRequest | undefined {
  const folder = dirname(file);
  const staysInFolder = within(resolveLinks(folder), resolveLinks(file)) !== undefined;
  return untrustedLink(workspace, folder) ?? (staysInFolder ? undefined : untrustedLink(workspace, file));
}

const list = cachedByFile((folder) =>
  readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => /^[^.].*\.md$/is.test(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1)),
);

function readFolder(workspace: Workspace, scope: NoteScope, row: typeof OWN, found: Notes): void {
  const folder = join(baseOf(workspace, scope), row.folder);
  const isBarred = (path: string, lacks: typeof untrustedLink) => {
    const request = scope === 'workspace' && lacks(workspace, path);
    if (request) found.untrusted.push(request);
    return Boolean(request);
  };
  if (!statOf(folder) || isBarred(folder, untrustedLink)) return;
  for (const entry of list(folder) ?? []) {
    const file = folder + sep + entry.name;
    const read = attempt(found.diagnostics, () =>
      entry.isSymbolicLink() && isBarred(file, untrustedNote) ? undefined : readNoteFile(file),
    );
    found.diagnostics.push(...(read?.diagnostics ?? []));
    if (!read?.fact.text) continue;
    if (read.hasMatter || !row.needsMatter) {
      found.notes.push({ scope, path: displayPath(workspace, file), file, ...read.fact });
    } else {
      const details = { file, fix: `To make it a note, move it to ${OWN.folder}/.` };
      found.diagnostics.push(warning('bad-note', 'SolonCode skips a note without front matter.', details));
    }
  }
}
