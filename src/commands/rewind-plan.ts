// Works out what a rewind would change, and touches no file of the project.
import { join } from 'node:path';
import { filesIn, lstatOf } from '../checkpoints/disk.ts';
import { openStore } from '../checkpoints/store.ts';
import { capture, changedPaths } from '../checks/capture.ts';
import { withCompanions } from '../checks/ignored-files.ts';
import { isError, warning } from '../diagnostics/diagnostic.ts';
import { listUpTo } from '../diagnostics/text.ts';
import { isGoalTheAgents } from '../loop/draft.ts';
import type { Target } from '../loop/history.ts';
import { readJournal } from '../loop/journal.ts';
import { ignoredStatuses, lostIgnored } from '../loop/losses.ts';
import { stopSnapshotOf } from '../loop/pause.ts';
import { readKeptTasks, readSeal, runFile, runNumbers } from '../loop/runs.ts';
import { type Loop, USER_WORK, type UserEdits } from '../loop/state.ts';
import { ignoredCopies, readUserWork } from '../loop/user-work.ts';
import { folderOf } from '../sessions/folders.ts';
import { taskList } from '../sessions/tasks.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Input } from './command.ts';
import { askedFor, planRestore, type Restoration } from './restore.ts';

export type RewindPlan = Awaited<ReturnType<typeof planRewind>>;

/** Where a rewind keeps the ignored files that it overwrites, so that it can be undone. */
export const replacedFolder = (workspace: Workspace, run: number, name: string) =>
  runFile(workspace, run, 'replaced', name);

/** `edits` are the user's since the target, as the journals have them. */
export async function planRewind(workspace: Workspace, loop: Loop, target: Target, edits: UserEdits[], input: Input) {
  const seal = readSeal(workspace, loop);
  const { capture: now } = await capture(workspace, seal.plan, loop.baseline);
  const latest = await latestEdits(workspace, loop, now.tree);
  // A plan file that the user has amended since is kept. Otherwise it goes back too, with the goal's ticks.
  const then = readSeal(workspace, target);
  const isDraft = target.run === loop.run && isGoalTheAgents(then, seal);
  const amended = (['goal', 'invariants'] as const).filter(
    (name) => then.files[name] !== seal.files[name] && !(name === 'goal' && isDraft),
  );
  const harmed = loop.findings
    .filter((finding) => isError(finding) || finding.code === USER_WORK)
    .flatMap(({ file }) => file ?? []);
  const request = {
    now: now.tree,
    target: target.tree,
    edits: [...edits, latest],
    origin: readJournal(workspace, target.run)[0]?.loop.tree,
    stays: amended.map((name) => PROJECT_FILES[name]),
    harmed,
  };
  const { tree, restoration } = await planRestore(workspace, request, input);
  const ignored = await ignoredToPutBack(workspace, target, harmed, input);
  const { list, tasks } = tasksToPutBack(workspace, loop, target, input);

  const isRemoved = (path: string) => ignored.copies.has(path) && !lstatOf(join(ignored.copies.get(path) ?? '', path));
  const restored = [...new Set([...restoration.restored, ...ignored.paths])].sort();
  return {
    now: now.tree,
    tree,
    latest,
    ignored,
    list,
    tasks,
    /** The seal whose draft comes back with the goal. */
    draftOf: isDraft && restored.includes(PROJECT_FILES.goal) ? then : undefined,
    notes: ignored.notes,
    restoration: {
      restored,
      removed: restored.filter((path) => restoration.removed.includes(path) || isRemoved(path)),
      kept: [...restoration.kept, ...ignored.changed].sort(),
      skipped: restoration.skipped.filter((path) => !ignored.paths.includes(path)),
    } satisfies Restoration,
  };
}

/** The user's changes since the agent stopped. With no snapshot of that moment, all but deletions may be theirs. */
async function latestEdits(workspace: Workspace, loop: Loop, now: string): Promise<UserEdits> {
  const store = openStore(workspace);
  const atStop = stopSnapshotOf(loop)?.tree;
  const changes = await store.changes(atStop ?? loop.tree, now);
  const stillToGo = new Set(
    loop.rewinding ? await changedPaths(workspace, { tree: loop.rewinding }, { tree: now }) : [],
  );
  const notTheirs = changes.filter(({ path, status }) =>
    loop.rewinding ? !stillToGo.has(path) : !atStop && status === 'deleted',
  );
  return {
    from: await store.replacePaths(
      atStop ?? loop.tree,
      now,
      notTheirs.map(({ path }) => path),
    ),
    to: now,
  };
}

