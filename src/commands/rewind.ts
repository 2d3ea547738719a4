import { join } from 'node:path';
import { filesIn, lstatOf } from '../checkpoints/disk.ts';
import { openStore } from '../checkpoints/store.ts';
import { addToBaseline, capture, changedPaths, isOwnFile } from '../checks/capture.ts';
import { placeOf, readHead } from '../checks/git-state.ts';
import { copyInto, putBack, withCompanions } from '../checks/ignored-files.ts';
import { attempt, type Diagnostic, fail, isError, warning } from '../diagnostics/diagnostic.ts';
import { count, lines, listUpTo } from '../diagnostics/text.ts';
import { findTarget, keptJournals, type Target, undoPoints, userEditsSince } from '../loop/history.ts';
import { readJournal, record } from '../loop/journal.ts';
import { ignoredFates, lostIgnored } from '../loop/losses.ts';
import { decisionsOfLoop } from '../loop/own-decisions.ts';
import { requireLoop } from '../loop/owner.ts';
import { baselineWithUserEdits, recheck, saveStopSnapshot, stopSnapshotOf } from '../loop/pause.ts';
import { rewoundText } from '../loop/prompts.ts';
import { keepTasks, keepTrees, readKeptTasks, readSeal, runFile, runNumbers } from '../loop/runs.ts';
import { type Loop, USER_WORK, type UserEdits } from '../loop/state.ts';
import { ignoredCopies, readUserWork } from '../loop/user-work.ts';
import { readDecisions } from '../plan/decisions.ts';
import { isAlive } from '../process/alive.ts';
import { folderOf } from '../sessions/folders.ts';
import { taskList, withoutHostIds } from '../sessions/tasks.ts';
import type { Caller } from '../workspace/caller.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import { normalizeText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Command, Input } from './command.ts';
import {
  applyRestore,
  askedFor,
  expectedId,
  planRestore,
  RESTORE_FLAGS,
  type Restoration,
  restorationText,
  skippedWarnings,
} from './restore.ts';

export const rewind: Command = {
  name: 'rewind',
  summary: "Undo the agent's work back to a checkpoint, and keep yours; `undo` takes the last rewind back",
  argument: { label: 'n', kind: 'text', required: true },
  flags: RESTORE_FLAGS,
  userOnly: true,
  async run(caller, input) {
    const { workspace, commandName } = caller;
    const name = input.args.join(' ').normalize('NFKC').trim();
    const dry = input.flags['dry-run'] !== undefined;
    const loop = requireResting(caller, requireLoop(caller));
    const diagnostics: Diagnostic[] = [];
    const journals = keptJournals(workspace, diagnostics);
    const target =
      findTarget(journals, name) ??
      fail('no-checkpoint', `There is no checkpoint "${name}".`, { fix: `See ${commandName('checkpoints')}.` });
    if (!input.flags.all && !input.flags.path) await refuseOtherBranch(workspace, target);

    const plan = await planRewind(workspace, loop, target, userEditsSince(journals, target), input);
    diagnostics.push(...plan.notes);
    const tasks = plan.tasks !== undefined;
    const expect = expectedId(input, plan.restoration, tasks);
    const done = dry ? plan.restoration : await carryOut(caller, loop, target, plan, input, diagnostics);
    return {
      data: { checkpoint: name, ...done, tasks, expect },
      text: lines(
        !dry && done.restored.length > 0 && `Rewound ${count(done.restored.length, 'file')}.`,
        restorationText(done, dry),
        tasks && `The task list ${dry ? 'would go' : 'went'} back too.`,
        !dry && done.restored.length > 0 && `Take it back with ${commandName('rewind')} undo.`,
      ),
      diagnostics: [...diagnostics, ...skippedWarnings(done)],
    };
  },
};

function requireResting({ commandName }: Caller, loop: Loop | undefined, seen = loop): Loop {
  const finishing = loop?.inFlight && loop.owner.runner && loop.owner.process && isAlive(loop.owner.process);
  if (loop && loop.id === seen?.id && loop.state !== 'running' && !finishing) return loop;
  return fail('already-running', 'The agent is at work on these files.', {
    fix: `Run ${commandName('pause')}, let the agent finish its turn, and try again.`,
  });
}

