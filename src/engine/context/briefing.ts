import { attempt } from '../../diagnostics/failure.ts';
import { oneLine, paragraphs } from '../../diagnostics/text.ts';
import { comparePlan } from '../../guard/plan-changes.ts';
import { anchorText, backgroundText, standingText } from '../../loop/anchor.ts';
import { continuationText } from '../../loop/continuation.ts';
import { readSeal } from '../../loop/runs.ts';
import type { Loop } from '../../loop/state.ts';
import { readDecisions } from '../../plan/decisions.ts';
import { isDisposable, isReached } from '../../plan/goal.ts';
import { parsePlan, readPlanFiles } from '../../plan/plan.ts';
import { readSpec } from '../../plan/specs/spec.ts';
import { folderOf } from '../../sessions/folders.ts';
import { taskList } from '../../sessions/tasks.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Caller } from '../command.ts';
import type { Reply } from '../events.ts';
import { nextStep, stateLabel } from '../views/notices.ts';
import { readStatus } from '../views/status.ts';
import { tasksText } from './tasks.ts';

const decisionsOf = (workspace: Workspace) => attempt([], () => readDecisions(workspace)) ?? [];

/** The task, the counter and what is open. */
export function plainPrompt(workspace: Workspace, loop: Loop, news: string[]): string {
  const seal = readSeal(workspace, loop);
  return continuationText(loop, seal, news, seal.spec && readSpec(workspace, seal.spec));
}

/** The full anchor, and then the task. */
export function anchoredPrompt(workspace: Workspace, loop: Loop, news: string[] = []): string {
  const seal = readSeal(workspace, loop);
  const bearings = { plan: comparePlan(workspace, seal.plan).ticked, decisions: decisionsOf(workspace) };
  const tasks = attempt([], () => tasksText(workspace, taskList(folderOf(workspace, loop.owner.id))));
  return paragraphs(anchorText(seal, bearings, loop.said), tasks, plainPrompt(workspace, loop, news));
}

/** For a session that is not at work in a loop: the unreached goal, the invariants and how to resume. */
export function background(caller: Caller): Reply {
  const { workspace } = caller;
  const status = readStatus(workspace);
  const { state, iteration, maxIterations } = status;
  const files = readPlanFiles(workspace, []);
  const over = state === 'idle' || state === 'done' || state === 'cancelled';
  const goal = isReached(files.goal) || (over && isDisposable(files.goal)) ? '' : files.goal;
  const bearings = { plan: parsePlan(workspace, { ...files, goal }, []), decisions: decisionsOf(workspace) };
  if (over) return { context: backgroundText(bearings, undefined) };
  const where = `${stateLabel(status)} after ${iteration} of ${maxIterations} iterations`;
  const next = nextStep(caller, { ...status, state });
  return {
    context: backgroundText(bearings, standingText(where, caller.spell('resume'))),
    notice: next && `SoloBot: "${oneLine(status.prompt ?? '', 80)}" is ${where}. ${next}`,
  };
}
