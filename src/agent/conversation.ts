import { randomUUID } from 'node:crypto';
import { located } from '../diagnostics/diagnostic.ts';
import { lines, paragraphs, slugOf } from '../diagnostics/text.ts';
import type { HostEvent, Reply } from '../engine/events.ts';
import { handle } from '../engine/handle.ts';
import type { Caller } from '../workspace/caller.ts';
import { makeCall } from './calls.ts';
import { compact, isFull } from './history/compaction.ts';
import type { History } from './history/history.ts';
import { contextStart, messagesOf } from './history/view.ts';
import type { Answer, Asker } from './models/ask.ts';
import { modelOrOwn } from './models/catalog.ts';
import { ModelFailure } from './models/failure.ts';
import type { Happening, Scene, Screen } from './scene.ts';
import { briefingText, CUT_SHORT, harnessText, OUT_OF_TURNS, rethinkText } from './texts.ts';
import type { Leave } from './tools/leave.ts';
import { offered } from './tools/offer.ts';
import type { Errand, Kit, Tool } from './tools/tool.ts';

/** What a conversation and its subagents share. */
export interface Stage {
  scene: Scene;
  screen: Screen;
  caller: Caller;
  kits: Kit[];
  leave: Leave;
  /** The model of that name, or the one in use. */
  asker(name?: string): Asker;
  historyOf(agent?: string): History;
  /** Called before each call that may change the working tree. */
  beforeChange(): Promise<void>;
}

/** One model context: the main conversation, or a subagent's. */
export type Voice = ReturnType<typeof openVoice>;

export interface Ending {
  message: string;
  /** It was stopped at `general.maxTurns`. */
  outOfTurns: boolean;
}

/** With `general.autoRethink`, a task gets this many times `general.maxTurns`. */
const RETHINKS = 10;

export function openVoice(stage: Stage, role: { system: string; tools: Tool[]; agent?: string; model?: string }) {
  const { agent, tools, model } = role;
  const inUse = stage.kits.filter((kit) => kit.tools.some((tool) => tools.includes(tool)));
  const show = (happening: Happening) => stage.screen.show({ ...happening, agent });
  return {
    ...{ stage, agent, tools, model, show },
    system: paragraphs(role.system, harnessText(stage.scene.workspace), ...inUse.map((kit) => kit.instructions)),
    history: stage.historyOf(agent),
    async tell(event: HostEvent, signal?: AbortSignal): Promise<Reply> {
      const reply = await handle({ ...stage.caller, signal }, { ...event, agent });
      if (reply.notice) show({ type: 'notice', text: reply.notice });
      return reply;
    },
  };
}

export function addContext({ history }: Voice, text: string | undefined): void {
  if (text) history.add({ type: 'context', text });
}

/** Has the engine brief a context: in full, unless this one holds a briefing already. */
export async function brief(voice: Voice): Promise<void> {
  const { entries } = voice.history;
  const start = contextStart(entries);
  const briefed = entries.slice(start).some(({ type }) => type === 'briefing');
  const { context } = await voice.tell({ type: 'start', reason: briefed ? 'resume' : start > 0 ? 'compact' : 'new' });
  if (briefed) addContext(voice, context);
  else voice.history.add({ type: 'briefing', text: briefingText(voice.stage.scene.workspace.system.now(), context) });
}

/** False if there was nothing to summarise. */
export async function compactNow(voice: Voice, signal: AbortSignal): Promise<boolean> {
  const { scene, asker } = voice.stage;
  const cheaper = modelOrOwn(scene, scene.settings['general.summaryModel'], 'The summary');
  const used = await compact(voice.history, scene, asker(cheaper ?? voice.model), signal);
  if (!used) return false;
  voice.show({ type: 'reply', ...used });
  voice.show({
    type: 'notice',
    text: 'The conversation was summarised. The memory and the plan were sent again in full.',
  });
  await brief(voice);
  return true;
}

