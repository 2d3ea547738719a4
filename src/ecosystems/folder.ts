import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { attempt } from '../diagnostics/failure.ts';
import { cachedByFile } from '../workspace/file-cache.ts';
import { readText, statOf } from '../workspace/read.ts';

/** A folder as the ecosystems see it. What is missing reads as empty. */
export interface Folder {
  windows: boolean;
  has(path: string): boolean;
  read(path: string): string;
  list(path: string): string[];
  /** The names of the folders in it, links aside. */
  folders(): string[];
  /** The folder whose manifest declares this one as a member, and the way from there to here. */
  workspace?: { folder: Folder; path: string };
}

const textOf = cachedByFile(readText);
const entriesOf = cachedByFile((path) =>
  statOf(path)?.isDirectory()
    ? readdirSync(path, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))
    : [],
);

export function openFolder(root: string, platform: NodeJS.Platform, diagnostics: Diagnostic[] = []): Folder {
  const entries = (path: string) => attempt(diagnostics, () => entriesOf(join(root, path))) ?? [];
  const own = entries('.');
  return {
    windows: platform === 'win32',
    has: (path) => attempt(diagnostics, () => statOf(join(root, path))) !== undefined,
    // A manifest in another encoding still marks its ecosystem, and its own tool will say what is wrong with it.
    read: (path) => attempt(diagnostics, () => textOf(join(root, path))) ?? '',
    list: (path) => (path === '.' ? own : entries(path)).map(({ name }) => name),
    folders: () => own.filter((entry) => entry.isDirectory()).map(({ name }) => name),
  };
}
