// `--commit`: the agent's work, and nothing of the user's, goes onto the branch where the loop began.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathsOf } from '../checkpoints/diff.ts';
import { lstatOf, withScratch } from '../checkpoints/disk.ts';
import { firstLine, fromZ, toZ, userGit } from '../checkpoints/git.ts';
import { openStore } from '../checkpoints/store.ts';
import { gitAsUser } from '../checkpoints/user-git.ts';
import { describeHead, readHead, unfinishedOperation } from '../checks/git-state.ts';
import { redactor } from '../config/redact.ts';
import { diagnose, fail, isError } from '../diagnostics/diagnostic.ts';
import { count, lines, listUpTo } from '../diagnostics/text.ts';
import { readDecisions } from '../plan/decisions.ts';
import { isGroup } from '../plan/specs/tasks.ts';
import { logFailure } from '../workspace/log.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { commitMessage } from './commit-message.ts';
import { readJournal, readLoop, record } from './journal.ts';
import { keptOut } from './kept-out.ts';
import { decisionsOfLoop } from './own-decisions.ts';
import { readSeal } from './runs.ts';
import { type JournalEntry, type Loop, USER_WORK } from './state.ts';
import { specNow } from './tasks.ts';
import { readUserWork, recordOwnCommit } from './user-work.ts';
import { writtenBySetup } from './worktree-files.ts';
import { hideLeftoverPlan, isOwnWorktree, planFilesToCommit } from './worktree-plan.ts';

/** Throws now what would otherwise fail in the middle of the night. */
export async function prepareCommits(workspace: Workspace): Promise<void> {
  await gitAsUser(workspace, ['rev-parse', '--git-dir'], '--commit needs a git repository.');
  await gitAsUser(workspace, ['var', 'GIT_COMMITTER_IDENT'], 'Set user.name and user.email with git config.');
}

/** The branch that is checked out. Throws if a commit would land inside a merge or a rebase, or on no branch. */
export async function branchToCommitOn(workspace: Workspace): Promise<NonNullable<Loop['branch']>> {
  const operation = await unfinishedOperation(workspace);
  const otherwise = 'or leave out --commit, or add --worktree.';
  if (operation) {
    fail('git-busy', `Git is in the middle of ${operation}, and --commit would commit into it.`, {
      fix: `Finish or abort it (see git status), ${otherwise}`,
    });
  }
  const { branch, commit } = await readHead(workspace);
  if (branch) return { name: branch, from: commit };
  return fail('no-branch', 'No branch is checked out, so the commits of --commit would be on none.', {
    fix: `Make one with git switch -c NAME, ${otherwise}`,
  });
}

export async function obstacleToCommit(workspace: Workspace, branch: string): Promise<string | undefined> {
  const [operation, head] = await Promise.all([unfinishedOperation(workspace), readHead(workspace)]);
  if (operation) return `Git is in the middle of ${operation}.`;
  return head.branch === branch
    ? undefined
    : `The loop began on the branch ${branch}, and git is on ${describeHead(head)}.`;
}

/** No finding is open, the agent did not crash, and its tests did not fail the replay. */
const isClean = ({ event, loop }: JournalEntry): boolean =>
  event.type === 'iteration' &&
  event.failure === null &&
  !loop.findings.some((finding) => isError(finding) || finding.code === USER_WORK) &&
  (event.proof?.replay?.outcome ?? 'passed') === 'passed';

/** Commits the agent's work if the iteration that has just ended was clean. Gives the lines to show. */
export async function commitIteration(workspace: Workspace, signal?: AbortSignal): Promise<string | undefined> {
  const loop = readLoop(workspace);
  const last = loop && readJournal(workspace, loop.run).findLast(({ event }) => event.type === 'iteration');
  if (!loop || !last) return undefined;
  if (isClean(last)) return commitWork(workspace, loop, signal);
  return report(workspace, loop, undefined, [`Iteration ${loop.iteration} was not clean, so it is not committed.`]);
}

/** Commits all of the agent's work that is not committed yet. A failure goes into the loop's report. */
export async function commitWork(workspace: Workspace, loop: Loop, signal?: AbortSignal): Promise<string> {
  const { made, leftOut } = await tryCommit(workspace, loop, signal).catch((thrown) => ({
    made: undefined,
    leftOut: diagnose(thrown).map(
      ({ message }) => `The commit failed. The work stays in the tree, uncommitted: ${message}`,
    ),
  }));
  return report(workspace, loop, made, leftOut);
}

/** A log that cannot be read has been reported at the iteration's end, and must not cost the commit. */
const decisionsOf = (workspace: Workspace, loop: Loop) =>
  logFailure(workspace, 'read the decisions', () => decisionsOfLoop(workspace, readDecisions(workspace), loop)) ?? [];

