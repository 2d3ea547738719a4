// Stopping a loop and going on with it, so that what changes in between is known to be the user's.

import { addEditsToBaseline, capture, changedPaths } from '../checks/capture.ts';
import type { Capture } from '../checks/fingerprints.ts';
import { inspect } from '../checks/inspect.ts';
import { comparePlan, compareSpec } from '../checks/plan-changes.ts';
import { settingsFiles } from '../config/config.ts';
import { isError } from '../diagnostics/diagnostic.ts';
import { goalFingerprint } from '../plan/goal.ts';
import { constraintsOf, titleOf } from '../plan/plan.ts';
import type { Seal } from '../plan/seal.ts';
import { readSpec } from '../plan/specs/spec.ts';
import type { Caller } from '../workspace/caller.ts';
import { logFailure } from '../workspace/log.ts';
import { digest, readText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { ageFindings } from './decide.ts';
import { readDraft } from './draft.ts';
import { record } from './journal.ts';
import { lossesOf, recordStop } from './losses.ts';
import { stopNotice } from './notices.ts';
import { owns } from './owner.ts';
import type { Handover } from './prompts.ts';
import { planFilesNow } from './restore-plan.ts';
import { baselineOf, readSeal } from './runs.ts';
import { isLoss, type Loop, moveTo, type OpenFinding, type Reason } from './state.ts';
import { addUsage, capReached, type Usage } from './usage.ts';
import { addUserWork } from './user-work.ts';

/** The errors and losses that are open after the plan or the baseline has changed. No command runs, so a broken one stays broken. */
export async function recheck(workspace: Workspace, loop: Loop, seal: Seal, current: Capture): Promise<OpenFinding[]> {
  const { findings } = await inspect(workspace, seal, baselineOf(workspace, loop), current);
  const lost = await lossesOf(workspace, loop, current.tree);
  const sealed = constraintsOf(seal.plan).map(titleOf);
  const kept = loop.findings.filter(
    (finding) =>
      (!isError(finding) && !isLoss(finding)) || (finding.code === 'run' && sealed.includes(finding.invariant ?? '')),
  );
  return ageFindings(loop.findings, [...findings.filter(isError), ...lost, ...kept], loop.iteration + 1, 0);
}

/** A hash of everything that a seal is made from. */
export function planHash(workspace: Workspace, { spec }: Seal): string {
  const settings = settingsFiles(workspace).map((file) =>
    logFailure(workspace, 'read the settings', () => readText(file)),
  );
  return digest(JSON.stringify([planFilesNow(workspace), settings, spec && readSpec(workspace, spec)]));
}

/** Saves a snapshot when the agent stops, so that `resume` does not count later edits as the agent's. */
export async function saveStopSnapshot(workspace: Workspace, loop: Loop, known?: Capture): Promise<Loop> {
  const seal = readSeal(workspace, loop);
  const { plan } = seal;
  const left = known ?? (await capture(workspace, plan, loop.baseline)).capture;
  await recordStop(workspace, loop, left.tree);
  const broken = [...comparePlan(workspace, plan).findings, ...compareSpec(workspace, seal.spec)];
  // Lines that the agent wrote or took back in a turn that was cut short must not pass for the user's edits.
  const intact = broken.length === 0 && !readDraft(workspace, seal);
  return {
    ...loop,
    left: { capture: left, plan: intact ? planHash(workspace, seal) : null },
    goal: goalFingerprint(planFilesNow(workspace).goal),
  };
}

/** As `saveStopSnapshot`, for a turn that was cut short: no command runs, but what it did to the files is on record. */
export async function saveUncheckedStop(workspace: Workspace, loop: Loop): Promise<Loop> {
  const seal = readSeal(workspace, loop);
  const { capture: current } = await capture(workspace, seal.plan, loop.baseline);
  return saveStopSnapshot(workspace, { ...loop, findings: await recheck(workspace, loop, seal, current) }, current);
}

/** The project as the agent left it. Undefined if its host or runner was killed before that could be noted. */
export const stopSnapshotOf = ({ left, inFlight, owner }: Loop): Capture | undefined =>
  left && !(inFlight && owner.runner) ? left.capture : undefined;

/** The project now, and the baseline with all that others have changed since the agent left. That is now the user's work. */
export async function baselineWithUserEdits(workspace: Workspace, loop: Loop) {
  const captured = await capture(workspace, readSeal(workspace, loop).plan, loop.baseline);
  const current = captured.capture;
  const left = stopSnapshotOf(loop) ?? current;
  const joined = await changedPaths(workspace, left, current);
  await addUserWork(workspace, loop, joined, captured);
  return {
    current,
    joined,
    edits: { from: left.tree, to: current.tree },
    baseline: await addEditsToBaseline(workspace, loop.baseline, left, current),
  };
}

/** Runs `wait`, during which the caller's loop runs and its agent does not. What changes meanwhile is the user's. */
export async function whileRunnerWaits(caller: Caller, wait: () => Promise<void>): Promise<void> {
  const { workspace } = caller;
  const isMine = (loop: Loop | undefined): loop is Loop => loop?.state === 'running' && owns(caller, loop);
  await record(workspace, async (loop) =>
    isMine(loop) ? { event: { type: 'settled' }, loop: await saveStopSnapshot(workspace, loop) } : undefined,
  );
  await wait();
  await record(workspace, async (loop) => {
    if (!isMine(loop)) return undefined;
    const { baseline, edits } = await baselineWithUserEdits(workspace, loop);
    return { event: { type: 'waited', edits }, loop: { ...loop, baseline, left: null } };
  });
}

/** Stops a running loop. If its runner was waiting, where it left off is on record already. */
export const stopRunning = (workspace: Workspace, stopped: Loop): Promise<Loop> =>
  stopped.left ? Promise.resolve({ ...stopped, inFlight: false }) : saveUncheckedStop(workspace, stopped);

/** The owner's agent is no longer at work: pauses its loop or, if that was paused meanwhile, notes what it left. */
export async function interrupt(caller: Caller, reason: Reason, detail: string): Promise<Loop | undefined> {
  const { workspace } = caller;
  const step = await record(workspace, async (loop) => {
    if (!loop || !owns(caller, loop)) return undefined;
    if (loop.state === 'running') {
      return { event: { type: 'paused' }, loop: await stopRunning(workspace, moveTo(loop, 'paused', reason, detail)) };
    }
    if (!loop.inFlight) return undefined;
    return { event: { type: 'settled' }, loop: await saveUncheckedStop(workspace, { ...loop, inFlight: false }) };
  });
  return step?.loop;
}

/** Adds to what the caller's loop has used, whatever state it is in by now. `handover` comes with a finished turn. */
export async function spend(caller: Caller, used: Partial<Usage>, handover?: Handover): Promise<void> {
  await record(caller.workspace, (loop) => {
    if (!loop || !owns(caller, loop)) return undefined;
    const turn = handover && {
      handover,
      streaks: { ...loop.streaks, denied: handover.denied.length > 0 ? loop.streaks.denied + 1 : 0 },
    };
    return { event: { type: 'spent' }, loop: { ...loop, ...turn, usage: addUsage(loop.usage, used) } };
  });
}

/** Ends the caller's loop if it has reached a cap between two iterations, and then gives the notice. */
export async function stopAtCap(caller: Caller): Promise<string | undefined> {
  const { workspace } = caller;
  const step = await record(workspace, async (loop) => {
    if (loop?.state !== 'running' || !owns(caller, loop)) return undefined;
    const cap = capReached(loop.usage, readSeal(workspace, loop).settings);
    if (!cap) return undefined;
    return { event: { type: 'paused' }, loop: await stopRunning(workspace, moveTo(loop, 'exhausted', null, cap)) };
  });
  return step && stopNotice(caller, step.loop);
}
