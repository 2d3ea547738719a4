import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { answerTo } from './model.ts';

/** The Gemini API on loopback, scripted as in model.ts. Summaries keep nothing of the conversation. */
export async function geminiModel(script) {
  const model = { url: '', requests: [], faults: [] };
  let compacted = false;
  let summaries = 0;

  async function answer({ contents, systemInstruction, tools = [] }, streaming) {
    const fresh = textIn(contents.slice(contents.findLastIndex(({ role }) => role === 'model') + 1));
    if (!streaming) {
      // The client's own errands: a summary, or a judgement of whether the agent is going in circles.
      if (!fresh.includes('<state_snapshot>')) return '{"unproductive_state_confidence":0}';
      compacted = true;
      return `<state_snapshot>Some work was done (${++summaries}).</state_snapshot>`;
    }
    const names = tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name));
    const request = { all: textIn([systemInstruction, contents]), fresh, tools: names, compacted };
    compacted = false;
    return answerTo(request, script, model.requests);
  }

  const server = createServer(async (incoming, response) => {
    const [, method] = /:(streamGenerateContent|generateContent)\b/.exec(incoming.url) ?? [];
    if (!method) return refuse(response, { status: 404 });
    const streaming = method === 'streamGenerateContent';
    try {
      const answered = await answer(await json(incoming), streaming);
      if (answered.status) return refuse(response, answered);
      const body = JSON.stringify(candidate(answered.tokens ? answered : { reply: answered, tokens: 50 }));
      response.setHeader('content-type', streaming ? 'text/event-stream' : 'application/json');
      response.end(streaming ? `data: ${body}\n\n` : body);
    } catch (fault) {
      model.faults.push(fault);
      refuse(response, { status: 400 });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  model.url = `http://127.0.0.1:${server.address().port}`;
  return model;
}

function textIn(node = '') {
  if (Array.isArray(node)) return node.map((item) => textIn(item)).join('\n');
  if (typeof node === 'string') return node;
  return textIn(node.text ?? node.parts ?? Object.values(node.functionResponse?.response ?? {}));
}

function refuse(response, { status, headers = {}, message = 'Scripted failure', fields }) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify({ error: { code: status, message, ...fields } }));
}

function candidate({ reply, tokens, cached = 0 }) {
  const parts = [reply]
    .flat()
    .map((block) => (block.name ? { functionCall: { name: block.name, args: block.input } } : { text: block }));
  return {
    candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
    usageMetadata: {
      promptTokenCount: tokens,
      cachedContentTokenCount: cached,
      candidatesTokenCount: 5,
      totalTokenCount: tokens + 5,
    },
  };
}
