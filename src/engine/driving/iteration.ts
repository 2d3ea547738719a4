import { located } from '../../diagnostics/diagnostic.ts';
import { attempt, diagnose } from '../../diagnostics/failure.ts';
import { newsOf } from '../../loop/continuation.ts';
import { decide } from '../../loop/decide.ts';
import { isUnchanged, readLoop, record, recordIfUnchanged, whileLoop } from '../../loop/journal.ts';
import { keepTasks, readSeal } from '../../loop/runs.ts';
import type { Loop } from '../../loop/state.ts';
import { readTags } from '../../loop/tags.ts';
import { markDisposable } from '../../plan/goal.ts';
import { planFile } from '../../plan/plan.ts';
import { markProcess } from '../../process/alive.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { editText } from '../../workspace/write.ts';
import type { Caller } from '../command.ts';
import { anchoredPrompt, plainPrompt } from '../context/briefing.ts';
import { readContext } from '../context/contexts.ts';
import type { Reply } from '../events.ts';
import { owns } from '../ownership.ts';
import { iterationNotice, stopNotice } from '../views/notices.ts';
import { type Ending, logNewDecisions, observe } from './observe.ts';
import { interrupt, leave } from './pausing.ts';

/** The agent has stopped. If the caller owns a running loop, that ends an iteration. */
export async function endIteration(caller: Caller, message: string, failure: string | null): Promise<Reply> {
  const { workspace } = caller;
  const before = readLoop(workspace);
  if (!before || !owns(caller, before)) return {};
  const tags = readTags(failure === null ? message : '');
  const usedTools = before.owner.runner || readContext(caller).epoch === before.epoch;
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
      const step = await check(caller, begun.loop, { tags, failure, usedTools });
      if (!step) continue;
      const { loop, event } = step;
      const notice = iterationNotice(caller, step);
      if (loop.state !== 'running') return { notice };
      const news = newsOf(event, !event.proof && failure === null && message.includes('<promise>'));
      return { continue: (event.anchor ? anchoredPrompt : plainPrompt)(workspace, loop, news), notice };
    }
  } catch (thrown) {
    await interrupt(caller, 'interrupted', `SoloBot could not check it. ${diagnose(thrown).map(located).join(' ')}`);
    throw thrown;
  }
  if (readLoop(workspace)?.inFlight) await logNewDecisions(workspace, before, tags.decision);
  const stopped = await interrupt(caller, 'interrupted', 'A check was stopped before it finished.');
  return stopped ? { notice: stopNotice(caller, stopped) } : {};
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
