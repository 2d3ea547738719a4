import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const textIn = (node) =>
  Array.isArray(node)
    ? node.map(textIn).join('\n')
    : typeof node === 'string'
      ? node
      : textIn(node.text ?? node.content ?? '');

/** A Chat Completions API on loopback, scripted as in `model.ts`. */
export async function chatModel(script) {
  const model = { url: '', requests: [] };
  const faults = [];
  let compacted = false;

  function answer({ messages, tools = [] }) {
    const all = textIn(messages);
    if (tools.length === 0) {
      compacted ||= !all.includes('title generator');
      return 'Some work was done.';
    }
    const fresh = textIn(messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1));
    const request = { all, fresh, tools: tools.map((tool) => tool.function.name), compacted };
    compacted = false;
    model.requests.push(request);
    return script(request);
  }

  const server = createServer(async (incoming, response) => {
    const answered = await json(incoming)
      .then(answer)
      .catch((fault) => faults.push(fault) && { status: 400 });
    if (answered.status) {
      response.writeHead(answered.status, { 'content-type': 'application/json', ...answered.headers });
      return response.end(JSON.stringify({ error: { message: answered.message ?? 'Scripted failure' } }));
    }
    response.setHeader('content-type', 'text/event-stream');
    const sent = chunks(answered.tokens ? answered : { reply: answered, tokens: 50 });
    response.end([...sent.map((chunk) => JSON.stringify(chunk)), '[DONE]'].map((data) => `data: ${data}\n\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    if (faults.length > 0) throw faults[0];
  });
  model.url = `http://127.0.0.1:${server.address().port}`;
  return model;
}

function chunks({ reply, tokens }) {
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
  return [
    { choices: [{ index: 0, delta: { role: 'assistant', content, tool_calls } }] },
    {
      choices: [{ index: 0, delta: {}, finish_reason: tool_calls.length > 0 ? 'tool_calls' : 'stop' }],
      usage: { prompt_tokens: tokens, completion_tokens: 5, total_tokens: tokens + 5 },
    },
  ];
}
