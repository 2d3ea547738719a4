// What each wire format needs in a request.
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { Model } from './catalog.ts';
import { changed, type Difference } from './services.ts';

/** The SDK gives a model that it does not know half of this, which is too little for a file. */
const UNKNOWN_MODEL_OUTPUT = 8192;

interface Body {
  messages: Parameters<typeof changed>[0];
  max_tokens: number;
  tools?: object[];
}

export async function languageModel(send: typeof fetch, model: Model, differences: Set<Difference>) {
  const { id, wire, apiKey, headers, options } = model;
  const { search, origin, pathname } = new URL(model.baseUrl);
  const sending = (fields: (body: Body) => object) => ({
    baseURL: origin + pathname,
    headers,
    // With no key of its own, the SDK would send one from the environment to whatever address this is.
    apiKey: apiKey ?? '',
    fetch: ((address, init) => {
      const body = JSON.parse(String(init?.body));
      return send(`${address}${search}`, {
        ...init,
        body: JSON.stringify({ ...body, model: id, ...fields(body), stream: true }),
      });
    }) satisfies typeof fetch,
  });
  if (wire === 'anthropic') {
    // The SDK knows each Claude's limit on output by Anthropic's own name, which a gateway spells `claude-opus-4.1`.
    const name = `${id.replaceAll('.', '-')}-`;
    return createAnthropic(sending((body) => ({ max_tokens: outputLimit(model, body), ...options })))(name);
  }
  if ([...differences].some(({ responses }) => responses)) {
    const { createOpenAI } = await import('@ai-sdk/openai');
    return createOpenAI(sending((body) => responsesFields(model, body))).responses(id);
  }
  const chat = sending(({ messages }) => ({ messages: changed(messages, differences), ...options }));
  return createOpenAICompatible({ ...chat, name: 'model', includeUsage: true })(id);
}

/** Anthropic counts thinking as output, and refuses a budget for it that leaves no room. */
function outputLimit({ id, options }: Model, body: Body): number {
  if (id.includes('claude-')) return body.max_tokens;
  return UNKNOWN_MODEL_OUTPUT + (Number(Object(options.thinking).budget_tokens) || 0);
}

/** An entry's options are written for Chat Completions, and some have other names here. */
function responsesFields({ options }: Model, { tools }: Body): object {
  const { reasoning_effort: effort, verbosity, max_tokens, max_completion_tokens, ...others } = options;
  return {
    // A strict tool, which is the default here, would have no optional parameters.
    tools: tools?.map((tool) => ({ ...tool, strict: false })),
    include: ['reasoning.encrypted_content'],
    reasoning: effort ? { effort } : undefined,
    text: verbosity ? { verbosity } : undefined,
    max_output_tokens: max_completion_tokens ?? max_tokens,
    ...others,
  };
}
