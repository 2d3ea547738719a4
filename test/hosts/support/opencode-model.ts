import { textIn } from './model.ts';

/** The Chat Completions API, for `scriptedModel`. */
export const CHAT = {
  path: '/v1/chat/completions',
  asksForSummary: 'Here is the conversation so far:',
  read: ({ messages, tools = [] }) => ({
    all: textIn(messages),
    fresh: textIn(messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)),
    tools: tools.map((tool) => tool.function.name),
  }),
  events,
  error: ({ message }) => ({ error: { message } }),
};

function* events(_, { reply, tokens, cached = 0 }) {
  const blocks = [reply].flat();
  const content = blocks.filter((block) => typeof block === 'string').join('\n\n');
  const tool_calls = blocks
    .filter((block) => typeof block !== 'string')
    .map(({ name, input }, index) => ({
      index,
      id: `call_${crypto.randomUUID()}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
  yield { type: 'message', choices: [{ index: 0, delta: { role: 'assistant', content, tool_calls } }] };
  yield {
    type: 'message',
    choices: [{ index: 0, delta: {}, finish_reason: tool_calls.length > 0 ? 'tool_calls' : 'stop' }],
    usage: {
      prompt_tokens: tokens,
      prompt_tokens_details: { cached_tokens: cached },
      completion_tokens: 5,
      total_tokens: tokens + 5,
    },
  };
}
