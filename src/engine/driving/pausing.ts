import { settingsFiles } from '../../config/config.ts';
import { attempt } from '../../diagnostics/failure.ts';
import { absorbEdits, type Capture, capture, changedPaths } from '../../guard/capture.ts';
import { comparePlan } from '../../guard/plan-changes.ts';
import { compareSpec } from '../../guard/spec-changes.ts';
import { record } from '../../loop/journal.ts';
import { readSeal } from '../../loop/runs.ts';
import { type Loop, moveTo, type Reason } from '../../loop/state.ts';
import { goalFingerprint } from '../../plan/goal.ts';
import { readPlanFiles } from '../../plan/plan.ts';
import type { Seal } from '../../plan/seal.ts';
import { readSpec } from '../../plan/specs/spec.ts';
import { digest } from '../../workspace/digest.ts';
import { readText } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Caller } from '../command.ts';
import { owns } from '../ownership.ts';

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
  const intact = comparePlan(workspace, plan).findings.length + compareSpec(workspace, seal.spec).length === 0;
  return {
    ...loop,
    left: { capture: left, plan: intact ? planPrint(workspace, seal) : null },
    goal: goalFingerprint(readPlanFiles(workspace, []).goal),
  };
}

/** The project now, and the baseline with all that others have changed since the agent left. */
export async function withOthersWork(workspace: Workspace, loop: Loop) {
  const { capture: current } = await capture(workspace, readSeal(workspace, loop).plan, loop.baseline);
  // A runner that died after a pause never noted what its agent did meanwhile.
  const left = loop.left && !(loop.inFlight && loop.owner.runner) ? loop.left.capture : current;
  const joined = await changedPaths(workspace, left, current);
  return {
    current,
    joined,
    baseline: await absorbEdits(workspace, loop.baseline, left, current),
  };
}

/** The owner's agent is no longer at work: pauses its loop or, if that was paused meanwhile, notes what it left. */
export async function interrupt(caller: Caller, reason: Reason, detail: string): Promise<Loop | undefined> {
  const { workspace } = caller;
  const step = await record(workspace, async (loop) => {
    if (!loop || !owns(caller, loop)) return undefined;
    if (loop.state === 'running') {
      return { event: { type: 'paused' }, loop: await leave(workspace, moveTo(loop, 'paused', reason, detail)) };
    }
    if (!loop.inFlight) return undefined;
    return { event: { type: 'settled' }, loop: await leave(workspace, { ...loop, inFlight: false }) };
  });
  return step?.loop;
}
