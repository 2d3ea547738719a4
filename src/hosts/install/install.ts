import { existsSync, lstatSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { type Diagnostic, warning } from '../../diagnostics/diagnostic.ts';
import { readRaw } from '../../workspace/read.ts';
import { readStored, writeStored } from '../../workspace/stored.ts';
import { writeFile } from '../../workspace/write.ts';
import type { Addition, Setup } from '../host.ts';
import { installed, type Target, withdrawn } from './change.ts';
import { startsSoloBot } from './format.ts';
import { type Receipt, receiptFile } from './receipt.ts';

export interface Changes {
  /** The files that were written or removed. */
  files: string[];
  diagnostics: Diagnostic[];
}

export const install = (host: string, setup: Setup, additions: Addition[]): Changes =>
  apply(host, setup, additions, true);

export const uninstall = (host: string, setup: Setup, additions: Addition[]): Changes =>
  apply(host, setup, additions, false);

function apply(host: string, setup: Setup, additions: Addition[], wanted: boolean): Changes {
  const { root, system } = setup.workspace;
  const receipt = receiptFile(host, setup);
  const before = readStored<Receipt>(receipt)?.files ?? {};
  const targets = [...new Set([...additions.map(({ file }) => file), ...Object.keys(before)])].map(
    (file): Target => ({ file, additions: additions.filter((each) => each.file === file), entry: before[file] }),
  );
  // Every file is worked out before any is written, so a bad one changes nothing.
  const results = targets.map((target) => ({
    target,
    ...(wanted && target.additions.length > 0 ? installed(target) : { text: withdrawn(target), entry: undefined }),
  }));
  const changed = results.filter(({ target, text }) => text !== readRaw(target.file));
  for (const { target, text } of changed) {
    if (text === undefined) rmSync(target.file);
    else writeFile(target.file, text);
  }
  for (const { target } of results.filter(({ text }) => text === undefined)) {
    removeEmptyFolders(target.file, target.entry?.existing ?? (setup.scope === 'user' ? system.home : root));
  }

  const entries = results.flatMap(({ target, entry }) => (entry ? [[target.file, entry]] : []));
  if (entries.length > 0) writeStored(receipt, { files: Object.fromEntries(entries) });
  else if (existsSync(receipt)) {
    rmSync(receipt);
    removeEmptyFolders(receipt, system.home);
  }
  const diagnostics = results.flatMap(({ target, text, entry }) => (entry || !text ? [] : leftBehind(target, text)));
  return { files: changed.map(({ target }) => target.file), diagnostics };
}

/** What the user changed is theirs, so it stays, and they are told. */
function leftBehind({ file, entry }: Target, text: string): Diagnostic[] {
  if (entry?.parts.length !== 0 && !startsSoloBot(text)) return [];
  const what = entry?.parts.length === 0 ? 'This file' : 'An entry here that starts SoloBot';
  const fix = 'Remove it if you no longer need it.';
  return [warning('left-behind', `${what} is not as SoloBot wrote it, so it stays.`, { file, fix })];
}

/** Removes the empty folders between `path` and `top`. */
function removeEmptyFolders(path: string, top: string): void {
  const folder = dirname(path);
  if (!folder.startsWith(top + sep) || !lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
  if (readdirSync(folder).length > 0) return;
  rmdirSync(folder);
  removeEmptyFolders(folder, top);
}
