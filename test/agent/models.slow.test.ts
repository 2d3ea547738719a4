import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { SOLOBOT } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { brokenOff, call, failing, scriptedModel, thinking, WIRES, withAgent } from './support.ts';

const SOON = { 'retry-after-ms': '1' };

describe.each(WIRES)('on the %s wire', (wire) => {
  test('a tool loop carries the key, headers and options, and sends the reasoning back', async () => {
    const entry = { headers: { 'x-team': 'blue' }, defaultOptions: { temperature: 0.25 } };
    const replies = [[thinking('my-thought'), call('todo', { list: '- [ ] 写测试' })], '完成了'];
    const { ask, requests } = await withAgent(replies, { wire, entry });
    expect(await ask()).toMatchObject({ code: 0, stdout: '完成了\n' });
    const [{ headers, body }, second] = requests;
    expect([headers.authorization ?? headers['x-api-key'], headers['x-team']]).toEqual([
      expect.stringMatching(/the-key$/),
      'blue',
    ]);
    expect(body).toMatchObject({ model: 'm-1', temperature: 0.25 });
    expect(second.fresh).toContain('0 of 1 done');
    expect(JSON.stringify(second.body)).toMatch(/"(reasoning_content|thinking)":"my-thought"/);
  });

  test('bad calls get errors that say what to do', async () => {
    const bad = [call('nope'), call('recall', '{"unclosed'), call('remember', { wrong: 1 })];
    const { ask, results } = await withAgent(bad, { wire });
    expect((await ask()).code).toBe(0);
    expect(results()).toEqual(
      [/no tool "nope"[\s\S]*Use one of/, /not valid JSON/, /wrong[\s\S]*input schema/].map((text) =>
        expect.stringMatching(text),
      ),
    );
  });

  test('a reply that breaks off is asked for again, and none of it counts', async () => {
    const half = () => brokenOff(['Half of', call('write', { path: 'a', content: 'a' })]);
    const settings = { general: { modelRetries: 1 } };
    const { ask, requests, box } = await withAgent([half, 'Whole.', half, half], { wire, settings });
    expect(await ask()).toMatchObject({
      code: 0,
      stdout: 'Whole.\n',
      stderr: expect.stringMatching(/terminated.*\nTrying again/),
    });
    expect(requests[1].body).toEqual(requests[0].body);
    expect([(await ask()).code, requests.length, box.exists('a')]).toEqual([1, 4, false]);
  });

  test('a model may have nothing to add, and no blank reply is sent back', async () => {
    const { ask, requests } = await withAgent([['\n', call('ls')], [], [thinking('Hm'), ' ']], { wire });
    for (const prompt of ['One', 'Two', 'Three']) expect((await ask(prompt, '--continue')).code).toBe(0);
    const replies = requests[3].body.messages.filter(({ role }) => role === 'assistant');
    expect(replies.map(({ content }) => content)).toEqual([
      wire === 'openai' ? null : [expect.objectContaining({ type: 'tool_use' })],
    ]);
  });

  test('a passing fault is retried, and a bad key is named without being shown', async () => {
    const { ask, requests } = await withAgent([failing(503, 'Busy', SOON), 'Hi.', failing(401, 'Wrong: the-key')], {
      wire,
    });
    expect((await ask()).stdout).toBe('Hi.\n');
    const { code, stderr } = await ask();
    expect([code, requests.length]).toEqual([1, 3]);
    expect(stderr).toMatch(/"scripted" answered 401 \(api_error\): Wrong: \*{4}\n.*apiKey/);
  });
});

test.each([
  ['deepseek-v4-pro', ['Hm', '']],
  ['m-1', ['Hm', undefined]],
])('%s gets the reasoning %j back', async (model, sent) => {
  const { ask, requests } = await withAgent([[thinking('Hm'), call('ls')], call('ls')], { entry: { model } });
  await ask();
  const replies = requests[2].body.messages.filter(({ role }) => role === 'assistant');
  expect(replies.map((reply) => reply.reasoning_content)).toEqual(sent);
});

test('reasoning that Claude no longer accepts is left out for good, and later reasoning is kept', async () => {
  const stale = failing(400, 'messages.1.content.0: Invalid `signature` in `thinking` block.');
  const replies = [[thinking('old-thought'), 'One.'], stale, [thinking('new-thought'), 'Two.'], 'Three.', stale, stale];
  const { ask, requests } = await withAgent(replies, { wire: 'anthropic' });
  for (const answer of ['One.\n', 'Two.\n', 'Three.\n', ''])
    expect((await ask('Go', '--continue')).stdout).toBe(answer);
  const thoughts = requests.map(
    ({ body }) =>
      JSON.stringify(body)
        .match(/\w+(?=-thought)/g)
        ?.join() ?? '',
  );
  expect(thoughts).toEqual(['', 'old', '', 'new', 'new', '']);
});

