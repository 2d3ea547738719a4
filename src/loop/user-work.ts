// What was the user's when a loop began, and what they have added since. `losses.ts` holds the project against it.

import { join } from 'node:path';
import * as z from 'zod';
import { pathsOf } from '../checkpoints/diff.ts';
import { blobId, lstatOf } from '../checkpoints/disk.ts';
import { wasUncaptured } from '../checkpoints/repository.ts';
import { openStore } from '../checkpoints/store.ts';
import type { Captured } from '../checks/capture.ts';
import { isOwnFile } from '../checks/finding.ts';
import {
  againstCommit,
  type Head,
  hasRepository,
  readHead,
  readStashes,
  sameHead,
  type Uncommitted,
  uncommittedFiles,
} from '../checks/git-state.ts';
import { type IgnoredFile, isOutput, keepCopies, listIgnored } from '../checks/ignored-files.ts';
import { codec } from '../workspace/stored.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { runFile } from './runs.ts';
import type { Loop } from './state.ts';

/** There can be thousands of files, so this is not part of the loop's state. */
export interface UserWork {
  /** Where the user last left `HEAD`. Null without a repository. */
  head: Head | null;
  stashes: string[];
  /** The snapshot that tells which paths were ignored. */
  startTree: string | null;
  /** The user's version of each is in the baseline. */
  uncommitted: Uncommitted[];
  ignored: IgnoredFile[];
  /** How things stood when the agent last stopped. What differs from that is the user's doing. */
  atStop: { head: Head | null; lost: string[]; time: number } | null;
}

/** A loop of the first release has no record, and so nothing to compare with until it is resumed. */
export const NO_RECORD: UserWork = {
  head: null,
  stashes: [],
  startTree: null,
  uncommitted: [],
  ignored: [],
  atStop: null,
};

const USER_WORK_RECORD = codec<UserWork>({
  schema() {
    const head = z.looseObject({ branch: z.string().nullable(), commit: z.string().nullable() }).nullable();
    const [path, names] = [z.string(), z.array(z.string())];
    return z.looseObject({
      head,
      stashes: names,
      startTree: z.string().nullable(),
      uncommitted: z.array(z.looseObject({ path, blob: z.string().nullable(), repository: z.string() })),
      ignored: z.array(
        z.looseObject({ path, size: z.number(), mode: z.number(), modified: z.number(), kept: z.boolean() }),
      ),
      atStop: z.looseObject({ head, lost: names, time: z.number() }).nullable(),
    });
  },
  ifDamaged: 'refuse',
});

const recordOf = (workspace: Workspace, run: number) => runFile(workspace, run, 'user-work.json');
export const ignoredCopies = (workspace: Workspace, run: number): string => runFile(workspace, run, 'ignored');

export const readUserWork = (workspace: Workspace, run: number): UserWork =>
  USER_WORK_RECORD.read(recordOf(workspace, run)) ?? NO_RECORD;

export const writeUserWork = (workspace: Workspace, run: number, work: UserWork): void =>
  USER_WORK_RECORD.write(recordOf(workspace, run), work);

async function gitState(workspace: Workspace) {
  if (!(await hasRepository(workspace))) return { head: null, stashes: [], uncommitted: [] };
  const [head, stashes, files] = await Promise.all([
    readHead(workspace),
    readStashes(workspace),
    uncommittedFiles(workspace),
  ]);
  return {
    head,
    stashes,
    uncommitted: files.filter(({ path, blob }) => !isOwnFile(path) && (blob || !isOutput(path))),
  };
}

/** A file that is too large for checkpoints is as unsafe as an ignored one, unless git has it. */
function outsideGit(workspace: Workspace, { uncaptured, oversized }: Captured, uncommitted: Uncommitted[]) {
  const committed = oversized.filter((path) => !uncommitted.some((file) => file.path === path));
  return listIgnored(
    workspace,
    uncaptured.filter((path) => !committed.includes(path)),
  );
}

/** What the agent of an unfinished loop left behind, and the user has not touched since. Its checkpoints hold that. */
async function abandonedBy(workspace: Workspace, last: Loop | undefined, now: string): Promise<Set<string>> {
  if (!last?.left || last.state === 'done' || last.state === 'review') return new Set();
  const between = async (from: string, to: string) => (await openStore(workspace).changes(from, to)).flatMap(pathsOf);
  const left = last.left.capture.tree;
  const users = new Set([
    ...(await between(left, now)),
    ...readUserWork(workspace, last.run).uncommitted.map(({ path }) => path),
  ]);
  return new Set((await between(last.baseline.tree, left)).filter((path) => !users.has(path)));
}

