import type { Finding } from '../checks/finding.ts';
import { attempt, diagnose, warning } from '../diagnostics/diagnostic.ts';
import { squeeze } from '../diagnostics/text.ts';
import { logDecision, readDecisions } from '../plan/decisions.ts';
import { markReplaceable } from '../plan/goal.ts';
import { planFile } from '../plan/plan.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { editText } from '../workspace/write.ts';
import { decisionsOfLoop } from './own-decisions.ts';
import type { Loop } from './state.ts';

/** The journal says so too. The mark is for other clones, so failing to write it stops nothing. */
export function markReached(workspace: Workspace): void {
  attempt([], () => editText(planFile(workspace, 'goal'), (goal) => markReplaceable(goal, 'reached')));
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

export const unloggedWarning = (thrown: unknown): Finding[] =>
  diagnose(thrown).map(({ message, fix }) => ({
    ...warning('plan-unreadable', `A decision could not be logged. ${message}`, { file: PROJECT_FILES.decisions, fix }),
    invariant: null,
  }));
