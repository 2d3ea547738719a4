// What host events do to a loop, and the prompts that answer them.

import { openStore } from '../checkpoints/store.ts';
import { comparePlan } from '../checks/plan-changes.ts';
import { BUILTIN } from '../config/schema.ts';
import { type Diagnostic, formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { clip, lines, oneLine, paragraphs } from '../diagnostics/text.ts';
import { endIteration } from '../loop/end-iteration.ts';
import { readLoop, record, recordIfUnchanged } from '../loop/journal.ts';
import { runCommandsOnceMore } from '../loop/last-run.ts';
import { type Message, markSent, messagesText, undelivered, withDelivered } from '../loop/messages.ts';
import { iterationNotice, nextStep, stateLabel, stopNotice } from '../loop/notices.ts';
import { decisionsAfter, decisionsOfLoop, earlierDecisions, waitingDecisions } from '../loop/own-decisions.ts';
import { activeLoop, owns } from '../loop/owner.ts';
import { interrupt, saveStopSnapshot } from '../loop/pause.ts';
import { logNewDecisions } from '../loop/plan-files.ts';
import {
  anchorText,
  backgroundText,
  changedFilesText,
  continuationText,
  feedbackOf,
  helperText,
  otherLoopText,
} from '../loop/prompts.ts';
import { keepingNotes } from '../loop/restore-plan.ts';
import { readSeal } from '../loop/runs.ts';
import { anchored, isOver, type Loop } from '../loop/state.ts';
import { storedStatus } from '../loop/status.ts';
import { readTags } from '../loop/tags.ts';
import { sealUserWords } from '../loop/user-words.ts';
import { type Decision, readDecisions } from '../plan/decisions.ts';
import { isReached, isReplaceable } from '../plan/goal.ts';
import { parsePlan, readPlanFiles } from '../plan/plan.ts';
import type { Seal } from '../plan/seal.ts';
import { readFullSpec } from '../plan/specs/spec.ts';
import { folderOf } from '../sessions/folders.ts';
import { taskList } from '../sessions/tasks.ts';
import type { Caller } from '../workspace/caller.ts';
import { logFailure, writeLog } from '../workspace/log.ts';
import { withDisplayPaths } from '../workspace/readable.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readContext, updateContext } from './context.ts';
import type { Reply } from './events.ts';
import { tasksText } from './sessions.ts';

/** Null if the log cannot be read. That stops no prompt: the prompt says so, and so do `status` and the log. */
const fromLog = (workspace: Workspace, pick: (log: Decision[]) => Decision[]) =>
  logFailure(workspace, 'read the decision log', () => pick(readDecisions(workspace))) ?? null;

/** What a loop that starts with this seal is told of the log. */
export const firstDecisions = (workspace: Workspace, seal: Seal): Decision[] =>
  fromLog(workspace, (log) => decisionsAfter(log, seal.earlierDecisions)) ?? [];

/** The task, the counter and what is open. */
function plainPrompt(workspace: Workspace, loop: Loop, feedback: string[]): string {
  const seal = readSeal(workspace, loop);
  return continuationText(loop, seal, feedback, seal.spec && readFullSpec(workspace, seal.spec));
}

/** The full anchor, and then the task. */
export function anchoredPrompt(workspace: Workspace, loop: Loop, feedback: string[] = []): string {
  const seal = readSeal(workspace, loop);
  const decisions = fromLog(workspace, (log) => decisionsOfLoop(workspace, log, loop));
  const content = { plan: comparePlan(workspace, seal.plan).ticked, decisions };
  const tasks = logFailure(workspace, 'read the task list', () =>
    tasksText(workspace, taskList(folderOf(workspace, loop.owner.id))),
  );
  return paragraphs(anchorText(seal, content, loop.said), tasks, plainPrompt(workspace, loop, feedback));
}

/** For a session that is not at work in a loop: the unreached goal, the invariants and how to resume. */
export function background(caller: Caller): Reply {
  const { workspace } = caller;
  const problems: Diagnostic[] = [];
  const status = storedStatus(workspace, problems);
  const { state, iteration, maxIterations } = status;
  const files = readPlanFiles(workspace, problems);
  const over = state === 'idle' || state === 'done' || state === 'cancelled';
  const goal = isReached(files.goal) || (over && isReplaceable(files.goal)) ? '' : files.goal;
  const plan = parsePlan(workspace, { ...files, goal }, problems);
  const last = readLoop(workspace);
  const live = last && !isOver(last) ? last : undefined;
  if (live) plan.items.push(...readSeal(workspace, live).plan.items.filter(({ amendment }) => amendment));
  const decisions = fromLog(workspace, (log) => {
    if (live) return decisionsOfLoop(workspace, log, live);
    return over
      ? waitingDecisions(workspace, log, last)
      : decisionsAfter(log, earlierDecisions(workspace, log, last, true));
  });
  const content = { plan, decisions };
  if (problems.length > 0) writeLog(workspace, formatDiagnostics(withDisplayPaths(workspace, problems)));
  if (over) return { context: backgroundText(content, undefined) };
  const where = `${stateLabel(status)} after ${iteration} of ${maxIterations} iterations`;
  const next = nextStep(caller, { ...status, state });
  return {
    context: backgroundText(content, otherLoopText(where, caller.commandName('resume'))),
    notice: next && `SoloBot: "${oneLine(status.prompt ?? '', 80)}" is ${where}. ${next}`,
  };
}

export async function anchor({ workspace }: Caller, agent: string | undefined, loop: Loop): Promise<Reply> {
  if (agent) return { context: helperText(readSeal(workspace, loop).plan) };
  await recordIfUnchanged(workspace, loop, (latest) => ({ event: { type: 'anchored' }, loop: anchored(latest) }));
  return { context: anchoredPrompt(workspace, loop) };
}

export async function countCalls(caller: Caller, agent: string | undefined, more: number): Promise<Reply> {
  const { workspace } = caller;
  const loop = activeLoop(caller);
  if (!loop) return {};
  if (loop.inFlight) {
    // The turn may end with no hook, by Esc or a crash, so the stop snapshot is saved after each of its steps.
    await recordIfUnchanged(workspace, loop, async (latest) => ({
      event: { type: 'settled' },
      loop: await saveStopSnapshot(workspace, latest),
    }));
    return {};
  }
  const context = readContext(caller, agent);
  const calls = (context.epoch === loop.epoch ? context.calls : 0) + more;
  const due = calls >= readSeal(workspace, loop).settings['loop.anchorToolCalls'] || (loop.anchorDue && !agent);
  updateContext(caller, agent, { calls: due ? 0 : calls, epoch: loop.epoch });
  return due ? anchor(caller, agent, loop) : {};
}

/**
 * Gives what the user has said with `say`, and notes it as sent. A prompt begins a turn, so it also repeats what was
 * sent in a turn that never ended. A runner's agent has had its prompt from the runner.
 */
export async function sendMessages(caller: Caller, along: 'prompt' | 'tool-result'): Promise<string | undefined> {
  const due = (loop: Loop | undefined) => {
    if (loop?.state !== 'running' || loop.checking) return [];
    if (along === 'prompt') return owns(caller, loop) ? undelivered(loop) : [];
    return undelivered(loop).filter(({ status }) => status === 'waiting');
  };
  if (due(activeLoop(caller)).length === 0) return undefined;
  let messages: Message[] = [];
  const step = await record(caller.workspace, (loop) => {
    messages = activeLoop(caller) ? due(loop) : [];
    return loop && messages.length > 0 ? { event: { type: 'said' }, loop: markSent(loop, messages) } : undefined;
  });
  return step && messagesText(messages);
}

/** What the user types to a loop's agent is part of every later anchor, and a ban in it is sealed. */
export async function recordUserMessage(caller: Caller, text: string): Promise<Reply> {
  const { workspace, commandName } = caller;
  const isMine = (loop: Loop | undefined): loop is Loop => loop !== undefined && owns(caller, loop) && !isOver(loop);
  if (!text.trim() || !isMine(readLoop(workspace))) return {};
  let banned: string | undefined;
  const step = await record(workspace, async (latest) => {
    if (!isMine(latest)) return undefined;
    const { loop, notice } = await sealUserWords(workspace, latest, text, commandName);
    banned = notice && `SoloBot: ${notice}`;
    // From here on, what a paused loop's agent does is done for the user.
    return { event: { type: 'said' }, loop: { ...withDelivered(loop, 'host', text.trim()), inFlight: false } };
  });
  const loop = step?.loop;
  // A host may drop a turn that was interrupted before its first tool call, and the anchor with it.
  // The message is on its way to the agent, so this anchor must not call it old.
  if (loop?.state === 'running' && readContext(caller).epoch !== loop.epoch)
    return { ...(await anchor(caller, undefined, markSent(loop, loop.said.slice(-1)))), notice: banned };
  const paused = loop?.reason === 'blocked' && nextStep(caller, { ...loop, reason: 'user' });
  return { notice: lines(banned, paused && `SoloBot: the loop stays paused. ${paused}`) };
}

/** The agent has stopped to wait for its subagents. That ends no iteration, but its decisions must not be lost. */
export async function logDecisionsWhileWaiting(caller: Caller, message: string): Promise<undefined> {
  const { workspace } = caller;
  const loop = activeLoop(caller);
  if (loop) await keepingNotes(workspace, () => logNewDecisions(workspace, loop, readTags(message).decision));
}

export async function endSession(caller: Caller, error: string | undefined): Promise<Reply> {
  const loop = activeLoop(caller);
  if (!loop || !owns(caller, loop)) return {};
  // Such a session may have sat idle for days since the pause, and what changed meanwhile is not its work.
  if (loop.inFlight && !loop.owner.runner) return {};
  const how = caller.session?.host === BUILTIN ? 'The agent was stopped.' : 'Its session ended.';
  const left = await (error === undefined
    ? interrupt(caller, 'interrupted', loop.owner.runner ? 'The runner was stopped.' : how)
    : interrupt(caller, 'host-error', `The host could not go on: ${clip(error, 500)}`));
  return left ? { notice: stopNotice(caller, left) } : {};
}

/** The agent has stopped. If the caller owns a running loop, that ends an iteration, whose tree is `checkpoint`. */
export async function finishTurn(
  caller: Caller,
  message: string,
  failure: string | null,
): Promise<Reply & { checkpoint?: string }> {
  const { workspace } = caller;
  const before = readLoop(workspace);
  if (!before || !owns(caller, before)) return {};
  const said = failure === null ? message : '';
  const usedTools = before.owner.runner || readContext(caller).epoch === before.epoch;
  const { entry, stopped } = await endIteration(caller, before, {
    message: said,
    tags: readTags(said),
    failure,
    usedTools,
  });
  if (!entry) return stopped ? { notice: stopNotice(caller, stopped) } : {};
  const { loop, event } = entry;
  // `done` marks the goal as reached after its checkpoint is taken.
  const ended = { notice: iterationNotice(caller, entry), checkpoint: loop.state === 'done' ? undefined : loop.tree };
  if (loop.state !== 'running') {
    const lastRun = await runCommandsOnceMore(caller);
    // The commands may have written files, which makes the checkpoint old.
    return lastRun ? { notice: lines(ended.notice, lastRun) } : ended;
  }
  const feedback = feedbackOf(entry, !event.proof && failure === null && message.includes('<promise>'));
  try {
    // The check has just asked for this very diff, so the store has it.
    if (event.anchor)
      feedback.push(...changedFilesText(await openStore(workspace).changes(loop.baseline.tree, loop.tree)));
    return { continue: (event.anchor ? anchoredPrompt : plainPrompt)(workspace, loop, feedback), ...ended };
  } catch (thrown) {
    // With no prompt the agent stops, and the loop must not read as running.
    await interrupt(caller, 'interrupted', 'SoloBot could not make the next prompt.');
    throw thrown;
  }
}