/** `tasks` is the list as it was at the target; undefined if the list stays as it is. */
function tasksToPutBack(workspace: Workspace, loop: Loop, target: Target, input: Input) {
  const list = taskList(folderOf(workspace, loop.owner.id));
  const kept =
    target.run === loop.run && !input.flags.path ? readKeptTasks(workspace, target.run, target.name) : undefined;
  return { list, tasks: kept?.trim() === list.read().trim() ? undefined : kept };
}

interface IgnoredFiles {
  /** The files to put back, each with the folder that holds its copy. */
  copies: Map<string, string>;
  /** Left alone, because the change may be the user's. */
  changed: string[];
  /** Wanted back, but too large to have been copied. */
  gone: string[];
}

/** No checkpoint holds the files that git ignores, so they come back from copies. */
async function ignoredToPutBack(workspace: Workspace, target: Target, harmed: string[], input: Input) {
  const { copies, changed, gone } = target.isUndo
    ? ignoredBeforeRewind(workspace, target, input)
    : await ignoredAtLoopStart(workspace, target, harmed, input);
  const tooLarge = warning(
    'not-restored',
    `These were too large to keep, and cannot be brought back: ${listUpTo(gone, 10)}.`,
  );
  return {
    copies,
    paths: [...copies.keys()],
    changed: input.flags.path ? [] : [...new Set(changed)].filter((path) => !copies.has(path)),
    notes: gone.length > 0 ? [tooLarge] : [],
  };
}

const modifiedAt = ({ root }: Workspace, path: string) => lstatOf(join(root, path))?.mtimeMs;

/** For an undo: the files that the rewind overwrote, unless they have changed since. */
function ignoredBeforeRewind(workspace: Workspace, target: Target, input: Input): IgnoredFiles {
  const isAsked = askedFor(workspace, input);
  const { copies, changed, gone }: IgnoredFiles = { copies: new Map(), changed: [], gone: [] };
  const folder = replacedFolder(workspace, target.run, target.name);
  for (const path of filesIn(folder, ['./'], () => true).map((name) => name.slice(2))) {
    if (isAsked(path) || (!input.flags.path && (modifiedAt(workspace, path) ?? 0) <= target.finishedAt))
      copies.set(path, folder);
    else changed.push(path);
  }
  return { copies, changed, gone };
}

/** The files that the agent removed or damaged. One that has only changed may hold the user's data, and stays. */
async function ignoredAtLoopStart(
  workspace: Workspace,
  target: Target,
  harmed: string[],
  input: Input,
): Promise<IgnoredFiles> {
  const isAsked = askedFor(workspace, input);
  const { copies, changed, gone }: IgnoredFiles = { copies: new Map(), changed: [], gone: [] };
  // The latest loop that knew a file has the user's latest version of it.
  const latestFirst = runNumbers(workspace)
    .filter((run) => run >= target.run)
    .toReversed();
  const inLaterRun = new Set<string>();
  for (const run of latestFirst) {
    const { atStop, ignored } = readUserWork(workspace, run);
    const folder = ignoredCopies(workspace, run);
    const lost = atStop?.lost ?? (await lostIgnored(workspace, run)).map(({ path }) => path);
    const isAgents = (path: string) =>
      [...lost, ...harmed].includes(path) && (modifiedAt(workspace, path) ?? 0) <= (atStop?.time ?? Infinity);
    for (const { path, kept } of await ignoredStatuses(workspace, run)) {
      const isWanted = isAsked(path) || (!input.flags.path && !inLaterRun.has(path) && isAgents(path));
      if (!isWanted) changed.push(path);
      else if (!kept) gone.push(path);
      else
        for (const each of withCompanions([path]))
          if (lstatOf(join(folder, each)) || modifiedAt(workspace, each)) copies.set(each, folder);
    }
    for (const { path } of ignored) inLaterRun.add(path);
  }
  return { copies, changed, gone };
}