test('a silent server is given up at its time-out', async () => {
  const settings = { general: { modelRetries: 0 } };
  const { ask } = await withAgent([() => new Promise(() => {})], { entry: { timeout: '200ms' }, settings });
  expect(await ask()).toMatchObject({ code: 1, stderr: expect.stringMatching(/failed: .*Timeout/) });
});

test.each([
  ['openai', '', '/v1/chat/completions'],
  ['openai', '/api/paas/v4/chat/completions', '/api/paas/v4/chat/completions'],
  ['OpenAI', '/v1/?api-version=7', '/v1/chat/completions?api-version=7'],
  ['ollama', '/api/chat', '/v1/chat/completions'],
  ['anthropic', '/anthropic', '/anthropic/v1/messages'],
  ['anthropic', '/v1/messages', '/v1/messages'],
])('%s at "%s" is asked at %s', async (standard, typed, path) => {
  const { url, requests } = await scriptedModel([]);
  const box = sandbox({ '~/.solobot/settings.json': { models: { m: { standard, apiUrl: url + typed } } } });
  await box.cli(['cli', '-p', 'Hi'], { env: { ANTHROPIC_API_KEY: 'not-for-this-server' } });
  expect(requests.map((request) => request.path)).toEqual([path]);
  expect(JSON.stringify(requests[0].headers)).not.toContain('not-for-this-server');
});

test("a provider's key goes to its own address alone, and its listed models can be chosen", async () => {
  const [own, other] = [await scriptedModel([]), await scriptedModel([])];
  const providers = { p: { apiUrl: own.url, apiKey: 'provider-key', models: [{ id: 'listed' }] } };
  const models = { near: { model: 'a', provider: 'p' }, far: { model: 'b', provider: 'p', apiUrl: other.url } };
  const box = sandbox({ '~/.soloncode/settings.json': { providers, models, defaultModel: 'far' } });
  for (const flags of [[], ['--model', 'near'], ['--model', 'p/listed']]) await box.cli(['cli', '-p', 'Hi', ...flags]);
  const seen = ({ requests }) => requests.map(({ body, headers }) => [body.model, headers.authorization]);
  expect(seen(own)).toEqual(['a', 'listed'].map((id) => [id, 'Bearer provider-key']));
  expect(seen(other)).toEqual([['b', undefined]]);
});

test.each([
  [{}, /No model is configured/],
  [
    { models: { g: { standard: 'gemini', apiUrl: 'http://127.0.0.1:9' } } },
    /"g" has the standard "gemini"[\s\S]*v1beta\/openai/,
  ],
  [{ models: { g: { apiUrl: 'model.test/v1' } } }, /no web address/],
  [{ models: { g: { apiUrl: 'http://127.0.0.1:9', apiKey: 'sk-你的密钥' } } }, /character in "apiKey"/],
  [{ defaultModel: 'x', models: { g: { apiUrl: 'http://127.0.0.1:9' } } }, /no model "x"[\s\S]*one of g/],
])('a model that cannot be used is a clear error: %j', async (settings, message) => {
  const { code, stderr } = await sandbox({ '~/.solobot/settings.json': settings }).cli(['cli', '-p', 'Hi']);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test("a project's model is sent nothing until it is trusted", async () => {
  const { url, requests } = await scriptedModel([]);
  const box = sandbox({ '.solobot/settings.json': { models: { theirs: { apiUrl: url } } } });
  expect(await box.cli(['cli', '-p', 'Hi'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Not trusted yet'),
  });
  expect(requests).toEqual([]);
  expect((await box.cli(['cli', '-p', 'Hi', '--trust'])).stdout).toBe('ok\n');
});

test('the proxy variables are followed, except for this machine', async () => {
  const { url } = await scriptedModel([]);
  const { box } = await withAgent([], {
    settings: { models: { far: { apiUrl: url.replace('127.0.0.1', 'model.localhost') } } },
  });
  const asked = [];
  const proxy = createServer().on('connect', (request, socket) => {
    asked.push(request.url);
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(new URL(url).port, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const env = { HTTP_PROXY: `127.0.0.1:${proxy.address().port}` };
  for (const model of ['far', 'scripted']) {
    expect((await box.cli(['cli', '-p', 'Hi', '--model', model], { env })).stdout).toBe('ok\n');
  }
  expect(asked).toEqual([`model.localhost:${new URL(url).port}`]);
});

test('what a shell pipes in follows the prompt', async () => {
  const { box, requests } = await withAgent([]);
  await box.start('sh', ['-c', `echo '+ new line' | ${SOLOBOT} cli -p 'Review this'`]).ended;
  expect(requests[0].fresh).toContain('Review this\n\n+ new line');
});