/** A commit also takes the work of earlier iterations that were not committed, so it tells of them too. */
function messageFor(workspace: Workspace, loop: Loop, files: { path: string; isNew: boolean }[]): string {
  const [seal, steps, mask] = [readSeal(workspace, loop), readJournal(workspace, loop.run), redactor(workspace)];
  const at = steps.findLastIndex(({ event }) => event.type === 'committed' && event.decisions !== undefined);
  const last = steps[at]?.event;
  const since = steps.slice(at + 1);
  const ends = since
    .slice(since.findLastIndex(({ event }) => event.type === 'rewound') + 1)
    .flatMap(({ event }) => (event.type === 'iteration' ? event : []));
  const ticked = ends.flatMap(({ ticks }) => ticks?.keys ?? []);
  const tasks = seal.spec && ticked.length > 0 ? specNow(workspace, seal.spec, loop).tasks : [];
  const decisions = decisionsOf(workspace, loop).slice(last?.type === 'committed' ? last.decisions : 0);
  return commitMessage({
    tasks: tasks.filter((task) => ticked.includes(task.key) && !isGroup(task, tasks)).map(({ text }) => mask(text)),
    messages: ends.flatMap(({ changed, message }) => (changed > 0 ? message : [])).toReversed(),
    // SoloBot logs what the user did there too.
    decisions: decisions.map(({ text }) => mask(text)).filter((text) => !BY_USER.test(text)),
    files,
    prompt: mask(seal.prompt),
    iteration: loop.iteration,
  });
}

const BY_USER = /^The user (?:amended|reviewed|cancelled)\b/;

async function report(workspace: Workspace, loop: Loop, made: string | undefined, leftOut: string[]) {
  const decisions = made ? decisionsOf(workspace, loop).length : undefined;
  const uncommitted = leftOut.map(redactor(workspace));
  await record(workspace, (latest) =>
    latest?.id === loop.id && (made || latest.uncommitted.join() !== uncommitted.join())
      ? { event: { type: 'committed', decisions }, loop: { ...latest, uncommitted } }
      : undefined,
  );
  return lines(made, ...uncommitted.map((text) => `warning: ${text}`));
}

const literal = (paths: string[]) => toZ(paths.map((path) => `:(literal)${path}`));
const NAMES = ['diff', '-z', '--name-only', '--no-renames', '--relative'];
const FROM_INPUT = ['--pathspec-from-file=-', '--pathspec-file-nul'];

async function tryCommit(workspace: Workspace, loop: Loop, signal: AbortSignal | undefined) {
  const { name, from } = loop.branch ?? (await branchToCommitOn(workspace));
  const obstacle = await obstacleToCommit(workspace, name);
  if (obstacle) return { made: undefined, leftOut: [`${obstacle} The work is uncommitted.`] };
  const { commit: parent } = await readHead(workspace);
  const endsWorktree = loop.state === 'done' && (await isOwnWorktree(workspace, name));
  const plan = endsWorktree ? await planFilesToCommit(workspace, loop) : [];

  const result = await withScratch(workspace, async (scratch) => {
    // The commit is made from an index of its own, so that a failure leaves nothing staged.
    const index = join(scratch, 'index');
    const git = (args: string[], input?: string) => gitAsUser(workspace, args, null, { input, signal, index });
    const { whole, shared, excluded, inParent } = await sortWork(workspace, loop, from, parent);
    await git(['read-tree', parent ?? '--empty']);
    const plain = [...whole, ...plan];
    if (plain.length > 0) await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], toZ(plain));
    for (const path of shared) {
      const entry = await withoutUsersLines(workspace, loop, path, scratch);
      if (entry) await git(['update-index', '-z', '--index-info'], toZ([entry]));
      else excluded.set(path, mixed(workspace, path));
    }
    const paths = fromZ(await userGit(workspace, [...NAMES, '--cached'], { index }));
    if (paths.length === 0) return { made: undefined, excluded };

    const message = join(scratch, 'message');
    const files = paths.map((path) => ({ path, isNew: !inParent.has(path) }));
    writeFileSync(message, messageFor(workspace, loop, files));
    const planned = (await git(['write-tree'])).trim();
    await git(['commit', '--quiet', `--file=${message}`]);
    const hooked = fromZ(await userGit(workspace, [...NAMES, planned, 'HEAD', '--']));
    const theirs = readUserWork(workspace, loop.run).uncommitted.map(({ path }) => path);
    const taken = hooked.filter((path) => excluded.has(path) || theirs.includes(path));
    if (taken.length > 0) {
      await git(parent ? ['update-ref', 'HEAD', parent] : ['update-ref', '-d', 'HEAD']);
      fail('hook', `A hook added what must stay out (${listUpTo(taken, 5)}), so the commit was taken back.`);
    }
    const all = [...new Set([...paths, ...hooked])];
    await gitAsUser(workspace, ['reset', '--quiet', 'HEAD', ...FROM_INPUT], null, { input: literal(all) });
    await recordOwnCommit(workspace, loop.run);
    const made = `Committed ${count(all.length, 'file')} as ${(await git(['rev-parse', '--short', 'HEAD'])).trim()}.`;
    return { made, excluded };
  });
  if (endsWorktree) await hideLeftoverPlan(workspace);
  const because = (why: string) => [...result.excluded].filter(([, each]) => each === why).map(([path]) => path);
  const leftOut = [...new Set(result.excluded.values())].map(
    (why) => `Not committed, ${why}: ${listUpTo(because(why), 5)}.`,
  );
  return { made: result.made, leftOut };
}

