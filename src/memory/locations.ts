import { lstatSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { CACHES } from '../checkpoints/disk.ts';
import { tolerate, UNREADABLE } from '../diagnostics/diagnostic.ts';
import { policyFolders } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Level, Place } from './dialects.ts';
import { TIERS } from './source.ts';

const UNSEARCHED = new Set(['.git', ...CACHES]);

/** An `AGENTS.md` or `CLAUDE.md` in one of these has a meaning of its own. */
const TOOL_FOLDERS = new Set(['.solobot', '.soloncode', '.hcode', '.claude', '.cursor', '.kiro']);

/** The project may be a whole home folder. */
const MAX_ENTRIES = 200_000;

export interface Tree {
  /** Relative to the project, ignored files included. A cache such as `node_modules` is one entry. */
  files: string[];
  complete: boolean;
}

/** Walks the project, the shallowest files first. Too slow for a tool call. */
export function projectTree(root: string): Tree {
  const files: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    if (files.length + folders.length > MAX_ENTRIES) return { files, complete: false };
    for (const entry of tolerate(UNREADABLE, () => readdirSync(join(root, folder), { withFileTypes: true })) ?? []) {
      (entry.isDirectory() && !UNSEARCHED.has(entry.name) ? folders : files).push(posix.join(folder, entry.name));
    }
  }
  return { files, complete: true };
}

/** The paths come from a model, and Node refuses one with a NUL in it. */
const NO_FOLDER = [...UNREADABLE, 'ERR_INVALID_ARG_VALUE'];

/** The folders at or above these paths that may hold nested memory, the deepest first. One `stat` for each. */
function foldersAbove(root: string, projectRelativePaths: string[]): string[] {
  const isFolder = new Map<string, boolean>();
  for (const path of projectRelativePaths) {
    let folder = '';
    for (const name of path.split('/')) {
      if (name === '' || name === '.' || UNSEARCHED.has(name) || TOOL_FOLDERS.has(name)) break;
      folder = posix.join(folder, name);
      const full = join(root, folder);
      if (!isFolder.has(folder)) {
        isFolder.set(
          folder,
          tolerate(NO_FOLDER, () => lstatSync(full, { throwIfNoEntry: false })?.isDirectory()) ?? false,
        );
      }
      if (!isFolder.get(folder)) break;
    }
  }
  const depth = (folder: string) => folder.split('/').length;
  return [...isFolder.keys()].filter((folder) => isFolder.get(folder)).sort((a, b) => depth(b) - depth(a));
}

/** A place on this machine. Nothing need be there. */
export interface MemoryPath {
  place: Place;
  path: string;
  /** For a nested file: the folder that it is about, relative to the project. */
  folder?: string;
}

/** Within a tier. Only `agent` has files at two levels, and there the project's hides the user's. */
const LEVELS: Level[] = ['policy', 'project', 'user'];

/** Highest priority first, and without nested files. */
export function memoryPathsOf({ root, system }: Workspace, places: Place[]): MemoryPath[] {
  const bases = { policy: policyFolders(system), project: [root], user: [system.home] };
  const memoryPaths = TIERS.flatMap((tier) =>
    LEVELS.flatMap((level) => {
      const here = places.filter((place) => place.tier === tier && place.level === level);
      return bases[level].flatMap((base) => here.map((place) => ({ place, path: join(base, place.path) })));
    }),
  );
  // When the project is the home, the user's files are found twice.
  return memoryPaths.filter(
    ({ path }, index) => memoryPaths.findIndex((memoryPath) => memoryPath.path === path) === index,
  );
}

/** Where the nested files for these paths would be, the deepest first. */
export function nestedMemoryPaths(
  { root }: Workspace,
  places: Place[],
  projectRelativePaths: () => string[],
): MemoryPath[] {
  const nesting = places.filter(({ nests }) => nests);
  const folders = nesting.length > 0 ? foldersAbove(root, projectRelativePaths()) : [];
  return folders.flatMap((folder) => nesting.map((place) => ({ place, folder, path: join(root, folder, place.path) })));
}