/** At the start, before any command has run. */
export async function recordUserWork(
  workspace: Workspace,
  run: number,
  captured: Captured,
  last: Loop | undefined,
): Promise<UserWork> {
  const found = await gitState(workspace);
  const abandoned = await abandonedBy(workspace, last, captured.capture.tree);
  const git = { ...found, uncommitted: found.uncommitted.filter(({ path }) => !abandoned.has(path)) };
  const ignored = keepCopies(
    workspace,
    ignoredCopies(workspace, run),
    outsideGit(workspace, captured, git.uncommitted),
    [],
  );
  const work = { ...git, startTree: captured.capture.tree, ignored, atStop: null };
  writeUserWork(workspace, run, work);
  return work;
}

/** Stops watching ignored files: those that the user's own commands remove, or whose loss the user has accepted. */
export function forgetIgnored(workspace: Workspace, run: number, paths: string[]): void {
  if (paths.length === 0) return;
  const work = readUserWork(workspace, run);
  writeUserWork(workspace, run, { ...work, ignored: work.ignored.filter(({ path }) => !paths.includes(path)) });
}

/** A commit of SoloBot's own after the agent has stopped is not the user's doing. */
export async function recordOwnCommit(workspace: Workspace, run: number): Promise<void> {
  const work = readUserWork(workspace, run);
  if (work.atStop)
    writeUserWork(workspace, run, { ...work, atStop: { ...work.atStop, head: await readHead(workspace) } });
}

/** For a loop with no record: the files that were uncommitted in its baseline already. */
async function editedInBaseline(workspace: Workspace, files: Uncommitted[], baseline: string): Promise<Uncommitted[]> {
  const then = await openStore(workspace).read(
    baseline,
    files.map(({ path }) => path),
  );
  const blobOf = (bytes: Buffer | undefined) => (bytes ? blobId(bytes) : null);
  return files.filter(({ path, blob }) => blobOf(then.get(path)) !== blob);
}

/** Adds what the user has done since the agent stopped. `edited` are the captured files that changed meanwhile. */
export async function addUserWork(workspace: Workspace, { run, baseline }: Loop, edited: string[], captured: Captured) {
  const work = readUserWork(workspace, run);
  const { atStop } = work;
  if (!atStop && work !== NO_RECORD) return;
  const now = await gitState(workspace);
  const lost = new Set(atStop?.lost);
  const earlier =
    work === NO_RECORD ? await editedInBaseline(workspace, now.uncommitted, baseline.tree) : work.uncommitted;
  const theirs = new Set([...edited, ...earlier.map(({ path }) => path)]);
  const moved = !atStop?.head || !now.head || !sameHead(atStop.head, now.head);
  // Commits that the agent made on top do not turn the user's edits into the agent's.
  const stays = ({ path }: Uncommitted) => lost.has(path) || !(moved || edited.includes(path));
  const dirty = now.uncommitted.filter(({ path }) => theirs.has(path));
  const uncommitted = [
    ...(moved ? dirty : await againstCommit(workspace, dirty, work.head?.commit ?? null)),
    ...work.uncommitted.filter(stays),
  ];

  const isSince = ({ path, modified }: IgnoredFile) => modified > (atStop?.time ?? 0) && !lost.has(path);
  const written = outsideGit(workspace, captured, now.uncommitted).filter(isSince);
  const isAsKnown = ({ path }: IgnoredFile) =>
    lost.has(path) || (lstatOf(join(workspace.root, path)) && !written.some((file) => file.path === path));
  const known = work.ignored.filter(isAsKnown);
  writeUserWork(workspace, run, {
    head: moved ? now.head : work.head,
    startTree: work.startTree ?? captured.capture.tree,
    stashes: [...new Set([...now.stashes, ...work.stashes.filter((stash) => lost.has(stash))])],
    uncommitted: [...new Map(uncommitted.map((file) => [file.path, file])).values()],
    ignored: [...known, ...keepCopies(workspace, ignoredCopies(workspace, run), written, known)],
    atStop: null,
  });
}

/** Tells the paths that were ignored when the user last had the project. */
export function wasIgnored(workspace: Workspace, run: number): (path: string) => boolean {
  const { ignored, startTree } = readUserWork(workspace, run);
  const known = new Set(ignored.map(({ path }) => path));
  const atStart = startTree === null ? () => false : wasUncaptured(workspace, startTree);
  return (path) => known.has(path) || atStart(path);
}