/** Asks the model and runs its tools until it stops. `listen` takes in what the user has typed meanwhile. */
export async function work(voice: Voice, signal: AbortSignal, listen?: () => Promise<void>): Promise<Ending> {
  const { stage, agent, history } = voice;
  const { settings } = stage.scene;
  const session = stage.caller.session && { ...stage.caller.session, agent };
  const use = {
    caller: { ...stage.caller, session, signal },
    signal,
    delegate: (errand: Errand) => delegate(voice, errand, signal),
  };
  const turns = settings['general.maxTurns'];
  for (let turn = 1; ; turn++) {
    await listen?.();
    if (isFull(history.entries, stage.scene, stage.asker(voice.model).model.contextLength))
      await compactNow(voice, signal);
    const { text, calls, cutShort } = await reply(voice, signal).catch(async (thrown) => {
      if (thrown instanceof ModelFailure && thrown.overflow && (await compactNow(voice, signal)))
        return reply(voice, signal);
      throw thrown;
    });
    if (calls.length === 0 && !cutShort) return { message: text, outOfTurns: false };

    const contexts: (string | undefined)[] = [];
    try {
      for (const call of calls) contexts.push(await makeCall(voice, use, call));
      contexts.push((await voice.tell({ type: 'tools-done', calls: calls.length })).context, cutShort ? CUT_SHORT : '');
    } finally {
      // The engine counts these as delivered, even if the user has stopped the turn.
      addContext(voice, paragraphs(...contexts));
    }
    if (turn % turns !== 0) continue;
    if (!settings['general.autoRethink'] || turn >= turns * RETHINKS) {
      voice.show({
        type: 'notice',
        text: `Stopped after ${turn} replies of the model. general.maxTurns sets the limit.`,
      });
      return { message: text, outOfTurns: true };
    }
    addContext(voice, rethinkText(turns));
  }
}

async function reply(voice: Voice, signal: AbortSignal): Promise<Answer> {
  const { stage, system, tools, history, model, show } = voice;
  let said = '';
  try {
    const answer = await stage.asker(model).ask({
      ...{ system, tools, signal },
      messages: messagesOf(history.entries),
      onDelta(type, text) {
        if (type === 'text') said += text;
        show({ type, text });
      },
      onRetry({ diagnostics }) {
        said = '';
        show({ type: 'notice', text: lines(...diagnostics.map(located), 'Trying again.') });
      },
    });
    history.add({ type: 'model', message: answer.message, tokens: answer.tokens });
    show({ type: 'reply', tokens: answer.tokens });
    return answer;
  } catch (thrown) {
    // Claude's reasoning is bound to all that came before it, which a summary, a rewind or a new tool changes.
    // https://platform.claude.com/docs/en/build-with-claude/preserved-thinking/prefix-checks
    if (
      thrown instanceof ModelFailure &&
      thrown.staleReasoning &&
      history.entries.at(-1)?.type !== 'reasoning-dropped'
    ) {
      history.add({ type: 'reasoning-dropped' });
      return reply(voice, signal);
    }
    // The user has read this much, and may refer to it.
    if (said.trim()) history.add({ type: 'model', message: { role: 'assistant', content: said }, tokens: 0 });
    throw thrown;
  }
}

async function delegate({ stage, tools, model }: Voice, errand: Errand, signal: AbortSignal): Promise<string> {
  const voice = openVoice(stage, {
    system: errand.system,
    tools: offered(tools, errand.tools, [...errand.disallowedTools, 'task']),
    agent: `${slugOf(errand.name, 40).replace(/[^\w-]/g, '') || 'agent'}-${randomUUID().slice(0, 6)}`,
    model: errand.model ?? model,
  });
  await brief(voice);
  voice.history.add({ type: 'user', text: errand.prompt });
  const { message, outOfTurns } = await work(voice, signal);
  return paragraphs(message, outOfTurns && OUT_OF_TURNS);
}
