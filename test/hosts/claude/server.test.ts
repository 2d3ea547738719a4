import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.ts';
import { connect, hook, slash } from './built.ts';

const RULE = { '.solobot/rules/api.md': '---\npaths: src/**\n---\nValidate every input.\n' };

test('the model is offered its tools, and they work', async () => {
  const box = sandbox(RULE);
  await slash(box, 'solobot', 'Tidy the exports');
  const { client, call } = await connect(box);

  expect((await client.listTools()).tools.map(({ name }) => name).sort()).toEqual([
    'check',
    'context',
    'forget',
    'log',
    'recall',
    'remember',
    'show-log',
    'status',
    'todo',
  ]);
  expect((await call('context', { path: 'src/a.ts' })).text).toContain('Validate every input.');
  expect((await call('status')).text).toContain('Tidy the exports');
  await call('log', { text: "Kept `a` since it's 公开" });
  expect((await box.json(['show-log'])).decisions.at(-1).text).toBe("Kept `a` since it's 公开");
});

test.each([
  ['log', {}, 'text'],
  ['log', { text: 3 }, 'text'],
  ['context', { file: 'a.ts' }, 'file'],
  ['cancel', {}, 'There is no tool "cancel"'],
])('%s with %j is an error that the model can read', async (name, given, message) => {
  const { call } = await connect(sandbox());
  expect(await call(name, given)).toEqual({ isError: true, text: expect.stringContaining(message) });
});

test("the hook tool runs none of the user's commands and ends no iteration", async () => {
  const box = sandbox();
  await slash(box, 'solobot', 'Tidy up');
  const server = await connect(box);
  expect(await server.hook('UserPromptExpansion', { command_name: 'solobot:cancel' })).toEqual({});
  expect(await server.hook('Stop')).toEqual({});
  expect(await box.json(['status'])).toMatchObject({ state: 'running', iteration: 0 });
});

test("only SoloBot's own tools are allowed outright", async () => {
  const server = await connect(sandbox());
  const decision = async (tool_name) =>
    (await server.hook('PreToolUse', { tool_name, tool_input: {} })).permissionDecision;
  expect(await decision('mcp__plugin_solobot_solobot__log')).toBe('allow');
  expect(await decision('mcp__other__log')).toBeUndefined();
  expect(await decision('Bash')).toBeUndefined();
});

test("a shell line's paths are read from the folder that the agent is in", async () => {
  const box = sandbox({ ...RULE, 'src/a.ts': '' });
  const fields = { cwd: box.path('src'), tool_name: 'Bash', tool_input: { command: 'cat a.ts | wc -l' } };
  expect((await (await connect(box)).hook('PreToolUse', fields)).additionalContext).toContain('Validate every input.');
});

test("only the user's own words are kept for the anchor", async () => {
  const box = sandbox();
  await slash(box, 'solobot', 'Tidy up --anchor-interval 1');
  const server = await connect(box);
  for (const prompt of ['Prefer tabs', '/solobot:log NOISE', '<task-notification>NOISE</task-notification>']) {
    await server.hook('UserPromptSubmit', { prompt });
  }
  const { additionalContext } = await hook(box, 'Stop');
  expect(additionalContext).toContain('Prefer tabs');
  expect(additionalContext).not.toContain('NOISE');
});
