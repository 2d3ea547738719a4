import { join } from 'node:path';
import { lstatOf } from '../checkpoints/disk.ts';
import { openStore } from '../checkpoints/store.ts';
import { addToBaseline, capture, changedPaths } from '../checks/capture.ts';
import { isOwnFile } from '../checks/finding.ts';
import { describeHead, readHead } from '../checks/git-state.ts';
import { copyInto, putBack } from '../checks/ignored-files.ts';
import { attempt, type Diagnostic, fail } from '../diagnostics/diagnostic.ts';
import { count, lines } from '../diagnostics/text.ts';
import { withDraftOf } from '../loop/draft.ts';
import { findTarget, keptJournals, type Target, undoPoints, userEditsSince } from '../loop/history.ts';
import { readJournal, record } from '../loop/journal.ts';
import { decisionsOfLoop } from '../loop/own-decisions.ts';
import { requireLoop } from '../loop/owner.ts';
import { baselineWithUserEdits, recheck, saveStopSnapshot } from '../loop/pause.ts';
import { rewoundText } from '../loop/prompts.ts';
import { reopenedAfterRewind } from '../loop/reopening.ts';
import { keepTasks, keepTrees, readSeal, writeSeal } from '../loop/runs.ts';
import type { Loop } from '../loop/state.ts';
import { readUserWork } from '../loop/user-work.ts';
import { readDecisions } from '../plan/decisions.ts';
import { isAlive } from '../process/alive.ts';
import { withoutHostIds } from '../sessions/tasks.ts';
import type { Caller } from '../workspace/caller.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import { normalizeText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Command, Input, Outcome } from './command.ts';
import {
  applyRestore,
  expectedId,
  RESTORE_FLAGS,
  type Restoration,
  restorationText,
  skippedWarnings,
} from './restore.ts';
import { planRewind, type RewindPlan, replacedFolder } from './rewind-plan.ts';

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
    const loop = requireStopped(caller, requireLoop(caller));
    const diagnostics: Diagnostic[] = [];
    const journals = keptJournals(workspace, diagnostics);
    const missing = name === 'undo' ? 'There is no rewind left to undo.' : `There is no checkpoint "${name}".`;
    const target =
      findTarget(journals, name) ?? fail('no-checkpoint', missing, { fix: `See ${commandName('checkpoints')}.` });
    if (!input.flags.all && !input.flags.path) await refuseOtherBranch(workspace, target);

    const plan = await planRewind(workspace, loop, target, userEditsSince(journals, target), input);
    diagnostics.push(...plan.notes);
    const tasks = plan.tasks !== undefined;
    const expect = expectedId(input, plan.restoration, tasks);
    if (dry) return outcomeOf(caller, plan.restoration, { name, tasks, expect, dry }, diagnostics);

    const job = { caller, input, seen: loop, target, plan };
    await saveUndoPoint(job);
    const done = await putFilesBack(job, diagnostics);
    // Another `undo` would go further back.
    const back = name === 'undo' ? `undo-${undoPoints(journals).length + 1}` : 'undo';
    return outcomeOf(caller, done, { name, tasks, expect, dry, back }, diagnostics);
  },
};

function requireStopped({ commandName }: Caller, loop: Loop | undefined, seen = loop): Loop {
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
  fail('other-branch', `That checkpoint is from ${describeHead(head)}, and git is on ${describeHead(now)}.`, {
    fix: 'Switch back first. To write its files over this branch, add --all or --path PATH.',
  });
}

interface Rewind {
  caller: Caller;
  input: Input;
  /** The loop as it was when the plan was made. */
  seen: Loop;
  target: Target;
  plan: RewindPlan;
}

