import { absorbEdits, type Capture, capture, changedPaths } from '../checks/capture.ts';
import { compareSpec } from '../checks/plan-changes.ts';
import { settingsFiles } from '../config/config.ts';
import { attempt } from '../diagnostics/diagnostic.ts';
import { recheck } from '../engine/driving/recheck.ts';
import { comparePlan } from '../guard/plan-changes.ts';
import { goalFingerprint } from '../plan/goal.ts';
import { readPlanFiles } from '../plan/plan.ts';
import type { Seal } from '../plan/seal.ts';
import { readSpec } from '../plan/specs/spec.ts';
import type { Caller } from '../workspace/caller.ts';
import { digest, readText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { record } from './journal.ts';
import { owns } from './owner.ts';
import { readSeal } from './runs.ts';
import { type Loop, moveTo, type Reason } from './state.ts';
import { addUserWork, noteStop } from './user-work.ts';

/** Stands for everything that a seal is made from. */
export function planPrint(workspace: Workspace, { spec }: Seal): string {
  const settings = settingsFiles(workspace).map((file) => attempt([], () => readText(file)));
  return digest(JSON.stringify([readPlanFiles(workspace, []), settings, spec && readSpec(workspace, spec)]));
}

/** Notes the project as the agent leaves it, so that later changes are not laid at its door. */
export async function leave(workspace: Workspace, loop: Loop, known?: Capture): Promise<Loop> {
  const seal = readSeal(workspace, loop);
  const { plan } = seal;
  const left = known ?? (await capture(workspace, plan, loop.baseline)).capture;
  await noteStop(workspace, loop, left.tree);
  const intact = comparePlan(workspace, plan).findings.length + compareSpec(workspace, seal.spec).length === 0;
  return {
    ...loop,
    left: { capture: left, plan: intact ? planPrint(workspace, seal) : null },
    goal: goalFingerprint(readPlanFiles(workspace, []).goal),
  };
}

/** As `leave`, for a turn that was cut short: no command runs, but what it did to the files is on record. */
export async function leaveUnchecked(workspace: Workspace, loop: Loop): Promise<Loop> {
  const seal = readSeal(workspace, loop);
  const { capture: current } = await capture(workspace, seal.plan, loop.baseline);
  return leave(workspace, { ...loop, findings: await recheck(workspace, loop, seal, current) }, current);
}

/** The project as the agent left it. Undefined if its host or runner was killed before that could be noted. */
export const leftBy = ({ left, inFlight, owner }: Loop): Capture | undefined =>
  left && !(inFlight && owner.runner) ? left.capture : undefined;

/** The project now, and the baseline with all that others have changed since the agent left. That is now the user's work. */
export async function withOthersWork(workspace: Workspace, loop: Loop) {
  const captured = await capture(workspace, readSeal(workspace, loop).plan, loop.baseline);
  const current = captured.capture;
  const left = leftBy(loop) ?? current;
  const joined = await changedPaths(workspace, left, current);
  await addUserWork(workspace, loop, joined, captured);
  return {
    current,
    joined,
    edits: { from: left.tree, to: current.tree },
    baseline: await absorbEdits(workspace, loop.baseline, left, current),
  };
}

/** Runs `wait`, during which the caller's loop runs and its agent does not. What changes meanwhile is the user's. */
export async function whileAgentRests(caller: Caller, wait: () => Promise<void>): Promise<void> {
  const { workspace } = caller;
  const isMine = (loop: Loop | undefined): loop is Loop => loop?.state === 'running' && owns(caller, loop);
  await record(workspace, async (loop) =>
    isMine(loop) ? { event: { type: 'settled' }, loop: await leave(workspace, loop) } : undefined,
  );
  await wait();
  await record(workspace, async (loop) => {
    if (!isMine(loop)) return undefined;
    const { baseline, edits } = await withOthersWork(workspace, loop);
    return { event: { type: 'waited', edits }, loop: { ...loop, baseline, left: null } };
  });
}

/** Stops a running loop. If its agent was resting, where it left off is on record already. */
export const stopRunning = (workspace: Workspace, stopped: Loop): Promise<Loop> =>
  stopped.left ? Promise.resolve({ ...stopped, inFlight: false }) : leaveUnchecked(workspace, stopped);

/** The owner's agent is no longer at work: pauses its loop or, if that was paused meanwhile, notes what it left. */
export async function interrupt(caller: Caller, reason: Reason, detail: string): Promise<Loop | undefined> {
  const { workspace } = caller;
  const step = await record(workspace, async (loop) => {
    if (!loop || !owns(caller, loop)) return undefined;
    if (loop.state === 'running') {
      return { event: { type: 'paused' }, loop: await stopRunning(workspace, moveTo(loop, 'paused', reason, detail)) };
    }
    if (!loop.inFlight) return undefined;
    return { event: { type: 'settled' }, loop: await leaveUnchecked(workspace, { ...loop, inFlight: false }) };
  });
  return step?.loop;
}