const mixed = (workspace: Workspace, path: string) =>
  `since ${writtenBySetup(workspace).has(path) ? "the setup's change" : 'your own uncommitted work'} cannot be told apart in it`;

/** The agent's uncommitted files: those that are all its own, those that hold the user's lines too, and those that stay out. */
async function sortWork(workspace: Workspace, loop: Loop, from: string | null, parent: string | null) {
  const store = openStore(workspace);
  const users = readUserWork(workspace, loop.run);
  const listed = async (...args: string[]) => new Set(fromZ(await userGit(workspace, args)));
  const [unstaged, staged, inParent, committed, changes] = await Promise.all([
    listed('ls-files', '-z', '--modified', '--others', '--exclude-standard'),
    listed(...NAMES, '--cached'),
    parent ? listed('ls-tree', '-rz', '--name-only', parent) : new Set<string>(),
    // An earlier commit may hold a change that has since been taken back.
    parent ? listed(...NAMES, from ?? (await emptyTree(workspace)), parent, '--') : [],
    store.changes(loop.baseline.tree, loop.tree),
  ]);
  // What the user has allowed with `amend` is in the baseline, and is still the agent's work.
  const steps = readJournal(workspace, loop.run);
  const allowed = steps.map(({ event, loop: { baseline } }, at) =>
    event.type === 'amended' ? store.changes(steps[at - 1]?.loop.baseline.tree ?? baseline.tree, baseline.tree) : [],
  );
  const changed = new Set([...changes, ...(await Promise.all(allowed)).flat()].flatMap(pathsOf));
  const theirs = new Map(users.uncommitted.map((file) => [file.path, file]));
  const paths = [...new Set([...changed, ...committed])].filter(
    (path) => (unstaged.has(path) || staged.has(path)) && !path.startsWith(`${PROJECT_FILES.folder}/`),
  );

  const rules = await keptOut(workspace, loop, {
    from: loop.baseline.tree,
    to: loop.tree,
    paths,
    uncommitted: users.uncommitted.filter(({ path }) => changed.has(path)),
  });
  const whyNot = (path: string) => {
    const isNew = !inParent.has(path);
    const reason = rules.whyNot(path, isNew);
    if (reason) return `since ${reason.why}`;
    return rules.moved.has(path) || (theirs.has(path) && (isNew || staged.has(path)))
      ? mixed(workspace, path)
      : undefined;
  };
  const excluded = new Map(paths.flatMap((path) => (whyNot(path) ? [[path, whyNot(path) ?? '']] : [])));
  const fit = paths.filter((path) => !excluded.has(path));
  return {
    whole: fit.filter((path) => !theirs.has(path)),
    shared: fit.filter((path) => theirs.has(path)),
    excluded,
    inParent,
  };
}

const emptyTree = async (workspace: Workspace) =>
  firstLine(await userGit(workspace, ['hash-object', '-t', 'tree', '--stdin'], { input: '' }));

/** An index entry for the committed file with the agent's edits alone. Undefined if they touch the user's lines. */
async function withoutUsersLines(workspace: Workspace, loop: Loop, path: string, scratch: string) {
  const blob = readUserWork(workspace, loop.run).uncommitted.find((file) => file.path === path)?.blob;
  const users = (await openStore(workspace).read(loop.baseline.tree, [path])).get(path);
  const stats = lstatOf(join(workspace.root, path));
  if (!blob || !users || users.includes(0) || !stats?.isFile()) return undefined;
  const above = firstLine(await userGit(workspace, ['rev-parse', '--show-prefix']));
  const [merged, before, after] = [join(scratch, 'merged'), join(scratch, 'users'), join(scratch, 'now')];
  // With its filters and line endings, as the other two are.
  writeFileSync(merged, await userGit(workspace, ['cat-file', '--filters', `--path=${above}${path}`, blob]));
  writeFileSync(before, users);
  writeFileSync(after, readFileSync(join(workspace.root, path)));
  const merge = (side: string) => userGit(workspace, ['merge-file', '--stdout', side, merged, before, after]);
  const [ours, theirs] = await Promise.all([merge('--ours'), merge('--theirs')]);
  if (!ours.equals(theirs)) return undefined;
  writeFileSync(merged, ours);
  const id = await gitAsUser(workspace, ['hash-object', '-w', `--path=${path}`, merged], null);
  const mode = firstLine(await userGit(workspace, ['--literal-pathspecs', 'ls-files', '--stage', '--', path])).slice(
    0,
    6,
  );
  return `${mode} ${id.trim()}\t${above}${path}`;
}
