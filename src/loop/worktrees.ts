// The loops in a repository's other worktrees. They are found from git's own files, with no git process.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { type Diagnostic, diagnose, located } from '../diagnostics/diagnostic.ts';
import { gitDirOf } from '../workspace/identity.ts';
import { withUserLock } from '../workspace/lock.ts';
import { resolveLinks, within } from '../workspace/paths.ts';
import { digest, readText } from '../workspace/read.ts';
import { lastRootOf } from '../workspace/state-folder.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';
import { registeredState } from '../workspace/worktree-state.ts';
import { readLoop } from './journal.ts';
import { readStatus, type Status } from './status.ts';

export interface LinkedWorktree {
  /** Git's name for it, which stays when it is moved. */
  name: string;
  top: string;
  /** `<repository>/.git/worktrees/<name>` */
  gitDir: string;
  /** The project's folder in it. */
  folder: string;
  /** Null if its `HEAD` is detached. */
  branch: string | null;
  /** Undefined if the folder is gone, or cannot be opened. */
  workspace: Workspace | undefined;
  /** Why it cannot be opened, though it is there. */
  problem?: string;
  /** Its state folder, if `--worktree` made it. */
  ownState: string | undefined;
}

/** An entry of `worktrees` in the `--json` document of `status`. Its keys are public. */
export interface WorktreeStatus
  extends Pick<LinkedWorktree, 'name' | 'folder' | 'branch'>,
    Pick<
      Status,
      'reason' | 'detail' | 'verified' | 'stale' | 'settled' | 'goal' | 'iteration' | 'maxIterations' | 'lastActivity'
    > {
  state: Status['state'] | 'missing' | 'damaged';
  /** What the agent has asked and waits for. */
  question: string | null;
}

export type WorktreeLoop = WorktreeStatus & Pick<LinkedWorktree, 'workspace'>;

function repositoryOf(folder: string): { top: string; common: string } | undefined {
  const gitDir = gitDirOf(folder);
  if (gitDir) return { top: folder, common: resolve(gitDir, readText(join(gitDir, 'commondir'))?.trim() ?? '.') };
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

/** For adding or removing a worktree: git fails on another one that is only half made. */
export const withWorktreesLock = <T>(origin: Workspace, work: () => Promise<T>): Promise<T> =>
  withUserLock(origin, `worktrees-${digest(repositoryOf(origin.root)?.common ?? '')}`, work);

const messageOf = (thrown: unknown): string => diagnose(thrown).map(located).join(' ');

/** The worktrees in which this project has a loop, or that `--worktree` made for it. `origin` may be one of them. */
export function linkedWorktrees(origin: Workspace): LinkedWorktree[] {
  const repository = repositoryOf(origin.root);
  const list = repository && join(repository.common, 'worktrees');
  if (!list || !existsSync(list)) return [];
  const prefix = within(repository.top, origin.root) ?? '';
  const states = registeredState(origin, repository.common);
  return readdirSync(list)
    .sort()
    .flatMap((name) => {
      const [ownState, gitDir] = [states.get(name), join(list, name)];
      const found: LinkedWorktree = {
        name,
        gitDir,
        top: gitDir,
        folder: gitDir,
        branch: null,
        workspace: undefined,
        ownState,
      };
      try {
        found.branch = /^ref: refs\/heads\/(.+)/.exec(readText(join(gitDir, 'HEAD')) ?? '')?.[1] ?? null;
        const top = dirname(resolve(gitDir, readText(join(gitDir, 'gitdir'))?.trim() ?? '.git'));
        found.top = top;
        found.folder = resolveLinks(resolve(top, prefix));
        const lastRoot = ownState && lastRootOf(ownState);
        // Git does not know of a move by hand. The state does, once SoloBot has been used in the new place.
        const isThere = (folder: string) => {
          const at = existsSync(folder) ? repositoryOf(folder)?.top : undefined;
          return !!at && basename(gitDirOf(at) ?? '') === name && within(at, folder) === prefix;
        };
        const places = [found.folder, lastRoot, join(`${repository.top}.worktrees`, name, prefix)];
        const folder = places.find((place) => place && isThere(place));
        if (!folder)
          return lastRoot && !existsSync(top) && lastRoot.replaceAll(sep, '/').endsWith(prefix) ? [found] : [];
        found.top = repositoryOf(folder)?.top ?? top;
        found.folder = folder;
        const workspace = openWorkspace({ ...origin.system, cwd: folder });
        if (workspace.root !== folder) return [];
        found.workspace = workspace;
        return readLoop(workspace) || workspace.stateDir === ownState ? [found] : [];
      } catch (thrown) {
        return [{ ...found, problem: messageOf(thrown) }];
      }
    });
}

const UNKNOWN = {
  reason: null,
  verified: null,
  stale: false,
  settled: false,
  goal: null,
  question: null,
  iteration: 0,
  maxIterations: 0,
  lastActivity: null,
};

const MISSING = 'Its folder is gone. If you moved it, run `git worktree repair` in its new place.';

async function loopIn({ name, folder, branch, workspace, problem }: LinkedWorktree): Promise<WorktreeLoop> {
  const unknown = { name, folder, branch, workspace, ...UNKNOWN };
  if (problem) return { ...unknown, state: 'damaged', detail: problem };
  if (!workspace) return { ...unknown, state: 'missing', detail: MISSING };
  try {
    // The worktree's own status shows these.
    const itsOwn: Diagnostic[] = [];
    const status = await readStatus(workspace, itsOwn);
    const { state, reason, detail, verified, stale, settled, iteration, maxIterations, lastActivity } = status;
    return {
      ...unknown,
      ...{ state, reason, detail, verified, stale, settled, iteration, maxIterations, lastActivity },
      goal: status.prompt ?? status.goal,
      question:
        state === 'paused' && reason === 'blocked' && !settled
          ? (detail?.replace(/^The agent needs you: /, '') ?? null)
          : null,
    };
  } catch (thrown) {
    return { ...unknown, state: 'damaged', detail: messageOf(thrown) };
  }
}

/** The loops in the other worktrees, by name. One that cannot be read is `damaged`, and hides no other. */
export const worktreeLoops = (origin: Workspace): Promise<WorktreeLoop[]> =>
  Promise.all(
    linkedWorktrees(origin)
      .filter(({ folder }) => folder !== origin.root)
      .map(loopIn),
  );
