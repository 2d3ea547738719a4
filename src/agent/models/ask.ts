import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { type AssistantModelMessage, jsonSchema, type LanguageModel, type ModelMessage, streamText } from 'ai';
import { fetcher } from '../network.ts';
import type { Scene } from '../scene.ts';
import type { Tool } from '../tools/tool.ts';
import type { Model } from './catalog.ts';
import { modelFailure } from './failure.ts';

export interface Question {
  system: string;
  messages: ModelMessage[];
  tools?: Tool[];
  signal?: AbortSignal;
  onDelta?(type: 'text' | 'reasoning', text: string): void;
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

  /** One reply. The caller runs the tools, so that each step is stored before the next. */
  async function ask({ system, messages, tools = [], signal, onDelta }: Question): Promise<Answer> {
    const last = messages.at(-1);
    const result = streamText({
      model: language,
      system: { role: 'system', content: system, providerOptions: CACHE_POINT },
      messages: last ? messages.with(-1, { ...last, providerOptions: CACHE_POINT }) : messages,
      tools: Object.fromEntries(
        tools.map(({ name, description, schema }) => [name, { description, inputSchema: jsonSchema(schema) }]),
      ),
      maxOutputTokens: isAnthropic && !model.id.startsWith('claude') ? UNKNOWN_MODEL_OUTPUT : undefined,
      maxRetries: scene.settings['general.modelRetries'],
      abortSignal: signal,
      onError() {},
    });
    const calls: ToolCall[] = [];
    for await (const part of result.fullStream) {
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
    const message = replies.find((reply) => reply.role === 'assistant');
    if (!message)
      throw new Error('Its reply was empty. The connection may have been lost, or the address may be wrong.');
    const tokens = (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0);
    return { message, text, calls, tokens, cutShort: ending === 'length' };
  }

  return {
    model,
    /** Throws a `ModelFailure`, or the signal's reason. */
    ask: (question: Question): Promise<Answer> =>
      ask(question).catch((thrown) => {
        question.signal?.throwIfAborted();
        throw modelFailure(model, thrown, scene.workspace.system.now());
      }),
  };
}

function languageModel(scene: Pick<Scene, 'workspace' | 'settings'>, model: Model): LanguageModel {
  const { id, wire, apiKey, headers, options } = model;
  const { search, origin, pathname } = new URL(model.baseUrl);
  const send = fetcher(scene, model);
  const common = {
    baseURL: origin + pathname,
    headers,
    fetch: ((address, init) =>
      send(`${address}${search}`, {
        ...init,
        body: JSON.stringify({ ...JSON.parse(String(init?.body)), ...options, stream: true }),
      })) satisfies typeof fetch,
  };
  // With no key of its own, the SDK would send one from the environment to whatever address this is.
  if (wire === 'anthropic') return createAnthropic({ ...common, apiKey: apiKey ?? '' })(id);
  return createOpenAICompatible({ ...common, name: 'model', apiKey, includeUsage: true })(id);
}
