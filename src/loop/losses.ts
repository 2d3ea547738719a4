// Finds what is gone: the user's work, which `user-work.ts` has on record, and large losses of any file.

import { existsSync, mkdirSync, readFileSync, type Stats, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { blobId, cachesIn, filesIn, lstatOf } from '../checkpoints/disk.ts';
import { ifTooLarge } from '../checkpoints/git.ts';
import { openStore } from '../checkpoints/store.ts';
import { addToBaseline } from '../checks/capture.ts';
import { isDiscarded } from '../checks/discarded.ts';
import { type Finding, isOwnFile } from '../checks/finding.ts';
import type { Capture } from '../checks/fingerprints.ts';
import {
  committedContents,
  describeHead,
  type Head,
  isInHistory,
  isStillAt,
  readHead,
  readStashes,
} from '../checks/git-state.ts';
import { type IgnoredFile, ignoredStatusOf, isLoss, isOutput, listIgnored } from '../checks/ignored-files.ts';
import { largeLosses } from '../checks/large-losses.ts';
import { warning } from '../diagnostics/diagnostic.ts';
import { code, count, listUpTo } from '../diagnostics/text.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { LOST_FILES, readExemptPaths, runFile } from './runs.ts';
import { type Loop, USER_WORK } from './state.ts';
import { ignoredCopies, NO_RECORD, readUserWork, type UserWork, wasIgnored, writeUserWork } from './user-work.ts';

const SHOWN_FILES = 10;

export async function recordStop(workspace: Workspace, loop: Loop, tree: string): Promise<void> {
  const work = readUserWork(workspace, loop.run);
  if (work === NO_RECORD) return;
  const lost = [
    ...(await discardedFiles(workspace, loop, work, tree)),
    ...(await lostIgnored(workspace, loop.run)).map(({ path }) => path),
    ...(await droppedStashes(workspace, work)),
  ];
  // Compared with the times of files, so it comes from the same clock.
  const atStop = { head: work.head && (await currentHead(workspace, work.head)), lost, time: Date.now() };
  writeUserWork(workspace, loop.run, { ...work, atStop });
}

/** The files whose uncommitted edits are gone from `tree`. */
async function discardedFiles(workspace: Workspace, loop: Loop, work: UserWork, tree: string): Promise<string[]> {
  if (work.uncommitted.length === 0) return [];
  const store = openStore(workspace);
  const from = loop.baseline.tree;
  const changes = await store.changes(from, tree);
  const movedTo = new Map(changes.map(({ path, oldPath }) => [oldPath ?? path, path]));
  const touched = work.uncommitted.filter(({ path }) => movedTo.has(path));
  if (touched.length === 0) return [];

  const paths = touched.map(({ path }) => path);
  const placeNow = (path: string) => movedTo.get(path) ?? path;
  const [committed, users, now] = await Promise.all([
    committedContents(workspace, touched),
    store.read(from, paths),
    store.read(tree, paths.map(placeNow)),
  ]);
  let added: Promise<string[]> | undefined;
  const addedLines = () => {
    added ??= store.addedLines(from, tree).then(
      (lines) => lines.map(({ text }) => text),
      (thrown) => ifTooLarge(thrown) && [],
    );
    return added;
  };
  const discarded: string[] = [];
  for (const path of paths) {
    const versions = { committed: committed.get(path), users: users.get(path), now: now.get(placeNow(path)) };
    // A file that has grown too large for checkpoints is missing from the tree alone.
    const isUncaptured = !versions.now && lstatOf(join(workspace.root, path))?.isFile();
    if (!isUncaptured && (await isDiscarded(versions, addedLines))) discarded.push(path);
  }
  return discarded;
}

export async function ignoredStatuses(workspace: Workspace, run: number) {
  const fates = readUserWork(workspace, run).ignored.map(async (file) => ({
    ...file,
    status: await ignoredStatusOf(workspace, ignoredCopies(workspace, run), file),
  }));
  return (await Promise.all(fates)).filter(({ status }) => status !== 'same');
}

export async function lostIgnored(workspace: Workspace, run: number) {
  const lost = (await ignoredStatuses(workspace, run)).filter(({ status }) => isLoss(status));
  if (!lost.some(({ status }) => status === 'removed')) return lost;
  const { ignored, startTree } = readUserWork(workspace, run);
  const store = openStore(workspace);
  const { tree, uncaptured } = await store.snapshot();
  const known = new Set(ignored.map(({ path }) => path));
  const paths = [...listIgnored(workspace, uncaptured), ...(await store.changes(startTree ?? tree, tree))].map(
    ({ path }) => path,
  );
  const fresh = paths.filter((path) => !known.has(path)).flatMap((path) => lstatOf(join(workspace.root, path)) ?? []);
  return lost.filter((file) => file.status !== 'removed' || !fresh.some((stats) => isSameFile(file, stats)));
}

/** A move keeps a file's size and time. */
const isSameFile = ({ size, modified }: IgnoredFile, stats: Stats) => stats.size === size && stats.mtimeMs === modified;

/** For the report: the ignored files that changed, and what the loop has put where git does not look. */
export async function ignoredChanges(workspace: Workspace, run: number, uncaptured: string[]) {
  if (readUserWork(workspace, run) === NO_RECORD) return [];
  const isKnown = wasIgnored(workspace, run);
  // Git names a folder in place of its files if all of them are ignored.
  const isStateFile = (path: string) =>
    path === PROJECT_FILES.loopState ||
    (PROJECT_FILES.loopState.startsWith(path) &&
      filesIn(workspace.root, [path], () => true).join() === PROJECT_FILES.loopState);
  const added = uncaptured.filter(
    (path) => !isKnown(path) && !isOutput(path) && !path.startsWith(`${PROJECT_FILES.folder}/`) && !isStateFile(path),
  );
  const changed = (await ignoredStatuses(workspace, run)).filter(({ status }) => status === 'changed');
  return [
    ...changed.map(({ path }) => ({ path, status: 'modified' })),
    ...added.map((path) => ({ path, status: 'added' })),
  ];
}

/** Most iterations leave `HEAD` alone, and then no git process is needed. */
const currentHead = async (workspace: Workspace, known: Head): Promise<Head> =>
  isStillAt(workspace, known) ? known : readHead(workspace);

async function droppedStashes(workspace: Workspace, { stashes }: UserWork): Promise<string[]> {
  const now = stashes.length > 0 ? await readStashes(workspace) : [];
  return stashes.filter((stash) => !now.includes(stash));
}

const finding = (message: string, file: string | null, fix: string): Finding => ({
  ...warning(USER_WORK, message, { file, fix }),
  invariant: null,
});

async function historyFindings(workspace: Workspace, work: UserWork): Promise<Finding[]> {
  const { head } = work;
  if (!head) return [];
  const now = await currentHead(workspace, head);
  const problems: [message: string, fix: string][] = [];
  if (head.branch !== null && now.branch !== head.branch) {
    const place = now.branch || now.commit ? `is on ${describeHead(now)}` : 'has no repository';
    const back = code(`git switch ${head.branch}`);
    problems.push([`The project ${place}, and the user left it on ${describeHead(head)}.`, `Go back with ${back}.`]);
  }
  if (head.commit && !(await isInHistory(workspace, head.commit, now.commit))) {
    const commit = head.commit.slice(0, 12);
    const back = `On that branch, ${code(`git reset --soft ${commit}`)} brings them back and keeps the files.`;
    problems.push([`The user's commits up to ${commit} are no longer in the history of HEAD.`, back]);
  }
  for (const stash of await droppedStashes(workspace, work)) {
    const commit = stash.slice(0, 12);
    problems.push([`The user's stash ${commit} is gone.`, `Bring it back with ${code(`git stash store ${commit}`)}.`]);
  }
  if (problems.length === 0) return [];
  return [finding(problems.map(([message]) => message).join(' '), '.git', problems.map(([, fix]) => fix).join(' '))];
}

/** Writes the user's versions where the agent can copy them from: it may not rewind, and need not have our program. */
async function copiesOf(workspace: Workspace, { run, baseline }: Loop, paths: string[]) {
  const folder = runFile(workspace, run, LOST_FILES);
  const files = await openStore(workspace).read(baseline.tree, paths);
  for (const [path, bytes] of files) {
    const copy = join(folder, path);
    if (existsSync(copy) && blobId(readFileSync(copy)) === blobId(bytes)) continue;
    mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
    writeFileSync(copy, bytes);
  }
  return new Map([...files.keys()].map((path) => [path, join(folder, path)]));
}

/** A warning for each thing of the user's that is gone from `tree` or from git, with the way back. */
async function lostUserWork(workspace: Workspace, loop: Loop, tree: string): Promise<Finding[]> {
  const { run } = loop;
  const work = readUserWork(workspace, run);
  const [history, discarded, ignored] = await Promise.all([
    historyFindings(workspace, work),
    discardedFiles(workspace, loop, work, tree),
    lostIgnored(workspace, run),
  ]);
  const copies = await copiesOf(workspace, loop, discarded);
  const wayBack = (copy: string) =>
    `Put it back from ${copy}, and keep your own edits on top. The user can do so with ${code('solobot rewind 0')}.`;
  // The folder also keeps this loop from being pruned.
  if (ignored.some(({ kept }) => kept)) mkdirSync(runFile(workspace, run, LOST_FILES), { recursive: true });
  const files = [
    ...discarded.map((path) => {
      const copy = copies.get(path);
      return copy
        ? finding("The user's uncommitted work in this file is gone.", path, wayBack(copy))
        : finding('The user had deleted this file, and it is back.', path, 'Delete it again.');
    }),
    ...ignored.map(({ path, status, kept }) =>
      finding(
        `This ${path.endsWith('/') ? 'folder' : 'file'} of the user's is not in git, and was ${status}${kept ? '' : '. It was too large to keep a copy of'}.`,
        path,
        kept
          ? wayBack(join(ignoredCopies(workspace, run), path))
          : 'Nothing can bring it back. Say in your last message what happened.',
      ),
    ),
  ];
  const rest = files.slice(SHOWN_FILES).map(({ file }) => file ?? '');
  const folders = `${runFile(workspace, run, LOST_FILES)} and ${ignoredCopies(workspace, run)}`;
  const more = finding(
    `The user's work in ${count(rest.length, 'more file')} is gone: ${listUpTo(rest, 20)}.`,
    null,
    `The copies are in ${folders}.`,
  );
  return [...history, ...files.slice(0, SHOWN_FILES), ...(rest.length > 0 ? [more] : [])];
}

/** All that is gone from `tree`: the user's own work, and then gutted files and mass deletions. */
export async function lossesOf(workspace: Workspace, loop: Loop, tree: string): Promise<Finding[]> {
  const lost = await lostUserWork(workspace, loop, tree);
  const named = new Set([...lost.map(({ file }) => file), ...readExemptPaths(workspace, loop.run).generated]);
  const large = await largeLosses(workspace, loop.baseline.tree, tree, (path) => isOwnFile(path) || named.has(path));
  return [...lost, ...large];
}

/** Files that were there all along, and that a change to `.gitignore` has brought into view, join the baseline. */
export async function unignoredFiles(workspace: Workspace, loop: Loop, current: Capture) {
  const added = (await openStore(workspace).changes(loop.baseline.tree, current.tree)).filter(
    ({ status }) => status === 'added',
  );
  if (added.length === 0) return { baseline: loop.baseline, warnings: [] };
  const isIgnored = wasIgnored(workspace, loop.run);
  const { ignored } = readUserWork(workspace, loop.run);
  const isUsers = (path: string) => {
    const stats = cachesIn(path).length === 0 ? lstatOf(join(workspace.root, path)) : undefined;
    const isOld = stats && isIgnored(path) && stats.ctimeMs < Date.parse(loop.startedAt);
    return isOld || (stats && ignored.some((file) => isSameFile(file, stats)));
  };
  const paths = added.map(({ path }) => path).filter(isUsers);
  const message = `Git ignored these files of the user's, and no longer does: ${listUpTo(paths, 10)}.`;
  const exposed = {
    ...warning('unignored', message, { fix: 'Ignore them again. Never commit or remove them.' }),
    invariant: null,
  };
  return paths.length === 0
    ? { baseline: loop.baseline, warnings: [] }
    : { baseline: await addToBaseline(workspace, loop.baseline, current, paths), warnings: [exposed] };
}
