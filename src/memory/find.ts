import { lstatSync, readdirSync, realpathSync } from 'node:fs';
import { join, sep } from 'node:path';
import { attempt, type Diagnostic, tolerate, warning } from '../diagnostics/diagnostic.ts';
import { within } from '../workspace/paths.ts';
import { cachedByFile, statOf } from '../workspace/read.ts';

export interface Search {
  diagnostics: Diagnostic[];
  /** Whether a path that may be a link, or lie below one, may be read. */
  mayFollow(path: string): boolean;
  /** Whether a folder on the way is searched. All are, by default. */
  mayEnter?(folder: string): boolean;
}

/** Git's folder, and what macOS and Emacs leave beside a file. */
const LITTER = /^\.(?:git$|_|#)/;

// Sorted by code unit, so that the order is the same on every machine.
const list = cachedByFile((folder) =>
  readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !LITTER.test(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1)),
);

/** The file at `path` or, given a `suffix`, the files below that folder. Never throws. */
export function findFiles(path: string, suffix: string | undefined, search: Search): string[] {
  const files: string[] = [];
  attempt(search.diagnostics, () => {
    if (!exists(path, search) || !search.mayFollow(path)) return;
    if (suffix === undefined) files.push(path);
    else walk(path, realpathSync.native(path), { ...search, suffix, files, seen: new Set() });
  });
  return files;
}

interface Walk extends Search {
  suffix: string;
  files: string[];
  /** The real paths of the folders entered, since links may join them in any way. */
  seen: Set<string>;
}

function walk(folder: string, real: string, state: Walk): void {
  if (state.seen.has(real) || state.mayEnter?.(folder) === false) return;
  state.seen.add(real);
  for (const entry of list(folder) ?? []) {
    const path = folder + sep + entry.name;
    const isWanted = entry.name.toLowerCase().endsWith(state.suffix);
    attempt(state.diagnostics, () => {
      if (entry.isDirectory()) walk(path, join(real, entry.name), state);
      else if (entry.isSymbolicLink()) follow(path, real, isWanted, state);
      else if (isWanted) state.files.push(path);
    });
  }
}

function follow(link: string, realFolder: string, isWanted: boolean, state: Walk): void {
  if (!exists(link, state)) return;
  const target = realpathSync.native(link);
  if (!statOf(link)?.isDirectory()) {
    if (isWanted && state.mayFollow(link)) state.files.push(link);
  } else if (within(target, realFolder) !== undefined) {
    // Following it would make a rule of every document in the project.
    const details = { file: link, fix: 'Remove the link.' };
    state.diagnostics.push(warning('link-cycle', 'This links to a folder above it, so it is not followed.', details));
  } else if (state.mayEnter?.(link) !== false && state.mayFollow(link)) walk(link, target, state);
}

function exists(path: string, { diagnostics }: Search): boolean {
  if (statOf(path)) return true;
  if (isLink(path)) {
    const details = { file: path, fix: 'Remove the link, or restore what it points at.' };
    diagnostics.push(warning('broken-link', 'This link leads nowhere.', details));
  }
  return false;
}

const isLink = (path: string): boolean =>
  tolerate(['ENOTDIR'], () => lstatSync(path, { throwIfNoEntry: false }))?.isSymbolicLink() ?? false;
