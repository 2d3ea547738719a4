import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { mustNot } from '../../support/plans.ts';
import { sandbox } from '../../support/sandbox.ts';

const PROMISE = '<promise>TASK_COMPLETE</promise>';
const SETTINGS = '~/.gemini/settings.json';
const RULE = { '.solobot/rules/sql.md': '---\npaths: "db/**"\n---\nsql-rule', 'db/1.sql': 'create' };

/** Plays the client: it runs the installed hooks through bash, and expands the installed commands. */
async function client(files = {}) {
  const box = sandbox(files, { name: "it's my 项目" });
  await box.cli(['install', 'gemini']);
  const { hooks } = JSON.parse(box.read(SETTINGS));
  const fire = async (event, fields = {}) => {
    const input = JSON.stringify({ hook_event_name: event, session_id: 'one', cwd: box.root, ...fields });
    const options = { input, env: { CLAUDE_PROJECT_DIR: box.home } };
    const { stdout } = await box.start('bash', ['-c', hooks[event][0].hooks[0].command], options).ended;
    const { hookSpecificOutput, ...output } = JSON.parse(stdout);
    return { ...output, ...hookSpecificOutput };
  };
  const say = (prompt) => fire('BeforeAgent', { prompt });
  return {
    box,
    fire,
    say,
    type(name, args = '') {
      const { prompt } = parse(box.read(`~/.gemini/commands/${name.replace(':', '/')}.toml`));
      return say(args ? `${prompt}\n\n/${name} ${args}` : prompt);
    },
    use: (tool_name, tool_input) => fire('BeforeTool', { tool_name, tool_input }),
    ask: (...texts) =>
      fire('BeforeModel', { llm_request: { messages: texts.map((content) => ({ role: 'user', content })) } }),
    stop: (prompt_response) => fire('AfterAgent', { prompt_response }),
    status: () => box.json(['status']),
  };
}

test('the memory waits for the first prompt that reaches the model, and explains its escaping', async () => {
  const { fire, say, type } = await client({ 'SOLOBOT.md': 'Prefer List<T>.' });
  expect(await fire('SessionStart', { source: 'startup' })).toEqual({});
  expect(await type('solobot:status')).toEqual({ decision: 'deny', reason: expect.stringContaining('Start a loop') });
  expect((await say('Hello')).additionalContext).toMatch(/^[^<>]*less-than sign[\s\S]*Prefer List<T>/);
  expect(await say('Again')).toEqual({});
});

test('each compaction brings the memory once: with every request, until the history holds it', async () => {
  const { fire, say, ask } = await client({ 'SOLOBOT.md': 'tabs-everywhere' });
  const last = (output) => output.llm_request.messages.at(-1).content;
  const [first, second] = [1, 2].map((n) => `<state_snapshot>${n}</state_snapshot>`);
  await say('Hello');
  expect(await ask('Hello')).toEqual({});
  expect(last(await ask(first))).toContain('tabs-everywhere');
  expect(last(await ask(first)).match(/tabs-everywhere/g)).toHaveLength(1);
  expect((await fire('AfterTool', { tool_name: 'glob' })).additionalContext).toContain('tabs-everywhere');
  expect(await ask(first)).toEqual({});
  expect(last(await ask(second))).toContain('tabs-everywhere');
});

test('rules outlast a failed call, whose context the client drops', async () => {
  const { fire, use, ask } = await client(RULE);
  await use('run_shell_command', { command: 'cat 1.sql', dir_path: 'db' });
  expect(await fire('AfterTool', { tool_name: 'run_shell_command', tool_response: { error: {} } })).toEqual({});
  expect((await ask('Work')).llm_request.messages).toMatchObject([
    { content: 'Work' },
    { content: expect.stringContaining('sql-rule') },
  ]);
});

test('a write waits until the model has read the rules that a call beside it brought', async () => {
  const { use, ask } = await client(RULE);
  const write = () => use('write_file', { file_path: 'db/2.sql', content: '' });
  await use('read_file', { file_path: 'db/1.sql' });
  expect((await write()).decision).toBe('deny');
  await ask('Work');
  expect(await write()).toEqual({});
});

