// What each wire format, and the services that speak it, need in a request.
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { LanguageModel } from 'ai';
import { fetcher } from '../network.ts';
import type { Scene } from '../scene.ts';
import type { Model } from './catalog.ts';

interface Message {
  role: string;
  reasoning_content?: string;
}

export function languageModel(scene: Pick<Scene, 'workspace' | 'settings'>, model: Model): LanguageModel {
  const { id, wire, apiKey, headers, options } = model;
  const { search, origin, pathname } = new URL(model.baseUrl);
  const send = fetcher(scene, model);
  const common = {
    baseURL: origin + pathname,
    headers,
    fetch: ((address, init) => {
      const body = JSON.parse(String(init?.body));
      const messages = wire === 'openai' ? withReasoning(id, body.messages) : body.messages;
      return send(`${address}${search}`, {
        ...init,
        body: JSON.stringify({ ...body, messages, ...options, stream: true }),
      });
    }) satisfies typeof fetch,
  };
  // With no key of its own, the SDK would send one from the environment to whatever address this is.
  if (wire === 'anthropic') return createAnthropic({ ...common, apiKey: apiKey ?? '' })(id);
  return createOpenAICompatible({ ...common, name: 'model', apiKey, includeUsage: true })(id);
}

/**
 * DeepSeek refuses a conversation in which any reply lacks this field, as one does that was stopped, came from
 * another model or took no thought. https://api-docs.deepseek.com/guides/thinking_mode
 */
const withReasoning = (id: string, messages: Message[]): Message[] =>
  /deepseek/i.test(id)
    ? messages.map((message) => (message.role === 'assistant' ? { reasoning_content: '', ...message } : message))
    : messages;
