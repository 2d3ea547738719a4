// A diff between two trees of the store, in git's own formats and for git's pathspecs.
import type { Workspace } from '../workspace/workspace.ts';
import { type Change, changesBetween } from './diff.ts';
import { fromZ, treeGit } from './git.ts';

interface Pair {
  from: string;
  to: string;
}

export interface FileCount extends Pick<Change, 'path' | 'status'> {
  oldPath: string | null;
  /** Null for a binary file. */
  added: number | null;
  removed: number | null;
}

/** No setting or attribute of the user's or the project's counts in the store, so git starts no other program. */
export const gitDiff = (workspace: Workspace, { from, to }: Pair, pathspecs: string[], ...format: string[]) =>
  treeGit(workspace, ['diff-tree', '-r', '-M', ...format, from, to, '--', ...pathspecs]);

export async function fileCounts(workspace: Workspace, trees: Pair, pathspecs: string[]): Promise<FileCount[]> {
  const changes = await changesBetween(workspace, trees.from, trees.to, pathspecs);
  const fields = fromZ(await gitDiff(workspace, trees, pathspecs, '--numstat', '-z')).values();
  return changes.map(({ path, oldPath, status }) => {
    const [added, removed] = (fields.next().value ?? '').split('\t', 2).map((n) => (n === '-' ? null : Number(n)));
    // The two names of a rename follow in fields of their own.
    if (oldPath) for (const _ of [oldPath, path]) fields.next();
    return { path, oldPath: oldPath ?? null, status, added: added ?? null, removed: removed ?? null };
  });
}