/** A checkpoint's files, laid over another branch, would undo all that the two branches differ in. */
async function refuseOtherBranch(workspace: Workspace, { run }: Target): Promise<void> {
  const { head, atStop } = readUserWork(workspace, run);
  if (!head) return;
  const now = await readHead(workspace);
  if ([head, atStop?.head ?? now].some(({ branch }) => branch === now.branch)) return;
  fail('other-branch', `That checkpoint is from ${placeOf(head)}, and git is on ${placeOf(now)}.`, {
    fix: 'Switch back first. To write its files over this branch, add --all or --path PATH.',
  });
}

/** What the user has changed since the agent left. Where nobody saw it leave, all but deletions may be theirs. */
async function latestEdits(workspace: Workspace, loop: Loop, now: string): Promise<UserEdits> {
  const store = openStore(workspace);
  const left = stopSnapshotOf(loop)?.tree;
  const changes = await store.changes(left ?? loop.tree, now);
  const stillToGo = new Set(
    loop.rewinding ? await changedPaths(workspace, { tree: loop.rewinding }, { tree: now }) : [],
  );
  const notTheirs = changes.filter(({ path, status }) =>
    loop.rewinding ? !stillToGo.has(path) : !left && status === 'deleted',
  );
  return {
    from: await store.replacePaths(
      left ?? loop.tree,
      now,
      notTheirs.map(({ path }) => path),
    ),
    to: now,
  };
}

type Plan = Awaited<ReturnType<typeof planRewind>>;

async function planRewind(workspace: Workspace, loop: Loop, target: Target, edits: UserEdits[], input: Input) {
  const seal = readSeal(workspace, loop);
  const { capture: now } = await capture(workspace, seal.plan, loop.baseline);
  const latest = await latestEdits(workspace, loop, now.tree);
  // Amendments are history and stay. The goal's ticks go back with the work that earned them.
  const then = readSeal(workspace, target).files;
  const amended = (['goal', 'invariants'] as const).filter((name) => then[name] !== seal.files[name]);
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

  const list = taskList(folderOf(workspace, loop.owner.id));
  const kept =
    target.run === loop.run && !input.flags.path ? readKeptTasks(workspace, target.run, target.name) : undefined;
  const tasks = kept?.trim() === list.read().trim() ? undefined : kept;
  const isRemoved = (path: string) => ignored.copies.has(path) && !lstatOf(join(ignored.copies.get(path) ?? '', path));
  const restored = [...new Set([...restoration.restored, ...ignored.paths])].sort();
  return {
    now: now.tree,
    tree,
    latest,
    ignored,
    list,
    tasks,
    notes: ignored.notes,
    restoration: {
      restored,
      removed: restored.filter((path) => restoration.removed.includes(path) || isRemoved(path)),
      kept: [...restoration.kept, ...ignored.changed].sort(),
      skipped: restoration.skipped.filter((path) => !ignored.paths.includes(path)),
    } satisfies Restoration,
  };
}

const replacedFolder = (workspace: Workspace, run: number, name: string) => runFile(workspace, run, 'replaced', name);

