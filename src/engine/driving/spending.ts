import type { Handover } from '../../loop/handover.ts';
import { record } from '../../loop/journal.ts';
import { stopNotice } from '../../loop/notices.ts';
import { owns } from '../../loop/owner.ts';
import { stopRunning } from '../../loop/pause.ts';
import { readSeal } from '../../loop/runs.ts';
import { moveTo } from '../../loop/state.ts';
import { addUsage, capReached, type Usage } from '../../loop/usage.ts';
import type { Caller } from '../../workspace/caller.ts';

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
