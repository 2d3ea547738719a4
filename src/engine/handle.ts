import { formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { attempt, diagnose } from '../diagnostics/failure.ts';
import { clip, lines, paragraphs } from '../diagnostics/text.ts';
import { helperText } from '../loop/anchor.ts';
import { readLoop, record, recordIfUnchanged } from '../loop/journal.ts';
import { readSeal } from '../loop/runs.ts';
import { anchored, isOver, type Loop } from '../loop/state.ts';
import type { Caller } from './command.ts';
import { noteActivity } from './context/activity.ts';
import { anchoredPrompt, background, memoryIfNew } from './context/briefing.ts';
import { EMPTY_CONTEXT, pruneContexts, readContext, updateContext } from './context/contexts.ts';
import { pruneOldSessions, recordAnswer, recordPrompt } from './context/recording.ts';
import { editedTasks, listFor, markSeen, mirrorTasks, tasksText } from './context/tasks.ts';
import { keepTold } from './context/told.ts';
import { deliverRules, guardEdits } from './context/tool-call.ts';
import { endIteration } from './driving/iteration.ts';
import { interrupt } from './driving/pausing.ts';
import type { HostEvent, Reply } from './events.ts';
import { loopAtWork, owns } from './ownership.ts';
import { nextStep, stopNotice } from './views/notices.ts';
import { readable } from './views/readable.ts';

const KEPT_SAYINGS = 5;

/** Answers a host's event. Never throws: a fault becomes a notice, so it traps no session and never reads as done. */
export async function handle(caller: Caller, event: HostEvent): Promise<Reply> {
  const reply: Reply = {};
  // The memory must arrive even if the loop's state is damaged, so each part stands or falls alone.
  for (const part of partsOf(caller, event)) {
    const next = await Promise.resolve()
      .then(() => part(reply))
      .catch((thrown): Reply => {
        return { notice: `SoloBot:\n${formatDiagnostics(readable(caller.workspace, diagnose(thrown)))}` };
      });
    for (const key of ['context', 'deny', 'continue', 'notice'] as const) {
      if (next?.[key]) reply[key] = (key === 'notice' ? lines : paragraphs)(reply[key], next[key]);
    }
  }
  if (!event.agent && !caller.session?.runner) keepTold(caller, paragraphs(reply.context, reply.deny, reply.continue));
  return reply;
}

type Part = (soFar: Reply) => Reply | undefined | Promise<Reply | undefined>;

function partsOf(caller: Caller, event: HostEvent): Part[] {
  const { agent } = event;
  const markRead = () => void updateContext(caller, agent, { unread: [] });
  const memory = () => memoryIfNew(caller, agent);
  const tasks = () => editedTasks(caller, agent);
  switch (event.type) {
    case 'start':
      return [
        () => void (event.reason === 'resume' || updateContext(caller, agent, EMPTY_CONTEXT)),
        memory,
        () => reorient(caller, agent),
        () => void attempt([], () => markSeen(caller, agent, listFor(caller, agent))),
        () => (agent ? undefined : tidyUp(caller)),
      ];
    case 'prompt':
      return [markRead, memory, tasks, () => hear(caller, event.text), () => void recordPrompt(caller, event.text)];
    case 'tool':
      return [
        () => guardEdits(caller, event.edits),
        ({ deny }) => (deny ? {} : deliverRules(caller, agent, event.touches)),
      ];
    case 'tools-done':
      return [markRead, tasks, () => countCalls(caller, agent, event.calls)];
    case 'tasks':
      return [() => void mirrorTasks(caller, agent, event.tasks, event.whole)];
    case 'stop':
      return [
        () => endIteration(caller, event.message, event.failure ?? null),
        ...[memory, tasks].map(
          (news) => (soFar: Reply) => (soFar.continue && !caller.session?.runner ? asContinuation(news()) : {}),
        ),
        (soFar) => recordAnswer(caller, event.message, soFar.continue ? readLoop(caller.workspace)?.tree : undefined),
      ];
    case 'end':
      return [() => leaveLoop(caller, event.error)];
  }
}

const asContinuation = ({ context, notice }: Reply): Reply => ({ continue: context, notice });

/** What a context that is new, or has lost its past, must know of the plan. */
function reorient(caller: Caller, agent: string | undefined): Reply | Promise<Reply> {
  const loop = loopAtWork(caller);
  if (loop) return anchor(caller, agent, loop);
  if (agent) return {};
  const { context, notice } = background(caller);
  return { context: paragraphs(context, tasksText(caller.workspace, listFor(caller, agent))), notice };
}

async function tidyUp(caller: Caller): Promise<undefined> {
  noteActivity(caller);
  pruneContexts(caller.workspace);
  await pruneOldSessions(caller);
}

async function anchor({ workspace }: Caller, agent: string | undefined, loop: Loop): Promise<Reply> {
  if (agent) return { context: helperText(readSeal(workspace, loop).plan) };
  await recordIfUnchanged(workspace, loop, (latest) => ({ event: { type: 'anchored' }, loop: anchored(latest) }));
  return { context: anchoredPrompt(workspace, loop) };
}

function countCalls(caller: Caller, agent: string | undefined, more: number): Reply | Promise<Reply> {
  const loop = loopAtWork(caller);
  if (!loop) return {};
  const context = readContext(caller, agent);
  const calls = (context.epoch === loop.epoch ? context.calls : 0) + more;
  const due = calls >= readSeal(caller.workspace, loop).settings['loop.anchorToolCalls'] || (loop.anchorDue && !agent);
  updateContext(caller, agent, { calls: due ? 0 : calls, epoch: loop.epoch });
  return due ? anchor(caller, agent, loop) : {};
}

/** What the user says to a loop's agent is part of every later anchor. */
async function hear(caller: Caller, text: string): Promise<Reply> {
  const isMine = (loop: Loop | undefined): loop is Loop => loop !== undefined && owns(caller, loop) && !isOver(loop);
  if (!isMine(readLoop(caller.workspace))) return {};
  const step = await record(caller.workspace, (loop) => {
    if (!isMine(loop)) return undefined;
    // From here on, what a paused loop's agent does is done for the user.
    const said = [...loop.said, clip(text.trim(), 1000)].slice(-KEPT_SAYINGS);
    return { event: { type: 'said' }, loop: { ...loop, said, inFlight: false } };
  });
  if (step?.loop.reason !== 'blocked') return {};
  return { notice: `SoloBot: the loop stays paused. ${nextStep(caller, { ...step.loop, reason: 'user' })}` };
}

async function leaveLoop(caller: Caller, error: string | undefined): Promise<Reply> {
  const loop = loopAtWork(caller);
  if (!loop || !owns(caller, loop)) return {};
  const left = await (error === undefined
    ? interrupt(caller, 'interrupted', loop.owner.runner ? 'The runner was stopped.' : 'Its session ended.')
    : interrupt(caller, 'host-error', `The host could not go on: ${clip(error, 500)}`));
  return left ? { notice: stopNotice(caller, left) } : {};
}