/** The ignored files to put back, each with the folder that holds its copy. */
async function ignoredToPutBack(workspace: Workspace, target: Target, harmed: string[], input: Input) {
  const isAsked = askedFor(workspace, input);
  const timeOf = (path: string) => lstatOf(join(workspace.root, path))?.mtimeMs;
  const copies = new Map<string, string>();
  const [changed, gone]: [string[], string[]] = [[], []];
  if (target.isUndo) {
    const folder = replacedFolder(workspace, target.run, target.name);
    for (const path of filesIn(folder, ['./'], () => true).map((name) => name.slice(2))) {
      if (isAsked(path) || (!input.flags.path && (timeOf(path) ?? 0) <= target.finishedAt)) copies.set(path, folder);
      else changed.push(path);
    }
  }

  // The latest loop that knew a file has the user's latest version. One that has only changed may hold their data.
  const settled = new Set<string>();
  for (const run of runNumbers(workspace)
    .filter((each) => !target.isUndo && each >= target.run)
    .toReversed()) {
    const { atStop, ignored } = readUserWork(workspace, run);
    const folder = ignoredCopies(workspace, run);
    const lost = atStop?.lost ?? (await lostIgnored(workspace, run)).map(({ path }) => path);
    const isAgents = (path: string) =>
      [...lost, ...harmed].includes(path) && (timeOf(path) ?? 0) <= (atStop?.time ?? Infinity);
    for (const { path, kept } of await ignoredFates(workspace, run)) {
      const isWanted = isAsked(path) || (!input.flags.path && !settled.has(path) && isAgents(path));
      if (!isWanted) changed.push(path);
      else if (!kept) gone.push(path);
      else
        for (const each of withCompanions([path]))
          if (lstatOf(join(folder, each)) || timeOf(each)) copies.set(each, folder);
    }
    for (const { path } of ignored) settled.add(path);
  }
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

async function carryOut(
  caller: Caller,
  seen: Loop,
  target: Target,
  plan: Plan,
  input: Input,
  diagnostics: Diagnostic[],
) {
  const { workspace } = caller;
  const { ignored, list, tasks } = plan;
  // The way back is in the journal before any file is touched, so even a rewind that is cut short can be undone.
  await record(workspace, async (latest) => {
    const loop = requireResting(caller, latest, seen);
    const halfWay = loop.rewinding && loop.left && { left: { ...loop.left, capture: { tree: plan.latest.from } } };
    const { current, baseline } = await baselineWithUserEdits(workspace, { ...loop, ...halfWay });
    if (current.tree !== plan.now) fail('loop-changed', 'The files changed meanwhile.', { fix: 'Try again.' });
    const name = `undo-${undoPoints([readJournal(workspace, loop.run)]).length + 1}`;
    keepTasks(workspace, loop.run, name, list.read());
    for (const path of ignored.paths.filter((each) => lstatOf(join(workspace.root, each))?.isFile())) {
      copyInto(replacedFolder(workspace, loop.run, name), workspace.root, path);
    }
    await keepTrees(workspace, loop.run, [plan.tree]);
    return {
      event: { type: 'rewound', to: input.args.join(' '), undo: { tree: current.tree, baseline }, edits: plan.latest },
      loop: await saveStopSnapshot(workspace, { ...loop, baseline, inFlight: false, rewinding: plan.tree }, current),
    };
  });

  let done = plan.restoration;
  await record(workspace, async (latest) => {
    const loop = requireResting(caller, latest, seen);
    done = await applyRestore(workspace, plan.now, plan.tree, plan.restoration);
    for (const [path, folder] of ignored.copies) putBack(workspace, folder, path);
    if (tasks !== undefined) await list.edit(() => withoutHostIds(tasks));

    const seal = readSeal(workspace, loop);
    const baseline = await baselineAfter(workspace, loop, target, plan);
    const { capture: after } = await capture(workspace, seal.plan, baseline);
    const undone = target.isUndo || input.flags.path ? [] : await decisionsSince(workspace, loop, target, diagnostics);
    const paths = done.restored.filter((path) => !isOwnFile(path));
    const moved: Loop = {
      ...loop,
      baseline,
      tree: after.tree,
      rewinding: null,
      handover: input.flags.path ? loop.handover : null,
      rewound:
        done.restored.length === 0 && tasks === undefined
          ? loop.rewound
          : rewoundText(
              input.args.join(' '),
              loop.iteration,
              paths,
              undone.map(({ text }) => text),
            ),
    };
    const findings = await recheck(workspace, moved, seal, after);
    return { event: { type: 'restored' }, loop: await saveStopSnapshot(workspace, { ...moved, findings }, after) };
  });
  return done;
}

/** What the agent had done by the checkpoint is still its work, and the user's edits since are still theirs. */
async function baselineAfter(workspace: Workspace, loop: Loop, target: Target, plan: Plan) {
  const store = openStore(workspace);
  const changed = await changedPaths(workspace, { tree: plan.now }, { tree: plan.tree });
  if (target.run !== loop.run) {
    const { capture: after } = await capture(workspace, readSeal(workspace, loop).plan, { tree: plan.tree });
    return addToBaseline(workspace, loop.baseline, after, [...changed, ...plan.ignored.paths]);
  }
  const tree = await store.applyEdits(target.baseline.tree, target.tree, plan.tree, () => false);
  return addToBaseline(workspace, loop.baseline, { tree }, changed);
}

/** Stamps are only to the second, so the checkpoint's own copy of the log tells which entries came after it. */
async function decisionsSince(workspace: Workspace, loop: Loop, target: Target, diagnostics: Diagnostic[]) {
  const then = (await openStore(workspace).read(target.tree, [PROJECT_FILES.decisions])).get(PROJECT_FILES.decisions);
  const own = attempt(diagnostics, () => decisionsOfLoop(workspace, readDecisions(workspace), loop)) ?? [];
  return own.filter(({ time, text }) => (then ? !normalizeText(then.toString()).includes(text) : time > target.time));
}
