import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

export const WIRES = ['openai', 'anthropic'];

/** A tool call. A string as `input` is sent as it is. */
export const call = (name, input = {}) => ({ name, input });
export const thinking = (reasoning) => ({ reasoning });
/** A reply that reports this many input tokens. */
export const costing = (tokens, reply) => ({ tokens, reply });
/** A reply whose connection is lost before its end. */
export const brokenOff = (reply) => ({ ...costing(50, reply), broken: true });
export const failing = (status, message = 'Scripted failure', headers = {}) => ({ status, message, headers });

/** An HTTP server on loopback that lasts as long as the test. Gives its address. */
export async function serve(listener) {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const textIn = (node) =>
  Array.isArray(node)
    ? node.map(textIn).join('\n')
    : typeof node === 'string'
      ? node
      : textIn(node?.text ?? node?.content ?? '');

/**
 * A model that speaks both wire formats and gives `replies` in order, then "ok". A reply is text, a `call`, a `thinking`,
 * a list of those, a `failing`, or a function of the request. A request is `{ body, headers, path, system, all, fresh, tools }`,
 * where `fresh` is the text since the last reply: the tools' results, for one.
 * A reviewer gets `verdicts` instead, then no objection, and its requests are `reviews`. The set-up test gets its tool call first.
 */
export async function scriptedModel(replies, verdicts = []) {
  const [requests, reviews] = [[], []];
  const url = await serve(async (incoming, response) => {
    if (incoming.method === 'GET') return void response.end(JSON.stringify({ data: [{ id: 'm-1' }, { id: 'm-2' }] }));
    const body = await json(incoming);
    const messages = body.messages.filter(({ role }) => role !== 'system');
    const request = {
      ...{ body, headers: incoming.headers, path: incoming.url, all: textIn(messages) },
      system: textIn(body.system ?? body.messages.filter(({ role }) => role === 'system')),
      fresh: textIn(messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)),
      tools: (body.tools ?? []).map((tool) => tool.name ?? tool.function.name),
    };
    const next =
      request.tools.includes('get_word') && messages.length === 1
        ? call('get_word')
        : request.all.startsWith('You are the reviewer')
          ? (verdicts[reviews.push(request) - 1] ?? '<no-objection/>')
          : (replies[requests.push(request) - 1] ?? 'ok');
    const given = await (typeof next === 'function' ? next(request) : next);
    if (given.status) {
      const error = JSON.stringify({ type: 'error', error: { type: 'api_error', message: given.message } });
      return void response.writeHead(given.status, { 'content-type': 'application/json', ...given.headers }).end(error);
    }
    const { reply, tokens } = given.tokens ? given : costing(50, given);
    response.setHeader('content-type', 'text/event-stream');
    const events = incoming.url.includes('/messages') ? anthropicEvents : openaiEvents;
    const lines = [...events([reply].flat(), tokens)].map((event) => `data: ${JSON.stringify(event)}\n\n`);
    if (given.broken)
      response.write(lines.slice(0, events === anthropicEvents ? -2 : -1).join(''), () =>
        setTimeout(() => response.destroy(), 200),
      );
    else response.end(lines.join(''));
  });
  return { url, requests, reviews };
}

const argumentsOf = ({ input }) => (typeof input === 'string' ? input : JSON.stringify(input));

export function* openaiEvents(blocks, tokens) {
  let calls = 0;
  for (const block of blocks) {
    const made = block.name && {
      index: calls++,
      id: crypto.randomUUID(),
      function: { name: block.name, arguments: argumentsOf(block) },
    };
    const delta = made
      ? { tool_calls: [made] }
      : block.reasoning
        ? { reasoning_content: block.reasoning }
        : { content: block };
    yield { choices: [{ index: 0, delta }] };
  }
  const usage = { prompt_tokens: tokens, completion_tokens: 5 };
  yield { choices: [{ index: 0, delta: {}, finish_reason: calls > 0 ? 'tool_calls' : 'stop' }], usage };
}

export function* anthropicEvents(blocks, tokens) {
  const usage = { input_tokens: tokens, output_tokens: 5 };
  yield { type: 'message_start', message: { id: 'm', role: 'assistant', usage } };
  for (const [index, block] of blocks.entries()) {
    const [opening, ...deltas] = block.name
      ? [
          { type: 'tool_use', id: crypto.randomUUID(), name: block.name, input: {} },
          { type: 'input_json_delta', partial_json: argumentsOf(block) },
        ]
      : block.reasoning
        ? [
            { type: 'thinking', thinking: '' },
            { type: 'thinking_delta', thinking: block.reasoning },
            { type: 'signature_delta', signature: 'signed' },
          ]
        : [
            { type: 'text', text: '' },
            { type: 'text_delta', text: block },
          ];
    yield { type: 'content_block_start', index, content_block: opening };
    for (const delta of deltas) yield { type: 'content_block_delta', index, delta };
    yield { type: 'content_block_stop', index };
  }
  yield {
    type: 'message_delta',
    delta: { stop_reason: blocks.some(({ name }) => name) ? 'tool_use' : 'end_turn' },
    usage,
  };
  yield { type: 'message_stop' };
}

/** A sandbox whose user has a scripted model. `settings` joins the user's settings, and `entry` the model's entry. */
export async function withAgent(
  replies,
  { files = {}, settings = {}, entry = {}, wire = 'openai', verdicts, ...options } = {},
) {
  const { url, requests, reviews } = await scriptedModel(replies, verdicts);
  const scripted = { model: 'm-1', standard: wire, apiUrl: `${url}/v1`, apiKey: 'the-key', ...entry };
  const box = sandbox(
    { ...files, '~/.solobot/settings.json': { ...settings, models: { scripted, ...settings.models } } },
    options,
  );
  return {
    box,
    url,
    requests,
    reviews,
    /** Runs `solobot cli -p`, and gives `{ code, stdout, stderr }`. */
    ask: (prompt = 'Work', ...flags) => box.cli(['cli', '-p', prompt, ...flags]),
    /** What the model was told after each of its replies. */
    results: () => requests.slice(1).map(({ fresh }) => fresh),
  };
}

/** Has a model make `calls` in one reply. `told` is the result of each. `arrange` gets the sandbox first. */
export async function useTools(calls, { flags = [], arrange, cwd, ...options } = {}) {
  const { box, requests } = await withAgent([calls], options);
  await arrange?.(box);
  const ended = await box.cli(['cli', '-p', 'Work', ...flags], { cwd });
  if (requests.length < 2) throw new Error(`The model got no results:\n${ended.stderr}`);
  const told = requests[1].body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
  return { ...ended, box, requests, told };
}

/** For `toEqual`: a string must be the whole text, and a regular expression must be found in it. */
export const saying = (...texts) => texts.map((text) => (text instanceof RegExp ? expect.stringMatching(text) : text));

export const UNASKED = /needs the user's leave/;
