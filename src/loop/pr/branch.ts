// The branch of a pull request: its name, the commits that it keeps, and the one that it still needs.

import { dirname, join, resolve } from 'node:path';
import { toZ, userGit } from '../../checkpoints/git.ts';
import { openStore } from '../../checkpoints/store.ts';
import { readHead, uncommittedFiles, unfinishedOperation } from '../../checks/git-state.ts';
import { redactor } from '../../config/redact.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { listUpTo, slugOf } from '../../diagnostics/text.ts';
import { isSolobotFile } from '../agent-changes.ts';
import { barredByName } from '../kept-out.ts';
import { readSeal, runNumbers } from '../runs.ts';
import { readUserWork, recordOwnCommit } from '../user-work.ts';
import { isOwnWorktree } from '../worktree-plan.ts';
import type { Job, Work } from './files.ts';
import { commitOf, contains, differences, type Git, setting, treeWith } from './git.ts';
import { type Published, readPullRequest } from './record.ts';
import { chooseBase, chooseRemotes, commitsBeyond, listRemote, type Remotes, TRUNKS } from './remote.ts';

export interface Choices {
  remote?: string;
  base?: string;
  branch?: string;
}

export interface Target {
  remotes: Remotes;
  base: string;
  /** Commits that the base is known to have. */
  inBase: string[];
  branch: string;
  /** The loop worked on this branch. */
  own: boolean;
  /** Its commit on the remote. */
  pushed: string | undefined;
  /** The last run of `pr`, if that was for this branch. */
  last: Published | undefined;
}

export interface History {
  /** The last commit of the loop's that is kept, or the start. */
  tip: string;
  /** The files that those commits changed. */
  touched: string[];
  /** Why the commits made during the loop are not pushed. */
  dropped?: string;
}

export const ANOTHER_BRANCH = 'put the work on a new branch with `pr --branch NAME`';

/** The commits made during the loop, unless they hold what must stay out: an agent may have run `git add -A`. */
export async function loopHistory(job: Job, work: Work): Promise<History> {
  const { workspace, loop, git, start, prefix } = job;
  const { atStop, uncommitted } = readUserWork(workspace, loop.run);
  const tip = (atStop?.head ?? (await readHead(workspace))).commit;
  const none = { tip: start, touched: [] };
  if (!tip || tip === start || !(await commitOf(git, tip)) || !(await contains(git, tip, start))) return none;
  const log = async (...flags: string[]) =>
    (
      await userGit(workspace, [
        'log',
        '--no-renames',
        '--no-relative',
        '--no-color',
        '--no-show-signature',
        '--format=',
        ...flags,
        `${start}..${tip}`,
        '--',
      ])
    ).toString();
  const names = async (...flags: string[]) => (await log('-z', '--name-only', ...flags)).split('\0').filter(Boolean);
  const [touched, created] = [[...new Set(await names())], await names('--diff-filter=A')];
  const unlike = await differences(git, work.tree, tip);
  const [inWork, byName] = [await differences(git, start, work.tree), barredByName(workspace, loop.run)];
  const barred = new Set([
    ...work.barred.map((path) => prefix + path),
    ...created.filter((path) => byName(path.startsWith(prefix) ? path.slice(prefix.length) : `../${path}`)),
  ]);
  // A later commit may have taken the user's work out again. The earlier one would still be pushed.
  for (const { path, blob } of uncommitted.filter((file) => touched.includes(prefix + file.path))) {
    const full = prefix + path;
    if (unlike.has(full) || (!blob && !inWork.has(full)) || (await heldUsersLines(job, work, tip, path)))
      barred.add(full);
  }
  const held = touched.filter((path) => barred.has(path));
  if (held.length > 0) return { ...none, dropped: `they hold what must stay out (${listUpTo(held, 5)})` };
  const added = (await log('-U0', '--no-ext-diff', '--no-textconv', '--format=%w(0,1,1)%B')).replace(/^[-@].*$/gm, '');
  if (redactor(workspace)(added) !== added) return { ...none, dropped: 'a line in them looks like a key' };
  // After a loop that was killed, nothing tells its commits from the user's later ones.
  return atStop ? { tip, touched } : none;
}

/** Whether a commit added a line of the user's version of the file that the work does not have. */
async function heldUsersLines({ workspace, git, start }: Job, work: Work, tip: string, path: string) {
  const addedBy = async (...command: string[]) => {
    const flags = ['-U0', '--text', '--no-color', '--no-ext-diff', '--no-textconv', '--output-indicator-new=>'];
    const patch = await git([...command, ...flags, '--', `:(literal)${path}`]);
    return patch.split('\n').flatMap((line) => (line.startsWith('>') && line.slice(1).trim()) || []);
  };
  const linesOf = (text = '') => new Set(text.split('\n').map((line) => line.trim()));
  const users = linesOf((await openStore(workspace).read(work.from, [path])).get(path)?.toString());
  const committed = linesOf(await git(['cat-file', 'blob', `${start}:./${path}`], { allow: 128 }));
  const kept = new Set(await addedBy('diff-tree', '-p', start, work.tree));
  const added = await addedBy('log', '--format=', '--full-history', `${start}..${tip}`);
  return added.some((line) => users.has(line) && !committed.has(line) && !kept.has(line));
}

