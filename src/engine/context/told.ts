import { attempt } from '../../diagnostics/diagnostic.ts';
import { loopAtWork } from '../../loop/owner.ts';
import { recordTold } from '../../loop/runs.ts';
import type { Caller } from '../../workspace/caller.ts';

/** Keeps what a loop's agent is told, for `report --iteration`. A failure here must not keep it from the agent. */
export function keepTold(caller: Caller, text: string): void {
  attempt([], () => {
    const loop = text ? loopAtWork(caller) : undefined;
    if (loop) recordTold(caller.workspace, loop, text);
  });
}
