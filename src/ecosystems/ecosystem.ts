import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Machine } from '../process/find.ts';
import { usesCmd } from '../process/shell.ts';
import { cachedByFile, readText, statOf } from '../workspace/read.ts';

/** What a folder's files declare or imply, besides its test command. Whatever does not exist is left out. */
export interface Commands {
  install?: string | false;
  build?: string | false;
  /** What runs one test, with a placeholder for it. Listed only beside a test command. */
  single?: string | false;
  /** Further declared scripts that build or check something. */
  scripts?: (string | undefined)[];
}

export interface Ecosystem {
  name: string;
  /** Names of the files that mark it, the most telling first. */
  markers: RegExp[];
  test(folder: Folder, marker: string): string | undefined;
  commands(folder: Folder, marker: string, test: string | undefined): Commands;
  /** The version of the language that the manifest asks for. */
  version?(folder: Folder, marker: string): string | undefined;
  /** Patterns for the folders that the manifest declares as its members. */
  members?(folder: Folder, marker: string): string[];
  /** A member's commands are given in the workspace's folder, not in its own. */
  fromWorkspace?: boolean;
  /** The same files in folders below it are parts of this build, not modules. */
  ownsSubfolders?: boolean;
}

export const markersIn = (folder: Folder, { markers }: Ecosystem): string[] =>
  markers.flatMap((marker) => folder.list('.').filter((name) => marker.test(name)));

/** The test command of one ecosystem, and the file that it was read from. */
export function testIn(folder: Folder, ecosystem: Ecosystem): { command: string; source: string } | undefined {
  for (const source of markersIn(folder, ecosystem)) {
    const command = ecosystem.test(folder, source);
    if (command) return { command, source };
  }
  return undefined;
}

const CHECKING = /^(build|compile|tests?|e2e|lint|check|type-?check|format|fmt|generate|codegen)($|[^a-z])/i;
const NEVER_ENDING = /watch|\bui\b|\bdev\b|debug/i;
const MAX_SCRIPTS = 8;

/** `run` with each of the scripts that an agent would check its work with, less those already `listed`. */
export function scriptCommands(folder: Folder, run: string, names: string[], listed: string[]): (string | undefined)[] {
  return [...new Set(names)]
    .filter((name) => CHECKING.test(name) && !NEVER_ENDING.test(name) && !listed.includes(name))
    .sort((a, b) => Number(/\W/.test(a)) - Number(/\W/.test(b)))
    .slice(0, MAX_SCRIPTS)
    .map((name) => withWord(folder, run, name));
}

/** `command` and one word of users' text, quoted for the shell. Undefined if no quoting makes it safe to paste. */
export function withWord({ windows }: Folder, command: string, word: string): string | undefined {
  if (/^[\p{L}\p{N}_./:][\p{L}\p{M}\p{N}_./:@+-]*$/u.test(word)) return `${command} ${word}`;
  if (/[\p{C}\p{Zl}\p{Zp}]/u.test(word)) return undefined;
  if (!windows) return `${command} '${word.replaceAll("'", "'\\''")}'`;
  // cmd and PowerShell expand these even between quotes.
  return /["“”„%!$`\\]/.test(word) ? undefined : `${command} "${word}"`;
}

/** A folder as the ecosystems see it. What is missing reads as empty. */
export interface Folder {
  windows: boolean;
  /** cmd.exe wants backslashes in a program's path, and Git Bash drops them. */
  usesCmd(): boolean;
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

export function openFolder(root: string, machine: Machine, diagnostics: Diagnostic[]): Folder {
  const entries = (path: string) => attempt(diagnostics, () => entriesOf(join(root, path))) ?? [];
  const own = entries('.');
  return {
    windows: machine.platform === 'win32',
    usesCmd: () => usesCmd(machine),
    has: (path) => attempt(diagnostics, () => statOf(join(root, path))) !== undefined,
    // A manifest in another encoding still marks its ecosystem, and its own tool will say what is wrong with it.
    read: (path) => attempt(diagnostics, () => textOf(join(root, path))) ?? '',
    list: (path) => (path === '.' ? own : entries(path)).map(({ name }) => name),
    folders: () => own.filter((entry) => entry.isDirectory()).map(({ name }) => name),
  };
}
