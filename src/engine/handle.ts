import { redactor } from '../config/redact.ts';
import { diagnose, formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { lines, paragraphs } from '../diagnostics/text.ts';
import { newlyLostNotices } from '../loop/lost-notices.ts';
import { activeLoop, owns } from '../loop/owner.ts';
import { TAKEN_OVER } from '../loop/prompts.ts';
import { readSeal } from '../loop/runs.ts';
import type { Loop } from '../loop/state.ts';
import { refreshCode } from '../memory/code.ts';
import { readingOnce } from '../memory/load.ts';
import type { Caller } from '../workspace/caller.ts';
import { logFailure } from '../workspace/log.ts';
import { withDisplayPaths } from '../workspace/readable.ts';
import { EMPTY_CONTEXT, logPrompt, pruneContexts, readContext, recordHookActivity, updateContext } from './context.ts';
import type { HostEvent, Reply } from './events.ts';
import { guardCall } from './guard.ts';
import {
  anchor,
  background,
  countCalls,
  endSession,
  finishTurn,
  logDecisionsWhileWaiting,
  recordUserMessage,
  sendMessages,
} from './loop.ts';
import { maskEvent, maskProgress } from './masking.ts';
import { deliverRules, memoryIfNew, notesIfNew } from './memory.ts';
import { checkTurn, startTurn } from './rules.ts';
import {
  editedTasks,
  listFor,
  markSeen,
  mirrorTasks,
  pruneOldSessions,
  recordAnswer,
  recordPrompt,
  recordUserEdits,
  tasksText,
} from './sessions.ts';
import { settleAsked } from './turn.ts';

type Event<Type extends HostEvent['type']> = HostEvent & { type: Type };

/** A reply, with the project's tree if a step has captured it. */
type Answer = Reply & { checkpoint?: string };

/** One step of the answer to an event. `soFar` is what the steps before it have answered. */
type Handler<Given> = (caller: Caller, event: Given, soFar: Answer) => Answer | undefined | Promise<Answer | undefined>;

const HANDLERS: { [Type in HostEvent['type']]: Handler<Event<Type>>[] } = {
  start: [
    resetContext,
    refreshCodeFile,
    sendMemoryAtStart,
    sendImportantNotes,
    sendNotesOnTask,
    sendAnchorOrPlan,
    markTasksSeen,
    pruneOldState,
  ],
  prompt: [
    endToolBatchAndTurn,
    sendMemory,
    sendNotes,
    sendEditedTasks,
    saveMessageForAnchors,
    sendUnreadMessages,
    savePrompt,
    (caller) => startTurn(caller),
    saveUserEdits,
  ],
  tool: [refuseIfTakenOver, refuseBreakingCall, sendPathRules],
  'tools-done': [
    endToolBatch,
    (caller, { agent }) => settleAsked(caller, agent),
    sendEditedTasks,
    (caller, { agent, calls }) => countCalls(caller, agent, calls),
    (caller, event) => (event.repeats ? undefined : sendNewMessages(caller, event)),
  ],
  'tool-result': [sendNewMessages],
  tasks: [saveHostTasks],
  waiting: [(caller, { message }) => logDecisionsWhileWaiting(caller, message)],
  stop: [
    endToolBatchAndTurn,
    checkRules,
    endTurn,
    inContinuation(sendMemory),
    inContinuation(sendEditedTasks),
    inContinuation(sendUnreadMessages),
    saveAnswer,
    tellOfLostNotices,
  ],
  end: [(caller, { error }) => endSession(caller, error), tellOfLostNotices],
};

/** Answers a host's event. Never throws: an error becomes a notice, so it traps no session and never reads as done. */
export const handle = (caller: Caller, event: HostEvent): Promise<Reply> =>
  event.type === 'tool' ? readingOnce(caller.workspace, () => runHandlers(caller, event)) : runHandlers(caller, event);

async function runHandlers(given: Caller, sent: HostEvent): Promise<Reply> {
  const mask = redactor(given.workspace);
  const [caller, event] = [maskProgress(mask, given), maskEvent(mask, sent)];
  const reply: Reply = {};
  let checkpoint: string | undefined;
  // The memory must arrive even if the loop's state is damaged, so a handler that fails stops no other.
  for (const handler of HANDLERS[event.type] as Handler<HostEvent>[]) {
    const answer = await Promise.resolve()
      .then(() => handler(caller, event, { ...reply, checkpoint }))
      .catch(
        (thrown): Answer => ({
          notice: `SoloBot:\n${formatDiagnostics(withDisplayPaths(caller.workspace, diagnose(thrown)))}`,
        }),
      );
    checkpoint ??= answer?.checkpoint;
    for (const key of ['context', 'deny', 'ask', 'continue', 'notice'] as const) {
      if (answer?.[key]) reply[key] = (key === 'notice' ? lines : paragraphs)(reply[key], mask(answer[key]));
    }
  }
  // A refusal makes the question needless. It comes again with the next try.
  if (reply.deny) delete reply.ask;
  if (!event.agent && !caller.session?.runner) logPrompt(caller, paragraphs(reply.context, reply.deny, reply.continue));
  return reply;
}

/** A resumed conversation still holds what it was sent. */
function resetContext(caller: Caller, { agent, reason }: Event<'start'>): undefined {
  if (reason !== 'resume') updateContext(caller, agent, EMPTY_CONTEXT);
}

function refreshCodeFile({ workspace }: Caller, { agent }: Event<'start'>): undefined {
  if (!agent) refreshCode(workspace);
}

/** Undefined too if the journal is damaged, which `sendAnchorOrPlan` reports. */
const loopIfReadable = (caller: Caller) => logFailure(caller.workspace, 'read the loop', () => activeLoop(caller));

/** The prompt of `solobot run` holds the memory, the notes and the anchor already. */
const isPromptedByRunner = (caller: Caller, { agent, reason }: Event<'start'>, loop: Loop | undefined): boolean =>
  loop !== undefined && !owns(caller, loop) && reason === 'new' && !agent;

/** The runner's prompt already holds the memory, so there it is only marked as sent. */
function sendMemoryAtStart(caller: Caller, event: Event<'start'>) {
  const reply = memoryIfNew(caller, event.agent);
  return isPromptedByRunner(caller, event, loopIfReadable(caller)) ? undefined : reply;
}

async function sendImportantNotes(caller: Caller, event: Event<'start'>) {
  const reply = await notesIfNew(caller, event.agent, '');
  return isPromptedByRunner(caller, event, loopIfReadable(caller)) ? undefined : reply;
}

async function sendNotesOnTask(caller: Caller, event: Event<'start'>) {
  const loop = loopIfReadable(caller);
  const reply = loop && (await notesIfNew(caller, event.agent, readSeal(caller.workspace, loop).prompt));
  return isPromptedByRunner(caller, event, loop) ? undefined : reply;
}

function sendAnchorOrPlan(caller: Caller, event: Event<'start'>) {
  const loop = activeLoop(caller);
  if (loop) return isPromptedByRunner(caller, event, loop) ? undefined : anchor(caller, event.agent, loop);
  if (event.agent) return undefined;
  const { context, notice } = background(caller);
  return { context: paragraphs(context, tasksText(caller.workspace, listFor(caller, undefined))), notice };
}

function markTasksSeen(caller: Caller, { agent }: Event<'start'>): undefined {
  logFailure(caller.workspace, 'read the task list', () => markSeen(caller, agent, listFor(caller, agent)));
}

async function pruneOldState(caller: Caller, { agent }: Event<'start'>): Promise<undefined> {
  if (agent) return;
  recordHookActivity(caller);
  pruneContexts(caller.workspace);
  await pruneOldSessions(caller);
}

/** The model has now read the rules that came with its last tool calls. */
function endToolBatch(caller: Caller, { agent }: HostEvent): undefined {
  updateContext(caller, agent, { unread: [] });
}

/** A session that lost its loop to another is refused tools only for the rest of that turn. */
function endToolBatchAndTurn(caller: Caller, { agent }: HostEvent): undefined {
  updateContext(caller, agent, { unread: [], displaced: false });
}

function sendMemory(caller: Caller, { agent }: HostEvent) {
  return memoryIfNew(caller, agent);
}

function sendNotes(caller: Caller, { text }: Event<'prompt'>) {
  return notesIfNew(caller, undefined, text);
}

function sendEditedTasks(caller: Caller, { agent }: HostEvent) {
  return editedTasks(caller, agent);
}

function saveMessageForAnchors(caller: Caller, { text }: Event<'prompt'>) {
  return recordUserMessage(caller, text);
}

async function sendNewMessages(caller: Caller, { agent }: HostEvent) {
  return { context: agent ? undefined : await sendMessages(caller, 'tool-result') };
}

async function sendUnreadMessages(caller: Caller, { agent }: HostEvent) {
  return { context: agent ? undefined : await sendMessages(caller, 'prompt') };
}

function savePrompt(caller: Caller, { text }: Event<'prompt'>): undefined {
  recordPrompt(caller, text);
}

function saveUserEdits(caller: Caller, _: Event<'prompt'>, { checkpoint }: Answer) {
  return recordUserEdits(caller, checkpoint);
}

function refuseIfTakenOver(caller: Caller) {
  return readContext(caller).displaced && !activeLoop(caller) ? { deny: TAKEN_OVER } : undefined;
}

function refuseBreakingCall(caller: Caller, call: Event<'tool'>, { deny }: Answer) {
  return deny ? undefined : guardCall(caller, call);
}

function sendPathRules(caller: Caller, { agent, touches }: Event<'tool'>, { deny }: Answer) {
  return deny ? undefined : deliverRules(caller, agent, touches);
}

async function saveHostTasks(caller: Caller, { agent, tasks, whole }: Event<'tasks'>): Promise<undefined> {
  await mirrorTasks(caller, agent, tasks, whole);
}

function checkRules(caller: Caller, { failure }: Event<'stop'>) {
  return checkTurn(caller, failure !== undefined);
}

function endTurn(caller: Caller, { message, failure }: Event<'stop'>) {
  return finishTurn(caller, message, failure ?? null);
}

/** At a stop, the model reads only the continuation. A runner makes a whole new prompt, which has all of this. */
function inContinuation(send: (caller: Caller, event: HostEvent) => Reply | Promise<Reply>): Handler<HostEvent> {
  return async (caller, event, soFar) => {
    if (!soFar.continue || caller.session?.runner) return undefined;
    const { context, notice } = await send(caller, event);
    return { continue: context, notice };
  };
}

function tellOfLostNotices({ workspace }: Caller) {
  return { notice: formatDiagnostics(withDisplayPaths(workspace, newlyLostNotices(workspace))) };
}

function saveAnswer(caller: Caller, { message }: Event<'stop'>, { checkpoint }: Answer) {
  return recordAnswer(caller, message, checkpoint);
}
