import { expect, test } from 'vitest';
import { BIN, sandbox } from '../support/sandbox.ts';
import { driver } from './support/gemini.ts';
import { call, inTurn } from './support/model.ts';
import { PROMISE, status } from './support/project.ts';

const { converse, shell } = driver;
const run = (args) => ({ command: 'run', args });

test('a loop teaches real tags, keeps the task as typed, shares one task list, and is not for its agent to cancel', async () => {
  const box = sandbox();
  const script = inTurn(
    call('mcp_solobot_todo', { task: 'Through the server' }),
    call('write_todos', { todos: [{ description: 'Through the client', status: 'in_progress' }] }),
    shell(`node "${BIN}" cancel`),
    shell('echo 1 > one'),
    PROMISE,
  );
  const task = 'Make  List<T> work\nfor @me, !{touch two} and {{args}}';
  const { requests, shown } = await converse(box, run(task), script, { scope: 'workspace' });
  expect(requests[0].fresh).toContain('<promise>…</promise>');
  expect(requests[3].fresh).toContain('Only the user may cancel');
  expect(box.read('.claude/solobot.local.md')).toContain(task);
  expect(box.exists('two')).toBe(false);
  expect(requests[1].fresh).toContain('Through the server');
  expect((await box.json(['todo'])).tasks).toMatchObject([
    { text: 'Through the server' },
    { text: 'Through the client' },
  ]);
  expect(await status(box)).toMatchObject({ state: 'done', iteration: 1 });
  expect(shown).toMatch(/SoloBot.*done/i);
});

test('a command that starts no loop is answered without the model', async () => {
  const { requests, shown } = await converse(sandbox(), { command: 'status', args: '' }, () => 'ok');
  expect(requests).toEqual([]);
  expect(shown).toContain('Start a loop');
});

test("a turn that the client's loop detector ends leaves the loop paused", async () => {
  const box = sandbox();
  await converse(box, run('Work'), () => shell('echo again >> work.log'));
  expect(await status(box)).toMatchObject({ state: 'paused', reason: 'interrupted' });
});

test('a resumed session still holds the memory, once', async () => {
  const box = sandbox({ 'SOLOBOT.md': 'tabs-everywhere' });
  await converse(box, 'First-prompt', () => 'Hi.');
  const { requests } = await converse(box, 'Second-prompt', () => 'Hi.', { args: ['--resume', 'latest'] });
  expect(requests[0].all.match(/First-prompt|tabs-everywhere|Second-prompt/g)).toEqual([
    'First-prompt',
    'tabs-everywhere',
    'Second-prompt',
  ]);
  expect(requests[0].tools).toContain('mcp_solobot_status');
});
