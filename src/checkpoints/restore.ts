import { readdirSync, rmdirSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Workspace } from '../workspace/workspace.ts';
import { fileFinder, lstatOf } from './disk.ts';
import { ignoredBy, isIgnoreFile } from './hidden.ts';
import { type Entries, pick, readFiles, writeFiles } from './trees.ts';

/** Turns the project from `current`, which was just captured, into `target`. Gives the paths that it left alone. */
export async function restoreFiles(workspace: Workspace, current: Entries, target: Entries): Promise<string[]> {
  const { root } = workspace;
  const differs = (path: string) => JSON.stringify(current.get(path)) !== JSON.stringify(target.get(path));
  const extra = [...current.keys()].filter((path) => !target.has(path));
  const spared = await onceIgnored(workspace, current, target, extra);
  const find = fileFinder(root);
  for (const path of extra) if (!spared.has(path) && find(path)) remove(root, path);

  const changed = pick(target, differs);
  const blocked = new Set([...changed.keys()].filter((path) => !current.has(path) && isInTheWay(root, path)));
  await writeFiles(
    workspace,
    pick(changed, (path) => !blocked.has(path)),
    root,
  );
  return [...spared, ...blocked].sort();
}

/** A file that `target` ignored, such as `.env`, may have been there all along, and come into view since. */
async function onceIgnored(workspace: Workspace, current: Entries, target: Entries, paths: string[]) {
  const [then, now] = await Promise.all(
    [target, current].map(async (entries) =>
      ignoredBy(workspace, await readFiles(workspace, pick(entries, isIgnoreFile)), paths),
    ),
  );
  return new Set(paths.filter((path) => then?.has(path) && !now?.has(path)));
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