/** The branch of the main checkout, if a worktree that began at `start` was made from it. */
async function parentBranch({ workspace, git, start }: Job): Promise<string | null> {
  const main = dirname(resolve(workspace.root, await git(['rev-parse', '--git-common-dir'])));
  const name = await git(['-C', main, 'symbolic-ref', '-q', '--short', 'HEAD'], { allow: 1 });
  return name && (await contains(git, `refs/heads/${name}`, start)) ? name : null;
}

export async function chooseTarget(job: Job, history: History, given: Choices): Promise<Target> {
  const { workspace, loop, git } = job;
  const published = readPullRequest(workspace, loop.run).published ?? undefined;
  const began = loop.branch?.name ?? readUserWork(workspace, loop.run).head?.branch ?? null;
  const inWorktree = began !== null && (await isOwnWorktree(workspace, began));
  const from = inWorktree ? await parentBranch(job) : began;
  const earlier = runNumbers(workspace)
    .map((run) => readPullRequest(workspace, run).published)
    .findLast((each) => loop.commits && each?.branch === began);
  const remotes = await chooseRemotes(git, from, given.remote ?? published?.remote);
  const { base, main, inBase } = await chooseBase(git, remotes, from, given.base ?? (published ?? earlier)?.base);

  // A branch that the remote has is the base, unless `pr` put it there or another base was named.
  const isTrunk = (name: string) => [base, main, ...TRUNKS].includes(name);
  const own = began !== null && (inWorktree || loop.commits) && !isTrunk(began) && !history.dropped ? began : undefined;
  const name = `solobot/${slugOf(redactor(workspace)(readSeal(workspace, loop).prompt), 30) || 'loop'}-${loop.id.slice(0, 4)}`;
  const usable = published?.branch === began && !own ? undefined : published?.branch;
  const branch = given.branch ?? usable ?? own ?? name;
  if (
    isTrunk(branch) ||
    branch.startsWith('-') ||
    !(await git(['check-ref-format', '--normalize', `refs/heads/${branch}`], { allow: 1 }))
  ) {
    fail('bad-branch', `"${branch}" cannot be the branch of a pull request into ${base}.`, {
      fix: 'Give --branch a new name.',
    });
  }
  const address = (await setting(git, `remote.${remotes.push}.pushurl`)) || remotes.push;
  const pushed = (await listRemote(git, address, [branch])).tips.get(branch);
  const last = published?.branch === branch ? published : undefined;
  if (!last && branch !== own && (pushed || (await commitOf(git, `refs/heads/${branch}`)))) {
    fail('bad-branch', `There is a branch ${branch} already, and it is not this loop's.`, {
      fix: 'Give --branch a new name.',
    });
  }
  return { remotes, base, inBase, branch, own: branch === own, pushed, last };
}

export interface Update {
  /** The local branch's commit; '' if there is no such branch yet. */
  current: string;
  parents: [string, ...string[]];
  tree: string;
  /** The loop's work alone. */
  work: string;
  /** False if the first parent will do as it is. */
  needsCommit: boolean;
}

