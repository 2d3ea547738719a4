import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive, markProcess } from '../../src/process/alive.ts';
import { BIN, sandbox, until } from '../support/sandbox.ts';
import { call, costing, failing, withAgent } from './support.ts';

const PROMISE = '<promise>TASK_COMPLETE</promise>';
const RUN = ['run', 'Ship the-export', '--agent', 'builtin'];
const GUIDE = call('write', { path: 'guide.md', content: 'Done.' });
const IMPATIENT = { loop: { backoff: 0.01 }, general: { modelRetries: 0 } };

/** An environment with git and no agent's client. */
const bare = (box) => ({ env: { PATH: `${dirname(box.git('--exec-path'))}/git-core` } });

test('it is looped to a proven end, in fresh contexts', async () => {
  const write = (path) => call('write', { path, content: 'x' });
  const replies = [['Mere-narration.', write('one')], 'Next comes 第二步.', write('two'), PROMISE];
  const { box, requests } = await withAgent(
    replies.map((reply) => costing(1000, reply)),
    { files: { 'SOLOBOT.md': '缩进用 tabs-everywhere.' } },
  );
  const result = await box.json([...RUN, '--verify', 'test -f one -a -f two']);
  // Four replies of the worker's, and the reviewer's.
  expect(result).toMatchObject({
    exit: 0,
    state: 'done',
    verified: true,
    iteration: 2,
    usage: { tokens: 4 * 1005 + 55 },
  });
  const [first, , second] = requests;
  for (const { system, all } of [first, second]) {
    expect((system + all).match(/tabs-everywhere/g)).toHaveLength(1);
    expect(all).toContain('Ship the-export');
    expect(all).not.toContain('Mere-narration');
  }
  expect(second.all).toContain('> Next comes 第二步.');
});

test('it is the default where no other agent is installed', async () => {
  const { box } = await withAgent([GUIDE, PROMISE]);
  const { code, stderr } = await box.cli(['run', 'Work'], bare(box));
  expect(code).toBe(0);
  expect(stderr).toMatch(/Agent +builtin/);
});

test('with no model, no loop starts', async () => {
  const box = sandbox();
  const { code, stderr } = await box.cli(['run', 'Work'], bare(box));
  expect(code).not.toBe(0);
  expect(stderr).toMatch(/no model is configured[\s\S]*solobot cli/);
  expect(box.exists('.solobot')).toBe(false);
});

test('with nobody to ask, the shell is refused, and repeated refusals pause', async () => {
  const refused = [call('bash', { command: 'touch made' }), 'I was refused.'];
  const { box } = await withAgent([...refused, ...refused], { settings: { loop: { maxConsecutiveErrors: 2 } } });
  const { stderr } = await box.cli(RUN);
  expect(stderr).toContain('its other shell commands will be refused');
  expect(await box.json(['status'])).toMatchObject({
    state: 'paused',
    iteration: 2,
    detail: expect.stringContaining('touch made'),
  });
  expect(box.exists('made')).toBe(false);
});

test('a stop ends its shell command too', async () => {
  const command = "trap '' TERM; echo $$ > next; mv next pid; exec sleep 300";
  const { box } = await withAgent([call('bash', { command })]);
  const { child, ended } = box.start(process.execPath, [BIN, ...RUN, '--skip-permissions']);
  await until(() => box.exists('pid'), 'the command');
  const sleeper = markProcess(Number(box.read('pid')));
  expect(isAlive(sleeper)).toBe(true);
  child.kill();
  await ended;
  await until(() => !isAlive(sleeper), 'the command to end');
  expect(await box.json(['status'])).toMatchObject({ state: 'paused', reason: 'interrupted', iteration: 0 });
});

test('a usage limit is slept through, at no iteration', async () => {
  let reset = 0;
  const limit = failing(429, 'Slow down', { 'retry-after': 2 });
  const script = () => {
    reset ||= Date.now() + 2000;
    return Date.now() < reset ? limit : GUIDE;
  };
  const { box, requests } = await withAgent([script, script, PROMISE], { settings: IMPATIENT });
  expect(await box.json([...RUN, '--max', '1'])).toMatchObject({ state: 'done', iteration: 1 });
  expect(requests).toHaveLength(3);
});

test('a bad key pauses with the cause, at no iteration', async () => {
  const { box, requests } = await withAgent([failing(401, 'Unknown-key')]);
  expect(await box.json(RUN)).toMatchObject({
    state: 'paused',
    reason: 'host-error',
    iteration: 0,
    detail: expect.stringContaining('Unknown-key'),
  });
  expect(requests).toHaveLength(1);
});
