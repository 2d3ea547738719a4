import { attempt } from '../../diagnostics/diagnostic.ts';
import { oneLine, paragraphs } from '../../diagnostics/text.ts';
import { comparePlan } from '../../guard/plan-changes.ts';
import { anchorText, backgroundText, standingText } from '../../loop/anchor.ts';
import { readLoop } from '../../loop/journal.ts';
import { nextStep, stateLabel } from '../../loop/notices.ts';
import { decisionsAfter, decisionsOfLoop, earlierDecisions, waitingDecisions } from '../../loop/own-decisions.ts';
import { continuationText } from '../../loop/prompts.ts';
import { readSeal } from '../../loop/runs.ts';
import { isOver, type Loop } from '../../loop/state.ts';
import { storedStatus } from '../../loop/status.ts';
import { type Decision, readDecisions } from '../../plan/decisions.ts';
import { isDisposable, isReached } from '../../plan/goal.ts';
import { parsePlan, readPlanFiles } from '../../plan/plan.ts';
import type { Seal } from '../../plan/seal.ts';
import { readSpec } from '../../plan/specs/spec.ts';
import { folderOf } from '../../sessions/folders.ts';
import { taskList } from '../../sessions/tasks.ts';
import type { Caller } from '../../workspace/caller.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Reply } from '../events.ts';
import { tasksText } from '../sessions.ts';

/** A log that cannot be read stops no prompt. The start and `status` report it. */
const fromLog = (workspace: Workspace, pick: (log: Decision[]) => Decision[]) =>
  attempt([], () => pick(readDecisions(workspace))) ?? [];

/** What a loop that starts with this seal is told of the log. */
export const firstDecisions = (workspace: Workspace, seal: Seal): Decision[] =>
  fromLog(workspace, (log) => decisionsAfter(log, seal.earlierDecisions));

/** The task, the counter and what is open. */
export function plainPrompt(workspace: Workspace, loop: Loop, news: string[]): string {
  const seal = readSeal(workspace, loop);
  return continuationText(loop, seal, news, seal.spec && readSpec(workspace, seal.spec));
}

/** The full anchor, and then the task. */
export function anchoredPrompt(workspace: Workspace, loop: Loop, news: string[] = []): string {
  const seal = readSeal(workspace, loop);
  const decisions = fromLog(workspace, (log) => decisionsOfLoop(workspace, log, loop));
  const bearings = { plan: comparePlan(workspace, seal.plan).ticked, decisions };
  const tasks = attempt([], () => tasksText(workspace, taskList(folderOf(workspace, loop.owner.id))));
  return paragraphs(anchorText(seal, bearings, loop.said), tasks, plainPrompt(workspace, loop, news));
}

/** For a session that is not at work in a loop: the unreached goal, the invariants and how to resume. */
export function background(caller: Caller): Reply {
  const { workspace } = caller;
  const status = storedStatus(workspace);
  const { state, iteration, maxIterations } = status;
  const files = readPlanFiles(workspace, []);
  const over = state === 'idle' || state === 'done' || state === 'cancelled';
  const goal = isReached(files.goal) || (over && isDisposable(files.goal)) ? '' : files.goal;
  const plan = parsePlan(workspace, { ...files, goal }, []);
  const last = readLoop(workspace);
  const live = last && !isOver(last) ? last : undefined;
  if (live) plan.items.push(...readSeal(workspace, live).plan.items.filter(({ amendment }) => amendment));
  const decisions = fromLog(workspace, (log) => {
    if (live) return decisionsOfLoop(workspace, log, live);
    return over
      ? waitingDecisions(workspace, log, last)
      : decisionsAfter(log, earlierDecisions(workspace, log, last, true));
  });
  const bearings = { plan, decisions };
  if (over) return { context: backgroundText(bearings, undefined) };
  const where = `${stateLabel(status)} after ${iteration} of ${maxIterations} iterations`;
  const next = nextStep(caller, { ...status, state });
  return {
    context: backgroundText(bearings, standingText(where, caller.spell('resume'))),
    notice: next && `SoloBot: "${oneLine(status.prompt ?? '', 80)}" is ${where}. ${next}`,
  };
}
