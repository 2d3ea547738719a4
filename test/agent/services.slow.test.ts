// Each stand-in enforces a rule of a real service, and refuses in that service's words.
import { json } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { sceneOf } from '../../src/agent/agent.ts';
import { probe } from '../../src/agent/probe.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { sandbox } from '../support/sandbox.ts';
import { anthropicEvents, call, openaiEvents, serve } from './support.ts';

/** `answer` gives a list of events, or a `refusal`. */
async function standIn(answer, entry = {}) {
  const bodies = [];
  const apiUrl = await serve(async (request, response) => {
    const body = await json(request);
    bodies.push(body);
    const given = answer(body, request.url);
    if (given.status) response.writeHead(given.status).end(given.body);
    else response.end([...given].map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
  });
  return { bodies, entry: { apiUrl, apiKey: 'the-key', ...entry } };
}
const refusal = (status, body) => ({ status, body: typeof body === 'string' ? body : JSON.stringify(body) });
const invalid = (message) => refusal(400, { error: { message, type: 'invalid_request_error' } });

/** The first service is the default. */
function userOf(services, settings = {}) {
  const models = Object.fromEntries(Object.entries(services).map(([name, { entry }]) => [name, entry]));
  const box = sandbox({ '~/.solobot/settings.json': { models, ...settings } });
  const scene = () => sceneOf(openWorkspace(box.system), { show() {} });
  return {
    box,
    ask: (...flags) => box.cli(['cli', '-p', 'Work', ...flags]),
    setUp: (name) => probe(scene(), 'models', name),
  };
}

const DONE = { code: 0, stdout: 'Done.\n' };
const done = () => openaiEvents(['Done.'], 50);
const repliesIn = ({ messages }) => messages.filter(({ role }) => role === 'assistant');
const callsIn = (body) => repliesIn(body).flatMap((reply) => reply.tool_calls ?? []);
const calling = (fields, delta = {}) => [
  { choices: [{ delta }] },
  { choices: [{ delta: { tool_calls: [{ index: 0, function: { name: 'ls', arguments: '{}' }, ...fields }] } }] },
  { choices: [{ delta: {}, finish_reason: 'tool_calls' }] },
];
/** It gives each call the same id. */
const kimi = () =>
  standIn((body) =>
    callsIn(body).length < 2 ? calling({ id: 'functions.ls:0' }, { reasoning_content: 'Hm' }) : done(),
  );

function* responseEvents(...items) {
  yield { type: 'response.created', response: { id: 'resp_1', created_at: 1, model: 'gpt-5.6' } };
  for (const [output_index, item] of items.entries()) {
    yield { type: 'response.output_item.added', output_index, item };
    if (item.type === 'message')
      yield { type: 'response.output_text.delta', output_index, item_id: item.id, delta: 'Done.' };
    yield { type: 'response.output_item.done', output_index, item: { ...item, status: 'completed' } };
  }
  yield { type: 'response.completed', response: { usage: { input_tokens: 50, output_tokens: 5 } } };
}

test('GPT-5.6 gets its tools through the Responses API, with its reasoning and the options of its entry', async () => {
  const gpt = await standIn(
    (body, path) => {
      if (path !== '/v1/responses')
        return invalid(
          "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
        );
      const stray = ['reasoning_effort', 'max_completion_tokens', 'messages'].find((name) => name in body);
      if (stray) return invalid(`Unsupported parameter: '${stray}'.`);
      if (!body.input.some(({ type }) => type === 'function_call_output'))
        return responseEvents(
          { type: 'reasoning', id: 'rs_1', encrypted_content: body.include ? 'sealed' : null },
          { type: 'function_call', id: 'fc_1', call_id: 'call_1', name: 'ls', arguments: '{}' },
        );
      if (!body.input.some((item) => item.encrypted_content === 'sealed')) return invalid("Item 'rs_1' not found.");
      return responseEvents({ type: 'message', id: 'msg_1' });
    },
    { model: 'gpt-5.6', defaultOptions: { reasoning_effort: 'high', max_completion_tokens: 9000 } },
  );
  const { ask, setUp } = userOf({ gpt });
  expect(await ask()).toMatchObject(DONE);
  expect(gpt.bodies).toHaveLength(3);
  expect(gpt.bodies[2]).toMatchObject({ store: false, reasoning: { effort: 'high' }, max_output_tokens: 9000 });
  expect(gpt.bodies[2].tools[0].strict).toBe(false);
  expect(await ask('--continue')).toMatchObject(DONE);
  expect(await setUp('gpt')).toBe('gpt-5.6 called a tool and answered "Done."');
});

describe('Gemini', () => {
  const failing = (message) => refusal(400, [{ error: { code: 400, message, status: 'INVALID_ARGUMENT' } }]);
  const signatures = (body) => callsIn(body).map((made) => made.extra_content?.google.thought_signature);
  const signing = () =>
    standIn((body) => {
      if (!signatures(body).every(Boolean))
        return failing('Function call is missing a thought_signature in functionCall parts.');
      if (callsIn(body).length > 0) return done();
      return calling({ id: 'function-call-1', extra_content: { google: { thought_signature: 'signed' } } });
    });

  test('gets its signature back, and no other model does', async () => {
    const [gemini, other] = [await signing(), await standIn(done)];
    const { ask } = userOf({ gemini, other });
    expect(await ask()).toMatchObject(DONE);
    expect(gemini.bodies.map(signatures)).toEqual([[], ['signed']]);
    await ask('--continue', '--model', 'other');
    expect(other.bodies.map(signatures)).toEqual([[undefined]]);
  });

  test("goes on from another model's calls", async () => {
    const { ask } = userOf({ kimi: await kimi(), gemini: await signing() });
    await ask();
    expect(await ask('--continue', '--model', 'gemini')).toMatchObject(DONE);
  });

  test('has a conversation summarised that it finds too long', async () => {
    const long = failing('The input token count (34000) exceeds the maximum number of tokens allowed (32768).');
    const gemini = await standIn((body) => {
      if (!body.tools) return openaiEvents(['the-summary'], 50);
      if (JSON.stringify(body).includes('the-summary')) return done();
      return callsIn(body).length < 6 ? openaiEvents([call('ls')], 50) : long;
    });
    expect(await userOf({ gemini }).ask()).toMatchObject(DONE);
  });
});

describe('reasoning', () => {
  const groq = (model) =>
    standIn(
      (body) => {
        if (repliesIn(body).some((reply) => 'reasoning_content' in reply))
          return invalid("'messages.1' : property 'reasoning_content' is unsupported");
        return callsIn(body).length > 0 ? done() : calling({ id: 'a' }, { reasoning: 'Hm' });
      },
      { model },
    );

  test('goes back to Groq and Ollama in the field that it came in', async () => {
    const service = await groq('gpt-oss');
    expect(await userOf({ service }).ask()).toMatchObject(DONE);
    expect(service.bodies.flatMap(repliesIn).map(({ reasoning }) => reasoning)).toEqual(['Hm']);
  });

  test("is left out where it is refused, even for one of DeepSeek's models", async () => {
    const { ask } = userOf({ kimi: await kimi(), groq: await groq('deepseek-r1-distill') });
    await ask();
    expect(await ask('--continue', '--model', 'groq')).toMatchObject(DONE);
  });
});

test('Kimi keeps its own tool ids, and Claude and Mistral get ids that they take', async () => {
  const claude = await standIn(
    ({ messages }) => {
      const blocks = messages.flatMap(({ content }) => content);
      const [ids, answered] = ['id', 'tool_use_id'].map((key) => blocks.flatMap((block) => block[key] ?? []));
      if (!ids.every((id) => /^[\w-]+$/.test(id))) return invalid('tool_use.id: String should match pattern');
      if (new Set(ids).size !== 2 || `${ids}` !== `${answered}`) return invalid('`tool_use` ids must be unique');
      return anthropicEvents(['Done.'], 50);
    },
    { standard: 'anthropic' },
  );
  const mistral = await standIn((body) => {
    const refuse = (message) => refusal(400, { object: 'error', message });
    const bad = callsIn(body).find(({ id }) => !/^[a-z\d]{9}$/i.test(id));
    if (bad) return refuse(`Tool call id was ${bad.id} but must be a-z, A-Z, 0-9, with a length of 9.`);
    return done();
  });
  const first = await kimi();
  const { ask } = userOf({ first, claude, mistral });
  await ask();
  expect(callsIn(first.bodies[2]).map(({ id }) => id)).toEqual(['functions.ls:0', 'functions.ls:0']);
  for (const name of ['claude', 'mistral']) expect(await ask('--continue', '--model', name)).toMatchObject(DONE);
});

test("Mistral gets no user's message right after a tool's result", async () => {
  const mistral = await standIn((body) => {
    if (/tool,user/.test(body.messages.map(({ role }) => role)))
      return refusal(400, { object: 'error', message: "Unexpected role 'user' after role 'tool'" });
    return callsIn(body).length > 0 ? done() : calling({ id: 'abcdefghi' });
  });
  // At this limit the engine adds a message of its own.
  expect(await userOf({ mistral }, { general: { maxTurns: 1 } }).ask()).toMatchObject(DONE);
  expect(mistral.bodies.at(-1).messages.at(-1).role).toBe('user');
});

describe('Claude', () => {
  const ending = (stop_reason, blocks) =>
    [...anthropicEvents(blocks, 50)].map((event) =>
      event.type === 'message_delta' ? { ...event, delta: { stop_reason } } : event,
    );

  test.each([[[]], [['Half a']]])('declines after %j, which is no answer and is not asked again', async (blocks) => {
    const claude = await standIn(() => ending('refusal', blocks), { standard: 'anthropic' });
    const { code, stdout, stderr } = await userOf({ claude }).ask();
    expect([code, stdout, claude.bodies.length]).toEqual([1, '', 1]);
    expect(stderr).toMatch(/declined to answer \(refusal\).*\n.*other words/);
  });

  test('has the conversation summarised when its window is full', async () => {
    const answer = (body) => {
      if (!body.tools) return anthropicEvents(['the-summary'], 50);
      if (JSON.stringify(body).includes('the-summary')) return anthropicEvents(['Done.'], 50);
      return repliesIn(body).length < 6
        ? anthropicEvents([call('ls')], 50)
        : ending('model_context_window_exceeded', []);
    };
    expect(await userOf({ claude: await standIn(answer, { standard: 'anthropic' }) }).ask()).toMatchObject(DONE);
  });

  test.each([
    ['anthropic/claude-sonnet-4.5', 64_000],
    ['us.anthropic.claude-opus-4-1-20250805-v1:0', 32_000],
    ['our-alias', 18_192],
  ])('as %s has room to think, within its limit of %i', async (model, limit) => {
    const claude = await standIn(
      ({ max_tokens, thinking }) =>
        max_tokens > thinking.budget_tokens
          ? anthropicEvents(['Done.'], 50)
          : invalid('`max_tokens` must be greater than `thinking.budget_tokens`.'),
      { standard: 'anthropic', model, defaultOptions: { thinking: { type: 'enabled', budget_tokens: 10_000 } } },
    );
    expect(await userOf({ claude }).ask()).toMatchObject(DONE);
    expect(claude.bodies).toMatchObject([{ model, max_tokens: limit }]);
  });
});

test.each([
  ['refuses tools', (body) => (body.tools ? invalid('gemma does not support tools') : done()), /not support tools/],
  ['calls none', done, /asked to call a tool, and only answered "Done."/],
  [
    'refuses a result',
    (body) => (callsIn(body).length > 0 ? invalid('Unknown role') : body.tools ? calling({ id: 'a' }) : done()),
    /Unknown role/,
  ],
])('the set-up test fails a model that %s', async (_, answer, message) => {
  await expect(userOf({ m: await standIn(answer) }).setUp('m')).rejects.toThrow(message);
});

test.each([
  [
    [{ error: { code: 400, message: 'No such field', status: 'INVALID_ARGUMENT' } }],
    '(INVALID_ARGUMENT): No such field',
  ],
  [{ error: { code: 'Arrearage', message: 'Access denied' } }, /\(Arrearage\): Access denied.*Add credit/s],
  [{ object: 'error', message: 'Bad model', type: 'invalid_model' }, '(invalid_model): Bad model'],
  [{ error: { message: 'Provider returned error', metadata: { raw: 'Too hot' } } }, 'returned error: Too hot'],
  [{ error: 'model not loaded' }, '400: model not loaded'],
  ['Neither the-key nor gate-pass is known', '400: Neither **** nor **** is known'],
])("an error keeps the service's code and text: %j", async (body, message) => {
  const m = await standIn(() => refusal(400, body), { headers: { authorization: 'Bearer gate-pass' } });
  await expect(userOf({ m }).setUp('m')).rejects.toThrow(message);
});

test('a dummy key leaves the words of an error whole', async () => {
  const m = await standIn(() => invalid('Over the maximum context length for key x'), { apiKey: 'x' });
  await expect(userOf({ m }).setUp('m')).rejects.toThrow(/maximum context length for key \*{4}.*contextLength/s);
});

describe('under the runner', () => {
  const RUN = ['run', 'Write the guide', '--agent', 'builtin', '--max', '1', '--verify', 'test -f guide.md'];
  const QUOTA = 'You exceeded your current quota, please check your plan and billing details.';
  const noQuota = (link) =>
    refusal(429, {
      error: { message: `${QUOTA} See ${link}`, type: 'insufficient_quota', code: 'insufficient_quota' },
    });
  const gemini = (quotaId) => {
    const details = [{ violations: [{ quotaId }] }];
    const message = `${QUOTA} Please retry in 0.2s.`;
    return refusal(429, [{ error: { code: 429, message, status: 'RESOURCE_EXHAUSTED', details } }]);
  };
  async function run(service, general, command = RUN) {
    const notices = [];
    const url = await serve(async (request, response) => {
      notices.push(JSON.stringify(await json(request)));
      response.end();
    });
    const { box } = userOf({ service }, { general, loop: { backoff: 0.01 } });
    box.write({ '~/.solobot/channels/hook.json': { type: 'webhook', url } });
    return { result: await box.json(command), notices: notices.join('\n') };
  }

  test.each([
    ['an empty OpenAI account', noQuota('https://platform.openai.com/docs/guides/error-codes'), 'insufficient_quota'],
    ["Gemini's quota for the day", gemini('GenerateRequestsPerDayPerProjectPerModel'), 'RESOURCE_EXHAUSTED'],
    [
      "Anthropic's limit on spending",
      invalid('You have reached your specified API usage limits. You will regain access on 2099-07-01 at 00:00 UTC.'),
      '2099-07-01',
    ],
  ])('%s pauses the loop at once, with a notice', async (_, answer, words) => {
    const service = await standIn(() => answer);
    const { result, notices } = await run(service, {});
    expect(result).toMatchObject({ state: 'paused', iteration: 0, detail: expect.stringContaining(words) });
    expect(notices).toMatch(/paused/);
    expect(service.bodies).toHaveLength(1);
  });

  test('a model that keeps declining pauses the loop, and its half answer is no promise', async () => {
    const service = await standIn(() => [
      { choices: [{ delta: { content: '<promise>TASK_COMPLETE</promise>' } }] },
      { choices: [{ delta: {}, finish_reason: 'content_filter' }] },
    ]);
    const { result, notices } = await run(service, {}, ['run', 'Write the guide', '--agent', 'builtin', '--max', '9']);
    expect(result).toMatchObject({ state: 'paused', reason: 'host-error', iteration: 3 });
    expect(notices).toContain('declined to answer (content_filter)');
    expect(service.bodies).toHaveLength(3);
  });

  test.each([
    ['DashScope', noQuota('https://help.aliyun.com/zh/model-studio/error-code#token-limit')],
    ['Gemini', gemini('GenerateRequestsPerMinutePerProjectPerModel')],
  ])("%s's limit per minute is waited out", async (_, limit) => {
    const write = openaiEvents([call('write', { path: 'guide.md', content: 'Done.' })], 50);
    const answers = [limit, limit, write, openaiEvents(['<promise>TASK_COMPLETE</promise>'], 50)];
    const service = await standIn(() => answers.shift() ?? openaiEvents(['<no-objection/>'], 50));
    const { result, notices } = await run(service, { modelRetries: 0 });
    expect(result).toMatchObject({ state: 'done', iteration: 1 });
    expect(notices).not.toMatch(/paused/);
  });
});
