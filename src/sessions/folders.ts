import { readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { trustedPath } from '../config/trust.ts';
import { fail } from '../diagnostics/diagnostic.ts';
import { listUpTo } from '../diagnostics/text.ts';
import { copyTree, removeTree } from '../workspace/files.ts';
import { projectFile, stateFile, within } from '../workspace/paths.ts';
import { digest, statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { createFile } from '../workspace/write.ts';

export interface SessionFolder {
  workspace: Workspace;
  id: string;
  source: 'solobot' | 'soloncode';
  path: string;
}

/** The home's `.solobot/` is the user's folder, and does not make the home a project that keeps sessions. */
export const keepsSessions = (workspace: Workspace): boolean =>
  workspace.root !== workspace.system.home && (statOf(projectFile(workspace, 'folder'))?.isDirectory() ?? false);

/** A host chooses its ids, so one that is not a plain name is replaced by its hash. */
export const plainName = (id: string): string => (/^\w[\w.-]{0,99}$/.test(id) ? id : digest(id));

/** A project without `.solobot/` gets no file, so there a task list lives with the project's state. */
export function folderOf(workspace: Workspace, hostId: string): SessionFolder {
  const id = plainName(hostId);
  const base = keepsSessions(workspace) ? projectFile(workspace, 'sessions') : stateFile(workspace, 'sessions');
  const folder: SessionFolder = { workspace, id, source: 'solobot', path: join(base, id) };
  moveIntoProject(folder);
  return folder;
}

/** A file of a session. Throws rather than follow an untrusted link out of the project. */
export function fileIn({ workspace, path }: SessionFolder, ...name: string[]): string {
  const file = join(path, ...name);
  return within(workspace.stateDir, file) === undefined ? trustedPath(workspace, file) : file;
}

/** Conversations are private, whatever the project's own ignore files say. */
export const hideFromGit = (folder: SessionFolder): void => void createFile(fileIn(folder, '..', '.gitignore'), '*\n');

/** A conversation that began before the project had `.solobot/` takes its tasks along. */
function moveIntoProject(folder: SessionFolder): void {
  const earlier = stateFile(folder.workspace, 'sessions', folder.id);
  if (earlier === folder.path || !statOf(earlier)) return;
  hideFromGit(folder);
  copyTree(earlier, fileIn(folder), { keepExisting: true });
  // A session's date is that of its newest entry, and the copy keeps only the dates of files.
  for (const entry of readdirSync(earlier, { withFileTypes: true }).filter((each) => each.isDirectory())) {
    const { atime, mtime } = statSync(join(earlier, entry.name));
    utimesSync(fileIn(folder, entry.name), atime, mtime);
  }
  removeTree(earlier);
}

export function allFolders(workspace: Workspace): SessionFolder[] {
  const bases = [
    ['solobot', projectFile(workspace, 'sessions')],
    ['solobot', stateFile(workspace, 'sessions')],
    ['soloncode', join(workspace.root, '.soloncode', 'sessions')],
  ] as const;
  return bases.flatMap(([source, base]) =>
    (statOf(base)?.isDirectory() ? readdirSync(base, { withFileTypes: true }) : [])
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => ({ workspace, id: name, source, path: join(base, name) })),
  );
}

/** By its id or the start of it. What the user typed is only compared, and never becomes a path. */
export function findFolder(workspace: Workspace, typed: string, fix: string): SessionFolder {
  const all = allFolders(workspace);
  const exact = all.find(({ id }) => id === typed);
  const [found, ...others] = exact ? [exact] : all.filter(({ id }) => id.startsWith(typed));
  if (!found) return fail('no-session', `There is no session "${typed}".`, { fix });
  if (others.length === 0) return found;
  const ids = [found, ...others].map(({ id }) => id);
  return fail('no-session', `"${typed}" could be ${listUpTo(ids, 5)}.`, { fix: 'Type more of the id.' });
}

export const removeFolder = (folder: SessionFolder): void => removeTree(fileIn(folder));
