import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { sandbox, until } from '../../support/sandbox.ts';
import { BUNDLE, hook, slash, startHook } from './built.ts';

const PROMISE = '<promise>TASK_COMPLETE</promise>';

test.each(['', 'not json', '[]', '{"hook_event_name":"Stop"}'])(
  'input %j is reported, and holds nothing up',
  async (input) => {
    const { code, stdout } = await sandbox().start(process.execPath, [BUNDLE, 'hook'], { input }).ended;
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toEqual({
      systemMessage: expect.stringContaining('not the input of a Claude Code hook'),
    });
  },
);

test('a project without SoloBot files gets no answer and no file', async () => {
  const box = sandbox({ 'a.txt': 'a' });
  for (const event of ['SessionStart', 'Stop', 'StopFailure', 'SessionEnd', 'SomeLaterEvent']) {
    expect(await hook(box, event)).toEqual({});
  }
  expect(box.git('status', '--porcelain', '--ignored')).toBe('');
});

test("another plugin's command of the same name is left alone", async () => {
  expect(await hook(sandbox(), 'UserPromptExpansion', { command_name: 'other:status' })).toEqual({});
});

test('what a command shows has no terminal escapes', async () => {
  const box = sandbox({ 'SOLOBOT.md': 'Be \u001b[31mkind\u001b[0m.' });
  expect((await slash(box, 'context')).stopReason).toContain('Be kind.');
});

test('a start in a mode that asks for permission says so', async () => {
  const fields = { command_name: 'solobot:solobot', command_args: 'Tidy up', permission_mode: 'default' };
  expect((await hook(sandbox(), 'UserPromptExpansion', fields)).systemMessage).toContain('the loop waits for you');
});

test.each([
  ['subagent', 'running', 0],
  ['workflow', 'running', 0],
  ['subagent', 'completed', 1],
  ['shell', 'running', 1],
  ['monitor', 'running', 1],
])('a stop with a %s that is %s counts %i', async (type, status, iteration) => {
  const box = sandbox();
  await slash(box, 'solobot', 'Tidy up');
  await hook(box, 'Stop', { background_tasks: [{ type, status }] });
  expect(await box.json(['status'])).toMatchObject({ state: 'running', iteration });
});

test('a promise in an earlier reply of the transcript does not count', async () => {
  const said = (id, text) => `${JSON.stringify({ type: 'assistant', message: { id, content: [{ text }] } })}\n`;
  const box = sandbox({ '~/transcript.jsonl': said('old', PROMISE) + said('new', 'Bye.') });
  await slash(box, 'solobot', 'Tidy up');
  await hook(box, 'Stop', { last_assistant_message: 'Bye.', transcript_path: box.path('~/transcript.jsonl') });
  expect(await box.json(['status'])).toMatchObject({ state: 'running', iteration: 1 });
});

test('a loop whose client has died reads as interrupted', async () => {
  const box = sandbox();
  const client = spawn(process.execPath, ['-e', 'process.stdin.resume()']);
  onTestFinished(() => void client.kill());
  await slash(box, 'solobot', 'Tidy up', { env: { CLAUDE_PID: String(client.pid) } });
  expect(await box.json(['status'])).toMatchObject({ state: 'running' });
  client.kill();
  await once(client, 'exit');
  expect(await box.json(['status'])).toMatchObject({ state: 'paused', reason: 'interrupted' });
});

test('SIGTERM during a proof ends the proof and never reads as done', async () => {
  const box = sandbox({ 'proof.sh': 'test -f slow || exit 1\ntouch ~/proving\nsleep 600\n' });
  await slash(box, 'solobot', 'Tidy up --verify sh proof.sh');
  box.write({ slow: '' });
  const stop = startHook(box, 'Stop', { last_assistant_message: PROMISE });
  await until(() => box.exists('~/proving'), 'the proof to start');
  stop.child.kill('SIGTERM');
  expect((await stop.ended).code).toBe(0);
  expect(await box.json(['status'])).toMatchObject({ state: 'paused', reason: 'interrupted' });
});

const USER_ONLY = '---\ndisable-model-invocation: true\n---\nShip it.';

test.each([
  ['/review-all', true, { '.claude/commands/review-all.md': 'Review.' }],
  ['/simplify', true, {}],
  ['/plan', true, { '.claude/commands/plan.md': 'Our own plan.' }],
  ['/compact', false, {}],
  ['/solobot:status', false, {}],
  ['/ship', false, { '.claude/commands/ship.md': USER_ONLY }],
  ['/ship', false, { '~/.claude/skills/ship/SKILL.md': `\uFEFF${USER_ONLY.replaceAll('\n', '\r\n')}` }],
  ['/kit:ship', false, { '~/kit/commands/ship.md': USER_ONLY }],
])('wrapping %s uses the Skill tool: %s (%#)', async (command, callable, files) => {
  const box = sandbox(files);
  const plugins = { 'kit@market': [{ installPath: box.path('~/kit') }] };
  box.write({ '~/.claude/plugins/installed_plugins.json': { plugins } });
  const { additionalContext = '' } = await slash(box, 'wrap', command);
  expect(additionalContext.includes('Skill tool')).toBe(callable);
});
