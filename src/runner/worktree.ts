import { randomUUID } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gitAsUser } from '../checkpoints/user-git.ts';
import { maskSecrets } from '../config/redact.ts';
import { type Diagnostic, formatDiagnostics, tolerate } from '../diagnostics/diagnostic.ts';
import { slugOf } from '../diagnostics/text.ts';
import { copyWaitingDecisions } from '../loop/own-decisions.ts';
import { readIntegrations } from '../plan/specs/bridges.ts';
import { writeLog } from '../workspace/log.ts';
import { stateFile, within } from '../workspace/paths.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';
import { forgetWorktree, pruneWorktreeState, registerWorktree } from '../workspace/worktree-state.ts';

/** The memory, plan and settings are copied into the worktree, committed or not. */
const COPIED = ['.solobot', '.soloncode', '.hcode', 'SOLOBOT.md', 'HAWA.md'];
const NOT_COPIED = /^\.(solobot|soloncode)\/(sessions|logs|download)$/;

export interface Worktree {
  workspace: Workspace;
  branch: string;
  /** For a start that was refused. */
  discard(): Promise<void>;
}

/** A new worktree of `HEAD` on a branch of its own, in a folder beside the repository. `lists` are copied too. */
export async function inWorktree(origin: Workspace, prompt: string, lists: string[]): Promise<Worktree> {
  const git = (...args: string[]) =>
    gitAsUser(origin, args, '--worktree needs a git repository with at least one commit.');
  const [top = '', prefix = ''] = (
    await git('rev-parse', '--show-toplevel', '--show-prefix', '--verify', 'HEAD')
  ).split('\n');
  const name = `${slugOf(maskSecrets(origin, prompt), 30) || 'loop'}-${randomUUID().slice(0, 4)}`;
  const [branch, folder] = [`solobot/${name}`, join(`${top}.worktrees`, name)];
  await git('worktree', 'add', '--quiet', '-b', branch, folder, 'HEAD');

  const root = join(folder, prefix);
  const problems: Diagnostic[] = [];
  const specs = readIntegrations(origin, problems).on.map((bridge) => bridge.folder);
  const filter = (path: string) => !NOT_COPIED.test(within(origin.root, path) ?? '');
  for (const path of [...COPIED, ...specs, ...lists].filter((each) => existsSync(join(origin.root, each)))) {
    cpSync(join(origin.root, path), join(root, path), { recursive: true, verbatimSymlinks: true, filter });
  }
  // Without it, a project below the repository's root would not be found again.
  mkdirSync(join(root, '.solobot'), { recursive: true });

  const workspace = openWorkspace({ ...origin.system, cwd: root });
  registerWorktree(workspace, folder);
  pruneWorktreeState(workspace, problems);
  if (problems.length > 0) writeLog(workspace, formatDiagnostics(problems));
  if (existsSync(stateFile(origin, 'trust'))) cpSync(stateFile(origin, 'trust'), stateFile(workspace, 'trust'));
  copyWaitingDecisions(origin, workspace);
  async function discard() {
    await git('worktree', 'remove', '--force', folder);
    await git('branch', '--delete', '--force', branch);
    forgetWorktree(workspace);
    // The folder stays if it holds other worktrees.
    tolerate(['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'EBUSY'], () =>
      rmdirSync(dirname(folder)),
    );
  }
  return { workspace, branch, discard };
}
