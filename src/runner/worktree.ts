import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gitAsUser } from '../checkpoints/user-git.ts';
import { uncommittedFiles } from '../checks/git-state.ts';
import { maskSecrets } from '../config/redact.ts';
import { type Diagnostic, fail, formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { slugOf } from '../diagnostics/text.ts';
import { copyWaitingDecisions } from '../loop/own-decisions.ts';
import { markPrepared } from '../loop/worktree-files.ts';
import { withWorktreesLock } from '../loop/worktrees.ts';
import { readIntegrations } from '../plan/specs/bridges.ts';
import { copyTree } from '../workspace/files.ts';
import { gitDirOf } from '../workspace/identity.ts';
import { writeLog } from '../workspace/log.ts';
import { stateFile, within } from '../workspace/paths.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';
import { forgetWorktree, pruneWorktreeState, registerWorktree, removeIfEmpty } from '../workspace/worktree-state.ts';

/** The memory, plan and settings are copied into the worktree, committed or not. */
const COPIED = ['.solobot', '.soloncode', '.hcode', 'SOLOBOT.md', 'HAWA.md'];
const NOT_COPIED = /^\.(solobot|soloncode)\/(sessions|logs|download)$/;

export interface Worktree {
  workspace: Workspace;
  name: string;
  branch: string;
  /** For a start that was refused. */
  discard(): Promise<void>;
}

/** A new worktree of `HEAD` on a branch of its own, in a folder beside the repository. `lists` are copied too. If `setUp` throws, nothing is left. */
export async function inWorktree(
  origin: Workspace,
  prompt: string,
  lists: string[],
  setUp: (worktree: Worktree) => Promise<void>,
): Promise<Worktree> {
  const git = (...args: string[]) =>
    gitAsUser(origin, args, '--worktree needs a git repository with at least one commit.');
  const [top = '', prefix = ''] = (
    await git('rev-parse', '--show-toplevel', '--show-prefix', '--verify', 'HEAD')
  ).split('\n');
  const name = `${slugOf(maskSecrets(origin, prompt), 30) || 'loop'}-${randomUUID().slice(0, 4)}`;
  const [branch, folder] = [`solobot/${name}`, join(`${top}.worktrees`, name)];
  const root = join(folder, prefix);
  let workspace: Workspace | undefined;
  const inTurn = (work: () => Promise<unknown>) => withWorktreesLock(origin, work);
  async function discard() {
    await inTurn(async () => {
      if (existsSync(folder)) await git('worktree', 'remove', '--force', folder);
      await git('update-ref', '-d', `refs/heads/${branch}`);
      if (workspace) forgetWorktree(workspace);
      removeIfEmpty(dirname(folder));
    });
  }

  await inTurn(() => git('branch', '--no-track', branch, 'HEAD'));
  try {
    await inTurn(() => git('worktree', 'add', '--quiet', folder, branch));
    const problems: Diagnostic[] = [];
    copyPlan(origin, root, lists, problems);
    workspace = openWorkspace({ ...origin.system, cwd: root });
    const gitDir = gitDirOf(folder) ?? fail('git', 'Git made no worktree.', { file: folder });
    await markPrepared(workspace, folder, gitDir);
    registerWorktree(workspace, folder);
    pruneWorktreeState(workspace, problems);
    if (problems.length > 0) writeLog(workspace, formatDiagnostics(problems));
    if (existsSync(stateFile(origin, 'trust'))) copyTree(stateFile(origin, 'trust'), stateFile(workspace, 'trust'));
    copyWaitingDecisions(origin, workspace);
    const made = { workspace, name, branch, discard };
    const uncommitted = async () => (await uncommittedFiles(made.workspace)).map(({ path }) => path);
    const copied = new Set(await uncommitted());
    await setUp(made);
    const written = (await uncommitted()).filter((path) => !copied.has(path));
    await markPrepared(workspace, folder, gitDir, written);
    return made;
  } catch (thrown) {
    await discard();
    throw thrown;
  }
}

function copyPlan(origin: Workspace, root: string, lists: string[], problems: Diagnostic[]): void {
  const specs = readIntegrations(origin, problems).on.map((bridge) => bridge.folder);
  const filter = (path: string) => !NOT_COPIED.test(within(origin.root, path) ?? '');
  for (const path of [...COPIED, ...specs, ...lists].filter((each) => existsSync(join(origin.root, each)))) {
    copyTree(join(origin.root, path), join(root, path), { filter });
  }
  // Without it, a project below the repository's root would not be found again.
  mkdirSync(join(root, '.solobot'), { recursive: true });
}