test('a replacement that adds a forbidden line is refused', async () => {
  const { type, use } = await client({ ...mustNot('Use any. `forbid: /any/`'), 'a.ts': 'let a: number;\n' });
  await type('solobot', 'Work');
  const replace = (new_string) => use('replace', { file_path: 'a.ts', old_string: 'number', new_string });
  expect(await replace('any')).toMatchObject({ decision: 'deny', reason: expect.stringContaining('Use any') });
  expect(await replace('string')).toEqual({});
});

test("an old promise does not count again, a continuation is not the user's word, and an escaped tag counts", async () => {
  const { box, type, say, stop, status } = await client();
  await type('solobot', 'Work --anchor-interval 1 --verify test -f fixed');
  const refused = await stop(PROMISE);
  expect(refused).toMatchObject({ decision: 'deny', reason: expect.stringContaining('promise was refused') });
  await say(refused.reason);
  box.write({ fixed: '' });
  const next = await stop(`${PROMISE}\nNearly.`);
  expect(next.reason).toContain('iteration 3');
  expect(next.reason).not.toContain('promise was refused');
  await say(next.reason);
  await stop(`${PROMISE}\nNearly.\n&lt;promise&gt;TASK_COMPLETE&lt;/promise&gt;`);
  expect(await status()).toMatchObject({ state: 'done', verified: true, iteration: 3 });
});

test('the same answer to a new prompt is a new answer', async () => {
  const { box, type, say, stop, status } = await client();
  await type('solobot', 'Work --verify test -f fixed');
  await stop(PROMISE);
  box.write({ fixed: '' });
  await say('I have fixed it.');
  await stop(PROMISE);
  expect(await status()).toMatchObject({ state: 'done' });
});

test('a turn with neither words nor tool calls pauses the loop and costs no iteration', async () => {
  const { type, use, stop, status } = await client();
  await type('solobot', 'Work');
  await stop('One.');
  await use('glob', {});
  expect((await stop('One.')).decision).toBe('deny');
  expect(await stop('One.')).toMatchObject({ continue: false });
  expect(await status()).toMatchObject({ state: 'paused', reason: 'host-error', iteration: 2 });
});

test("the user's commands are refused in the agent's shell only", async () => {
  const { box, type } = await client();
  await type('solobot', 'Work');
  expect((await box.json(['cancel'], { env: { GEMINI_CLI: '1' } })).diagnostics).toMatchObject([{ code: 'user-only' }]);
  expect(await box.json(['cancel'])).toMatchObject({ state: 'cancelled' });
});

test('a cancelled todo leaves the list, and a blocked one stays open', async () => {
  const { box, type, fire } = await client();
  await type('solobot', 'Work');
  const todos = ['completed', 'cancelled', 'blocked'].map((status) => ({ description: `Is ${status}`, status }));
  await fire('AfterTool', { tool_name: 'write_todos', tool_input: { todos } });
  expect((await box.json(['todo', '--session', 'one'])).tasks).toMatchObject([
    { text: 'Is completed', status: 'done' },
    { text: 'Is blocked', status: 'open' },
  ]);
});

test('bad input is shown and blocks nothing', async () => {
  const { code, stdout } = await sandbox().cli(['hook', 'gemini'], { input: '{"session_id":' });
  expect([code, JSON.parse(stdout)]).toEqual([0, { systemMessage: expect.stringContaining('Gemini CLI hook') }]);
});

test('doctor reports hooks that never fired or are switched off', async () => {
  const { box, fire } = await client();
  const codes = async () => (await box.json(['doctor'])).findings.map(({ code }) => code);
  expect(await codes()).toEqual(['hooks-silent']);
  await fire('SessionStart');
  expect(await codes()).toEqual([]);
  box.write({ '.gemini/settings.json': { hooksConfig: { disabled: ['solobot'] } } });
  expect(await codes()).toEqual(['hooks-disabled']);
});