/** Only ever adds to the branch, so that no push need be forced. */
export async function planUpdate(
  job: Job,
  { branch, own, last, pushed }: Target,
  history: History,
  work: Work,
): Promise<Update> {
  const { workspace, git, scratch, start, prefix } = job;
  const index = join(scratch, 'index');
  // A commit hook may have formatted a file after the last checkpoint.
  const isAtTip = history.touched.length > 0 && (await readHead(workspace)).commit === history.tip;
  const dirty = new Set(isAtTip ? (await uncommittedFiles(workspace)).map(({ path }) => prefix + path) : []);
  const [inWork, touched] = [await differences(git, start, work.tree), new Set(history.touched)];
  const leftOut = new Set(work.leftOut.map(({ path }) => prefix + path));
  const isSettled = (path: string) =>
    leftOut.has(path) ||
    (isAtTip ? touched.has(path) && !dirty.has(path) : !inWork.has(path) && path.startsWith(`${prefix}.solobot/`));
  const missing = [...(await differences(git, history.tip, work.tree))].filter(([path]) => !isSettled(path));
  const wanted = await treeWith(git, index, history.tip, missing);

  const current = await commitOf(git, `refs/heads/${branch}`);
  const onBranch = current || (last && (await commitOf(git, last.commit))) || history.tip;
  const first = (await contains(git, history.tip, onBranch)) ? history.tip : onBranch;
  const parents: Update['parents'] = (await contains(git, first, history.tip)) ? [first] : [first, history.tip];
  const since = last && !(await contains(git, history.tip, last.commit)) ? last.tree : history.tip;
  const byOthers = await differences(git, since, first);
  const news = [...(await differences(git, since, wanted))];
  const clashes = news.filter(([path, entry]) => (byOthers.get(path) ?? entry) !== entry).map(([path]) => path);
  // On the loop's own branch, the user committed from the very files that the agent left.
  if (clashes.length > 0 && !own) {
    fail(
      'branch-changed',
      `Both the loop and someone else have changed ${listUpTo(clashes, 5)} since ${branch} was pushed.`,
      {
        fix: `Merge the two by hand, or ${ANOTHER_BRANCH}.`,
      },
    );
  }
  if (pushed && !(await contains(git, first, pushed)) && !(await contains(git, history.tip, pushed))) {
    fail('branch-changed', `The remote's ${branch} has commits that the local one lacks, and no push is ever forced.`, {
      fix: `Bring them into the local branch (git pull on it, or git fetch REMOTE ${branch}:${branch}), or ${ANOTHER_BRANCH}.`,
    });
  }
  const tree = await treeWith(
    git,
    index,
    first,
    news.filter(([path]) => !byOthers.has(path)),
  );
  const needsCommit = parents.length > 1 || (await differences(git, first, tree)).size > 0;
  return { current, parents, tree, work: wanted, needsCommit };
}

/** The files that later commits have changed on the branch, and that the checks did not see so. */
export async function untested({ git, prefix }: Job, { lacks, leftOut }: Work, update: Update): Promise<string[]> {
  const seen = new Set([...lacks, ...leftOut.map(({ path }) => path)]);
  return [...(await differences(git, update.work, update.tree)).keys()]
    .filter((path) => path.startsWith(prefix))
    .map((path) => path.slice(prefix.length))
    .filter((path) => !seen.has(path) && !isSolobotFile(path));
}

/** The commits that a push adds to the base, each marked as the loop's or not. */
export async function commitsOf({ git, start }: Job, target: Target, history: History, { parents }: Update) {
  const ofLoop = new Set([
    ...(await commitsBeyond(git, [history.tip], [start])).map(({ id }) => id),
    ...(target.last?.made ?? []),
  ]);
  const all = await commitsBeyond(git, parents, target.inBase);
  return all.map((commit) => ({ ...commit, byLoop: ofLoop.has(commit.id) }));
}

async function commitTree(git: Git, { tree, parents }: Update, message: string): Promise<string> {
  // Unlike `git commit`, `commit-tree` does not read this setting.
  const signs = (await git(['config', '--bool', 'commit.gpgSign'], { allow: 1 })) === 'true';
  return git(['commit-tree', ...(signs ? ['-S'] : []), ...parents.flatMap((id) => ['-p', id]), tree], {
    input: `${message}\n`,
    fix: 'Check user.name, user.email and the key for signing in git config.',
  });
}

/** Makes the commit, if one is needed, and moves the local branch to it. */
export async function moveBranch(job: Job, { branch, own }: Target, history: History, update: Update, message: string) {
  const { workspace, loop, git } = job;
  const { current } = update;
  const commit = update.needsCommit ? await commitTree(git, update, message) : update.parents[0];
  if (commit === current) return commit;
  if (!own || (await readHead(workspace)).branch !== branch) {
    await git(['branch', '--force', '--no-track', branch, commit], {
      fix: `Switch away from ${branch} where it is checked out, or ${ANOTHER_BRANCH}.`,
    });
    return commit;
  }
  const operation = await unfinishedOperation(workspace);
  if (operation)
    fail('git-busy', `Git is in the middle of ${operation}.`, { fix: 'Finish or abort it (see git status).' });
  // The index follows the commit, as with `--commit`, but for what the user has staged.
  const staged = new Set((await git(['diff-index', '--cached', '-z', '--name-only', current, '--'])).split('\0'));
  const paths = [...(await differences(git, current, commit)).keys()].filter((path) => !staged.has(path));
  const input = toZ(paths.map((path) => `:(top,literal)${path}`));
  if (input) await git(['reset', '--quiet', commit, '--pathspec-from-file=-', '--pathspec-file-nul'], { input });
  await git(['update-ref', '-m', 'solobot pr', `refs/heads/${branch}`, commit, current]);
  if (current === history.tip) await recordOwnCommit(workspace, loop.run);
  return commit;
}
