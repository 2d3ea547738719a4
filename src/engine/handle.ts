import { redactor } from '../config/redact.ts';
import { attempt, diagnose, formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { lines, paragraphs } from '../diagnostics/text.ts';
import { readLoop } from '../loop/journal.ts';
import { loopAtWork, owns } from '../loop/owner.ts';
import { TAKEN_OVER } from '../loop/prompts.ts';
import { readSeal } from '../loop/runs.ts';
import { refreshCode } from '../memory/code.ts';
import type { Caller } from '../workspace/caller.ts';
import { readable } from '../workspace/readable.ts';
import { EMPTY_CONTEXT, logPrompt, noteActivity, pruneContexts, readContext, updateContext } from './context.ts';
import type { HostEvent, Reply } from './events.ts';
import {
  anchor,
  background,
  countCalls,
  endSession,
  finishTurn,
  logDecisionsWhileWaiting,
  recordUserMessage,
} from './loop.ts';
import { maskEvent, maskProgress } from './masking.ts';
import { deliverRules, guardEdits, memoryIfNew, notesIfNew } from './memory.ts';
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

/** Answers a host's event. Never throws: a fault becomes a notice, so it traps no session and never reads as done. */
export async function handle(caller: Caller, event: HostEvent): Promise<Reply> {
  const mask = redactor(caller.workspace);
  const reply: Reply = {};
  // The memory must arrive even if the loop's state is damaged, so each part stands or falls alone.
  for (const part of partsOf(maskProgress(mask, caller), maskEvent(mask, event))) {
    const next = await Promise.resolve(reply)
      .then(part)
      .catch(
        (thrown): Reply => ({ notice: `SoloBot:\n${formatDiagnostics(readable(caller.workspace, diagnose(thrown)))}` }),
      );
    for (const key of ['context', 'deny', 'continue', 'notice'] as const) {
      if (next?.[key]) reply[key] = (key === 'notice' ? lines : paragraphs)(reply[key], mask(next[key]));
    }
  }
  if (!event.agent && !caller.session?.runner) logPrompt(caller, paragraphs(reply.context, reply.deny, reply.continue));
  return reply;
}

type Part = (soFar: Reply) => Reply | undefined | Promise<Reply | undefined>;

function partsOf(caller: Caller, event: HostEvent): Part[] {
  const { workspace } = caller;
  const { agent } = event;
  const memory = () => memoryIfNew(caller, agent);
  const tasks = () => editedTasks(caller, agent);
  const turnOver = () => void updateContext(caller, agent, { unread: [], displaced: false });
  const inContinuation =
    (feedback: () => Reply): Part =>
    (soFar) => {
      const { context, notice } = soFar.continue && !caller.session?.runner ? feedback() : ({} as Reply);
      return { continue: context, notice };
    };

  switch (event.type) {
    case 'start':
      return startParts(caller, event);
    case 'prompt':
      return [
        turnOver,
        memory,
        () => notesIfNew(caller, undefined, event.text),
        tasks,
        () => recordUserMessage(caller, event.text),
        () => void recordPrompt(caller, event.text),
        () => recordUserEdits(caller),
      ];
    case 'tool':
      return [
        () =>
          readContext(caller).displaced && !loopAtWork(caller) ? { deny: TAKEN_OVER } : guardEdits(caller, event.edits),
        ({ deny }) => (deny ? {} : deliverRules(caller, agent, event.touches)),
      ];
    case 'tools-done':
      return [
        () => void updateContext(caller, agent, { unread: [] }),
        tasks,
        () => countCalls(caller, agent, event.calls),
      ];
    case 'tasks':
      return [async () => void (await mirrorTasks(caller, agent, event.tasks, event.whole))];
    case 'waiting':
      return [() => logDecisionsWhileWaiting(caller, event.message)];
    case 'stop':
      return [
        turnOver,
        () => finishTurn(caller, event.message, event.failure ?? null),
        inContinuation(memory),
        inContinuation(tasks),
        (soFar) => recordAnswer(caller, event.message, soFar.continue ? readLoop(workspace)?.tree : undefined),
      ];
    case 'end':
      return [() => endSession(caller, event.error)];
  }
}

function startParts(caller: Caller, { agent, reason }: HostEvent & { type: 'start' }): Part[] {
  const loop = attempt([], () => loopAtWork(caller));
  // The runner's prompt holds the memory and the anchor already.
  const briefed = loop !== undefined && !owns(caller, loop) && reason === 'new' && !agent;
  const unlessBriefed =
    (part: Part): Part =>
    async (soFar) => {
      const reply = await part(soFar);
      return briefed ? undefined : reply;
    };
  return [
    () => void (reason === 'resume' || updateContext(caller, agent, EMPTY_CONTEXT)),
    () => void (agent || refreshCode(caller.workspace)),
    unlessBriefed(() => memoryIfNew(caller, agent)),
    unlessBriefed(() => notesIfNew(caller, agent, '')),
    unlessBriefed(() => loop && notesIfNew(caller, agent, readSeal(caller.workspace, loop).prompt)),
    () => (briefed ? undefined : loop ? anchor(caller, agent, loop) : agent ? undefined : outsideLoop(caller)),
    () => void attempt([], () => markSeen(caller, agent, listFor(caller, agent))),
    () => (agent ? undefined : tidyUp(caller)),
  ];
}

function outsideLoop(caller: Caller): Reply {
  const { context, notice } = background(caller);
  return { context: paragraphs(context, tasksText(caller.workspace, listFor(caller, undefined))), notice };
}

async function tidyUp(caller: Caller): Promise<undefined> {
  noteActivity(caller);
  pruneContexts(caller.workspace);
  await pruneOldSessions(caller);
}
