// The variables in the project's own `.env` files. Hooks read them too, so nothing here starts git.

import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ignore from 'ignore';
import { tolerate, UNREADABLE } from '../diagnostics/diagnostic.ts';
import { gitDirOf, ifAllowed } from '../workspace/identity.ts';
import { within } from '../workspace/paths.ts';
import { cachedByFile, readText, statOf } from '../workspace/read.ts';
import { isRepository } from '../workspace/workspace.ts';

export type Variable = [name: string, value: string];

/** Deep enough for `apps/api/.env`, and few enough to list in every hook. */
const SEARCHED = { depth: 2, folders: 100 };
const TOOLS_FOLDER = /^(?:\..*|node_modules|vendor|venv|__pycache__|target)$/;
const ENV_FILE = /^\.env(?:rc|[._-].*)?$/i;

/** Projects commit these on purpose, with dummy values. */
export const isSampleFile = (path: string): boolean =>
  /[._-](example|sample|template|dist|defaults?)\b[^/]*$/i.test(path);

/** A line that is commented out counts too: it often holds the production key. */
const ASSIGNMENT = /^[ \t#]*(?:export +)?([\w.-]+)[ \t]*=[ \t]*(?:(["'`])(.*?)\2|(\S+))/gm;

/** Of the files that git ignores or does not track. What is committed is there for all to read, and tests repeat it. */
export function privateVariables(root: string): Variable[] {
  const repository = repositoryOf(root);
  const paths = envFiles(root, repository ? SEARCHED.depth : 0);
  const tracked = repository && paths.length > 0 ? tolerate(UNREADABLE, () => trackedOf(repository, root, paths)) : [];
  return paths
    .filter((path) => !tracked?.includes(path))
    .flatMap((path) => tolerate(UNREADABLE, () => variablesIn(join(root, path))) ?? []);
}

function variablesIn(file: string): Variable[] {
  const text = statOf(file)?.isFile() ? readFileSync(file, 'utf8').replace(/^\uFEFF/, '') : '';
  return [...text.matchAll(ASSIGNMENT)].map(([, name = '', , quoted, plain = '']) => [name, quoted ?? plain]);
}

const entriesIn = cachedByFile((folder) =>
  readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory() || ENV_FILE.test(entry.name)),
);

function envFiles(root: string, depth: number): string[] {
  const [folders, files] = [[''], [] as string[]];
  for (const folder of folders) {
    for (const entry of ifAllowed(() => entriesIn(join(root, folder))) ?? []) {
      const { name } = entry;
      if (ENV_FILE.test(name) && !isSampleFile(name)) files.push(folder + name);
      if (!entry.isDirectory() || TOOLS_FOLDER.test(name)) continue;
      if (folder.split('/').length <= depth && folders.length < SEARCHED.folders) folders.push(`${folder}${name}/`);
    }
  }
  return files;
}

function repositoryOf(folder: string): string | undefined {
  if (isRepository(folder)) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

/**
 * In git's index, a path comes between its length and a NUL. An entry in any other form, such as a compressed one,
 * reads as untracked, which only masks more. So does an ignored file that was added by force.
 */
function trackedOf(repository: string, root: string, paths: string[]): string[] {
  const isIgnored = ignore().add(readText(join(root, '.gitignore')) ?? '');
  const inView = paths.filter((path) => !isIgnored.ignores(path));
  const file = join(gitDirOf(repository) ?? join(repository, '.git'), 'index');
  if (inView.length === 0 || !statOf(file)) return [];
  const index = readFileSync(file);
  return inView.filter((path) => {
    const name = Buffer.from(within(repository, join(root, path)) ?? path);
    return index.includes(Buffer.concat([Buffer.of(name.length >> 8, name.length), name, Buffer.of(0)]));
  });
}
