// Removes a finished worktree. Whatever only it holds is first copied out, so that a failure loses nothing.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, resolve } from 'node:path';
import { lstatOf } from '../checkpoints/disk.ts';
import { firstLine, fromZ, userGit } from '../checkpoints/git.ts';
import { gitAsUser } from '../checkpoints/user-git.ts';
import { readHead, unfinishedOperation } from '../checks/git-state.ts';
import { trustedPath } from '../config/trust.ts';
import { fail } from '../diagnostics/diagnostic.ts';
import { bullets, count, lines, listUpTo, paragraphs } from '../diagnostics/text.ts';
import { readLoop } from '../loop/journal.ts';
import { holdsSecrets } from '../loop/kept-out.ts';
import { isOver } from '../loop/state.ts';
import { changedSinceSetup, isInUse, isSameFile, onNoBranch } from '../loop/worktree-files.ts';
import { type LinkedWorktree, linkedWorktrees, withWorktreesLock } from '../loop/worktrees.ts';
import { readDecisions } from '../plan/decisions.ts';
import { INVARIANTS_TEMPLATE } from '../plan/planmem.ts';
import { isAlive } from '../process/alive.ts';
import type { Caller } from '../workspace/caller.ts';
import { copyTree } from '../workspace/files.ts';
import { PROJECT_FILES, projectFile, within } from '../workspace/paths.ts';
import { readText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { isLinkedElsewhere, removeIfEmpty } from '../workspace/worktree-state.ts';
import { writeFile } from '../workspace/write.ts';
import type { Command } from './command.ts';
import { commandNameFor, shellWord, worktreeNamed } from './worktree-flag.ts';

export const removeWorktree: Command = {
  name: 'remove-worktree',
  summary: "Remove a finished loop's worktree, and keep its decisions, notes and unmerged work",
  argument: { label: 'name', kind: 'words', required: true },
  flags: [{ name: 'force', summary: 'Copy its uncommitted work to a folder beside it, and remove it all the same' }],
  userOnly: true,
  async run(caller, { args, flags }) {
    const { workspace: main } = caller;
    if (args.length > 1) fail('usage', 'Name one worktree at a time.');
    const worktree = worktreeNamed(caller, args[0] ?? '');
    const { name, top, folder, branch, workspace } = worktree;
    const force = flags.force !== undefined;
    refuseIfUnfinished(caller, worktree, force);
    await refuseIfCommitsWouldGo(main, worktree);
    const saved = workspace ? await saveFiles(caller, worktree, workspace, force) : NOTHING;

    const fate = await withWorktreesLock(main, async () => {
      await gitAsUser(
        main,
        ['worktree', 'remove', '--force', top],
        'If you moved it, run `git worktree repair` there.',
      );
      removeIfEmpty(dirname(top));
      return removeBranchIfMerged(main, worktree);
    });
    const { decisions, notes, kept, keptIn, caches } = saved;
    return {
      data: { name, folder, branch, branchRemoved: fate.removed, decisions, notes, kept, keptIn },
      text: lines(
        `Removed the worktree ${top}.`,
        fate.text,
        decisions && `Its goal and decisions are in ${decisions}.`,
        notes.length > 0 && `Copied to this checkout: ${listUpTo(notes, 10)}.`,
        keptIn && `Kept in ${keptIn}: ${listUpTo(kept, 10)}.`,
        caches.length > 0 && `Not kept, as packages and caches: ${listUpTo(caches, 5)}.`,
      ),
    };
  },
};

function refuseIfUnfinished(caller: Caller, worktree: LinkedWorktree, force: boolean): void {
  const { name, top, gitDir, workspace, problem, ownState } = worktree;
  const commandName = commandNameFor(caller, worktree);
  const { root } = caller.workspace;
  if (linkedWorktrees(caller.workspace).some((each) => each.folder === root && (each.ownState || each.name === name)))
    fail('in-worktree', 'This is a worktree, and cannot keep what another leaves.', {
      fix: 'Run it in the main checkout.',
    });
  if (existsSync(join(gitDir, 'locked')))
    fail('worktree-locked', `${name} is locked.`, {
      fix: `Run git worktree unlock ${shellWord(caller.workspace, top)}.`,
    });
  if (!workspace && (existsSync(top) || (ownState && isLinkedElsewhere(ownState)))) {
    fail('worktree-missing', problem ?? `${name} was moved, and git does not know where to.`, {
      fix: 'Run `git worktree repair` in its folder. If that is in the trash, empty it.',
    });
  }
  if (problem && !force) {
    fail('worktree-damaged', `SoloBot cannot tell whether the loop in ${name} has ended. ${problem}`, {
      fix: 'If it has, add --force.',
    });
  }
  const loop = workspace && !problem ? readLoop(workspace) : undefined;
  if (loop && !isOver(loop)) {
    const finish = { running: 'Wait for it', review: `Accept it with ${commandName('accept')}` }[loop.state as string];
    fail(
      loop.state === 'running' ? 'already-running' : 'unfinished',
      `The loop in ${name} is not finished: its state is ${loop.state}.`,
      {
        fix: `${finish ?? `Go on with ${commandName('resume')}`}, or end it with ${commandName('cancel')}.`,
      },
    );
  }
  const runner = loop?.owner.runner && loop.owner.process;
  if (isInUse(gitDir) || (runner && isAlive(runner)))
    fail('already-running', `A runner is still at work in ${name}.`, { fix: 'Wait for it, or stop it with Ctrl+C.' });
}

/** A branch outlasts its worktree. A detached `HEAD`, a rebase and a submodule's repository do not. */
async function refuseIfCommitsWouldGo(main: Workspace, { name, top, gitDir, branch, workspace }: LinkedWorktree) {
  const operation = workspace && (await unfinishedOperation(workspace));
  if (operation)
    fail('git-busy', `Git is in the middle of ${operation} in ${name}.`, { file: top, fix: 'Finish or abort it.' });
  const head = readText(join(gitDir, 'HEAD'))?.trim() ?? '';
  const alone = ['rev-list', '-1', head, '--not', '--branches', '--remotes', '--tags'];
  if (!branch && firstLine(await userGit(main, alone)))
    fail('no-branch', `${name} has commits that are on no branch.`, { fix: `Keep them with git branch NAME ${head}.` });
  if (!workspace || !existsSync(join(gitDir, 'modules'))) return;
  const unpushed = 'test -z "$(git rev-list -1 HEAD --branches --not --remotes --tags)" || echo "$displaypath"';
  const args = ['submodule', '--quiet', 'foreach', '--recursive', unpushed];
  const submodule = firstLine(await userGit(workspace, args, { folder: top }));
  if (submodule)
    fail('unpushed', `The submodule ${submodule} has commits that only ${name} holds.`, { fix: 'Push them first.' });
}

async function removeBranchIfMerged(main: Workspace, { name, branch }: LinkedWorktree) {
  if (!branch) return { removed: false, text: undefined };
  const { branch: base } = await readHead(main);
  if (branch !== `solobot/${name}` || !base) return { removed: false, text: `The branch ${branch} stays.` };
  const range = `refs/heads/${base}..refs/heads/${branch}`;
  const ahead = Number(firstLine(await userGit(main, ['rev-list', '--count', range])));
  if (ahead > 0)
    return { removed: false, text: `The branch ${branch} stays: it has ${count(ahead, 'commit')} that ${base} lacks.` };
  await gitAsUser(
    main,
    ['branch', '--delete', '--force', branch],
    'The worktree is removed. Delete the branch by hand.',
  );
  return { removed: true, text: `Deleted the branch ${branch}: ${base} has all its commits.` };
}

interface Saved {
  /** The archived goal that holds them. */
  decisions: string | null;
  notes: string[];
  kept: string[];
  keptIn: string | null;
  caches: string[];
}

const NOTHING: Saved = { decisions: null, notes: [], kept: [], keptIn: null, caches: [] };

const isIn = (path: string, ...places: string[]) => places.some((place) => `${path}/`.startsWith(`${place}/`));
const { goal, decisions, invariants, archivedGoals, sessions, log, loopState, gitignore, planmem } = PROJECT_FILES;
/** The goal and the decisions are archived. The rest is of no use without the worktree. */
const NOT_COPIED = [goal, decisions, sessions, posix.dirname(log), loopState, gitignore, `${planmem}/.gitignore`];

async function saveFiles(caller: Caller, worktree: LinkedWorktree, workspace: Workspace, force: boolean) {
  const { workspace: main } = caller;
  const { name, top, gitDir } = worktree;
  const mainTop = resolve(main.root, posix.relative(`/${within(top, workspace.root)}`, '/'));
  const inProject = (path: string) => within(workspace.root, join(top, path)) ?? '';
  const isWorthKeeping = (path: string) =>
    !isIn(inProject(path), ...NOT_COPIED) &&
    !isSameFile(join(top, path), join(mainTop, path)) &&
    // A new loop writes the template, and archives its copy of the main checkout's goal.
    !(inProject(path) === invariants && readText(join(top, path)) === INVARIANTS_TEMPLATE) &&
    !(isIn(inProject(path), archivedGoals) && isSameFile(join(top, path), projectFile(main, 'goal')));
  const changed = await changedSinceSetup(workspace, top, gitDir);
  const uncommitted = await onNoBranch(workspace, top, changed.uncommitted.filter(isWorthKeeping));
  const work = new Set([
    // Secrets belong in no commit. They are kept as ignored files are.
    ...uncommitted.filter((path) => !isIn(inProject(path), PROJECT_FILES.folder) && !holdsSecrets(path)),
    ...changed.staged,
  ]);
  if (work.size > 0 && !force) {
    fail('uncommitted', `${name} has work that is in no commit: ${listUpTo([...work], 10)}.`, {
      file: top,
      fix: `Commit it there, or use ${commandNameFor(caller, worktree)('pr')}. Or add --force, which keeps a copy.`,
    });
  }

  const files = [...uncommitted, ...changed.ignored.filter(isWorthKeeping)].filter((path) => {
    const stats = lstatOf(join(top, path));
    return stats?.isFile() || stats?.isSymbolicLink();
  });
  const copy = (path: string, to: string) => copyTree(join(top, path), to);
  // A note that this checkout has in another version is kept with the rest.
  const notes = files.filter(
    (path) => isIn(inProject(path), `${PROJECT_FILES.folder}/memory`, archivedGoals) && !lstatOf(join(mainTop, path)),
  );
  const archived = await archiveDecisions(main, workspace, name);
  for (const path of notes) copy(path, trustedPath(main, join(mainTop, path)));

  const kept = files.filter((path) => !notes.includes(path));
  const keptIn = unused(`${top}.kept`, '');
  if (kept.length > 0 || work.size > 0) mkdirSync(keptIn, { mode: 0o700 });
  for (const path of kept) copy(path, join(keptIn, path));
  // Copies do not show what was removed or staged.
  const patches = { uncommitted: work.size > 0 && 'HEAD', staged: changed.staged.length > 0 && '--cached' };
  for (const [title, against] of Object.entries(patches)) {
    const patch =
      against &&
      (await userGit(workspace, ['diff-index', '--binary', '-p', ...new Set([against, 'HEAD'])], { folder: top }));
    if (!patch || patch.length === 0) continue;
    const file = unused(join(keptIn, title), '.patch');
    writeFileSync(file, patch);
    kept.push(within(keptIn, file) ?? file);
  }
  const saved = { decisions: archived, notes: notes.map(inProject), kept, caches: changed.caches };
  return { ...saved, keptIn: kept.length > 0 ? keptIn : null };
}

function unused(stem: string, ending: string, turn = 1): string {
  const path = `${stem}${turn > 1 ? `-${turn}` : ''}${ending}`;
  return lstatOf(path) ? unused(stem, ending, turn + 1) : path;
}

/**
 * Archives the decisions that neither this checkout nor the branch has. In this checkout's log, they would count
 * as decisions of its own loop.
 */
async function archiveDecisions(main: Workspace, worktree: Workspace, name: string): Promise<string | null> {
  const squeezed = (text: string) => text.replace(/\s+/g, ' ');
  const show = async (path: string) => (await userGit(worktree, ['cat-file', 'blob', `HEAD:./${path}`])).toString();
  const tracked = fromZ(
    await userGit(worktree, ['ls-tree', '-rz', '--name-only', 'HEAD', '--', decisions, archivedGoals]),
  );
  let committed = '';
  for (const path of tracked) committed += ` ${squeezed(await show(path))} `;
  const here = new Set(readDecisions(main).map(({ time, text }) => time + text));
  const own = readDecisions(worktree).filter(
    ({ time, text }) =>
      !here.has(time + text) && !['-', ']'].some((before) => committed.includes(`${before} ${squeezed(text)} `)),
  );
  if (own.length === 0) return null;
  const day = main.system.now().toISOString().slice(0, 10);
  const file = trustedPath(main, unused(join(projectFile(main, 'archivedGoals'), `${day}-${name}`), '.md'));
  const list = lines('## Decisions', '', bullets(own.map(({ text }) => text)));
  writeFile(file, `${paragraphs(readText(projectFile(worktree, 'goal'))?.trim(), list)}\n`);
  return within(main.root, file) ?? file;
}
