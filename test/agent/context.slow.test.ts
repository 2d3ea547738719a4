import { appendFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { goal, mustNot } from '../support/plans.ts';
import { BIN, until } from '../support/sandbox.ts';
import { call, costing, failing, WIRES, withAgent } from './support.ts';

const MEMORY = {
  '.solobot/AGENTS.md': 'project-agent',
  '~/.solobot/AGENTS.md': 'user-agent',
  'AGENTS.md': 'root-agents',
  'SOLOBOT.md': 'use-tabs',
};
const step = (n) => call('recall', { query: `step-${n}` });

test('the first AGENTS.md is the system prompt, and the rest of the memory comes once', async () => {
  const { ask, requests } = await withAgent([], { files: MEMORY });
  await ask('Hello');
  const [{ system, all }] = requests;
  expect(system).toMatch(/^project-agent\n/);
  expect(`${system}\n${all}`.match(/\w+-(agents?|tabs)\b/g).sort()).toEqual([
    'project-agent',
    'root-agents',
    'use-tabs',
  ]);
});

describe.each(WIRES)('on the %s wire', (wire) => {
  test('each request starts with the whole of the one before, across processes too', async () => {
    const { ask, requests } = await withAgent([step(1), 'One.', step(2)], { wire, files: MEMORY });
    await ask('First');
    await ask('Second', '--continue');
    const plain = ({ body }) =>
      JSON.stringify([body.tools, body.system, body.messages]).replaceAll(',"cache_control":{"type":"ephemeral"}', '');
    expect(requests).toHaveLength(4);
    for (const n of [1, 2, 3]) expect(plain(requests[n])).toContain(plain(requests[n - 1]).slice(0, -2));
  });

  test('compaction summarises the conversation alone, and the memory and the plan return whole', async () => {
    const files = { ...MEMORY, ...goal('Ship the-export'), ...mustNot('Be-rude.') };
    const replies = [step(1), step(2), costing(100_000, step(3)), 'the-summary', 'Done.'];
    const { ask, requests } = await withAgent(replies, { wire, files });
    expect((await ask('my-request')).stdout).toBe('Done.\n');
    const [read, after] = requests.slice(3).map(({ all }) => all);
    expect(read).toMatch(/my-request[\s\S]*step-1/);
    expect(read).not.toMatch(/use-tabs|the-export|Be-rude/);
    expect(after.match(/the-summary|my-request|use-tabs|the-export|Be-rude/g)).toEqual([
      'the-summary',
      'use-tabs',
      'the-export',
      'Be-rude',
    ]);
  });
});

test('a conversation that the server finds too long is summarised and sent again', async () => {
  const tooLong = failing(400, "This model's maximum context length is 8192 tokens.");
  const { ask, requests } = await withAgent([step(1), tooLong, 'the-summary', 'Done.']);
  expect((await ask()).stdout).toBe('Done.\n');
  expect(requests[3].all).toContain('the-summary');
});

test("a summaryModel that is gone is reported, and the conversation's model summarises", async () => {
  const settings = { general: { summaryModel: 'gone', compressionThresholdMessages: 4 } };
  const { ask, requests } = await withAgent([step(1), step(2), 'the-summary', 'Done.'], { settings });
  expect(await ask()).toMatchObject({ stdout: 'Done.\n', stderr: expect.stringContaining('no model "gone"') });
  expect(requests[3].all).toContain('the-summary');
});

test('after kill -9 and a torn line, the history goes on, in its own start folder alone', async () => {
  const replies = [call('remember', { text: 'uses sqlite' }), () => new Promise(() => {})];
  const { box, ask, requests } = await withAgent(replies, { files: { 'sub/a': '' } });
  const killed = box.start(process.execPath, [BIN, 'cli', '-p', 'first-request']);
  await until(() => requests.length === 2, 'the second request');
  killed.child.kill('SIGKILL');
  await killed.ended;
  const [{ id, label }] = (await box.json(['sessions'])).sessions;
  appendFileSync(box.path(`.solobot/sessions/${id}/history.ndjson`), '{"format":1,"type":"us');

  await box.cli(['cli', '-p', 'elsewhere', '--continue'], { cwd: 'sub' });
  await ask('second-request', '--continue');
  await ask('third-request', '--session', id);
  expect(label).toBe('first-request');
  expect(requests[2].all).not.toContain('first-request');
  expect(requests[4].all).toMatch(/first-request[\s\S]*Remembered[\s\S]*second-request[\s\S]*third-request/);
});

test('general.maxTurns stops a model that never does', async () => {
  const settings = { general: { maxTurns: 2, autoRethink: false } };
  const { ask, requests } = await withAgent([1, 2, 3].map(step), { settings });
  expect([(await ask()).code, requests.length]).toEqual([1, 2]);
});

test('permission.tools and disallowedTools decide what is offered', async () => {
  const permission = { tools: ['memory', 'todo'], disallowedTools: ['forget', 'todowrite'] };
  const { ask, requests } = await withAgent([], { settings: { permission } });
  await ask();
  expect(requests[0].tools).toEqual(['remember', 'recall']);
});

test('a settings file that cannot be read is named, and a broken policy stops the agent', async () => {
  const broken = '{ "permission": { "disallowedTools": ["bash"';
  const { ask, box, requests } = await withAgent([], { files: { '.solobot/settings.json': broken } });
  expect((await ask()).stderr.match(/\.solobot\/settings\.json:1/g)).toHaveLength(1);
  box.write({ '~/.solobot/settings.json': broken });
  expect((await ask()).stderr).toMatch(/~\/\.solobot\/settings\.json:1.*No model is configured/s);
  box.write({ '@policy/settings.json': broken });
  expect(await ask()).toMatchObject({ code: 2, stderr: expect.stringContaining('policy/settings.json:1') });
  expect(requests).toHaveLength(1);
});
