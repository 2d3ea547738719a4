import { expect, test } from 'vitest';
import { mustNot } from '../../support/plans.ts';
import { sandbox } from '../../support/sandbox.ts';
import { BUNDLE, connect, hook, slash } from './built.ts';

const batch = (server) => server.hook('PostToolBatch', { 'tool_calls.length': 1 });
const read = { tool_name: 'Read', tool_input: { file_path: 'a.txt' } };

async function running(files = {}) {
  const box = sandbox({ ...mustNot('`protect: db/**`'), ...files });
  await slash(box, 'solobot', 'Tidy the orders table');
  return { box, server: await connect(box) };
}

test("after a pause from elsewhere, the agent's steps stay its own, though its turn ends with no hook", async () => {
  const { box, server } = await running();
  await box.cli(['pause']);
  box.write({ 'db/by-agent.sql': '' });
  await batch(server);
  box.write({ 'db/by-user.sql': '' });
  await hook(box, 'SessionEnd');
  await slash(box, 'resume');
  expect((await box.json(['status'])).findings).toMatchObject([{ file: 'db/by-agent.sql' }]);
});

test('an agent whose loop was taken over mid-turn is stopped until its turn is over', async () => {
  const { box, server } = await running();
  await box.cli(['pause']);
  await hook(box, 'UserPromptExpansion', { session_id: 'two', command_name: 'solobot:resume' });
  expect(await server.hook('PreToolUse', read)).toMatchObject({ permissionDecision: 'deny' });
  expect(await hook(box, 'Stop')).toEqual({});
  expect(await server.hook('PreToolUse', read)).toEqual({});
});

test('a prompt before the first tool call brings the anchor again, and a later one does not', async () => {
  const { server } = await running();
  const say = async (prompt) => (await server.hook('UserPromptSubmit', { prompt })).additionalContext;
  expect(await say('Use tabs')).toMatch(/SoloBot anchor[\s\S]*Use tabs/);
  await batch(server);
  expect(await say('And spaces')).toBeUndefined();
});

test('a stop while a subagent works ends no iteration, and loses no decision', async () => {
  const { box } = await running();
  const background_tasks = [{ type: 'subagent', status: 'running' }];
  await hook(box, 'Stop', { background_tasks, last_assistant_message: '<decision>Split the work.</decision>' });
  expect(await box.json(['status'])).toMatchObject({ state: 'running', iteration: 0, decisionCount: 1 });
});

test("a runner's child is not sent again what its prompt holds, until a compaction", async () => {
  const box = sandbox({ 'SOLOBOT.md': 'Use tabs.' });
  const start = (source) =>
    `echo '{"hook_event_name":"SessionStart","session_id":"child","source":"${source}"}' | node "${BUNDLE}" hook > ../${source}`;
  await box.cli(['run', 'Go', '--max', '1', '--agent-cmd', `${start('startup')}; ${start('compact')}`]);
  expect(box.read('../startup')).toBe('{}');
  expect(box.read('../compact')).toMatch(/Use tabs\..*SoloBot anchor/);
});

test('notes join the context when a prompt calls for them, once, and say who wrote them', async () => {
  const box = sandbox();
  const server = await connect(box);
  await server.call('remember', { text: '订单存在 PostgreSQL 里', key: 'db', importance: 3 });
  const say = async (prompt) => (await server.hook('UserPromptSubmit', { prompt })).additionalContext;
  expect(await say('Rename the button')).toBeUndefined();
  expect(await say('给订单加索引')).toMatch(/agent[\s\S]*PostgreSQL/);
  expect(await say('订单还要加一列')).toBeUndefined();
  expect((await server.call('recall', { query: '订单' })).text).toContain('PostgreSQL');
  await server.call('forget', { key: 'db' });
  expect((await server.call('recall', { query: '订单' })).text).not.toContain('PostgreSQL');
});
