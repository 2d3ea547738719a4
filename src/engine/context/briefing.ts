import { openStore } from '../../checkpoints/store.ts';
import { loadConfig } from '../../config/config.ts';
import { type Diagnostic, formatDiagnostics, isError } from '../../diagnostics/diagnostic.ts';
import { attempt } from '../../diagnostics/failure.ts';
import { oneLine, paragraphs } from '../../diagnostics/text.ts';
import { comparePlan } from '../../guard/plan-changes.ts';
import { anchorText, backgroundText, MEMORY_CHANGED, standingText } from '../../loop/anchor.ts';
import { continuationText } from '../../loop/continuation.ts';
import { readSeal } from '../../loop/runs.ts';
import type { Loop } from '../../loop/state.ts';
import { alwaysOn, pathRules } from '../../memory/delivery.ts';
import { loadMemory } from '../../memory/memory.ts';
import { readDecisions } from '../../plan/decisions.ts';
import { isDisposable, isReached } from '../../plan/goal.ts';
import { parsePlan, readPlanFiles } from '../../plan/plan.ts';
import { folderOf } from '../../sessions/folders.ts';
import { taskList } from '../../sessions/tasks.ts';
import { digest } from '../../workspace/digest.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Caller } from '../command.ts';
import type { Reply } from '../events.ts';
import { loopAtWork } from '../ownership.ts';
import { nextStep, stateLabel } from '../views/notices.ts';
import { readable } from '../views/readable.ts';
import { readStatus } from '../views/status.ts';
import { readContext, updateContext } from './contexts.ts';
import { tasksText } from './tasks.ts';
import { keepTold } from './told.ts';

const decisionsOf = (workspace: Workspace) => attempt([], () => readDecisions(workspace)) ?? [];

export function noticeOf(workspace: Workspace, diagnostics: Diagnostic[]): string | undefined {
  const worth = readable(workspace, diagnostics).filter(({ severity }) => severity !== 'info');
  return worth.length > 0 ? `SoloBot:\n${formatDiagnostics(worth.slice(0, 8))}` : undefined;
}

/** The always-on memory, unless this context holds it already. */
export function memoryIfNew(caller: Caller, agent?: string): Reply {
  const { workspace } = caller;
  const { settings, diagnostics } = loadConfig(workspace);
  const memory = loadMemory(workspace, settings);
  const { text, diagnostics: overflow } = alwaysOn(memory, settings);
  const notice = noticeOf(workspace, [...diagnostics.filter(isError), ...memory.diagnostics, ...overflow]);
  const print = text || notice ? digest(text) : null;
  const known = readContext(caller, agent).memory;
  if (print === known) return {};
  updateContext(caller, agent, { memory: print });
  return { context: paragraphs(known !== null && MEMORY_CHANGED, text), notice: agent ? undefined : notice };
}

/** The full anchor, and then the task. */
export function anchoredPrompt(workspace: Workspace, loop: Loop, news: string[] = []): string {
  const seal = readSeal(workspace, loop);
  const bearings = { plan: comparePlan(workspace, seal.plan).ticked, decisions: decisionsOf(workspace) };
  const tasks = attempt([], () => tasksText(workspace, taskList(folderOf(workspace, loop.owner.id))));
  return paragraphs(anchorText(seal, bearings, loop.said), tasks, continuationText(loop, seal, news));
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

/** All that an agent with no memory of the last iteration and no hooks needs: `prompt`, after the memory. */
export async function freshPrompt(caller: Caller, prompt: string): Promise<{ text: string; notice?: string }> {
  const { workspace } = caller;
  const { settings } = loadConfig(workspace);
  const memory = loadMemory(workspace, settings);
  const loop = loopAtWork(caller);
  const changes = loop ? await openStore(workspace).changes(loop.baseline.tree, loop.tree) : [];
  const paths = changes.map(({ path }) => path);
  const parts = [alwaysOn(memory, settings), pathRules(memory, settings, paths, new Set())];
  const text = paragraphs(...parts.map((part) => part.text), prompt);
  keepTold(caller, text);
  return {
    text,
    notice: noticeOf(
      workspace,
      [memory, ...parts].flatMap((part) => part.diagnostics),
    ),
  };
}
