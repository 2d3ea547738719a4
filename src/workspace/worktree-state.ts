// Removes the state of worktrees that `--worktree` made, some time after the worktrees themselves are gone.
import { existsSync, linkSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { attempt, type Diagnostic, tolerate } from '../diagnostics/diagnostic.ts';
import { removeEmptyFolder, removeFile } from './files.ts';
import { gitDirOf, ifAllowed, isSame, type Stamp, stampOf, stampSchema } from './identity.ts';
import { STATE_FILES } from './paths.ts';
import { statOf } from './read.ts';
import { claimState, lastRootOf, removeStateFolder } from './state-folder.ts';
import { codec, object } from './stored.ts';
import type { Workspace } from './workspace.ts';

/** A removed worktree's checkpoints may hold the only copy of work that was never committed. */
const KEPT_DAYS = 30;

interface Worktree {
  /** `<repository>/.git/worktrees/<name>`, which git removes with the worktree. */
  gitDir: string;
  repository: Stamp | undefined;
  /** When it was first seen to be removed. */
  removedAt: string | null;
}

const worktreeCodec = codec({
  ifDamaged: 'refuse',
  schema: () =>
    object<Worktree>({ gitDir: z.string(), repository: stampSchema().optional(), removedAt: z.string().nullable() }),
});

const listOf = ({ stateDir }: Workspace) => join(dirname(stateDir), 'worktrees');
const entryOf = (workspace: Workspace) => join(listOf(workspace), `${basename(workspace.stateDir)}.json`);
const entriesIn = (list: string) =>
  existsSync(list) ? readdirSync(list).filter((each) => each.endsWith('.json')) : [];
const repositoryOf = (gitDir: string) => stampOf(dirname(dirname(gitDir)));

/** Registers a new worktree. `top` is its top folder; the project may be a subfolder of it. */
export function registerWorktree(workspace: Workspace, top: string): void {
  claimState(workspace);
  const gitDir = gitDirOf(top);
  if (!gitDir) return;
  // Git prunes a worktree that was moved by hand as if it were removed. A second link to its file tells them apart.
  ifAllowed(() => linkSync(join(top, '.git'), join(workspace.stateDir, STATE_FILES.worktreeLink)));
  worktreeCodec.write(entryOf(workspace), { gitDir, repository: repositoryOf(gitDir), removedAt: null });
}

/** The state folders of the worktrees that `--worktree` made of the repository in `commonDir`, by their names. */
export function registeredState(workspace: Workspace, commonDir: string): Map<string, string> {
  const [list, repository] = [listOf(workspace), stampOf(commonDir)];
  // The next `--worktree` logs these, when it prunes.
  const damaged: Diagnostic[] = [];
  return new Map(
    entriesIn(list).flatMap((name) => {
      const entry = attempt(damaged, () => worktreeCodec.read(join(list, name)));
      if (!entry || !isSame(entry.repository, repository)) return [];
      return [[basename(entry.gitDir), join(dirname(list), basename(name, '.json'))] as const];
    }),
  );
}

export function forgetWorktree(workspace: Workspace): void {
  removeStateFolder(workspace.stateDir, workspace.system.home);
  removeFile(entryOf(workspace));
}

/** Whether the worktree's `.git` file still exists, wherever that is. */
export const isLinkedElsewhere = (stateDir: string): boolean =>
  (statOf(join(stateDir, STATE_FILES.worktreeLink))?.nlink ?? 1) > 1;

/** `<repository>.worktrees/` goes with its last worktree. */
export function removeIfEmpty(folder: string): void {
  if (!folder.endsWith('.worktrees')) return;
  tolerate(['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'EBUSY'], () => removeEmptyFolder(folder));
}

function isRemoved(stateDir: string, { gitDir, repository }: Worktree): boolean {
  const root = lastRootOf(stateDir);
  return (
    !!root &&
    !statOf(root) &&
    !isLinkedElsewhere(stateDir) &&
    !statOf(gitDir) &&
    isSame(repositoryOf(gitDir), repository)
  );
}

/** Removes the state of every worktree, of any project, that has been gone for long enough. */
export function pruneWorktreeState(workspace: Workspace, diagnostics: Diagnostic[]): void {
  const list = listOf(workspace);
  const now = workspace.system.now();
  for (const name of entriesIn(list)) {
    attempt(diagnostics, () => {
      const [file, stateDir] = [join(list, name), join(dirname(list), basename(name, '.json'))];
      const worktree = worktreeCodec.read(file);
      if (!worktree) return;
      const removedAt = isRemoved(stateDir, worktree) ? (worktree.removedAt ?? now.toISOString()) : null;
      const isDue = removedAt !== null && now.getTime() - Date.parse(removedAt) > KEPT_DAYS * 86_400_000;
      if (isDue || !existsSync(stateDir)) forgetWorktree({ ...workspace, stateDir });
      else if (removedAt !== worktree.removedAt) worktreeCodec.write(file, { ...worktree, removedAt });
    });
  }
}
