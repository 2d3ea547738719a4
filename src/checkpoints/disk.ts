// The project's files as they are on disk, and which of them no checkpoint holds.
import { createHash } from 'node:crypto';
import { accessSync, constants, lstatSync, mkdirSync, mkdtempSync, readdirSync, type Stats } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { tolerate } from '../diagnostics/diagnostic.ts';
import { ownerPrefix } from '../process/alive.ts';
import { removeTree } from '../workspace/files.ts';
import { logFailure } from '../workspace/log.ts';
import { PROJECT_FILES, stateFile, within } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { DRAFT } from '../workspace/write.ts';

const OUT_OF_REACH = ['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM'];

/** Undefined where the file has gone or may not be read: other programs work in the tree while we look. */
export const ifReachable = <T>(step: () => T): T | undefined => tolerate(OUT_OF_REACH, step);

export const lstatOf = (file: string): Stats | undefined =>
  ifReachable(() => lstatSync(file, { throwIfNoEntry: false }));

export const isReadable = (file: string): boolean =>
  ifReachable(() => accessSync(file, constants.R_OK) ?? true) ?? false;

/** Gives the file or link at a path as git sees it: nothing for a folder, a pipe or what lies beyond a link. */
export function fileFinder(root: string): (path: string) => Stats | undefined {
  const folders = new Map([['.', true]]);
  const isFolder = (path: string): boolean => {
    const real = folders.get(path) ?? (isFolder(posix.dirname(path)) && !!lstatOf(`${root}/${path}`)?.isDirectory());
    folders.set(path, real);
    return real;
  };
  return (path) => {
    const stats = isFolder(posix.dirname(path)) ? lstatOf(`${root}/${path}`) : undefined;
    return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
  };
}

/** The files in these entries, of which the folders end in a slash. `enter` chooses the folders to look into. */
export function filesIn(root: string, entries: string[], enter: (folder: string) => boolean): string[] {
  const found = new Set(entries);
  // A set's loop also visits what is added on the way.
  for (const entry of found) {
    if (!entry.endsWith('/') || !enter(entry)) continue;
    for (const child of ifReachable(() => readdirSync(join(root, entry), { withFileTypes: true })) ?? []) {
      if (child.name !== '.git') found.add(`${entry}${child.name}${child.isDirectory() ? '/' : ''}`);
    }
  }
  return [...found].filter((entry) => !entry.endsWith('/'));
}

/** The folders that hold these files, each before those inside it. */
export function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  const addAbove = (path: string) => {
    const folder = path.slice(0, Math.max(0, path.lastIndexOf('/')));
    if (!folder || folders.has(folder)) return;
    addAbove(folder);
    folders.add(folder);
  };
  let last = '/';
  for (const path of paths) {
    // Most paths are in the same folder as the one before.
    if (path.startsWith(last) && !path.includes('/', last.length)) continue;
    last = path.slice(0, path.lastIndexOf('/') + 1);
    addAbove(path);
  }
  return folders;
}

/** Sorted, with each path once. */
export const sortedUnique = (paths: string[]): string[] =>
  paths.sort().filter((path, at) => at === 0 || path !== paths[at - 1]);

/** The id that the store gives to these bytes. */
export const blobId = (bytes: Buffer): string =>
  createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');

export async function withScratch<T>(workspace: Workspace, work: (folder: string) => Promise<T>): Promise<T> {
  mkdirSync(stateFile(workspace, 'scratch'), { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(stateFile(workspace, 'scratch', `git-${ownerPrefix()}`));
  try {
    return await work(folder);
  } finally {
    logFailure(workspace, 'remove a scratch folder', () => removeTree(folder));
  }
}

export const MAX_FILE_BYTES = 20 * 1024 * 1024;

/** What tools fill by themselves. Unless the user's git tracks them, these count as ignored in every project. */
export const CACHES = [
  ...['node_modules', 'bower_components', '.pnpm-store', '.next', '.nuxt', '.svelte-kit', '.turbo', '.parcel-cache'],
  ...['__pycache__', '.venv', 'site-packages', '.tox', '.nox', '.hypothesis'],
  ...['.pytest_cache', '.mypy_cache', '.ruff_cache', '.gradle', '.terraform', '.DS_Store', 'Thumbs.db'],
];

/** The parts of a path that are caches. */
export const cachesIn = (path: string): string[] => path.split('/').filter((part) => CACHES.includes(part));

const VOLATILE = [
  PROJECT_FILES.loopState,
  ...['sessions', 'logs', 'download'].map((name) => `${PROJECT_FILES.folder}/${name}`),
  // Claude Code's worktrees for subagents, each a project of its own.
  '.claude/worktrees',
];

/** Tells which paths no checkpoint holds and no check sees, tracked or not. */
export function leftOut({ root, stateDir }: Workspace): (path: string) => boolean {
  const state = within(root, dirname(stateDir));
  const places = state ? [...VOLATILE, state] : VOLATILE;
  const initials = places.map((place) => place[0]);
  const isIn = (path: string) => places.some((place) => path.startsWith(place) && (path[place.length] ?? '/') === '/');
  // This runs for every path of the project, and the first character rules out nearly all.
  return (path) => path.includes(DRAFT) || (initials.includes(path[0]) && isIn(path));
}
