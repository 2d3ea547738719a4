import { chmodSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Workspace } from '../workspace/workspace.ts';
import { blobSizes, readBlobs } from './blobs.ts';
import { fileFinder, foldersOf, lstatOf } from './disk.ts';
import { isPrivate, type Modes, modeFor, readModes } from './modes.ts';
import { folded, speller } from './spelling.ts';
import { type Entries, pick, writeFiles } from './trees.ts';

const [EXECUTABLE, LINK] = ['100755', '120000'];

/** Turns the project from `current`, which was just captured, into `target`. Gives the paths that it left alone. */
export async function restoreFiles(
  workspace: Workspace,
  current: Entries,
  target: Entries,
  wasUncaptured: (path: string) => boolean,
): Promise<string[]> {
  const { root } = workspace;
  const differs = (path: string) => JSON.stringify(current.get(path)) !== JSON.stringify(target.get(path));
  const extra = [...current.keys()].filter((path) => !target.has(path));
  // Such a file, `.env` for one, may have been there all along and come into view since.
  const spared = new Set(extra.filter(wasUncaptured));
  const find = fileFinder(root);
  const modes = readModes(workspace);
  const removed = extra.filter((path) => !spared.has(path));
  for (const path of removed) if (find(path)) remove(root, path);

  // Where the file system ignores case, removing one name takes the file of its twin too.
  const twins = new Set(removed.map(folded));
  const changed = pick(target, (path) => differs(path) || (twins.has(folded(path)) && !lstatOf(join(root, path))));
  const blocked = new Set([...changed.keys()].filter((path) => !current.has(path) && isInTheWay(root, path)));
  const written = pick(changed, (path) => !blocked.has(path));
  respellFolders(root, foldersOf(written.keys()), foldersOf(target.keys()));
  await writeWithModes(workspace, written, modes);
  return [...spared, ...blocked].sort();
}

/** A folder whose case was changed outlasts the removals if it holds ignored files. This gives it its name back. */
function respellFolders(root: string, folders: Set<string>, wanted: Set<string>): void {
  const spell = speller(root);
  for (const folder of folders) {
    const onDisk = posix.join(posix.dirname(folder), posix.basename(spell(folder)));
    if (onDisk !== folder && !wanted.has(onDisk)) renameSync(join(root, onDisk), join(root, folder));
  }
}

/** Git would make each file and folder readable by all, so the private ones are made here, private from the start. */
async function writeWithModes(workspace: Workspace, entries: Entries, known: Modes): Promise<void> {
  const { root } = workspace;
  const find = fileFinder(root);
  const files = [...entries].flatMap(([path, { mode, blob }]) => {
    const stats = find(path);
    const kept = mode === LINK ? undefined : modeFor(known, path, blob, stats?.isFile() ? stats.mode : undefined);
    return kept === undefined ? [] : [{ path, blob, mode: withExecutable(kept, mode === EXECUTABLE) }];
  });
  const missing = [...foldersOf(entries.keys())].filter((folder) => !lstatOf(join(root, folder)));
  for (const folder of missing) {
    mkdirSync(join(root, folder), { recursive: true, mode: known.folders.has(folder) ? 0o700 : 0o777 });
  }

  const secret = new Map<string, typeof files>();
  for (const file of files.filter(({ mode }) => isPrivate(mode))) {
    secret.set(file.blob, [...(secret.get(file.blob) ?? []), file]);
  }
  const rest = new Map(entries);
  for await (const [blob, bytes] of readBlobs(workspace, await blobSizes(workspace, [...secret.keys()]))) {
    for (const { path, mode } of secret.get(blob) ?? []) {
      // At most an empty folder is in the way. A link must not be written through.
      rmSync(join(root, path), { force: true, recursive: true });
      writeFileSync(join(root, path), bytes, { mode, flag: 'wx' });
      rest.delete(path);
    }
  }
  await writeFiles(workspace, rest, root);

  for (const { path, mode } of files) if (lstatOf(join(root, path))?.isFile()) chmodSync(join(root, path), mode);
  // Last, since a folder's mode may forbid writing in it.
  for (const folder of missing.toReversed()) {
    const mode = known.folders.get(folder)?.mode;
    if (mode !== undefined) chmodSync(join(root, folder), mode);
  }
}

/** The checkpoint says whether a file is executable. If it becomes so, it is for those who may read it. */
function withExecutable(mode: number, isExecutable: boolean): number {
  if (!isExecutable) return mode & 0o666;
  return mode & 0o100 ? mode & 0o777 : (mode & 0o666) | ((mode & 0o444) >> 2);
}

/** Removes a file and the folders that it leaves empty. */
function remove(root: string, path: string): void {
  rmSync(join(root, path));
  for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
    if (readdirSync(join(root, folder)).length > 0) return;
    rmdirSync(join(root, folder));
  }
}

/** Whether writing a new file here would destroy something: at the path, below it, or where a folder has to go. */
function isInTheWay(root: string, path: string): boolean {
  for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
    if (lstatOf(join(root, folder))?.isDirectory() === false) return true;
  }
  const stats = lstatOf(join(root, path));
  return stats !== undefined && (!stats.isDirectory() || readdirSync(join(root, path)).length > 0);
}
