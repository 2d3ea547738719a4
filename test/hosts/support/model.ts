import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const call = (name, input) => ({ type: 'tool_use', name, input });
export const bash = (command, more = {}) => call('Bash', { command, ...more });

/** A reply that reports a nearly full context window, which makes the client compact before it asks again. */
export const filling = (reply) => ({ reply, tokens: 980_000 });

/** A reply that is an API error. `more` is `headers`, a `message`, and `fields` for the body's error. */
export const failing = (status, more = {}) => ({ status, message: 'Scripted failure', ...more });

/** Gives the replies in order, then a plain "ok". A function among them is given the request. */
export function inTurn(...replies) {
  return (request) => {
    const reply = replies.shift() ?? 'ok';
    return typeof reply === 'function' ? reply(request) : reply;
  };
}

export const NO_OBJECTION = '<no-objection/>';

/** Gives the reviewer's requests to `review`. They are not among the `requests`, and `script` never sees them. */
export const withReviewer = (script, review) => Object.assign((request) => script(request), { review });

/** Answers a request of the worker's or of the reviewer's. */
export function answerTo(request, script, requests) {
  if (request.all.includes('You are the reviewer of a coding agent')) return script.review?.(request) ?? NO_OBJECTION;
  requests.push(request);
  return script(request);
}

/**
 * A model on loopback that answers with `script(request)`: text, a `call`, or a list of those.
 * A request is `{ all, fresh, tools, compacted }`: all the text of its messages, the text since the last reply,
 * the names of its tools, and whether a compaction came just before it. Summaries keep nothing of the conversation.
 * `api` is the wire format, as `MESSAGES` is.
 */
export async function scriptedModel(script, api = MESSAGES) {
  const model = { url: '', requests: [], faults: [], close: () => server.close().closeAllConnections() };
  let compacted = false;

  async function answer({ all, fresh, tools }) {
    if (fresh.includes(api.asksForSummary)) {
      compacted = true;
      return '<summary>Some work was done.</summary>';
    }
    // The client's own errands, such as naming the session, come without tools.
    if (tools.length === 0) return 'ok';
    const request = { all, fresh, tools, compacted };
    compacted = false;
    return answerTo(request, script, model.requests);
  }

  const server = createServer(async (incoming, response) => {
    const refuse = (failure) =>
      response
        .writeHead(failure.status, { 'content-type': 'application/json', ...failure.headers })
        .end(JSON.stringify(api.error(failure)));
    if (new URL(incoming.url, model.url).pathname !== api.path) return refuse(failing(404));
    try {
      const body = await json(incoming);
      const answered = await answer(api.read(body));
      if (answered.status) return refuse(answered);
      response.setHeader('content-type', 'text/event-stream');
      for (const event of api.events(body.model, answered.tokens ? answered : { reply: answered, tokens: 50 })) {
        response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
      }
      response.end();
    } catch (fault) {
      model.faults.push(fault);
      refuse(failing(400));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  model.url = `http://127.0.0.1:${server.address().port}`;
  return model;
}

export function textIn(node) {
  if (Array.isArray(node)) return node.map(textIn).join('\n');
  return typeof node === 'string' ? node : textIn(node.text ?? node.content ?? node.output ?? '');
}

const MESSAGES = {
  path: '/v1/messages',
  asksForSummary: 'Respond with TEXT ONLY',
  read: ({ messages, tools = [] }) => ({
    all: textIn(messages),
    fresh: textIn(messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)),
    tools: tools.map(({ name }) => name),
  }),
  events,
  error: ({ message }) => ({ type: 'error', error: { type: 'api_error', message } }),
};

function* events(model, { reply, tokens, cached = 0 }) {
  const blocks = [reply].flat();
  const usage = { input_tokens: tokens - cached, cache_read_input_tokens: cached, output_tokens: 5 };
  const id = (kind) => `${kind}_${crypto.randomUUID().replaceAll('-', '')}`;
  yield {
    type: 'message_start',
    message: { id: id('msg'), type: 'message', role: 'assistant', model, content: [], usage },
  };
  for (const [index, block] of blocks.entries()) {
    const isText = typeof block === 'string';
    const opening = isText ? { type: 'text', text: '' } : { ...block, id: id('toolu'), input: {} };
    const delta = isText
      ? { type: 'text_delta', text: block }
      : { type: 'input_json_delta', partial_json: JSON.stringify(block.input) };
    yield { type: 'content_block_start', index, content_block: opening };
    yield { type: 'content_block_delta', index, delta };
    yield { type: 'content_block_stop', index };
  }
  const stop_reason = blocks.every((block) => typeof block === 'string') ? 'end_turn' : 'tool_use';
  yield { type: 'message_delta', delta: { stop_reason }, usage };
  yield { type: 'message_stop' };
}
