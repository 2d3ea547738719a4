// What SoloBot itself writes in the project at the end of an iteration.

import type { Finding } from '../checks/finding.ts';
import { diagnose, warning } from '../diagnostics/diagnostic.ts';
import { squeeze } from '../diagnostics/text.ts';
import { refreshCode } from '../memory/code.ts';
import { logDecision, readDecisions } from '../plan/decisions.ts';
import { markReplaceable } from '../plan/goal.ts';
import { planFile } from '../plan/plan.ts';
import type { LoopDeps } from '../proof/commands.ts';
import { logFailure } from '../workspace/log.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { editText } from '../workspace/write.ts';
import { decisionsOfLoop } from './own-decisions.ts';
import { keepLatestNotes, restoreCleanedPlan, restoreRevertedPlan } from './restore-plan.ts';
import type { Loop } from './state.ts';

/** Restores the plan files that git removed or reverted, logs the turn's decisions and refreshes CODE.md. Gives warnings for the agent. */
export async function updatePlanFiles(
  { workspace, seal }: LoopDeps,
  loop: Loop,
  decisions: string[],
): Promise<Finding[]> {
  const cleaned = await restoreCleanedPlan(workspace, loop, seal);
  const reverted = await restoreRevertedPlan(workspace, loop, seal);
  const unlogged = await logNewDecisions(workspace, loop, decisions).then(() => [], unloggedWarning);
  keepLatestNotes(workspace, loop);
  logFailure(workspace, 'refresh CODE.md', () => refreshCode(workspace));
  return [...cleaned, ...reverted, ...unlogged];
}

/** The journal says so too. The mark is for other clones, so failing to write it stops nothing. */
export function markReached(workspace: Workspace): void {
  logFailure(workspace, 'mark the goal as reached', () =>
    editText(planFile(workspace, 'goal'), (goal) => markReplaceable(goal, 'reached')),
  );
}

/** Saying a decision again is no new decision, and so no progress. */
export async function logNewDecisions(workspace: Workspace, loop: Loop, decisions: string[]): Promise<void> {
  if (decisions.length === 0) return;
  const own = decisionsOfLoop(workspace, readDecisions(workspace), loop);
  const known = new Set(['', ...own.map(({ text }) => squeeze(text))]);
  for (const text of decisions) {
    if (!known.has(squeeze(text))) await logDecision(workspace, text);
    known.add(squeeze(text));
  }
}

const unloggedWarning = (thrown: unknown): Finding[] =>
  diagnose(thrown).map(({ message, fix }) => ({
    ...warning('plan-unreadable', `A decision could not be logged. ${message}`, { file: PROJECT_FILES.decisions, fix }),
    invariant: null,
  }));
