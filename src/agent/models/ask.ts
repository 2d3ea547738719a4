import { setTimeout as sleep } from 'node:timers/promises';
import { type AssistantModelMessage, jsonSchema, type ModelMessage, streamText } from 'ai';
import type { Scene } from '../scene.ts';
import type { Tool } from '../tools/tool.ts';
import { backOff } from '../waiting.ts';
import type { Model } from './catalog.ts';
import { type ModelFailure, modelFailure } from './failure.ts';
import { languageModel } from './wire.ts';

export interface Question {
  system: string;
  messages: ModelMessage[];
  tools?: Tool[];
  signal?: AbortSignal;
  onDelta?(type: 'text' | 'reasoning', text: string): void;
  /** The reply broke off and is asked for again, so its deltas no longer count. */
  onRetry?(failure: ModelFailure): void;
}

export interface ToolCall {
  id: string;
  name: string;
  /** A string if the model wrote no valid JSON. */
  input: unknown;
}

export interface Answer {
  message: AssistantModelMessage;
  text: string;
  calls: ToolCall[];
  /** All that went in, cached or not, and all that came out. */
  tokens: number;
  /** It reached the model's limit on output. */
  cutShort: boolean;
}

export type Asker = ReturnType<typeof connect>;

/** The SDK gives a model that it does not know half of this, which is too little for a file. */
const UNKNOWN_MODEL_OUTPUT = 8192;
const CACHE_POINT = { anthropic: { cacheControl: { type: 'ephemeral' } } };

// Its warnings would be printed into the middle of a screen.
globalThis.AI_SDK_LOG_WARNINGS = false;

export function connect(scene: Pick<Scene, 'workspace' | 'settings'>, model: Model) {
  const language = languageModel(scene, model);
  const isAnthropic = model.wire === 'anthropic';
  const retries = scene.settings['general.modelRetries'];

  async function stream(
    { system, messages, tools = [], signal, onDelta }: Question,
    onBegin: () => void,
  ): Promise<Answer> {
    const last = messages.at(-1);
    const result = streamText({
      model: language,
      system: { role: 'system', content: system, providerOptions: CACHE_POINT },
      messages: last ? messages.with(-1, { ...last, providerOptions: CACHE_POINT }) : messages,
      tools: Object.fromEntries(
        tools.map(({ name, description, schema }) => [name, { description, inputSchema: jsonSchema(schema) }]),
      ),
      maxOutputTokens: isAnthropic && !model.id.startsWith('claude') ? UNKNOWN_MODEL_OUTPUT : undefined,
      maxRetries: retries,
      abortSignal: signal,
      onError() {},
    });
    const calls: ToolCall[] = [];
    for await (const part of result.fullStream) {
      if (part.type === 'start-step') onBegin();
      if (part.type === 'error') throw part.error;
      if (part.type === 'text-delta') onDelta?.('text', part.text);
      if (part.type === 'reasoning-delta') onDelta?.('reasoning', part.text);
      if (part.type === 'tool-call') calls.push({ id: part.toolCallId, name: part.toolName, input: part.input });
    }
    const [{ messages: replies }, text, usage, ending] = await Promise.all([
      result.response,
      result.text,
      result.usage,
      result.finishReason,
    ]);
    const message = replies.find((reply) => reply.role === 'assistant') ?? { role: 'assistant', content: [] };
    // A model may have nothing to add, as Claude often has after a tool's result.
    if (message.content.length === 0 && ending !== 'stop')
      throw new Error(`Its reply was empty, and ended with "${ending}".`);
    const tokens = (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0);
    return { message, text, calls, tokens, cutShort: ending === 'length' };
  }

  /**
   * One reply. The caller runs the tools, so that each step is stored before the next.
   * Throws a `ModelFailure`, or the signal's reason.
   */
  async function ask(question: Question): Promise<Answer> {
    const { signal, onRetry } = question;
    for (let tries = 0; ; tries++) {
      let begun = false;
      try {
        return await stream(question, () => {
          begun = true;
        });
      } catch (thrown) {
        signal?.throwIfAborted();
        const failure = modelFailure(model, thrown, scene.workspace.system.now());
        // The SDK repeats a request only until its reply begins.
        if (!begun || failure.overflow || tries >= retries) throw failure;
        onRetry?.(failure);
        await sleep(backOff(tries), undefined, { signal });
      }
    }
  }

  return { model, ask };
}