/** The way back is in the journal before any file is touched, so even a rewind that is cut short can be undone. */
async function saveUndoPoint({ caller, input, seen, plan }: Rewind): Promise<void> {
  const { workspace } = caller;
  const { ignored, list } = plan;
  await record(workspace, async (latest) => {
    const loop = requireStopped(caller, latest, seen);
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
}

/** Restores the files and the task list, moves the baseline and runs the checks again. */
async function putFilesBack(job: Rewind, diagnostics: Diagnostic[]): Promise<Restoration> {
  const { caller, input, seen, target, plan } = job;
  const { workspace } = caller;
  const { ignored, list, tasks } = plan;
  let done = plan.restoration;
  await record(workspace, async (latest) => {
    const loop = requireStopped(caller, latest, seen);
    done = await applyRestore(workspace, plan.now, plan.tree, plan.restoration);
    for (const [path, folder] of ignored.copies) putBack(workspace, folder, path);
    if (tasks !== undefined) await list.edit(() => withoutHostIds(tasks));

    const old = readSeal(workspace, loop);
    const seal = plan.draftOf ? withDraftOf(old, plan.draftOf) : old;
    const baseline = await baselineAfter(workspace, loop, target, plan);
    const { capture: after } = await capture(workspace, seal.plan, baseline);
    const moved: Loop = {
      ...loop,
      seal: loop.seal + (plan.draftOf ? 1 : 0),
      baseline,
      tree: after.tree,
      rewinding: null,
      reopened: input.flags.path
        ? loop.reopened
        : reopenedAfterRewind(workspace, loop, target, { files: after, baseline }),
      handover: input.flags.path ? loop.handover : null,
      rewound: await noticeForAgent(job, loop, done, diagnostics),
    };
    if (plan.draftOf) writeSeal(workspace, moved, seal);
    const findings = await recheck(workspace, moved, seal, after);
    return { event: { type: 'restored' }, loop: await saveStopSnapshot(workspace, { ...moved, findings }, after) };
  });
  return done;
}

/** What the agent had done by the checkpoint is still its work, and the user's edits since are still theirs. */
async function baselineAfter(workspace: Workspace, loop: Loop, target: Target, plan: RewindPlan) {
  const store = openStore(workspace);
  const changed = await changedPaths(workspace, { tree: plan.now }, { tree: plan.tree });
  if (target.run !== loop.run) {
    const { capture: after } = await capture(workspace, readSeal(workspace, loop).plan, { tree: plan.tree });
    return addToBaseline(workspace, loop.baseline, after, [...changed, ...plan.ignored.paths]);
  }
  const tree = await store.applyEdits(target.baseline.tree, target.tree, plan.tree, () => false);
  return addToBaseline(workspace, loop.baseline, { tree }, changed);
}

/** What the agent is told of the rewind when the loop resumes. If nothing changed, an earlier notice stays. */
async function noticeForAgent(
  { caller, input, target, plan }: Rewind,
  loop: Loop,
  done: Restoration,
  diagnostics: Diagnostic[],
) {
  const undone =
    target.isUndo || input.flags.path ? [] : await decisionsSince(caller.workspace, loop, target, diagnostics);
  if (done.restored.length === 0 && plan.tasks === undefined) return loop.rewound;
  const paths = done.restored.filter((path) => !isOwnFile(path));
  const decisions = undone.map(({ text }) => text);
  return rewoundText(input.args.join(' '), loop.iteration, paths, decisions);
}

/** Timestamps are only to the second, so the checkpoint's own copy of the log tells which entries came after it. */
async function decisionsSince(workspace: Workspace, loop: Loop, target: Target, diagnostics: Diagnostic[]) {
  const then = (await openStore(workspace).read(target.tree, [PROJECT_FILES.decisions])).get(PROJECT_FILES.decisions);
  const own = attempt(diagnostics, () => decisionsOfLoop(workspace, readDecisions(workspace), loop)) ?? [];
  return own.filter(({ time, text }) => (then ? !normalizeText(then.toString()).includes(text) : time > target.time));
}

function outcomeOf(
  { commandName }: Caller,
  done: Restoration,
  { name, tasks, expect, dry, back }: { name: string; tasks: boolean; expect: string; dry: boolean; back?: string },
  diagnostics: Diagnostic[],
): Outcome {
  return {
    data: { checkpoint: name, ...done, tasks, expect },
    text: lines(
      !dry && done.restored.length > 0 && `Rewound ${count(done.restored.length, 'file')}.`,
      restorationText(done, dry),
      tasks && `The task list ${dry ? 'would go' : 'went'} back too.`,
      !dry && done.restored.length > 0 && `Take it back with ${commandName('rewind')} ${back}.`,
    ),
    diagnostics: [...diagnostics, ...skippedWarnings(done)],
  };
}
