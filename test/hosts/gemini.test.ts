import { expect, test } from 'vitest';
import { mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';
import { driver } from './support/gemini.ts';
import { call, inTurn } from './support/model.ts';
import { finish, PROMISE, status } from './support/project.ts';

const { converse, shell } = driver;
const run = (args) => ({ command: 'run', args });

test('a loop teaches real tags, keeps the task as typed and shares one task list', async () => {
  const box = sandbox();
  const script = inTurn(
    driver.own('todo', { task: '- [x] Through the server' }),
    call('write_todos', { todos: [{ description: 'Through the client', status: 'completed' }] }),
    shell('echo 1 > one'),
    PROMISE,
  );
  const task = 'Make  List<T> work\nfor @me, !{touch two} and {{args}}';
  const { requests, shown } = await converse(box, run(task), script, { scope: 'workspace' });
  expect(requests[0].fresh).toContain('<promise>…</promise>');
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

test("installed twice, a loop counts once, and a subagent's edit is refused and ends no iteration", async () => {
  const box = sandbox({ ...mustNot('Touch migrations. `protect: db/**`'), 'db/1.sql': 'create' });
  await box.cli(['install', 'gemini', '--scope', 'workspace']);
  const script = inTurn(
    driver.delegate('Help'),
    call('replace', { file_path: 'db/1.sql', old_string: 'create', new_string: 'drop', instruction: 'Drop it' }),
    call('complete_task', { result: { response: 'Helped.' } }),
    'Step one.',
    finish(box),
  );
  const { requests } = await converse(box, run('Work'), script);
  expect(requests).toHaveLength(5);
  expect(requests[2].fresh).toMatch(/refused this edit[\s\S]*Touch migrations/);
  expect(box.read('db/1.sql')).toBe('create');
  expect(await status(box)).toMatchObject({ state: 'done', iteration: 2 });
});

test("SoloBot's tools need no approval, and refuse a parameter that they do not know", async () => {
  const box = sandbox();
  const script = inTurn(driver.own('log', { text: 'Chose tabs' }), driver.own('log', { text: 'No', txet: 'No' }));
  const { requests } = await converse(box, 'Hello', script, { args: [] });
  expect(requests[2].fresh).toContain('txet');
  expect((await box.json(['show-log'])).decisions).toMatchObject([{ text: 'Chose tabs' }]);
});

test("a turn that the client's loop detector ends leaves the loop paused", async () => {
  const box = sandbox();
  await converse(box, run('Work'), () => shell('echo again >> work.dat'));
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
});
