import { chmodSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Workspace } from '../workspace/workspace.ts';
import { fileFinder, lstatOf } from './disk.ts';
import { type Entries, pick, writeFiles } from './trees.ts';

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
  for (const path of extra) if (!spared.has(path) && find(path)) remove(root, path);

  const changed = pick(target, differs);
  const blocked = new Set([...changed.keys()].filter((path) => !current.has(path) && isInTheWay(root, path)));
  const replaced = [...changed.keys()].map((path) => ({ path, stats: find(path) }));
  await writeFiles(
    workspace,
    pick(changed, (path) => !blocked.has(path)),
    root,
  );
  for (const { path, stats } of replaced)
    if (stats?.isFile() && !blocked.has(path)) keepPermissions(join(root, path), stats.mode);
  return [...spared, ...blocked].sort();
}

/** Git knows only whether a file is executable, and a private one must stay private. */
function keepPermissions(file: string, before: number): void {
  const stats = lstatOf(file);
  if (stats?.isFile()) chmodSync(file, (before & 0o666) | (stats.mode & 0o100 ? (before & 0o444) >> 2 : 0));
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
