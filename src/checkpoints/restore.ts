import { randomUUID } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { attempt, type Diagnostic, Failure, tolerate } from '../diagnostics/diagnostic.ts';
import { IN_USE, removeEmptyFolder, removeFile, removeTree, renamePath } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { fileFinder, foldersOf, lstatOf } from './disk.ts';
import { isPrivate, type Modes, modeFor, readModes } from './modes.ts';
import { speller } from './spelling.ts';
import { blobSizes, type Entries, pick, readBlobs, writeFiles } from './trees.ts';

const [EXECUTABLE, LINK] = ['100755', '120000'];

/** Turns the project from what was just `captured` into `target`. Gives the paths that it left alone. */
export async function restoreFiles(
  workspace: Workspace,
  captured: Entries,
  target: Entries,
  wasUncaptured: (path: string) => boolean,
): Promise<string[]> {
  const { root } = workspace;
  const modes = readModes(workspace);
  const current = respell(root, captured, target);
  const extra = [...current.keys()].filter((path) => !target.has(path));
  // Such a file, `.env` for one, may have been there all along and come into view since.
  const spared = new Set(extra.filter(wasUncaptured));
  const find = fileFinder(root);
  const removed = extra.filter((path) => !spared.has(path)).map(speller(root));
  // One file that is in use does not keep the others from going back.
  const refused: Diagnostic[] = [];
  for (const path of removed) if (find(path)) attempt(refused, () => remove(root, path));

  const changed = pick(target, (path) => JSON.stringify(current.get(path)) !== JSON.stringify(target.get(path)));
  const blocked = new Set([...changed.keys()].filter((path) => !current.has(path) && isInTheWay(root, path)));
  const written = pick(changed, (path) => !blocked.has(path));
  await writeWithModes(workspace, written, modes);
  if (refused.length > 0) throw new Failure(refused);
  return [...spared, ...blocked].sort();
}

/**
 * Renames the files and folders that the file system takes for the target's, though they are spelled otherwise, and
 * gives `captured` with those files under their new names. To remove one name and write the other would not do:
 * a folder may hold ignored files, and FUSE goes on finding a removed file by its other name for a while.
 */
function respell(root: string, captured: Entries, target: Entries): Entries {
  const spell = speller(root);
  const current = pick(captured, (path) => spell(path) === path || !captured.has(spell(path)));
  const files = [...target.keys()].filter((path) => {
    const entry = !current.has(path) && !target.has(spell(path)) && current.get(spell(path));
    if (entry) current.set(path, entry).delete(spell(path));
    return entry;
  });
  const wanted = foldersOf(target.keys());
  const held = foldersOf(captured.keys());
  const folders = [...wanted].filter((folder) => !wanted.has(spell(folder)) && held.has(spell(folder)));
  // A folder goes after what is in it, so that each is found by the path that it had.
  const renames = new Map([...files, ...folders.toReversed()].map((path) => [spell(path), posix.basename(path)]));
  for (const [path, name] of renames) {
    if (posix.basename(path) === name) continue;
    // Some systems do nothing when asked to rename a file to its twin.
    const third = join(root, posix.dirname(path), `renaming-${randomUUID()}`);
    renamePath(join(root, path), third);
    try {
      renamePath(third, join(root, posix.dirname(path), name));
    } catch (thrown) {
      renamePath(third, join(root, path));
      throw thrown;
    }
  }
  return current;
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
      removeTree(join(root, path));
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
  removeFile(join(root, path));
  for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
    if (readdirSync(join(root, folder)).length > 0) return;
    // Windows keeps a folder in which a terminal stands. Empty, it is no part of a checkpoint.
    tolerate(IN_USE, () => removeEmptyFolder(join(root, folder)));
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
