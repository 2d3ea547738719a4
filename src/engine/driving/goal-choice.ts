import { readSeal } from '../../loop/runs.ts';
import type { Loop } from '../../loop/state.ts';
import { archiveGoal, goalFingerprint, goalText, isDisposable, markDisposable } from '../../plan/goal.ts';
import { parseGoal } from '../../plan/parse.ts';
import { planFile } from '../../plan/plan.ts';
import { goalTemplate, setUpPlanMem } from '../../plan/planmem.ts';
import { PROJECT_FILES } from '../../workspace/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { writeFile } from '../../workspace/write.ts';

/** Whether a person wrote or edited this goal, and it is not reached. What a loop's agent added makes it no one's. */
export function isAuthored(workspace: Workspace, goal: string, last: Loop | undefined): boolean {
  const fingerprint = goalFingerprint(goal);
  if (fingerprint === null || isDisposable(goal)) return false;
  return last?.goal !== fingerprint || (last.state !== 'done' && readSeal(workspace, last).authoredGoal);
}

export const goalFromPrompt = (prompt: string): string => markDisposable(goalText(prompt), 'prompt');

/** Makes `next` the project's goal. Returns where the old one went, if it said anything. */
export function installGoal(workspace: Workspace, old: string, next: string): string | undefined {
  const worthKeeping = old !== next && old.trim() !== '' && old !== goalTemplate('');
  const archived = worthKeeping ? archiveGoal(workspace, parseGoal(old, PROJECT_FILES.goal).summary) : undefined;
  if (old !== next) writeFile(planFile(workspace, 'goal'), next);
  setUpPlanMem(workspace, next);
  return archived;
}
