import { attempt, diagnose, located } from '../../diagnostics/diagnostic.ts';
import { decide } from '../../loop/decide.ts';
import { type Ending, logNewDecisions, observe } from '../../loop/end-iteration.ts';
import { isUnchanged, readLoop, record, recordIfUnchanged, whileLoop } from '../../loop/journal.ts';
import { owns } from '../../loop/owner.ts';
import { interrupt, leave } from '../../loop/pause.ts';
import { keepTasks, readSeal } from '../../loop/runs.ts';
import type { IterationEnd, Loop, Step } from '../../loop/state.ts';
import { markDisposable } from '../../plan/goal.ts';
import { planFile } from '../../plan/plan.ts';
import { markProcess } from '../../process/alive.ts';
import type { Caller } from '../../workspace/caller.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { editText } from '../../workspace/write.ts';

/** Ends an iteration of the caller's loop. Gives its journal entry or, if the check was stopped, the paused loop. */
export async function endIteration(
  caller: Caller,
  before: Loop,
  ending: Ending,
): Promise<{ step?: Step<IterationEnd>; stopped?: Loop }> {
  const { workspace } = caller;
  // A pause lets the turn finish, so that turn is checked. A pause during the check stops it.
  const isDue = (loop: Loop) => loop.state === 'running' || (before.inFlight && loop.inFlight);
  try {
    // An amendment during the check voids it and leaves the loop running, so the check begins again.
    while (!caller.signal?.aborted) {
      const begun = await record(workspace, (loop) =>
        loop && isDue(loop) && owns(caller, loop)
          ? { event: { type: 'checking' }, loop: { ...loop, checking: markProcess() } }
          : undefined,
      );
      if (!begun) break;
      const step = await check(caller, begun.loop, ending);
      if (step) return { step };
    }
  } catch (thrown) {
    await interrupt(caller, 'interrupted', `SoloBot could not check it. ${diagnose(thrown).map(located).join(' ')}`);
    throw thrown;
  }
  if (readLoop(workspace)?.inFlight) await logNewDecisions(workspace, before, ending.tags.decision);
  return { stopped: await interrupt(caller, 'interrupted', 'A check was stopped before it finished.') };
}

/** Observes unlocked, and decides under the lock. Undefined if the loop changed meanwhile. */
async function check(caller: Caller, begun: Loop, ending: Ending) {
  const { workspace, progress } = caller;
  const seal = readSeal(workspace, begun);
  const { seen, current, moved, tasks } = await whileLoop(
    workspace,
    (loop) => isUnchanged(loop, begun),
    caller.signal,
    (signal) => observe({ workspace, seal, signal, progress }, begun, ending),
  );
  if (caller.signal?.aborted) return undefined;
  return recordIfUnchanged(workspace, begun, async (latest) => {
    const { event, loop } = decide({ ...latest, ...moved, inFlight: false }, seal.settings, seen);
    keepTasks(workspace, loop.run, String(loop.iteration), tasks);
    if (loop.state === 'done') markReached(workspace);
    return { event, loop: loop.state === 'running' ? loop : await leave(workspace, loop, current) };
  });
}

/** The journal says so too. The mark is for other clones, so failing to write it stops nothing. */
export function markReached(workspace: Workspace): void {
  attempt([], () => editText(planFile(workspace, 'goal'), (goal) => markDisposable(goal, 'reached')));
}
