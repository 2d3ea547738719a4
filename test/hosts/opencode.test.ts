import { expect, test } from 'vitest';
import { mustNot } from '../support/plans.ts';
import { BIN, sandbox, until } from '../support/sandbox.ts';
import { call, failing, inTurn } from './support/model.ts';
import { driver, install, opencodeRun, opencodeServe, PATCHING_MODEL } from './support/opencode.ts';
import { finish, status } from './support/project.ts';

async function installed(files) {
  const box = sandbox({ 'SOLOBOT.md': 'Use tabs-everywhere.', ...files });
  await install(box);
  return box;
}

test('typed text is not expanded, and only a loop calls the model', async () => {
  const box = await installed({ 'notes.txt': 'file-content' });
  const session = await opencodeServe(box, finish(box));
  const text = 'Keep !`touch ran` and @notes.txt and $1 and $& as they are';
  await session.command('log', text);
  await session.command('show-log');
  expect(await session.settled()).toContain(text);
  expect(session.requests).toEqual([]);

  await session.command('run', text);
  await session.settled();
  expect(session.requests[0].all).toContain(text);
  expect(session.requests[0].all).not.toContain('file-content');
  expect(box.exists('ran')).toBe(false);
});

test('an abort is not answered, the next message goes on with the loop, and an API error pauses it', async () => {
  const box = await installed();
  const script = inTurn(driver.shell('touch begun; sleep 600'), 'Noted.', failing(401));
  const session = await opencodeServe(box, script);
  const started = session.command('run', 'Work');
  await until(() => box.exists('begun'), 'the tool call');
  await session.abort();
  await started;
  expect(await session.settled()).toContain('goes on after your next message');
  expect(session.requests).toHaveLength(1);
  expect(await status(box)).toMatchObject({ state: 'running', iteration: 0 });

  await session.say('Use sqlite.');
  await session.settled();
  expect(await status(box)).toMatchObject({ state: 'paused', reason: 'host-error', iteration: 1 });
});

test("installed twice, a loop keeps its model, counts once, guards patches and is not its agent's to cancel", async () => {
  const box = await installed({ ...mustNot('Touch migrations. `protect: db/**`'), 'db/1.sql': 'create' });
  await install(box, '--scope', 'workspace');
  const patchText = '*** Begin Patch\n*** Delete File: db/1.sql\n*** End Patch';
  const cancel = driver.shell(`node '${BIN}' cancel`);
  const session = await opencodeServe(
    box,
    inTurn(cancel, 'Step one.', call('apply_patch', { patchText }), finish(box)),
  );
  await session.command('run', 'Work', { model: PATCHING_MODEL });
  await session.settled();
  expect(session.requests).toHaveLength(4);
  expect(session.requests[1].fresh).toContain('Only the user may cancel');
  expect(session.requests[3].fresh).toContain('Touch migrations');
  expect(session.requests[3].all.match(/tabs-everywhere/g)).toHaveLength(1);
  expect(await status(box)).toMatchObject({ state: 'done', iteration: 2 });
  expect(box.exists('db/1.sql')).toBe(true);
});

test('a subagent gets the memory and the guard, and ends no iteration; both todo tools keep one list', async () => {
  const box = await installed(mustNot('Touch migrations. `protect: db/**`'));
  const script = inTurn(
    call('task', { description: 'Help', prompt: 'helper-task', subagent_type: 'general' }),
    driver.write(box, 'db/2.sql', 'drop'),
    'Helped.',
    call('todowrite', { todos: [{ content: 'first-task', status: 'completed', priority: 'high' }] }),
    call('solobot_todo', {}),
    finish(box),
  );
  const { requests } = await driver.converse(box, { command: 'run', args: 'Work' }, script);
  expect(requests[1].all).toMatch(/helper-task[\s\S]*tabs-everywhere[\s\S]*Touch migrations/);
  expect(requests[2].fresh).toContain('refused this edit');
  expect(requests[5].fresh).toContain('first-task');
  expect(await status(box)).toMatchObject({ state: 'done', iteration: 1 });
});

test('`opencode run` starts no loop, and says what does', async () => {
  const box = await installed();
  const { shown, requests } = await opencodeRun(box, ['--command', 'solobot', 'Work'], () => 'ok');
  expect(shown).toContain('solobot run --agent opencode');
  expect([requests, (await status(box)).state]).toEqual([[], 'idle']);
});
