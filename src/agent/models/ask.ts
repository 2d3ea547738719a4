import { setTimeout as sleep } from 'node:timers/promises';
import {
  type AssistantModelMessage,
  jsonSchema,
  type LanguageModelMiddleware,
  type ModelMessage,
  streamText,
  wrapLanguageModel,
} from 'ai';
import { fetcher } from '../network.ts';
import type { Scene } from '../scene.ts';
import type { Tool } from '../tools/tool.ts';
import { backOff } from '../waiting.ts';
import type { Model } from './catalog.ts';
import { endingFailure, limitOf, type ModelFailure, modelFailure } from './failure.ts';
import { messagesFor, withAuthor } from './replies.ts';
import { DIFFERENCES } from './services.ts';
import { languageModel } from './wire.ts';

export interface Question {
  system: string;
  messages: ModelMessage[];
  tools?: Pick<Tool, 'name' | 'description' | 'schema'>[];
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

const CACHE_POINT = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/** The SDK would repeat any 429, also that of an empty account. */
const noVainRetry = (now: Date): LanguageModelMiddleware => ({
  specificationVersion: 'v3',
  wrapStream: ({ doStream }) =>
    Promise.resolve(doStream()).catch((thrown) => {
      throw limitOf(thrown, now).kind === 'setup' ? Object.assign(thrown, { isRetryable: false }) : thrown;
    }),
});

// Its warnings would be printed into the middle of a screen.
globalThis.AI_SDK_LOG_WARNINGS = false;

export function connect(scene: Pick<Scene, 'workspace' | 'settings'>, model: Model) {
  const send = fetcher(scene, model);
  const differences = new Set(DIFFERENCES.filter(({ models }) => models?.test(model.id)));
  const retries = scene.settings['general.modelRetries'];

  async function stream(
    { system, messages: given, tools = [], signal, onDelta }: Question,
    onBegin: () => void,
  ): Promise<Answer> {
    const messages = messagesFor(model, given);
    const last = messages.at(-1);
    const result = streamText({
      model: wrapLanguageModel({
        model: await languageModel(send, model, differences),
        middleware: noVainRetry(scene.workspace.system.now()),
      }),
      system: { role: 'system', content: system, providerOptions: CACHE_POINT },
      messages: last
        ? messages.with(-1, { ...last, providerOptions: { ...last.providerOptions, ...CACHE_POINT } })
        : messages,
      tools: Object.fromEntries(
        tools.map(({ name, description, schema }) => [name, { description, inputSchema: jsonSchema(schema) }]),
      ),
      // The Responses API would keep the conversation, which Chat Completions does not.
      providerOptions: { openai: { store: false } },
      includeRawChunks: model.wire === 'openai',
      maxRetries: retries,
      abortSignal: signal,
      onError() {},
    });
    const calls: ToolCall[] = [];
    let reasoningField: string | undefined;
    for await (const part of result.fullStream) {
      if (part.type === 'raw') {
        const delta = Object(part.rawValue).choices?.[0]?.delta;
        if (delta?.reasoning && !delta.reasoning_content) reasoningField = 'reasoning';
      }
      if (part.type === 'start-step') onBegin();
      if (part.type === 'error') throw part.error;
      if (part.type === 'text-delta') onDelta?.('text', part.text);
      if (part.type === 'reasoning-delta') onDelta?.('reasoning', part.text);
      if (part.type === 'tool-call') calls.push({ id: part.toolCallId, name: part.toolName, input: part.input });
    }
    const [{ messages: replies }, text, usage, ending, rawEnding] = await Promise.all([
      result.response,
      result.text,
      result.usage,
      result.finishReason,
      result.rawFinishReason,
    ]);
    const message = replies.find((reply) => reply.role === 'assistant') ?? { role: 'assistant', content: [] };
    const failure = endingFailure(model, ending, rawEnding, message.content.length === 0);
    if (failure) throw failure;
    const tokens = (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0);
    return { message: withAuthor(message, model, reasoningField), text, calls, tokens, cutShort: ending === 'length' };
  }

  /**
   * One reply. The caller runs the tools, so that each step is stored before the next.
   * Throws a `ModelFailure`, or the signal's reason.
   */
  async function ask(question: Question): Promise<Answer> {
    const { signal, onRetry } = question;
    for (let tries = 0; ; tries++) {
      let begun = false;
      const untried = DIFFERENCES.filter((row) => model.wire === 'openai' && !differences.has(row));
      try {
        return await stream(question, () => {
          begun = true;
        });
      } catch (thrown) {
        signal?.throwIfAborted();
        const failure = modelFailure(model, thrown, scene.workspace.system.now());
        const difference = untried.find(({ refusal }) => refusal.test(failure.message));
        if (difference) {
          differences.add(difference);
          return ask(question);
        }
        const isFinal = failure.overflow || failure.kind === 'setup' || failure.kind === 'crash';
        // The SDK repeats a request only until its reply begins.
        if (!begun || isFinal || tries >= retries) throw failure;
        onRetry?.(failure);
        await sleep(backOff(tries), undefined, { signal });
      }
    }
  }

  return { model, ask };
}
