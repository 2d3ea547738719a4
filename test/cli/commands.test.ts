import { mkdirSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FINISH, PROMISE, runLoop } from '../support/agent.ts';
import { DECISIONS, GOAL, INVARIANTS } from '../support/plans.ts';
import { REPO, sandbox } from '../support/sandbox.ts';

test.each([
  [['run', '  ', '--agent-cmd', 'true'], 'The prompt is missing'],
  [['run', 'Go', '--agent-cmd', 'true', '--max', '0'], '--max must be a whole number'],
  [['run', 'Go', '--agent-cmd', 'true', '--max', '3x'], '--max must be a whole number'],
  [['run', 'Go', '--agent-cmd', 'true', '--promise', ''], '--promise cannot be empty'],
  [['run', 'Go', '--agent-cmd', 'true', '--verify', 'x', '--no-verify'], 'contradict'],
  [['run', 'Go', '--agent-cmd', 'true', '--verify-timeout', 'soon'], '--verify-timeout must be a time'],
  [['run', 'Go', '--mxa', '3'], '--max'],
  [['log'], 'The text is missing'],
  [['show-log', 'many'], 'whole number'],
  [['statsu'], 'unknown command'],
])('%j gives usage and writes nothing', async (args, cause) => {
  const box = sandbox({}, { git: false });
  expect(await box.json(args)).toMatchObject({
    exit: 2,
    diagnostics: [{ code: 'usage', message: expect.stringContaining(cause) }],
  });
  expect([readdirSync(box.root), readdirSync(box.home)]).toEqual([[], ['.gitconfig']]);
});

test('in an untouched project, commands that read say so and leave no trace', async () => {
  const box = sandbox({}, { git: false });
  const idle = { exit: 0, state: 'idle', reason: null, verified: null, goal: null, iteration: 0, maxIterations: 50 };
  for (const name of ['status', 'stats', 'cancel', 'pause']) {
    expect(await box.json([name])).toMatchObject({ ...idle, anchors: 0, driftWarnings: 0, integrations: [] });
  }
  expect(await box.json(['show-log'])).toMatchObject({ exit: 0, decisions: [] });
  expect(await box.json(['checkpoints'])).toMatchObject({ exit: 0, checkpoints: [] });
  expect([readdirSync(box.root), readdirSync(box.home)]).toEqual([[], ['.gitconfig']]);
});

test('-C and a subfolder find the same project', async () => {
  const box = sandbox({ 'src/deep/a.js': '' }, { name: 'my 项目' });
  await box.cli(['init', 'The goal'], { cwd: 'src/deep' });
  for (const args of [
    ['-C', box.root, 'status'],
    ['status', '-C', 'my 项目/src'],
  ]) {
    expect((await box.json(args, { cwd: '..' })).goal).toBe('The goal');
  }
  expect(await box.json(['status', '-C', 'nowhere'])).toMatchObject({ exit: 2, diagnostics: [{ code: 'no-folder' }] });
});

test.each(['../.git', '.git'])('an empty %s folder is no repository', async (folder) => {
  const box = sandbox({ 'a.txt': '' }, { git: false });
  mkdirSync(box.path(folder));
  expect((await runLoop(box, [{ write: { 'b.txt': '' }, say: PROMISE }])).state).toBe('done');
  expect([box.exists('.solobot'), box.exists('../.solobot')]).toEqual([true, false]);
});

test('init overwrites nothing', async () => {
  const box = sandbox({ [INVARIANTS]: 'Mine' });
  await box.cli(['init']);
  await box.cli(['init', 'First goal']);
  const again = await box.json(['init', 'Second goal']);
  expect(again).toMatchObject({ exit: 0, created: [], diagnostics: [{ code: 'goal-kept', file: GOAL }] });
  expect([box.read(INVARIANTS), box.exists('.solobot/integrations')]).toEqual(['Mine', true]);
  expect((await runLoop(box, [PROMISE])).goal).toBe('First goal');
});

test('decisions come back as typed, the last five by default', async () => {
  const box = sandbox();
  const texts = ['one', 'two', "it's `$(x)` 中文", 'a\n\n## [2020-01-01 00:00:00]\n\nb', 'ends in\n---', 'six'];
  for (const text of texts) await box.cli(['log', text], { env: { TZ: 'Asia/Shanghai' } });
  const shown = async (...args) => (await box.json(['show-log', ...args])).decisions;
  expect((await shown()).map(({ text }) => text)).toEqual(texts.slice(1));
  expect([(await shown('2')).length, (await shown('all')).length]).toEqual([2, 6]);
  expect(Math.abs(Date.now() - Date.parse((await shown('1'))[0].time))).toBeLessThan(3_600_000);
});

test("logging to SoloBot v1's file keeps its entries, BOM and line endings, and loses nothing to a race", async () => {
  const old =
    '\uFEFF# Decision Log\r\n\r\n- 说明\r\n\r\n---\r\n\r\n## [2026-02-03 14:05:09]\r\n\r\nStream rows.\r\n\r\n---\r\n';
  const box = sandbox({ [DECISIONS]: old });
  await Promise.all(['a', 'b', 'c', 'd'].map((text) => box.cli(['log', text])));
  expect((await box.json(['show-log'])).decisions.map(({ text }) => text).sort()).toEqual([
    'Stream rows.',
    'a',
    'b',
    'c',
    'd',
  ]);
  expect(box.read(DECISIONS).startsWith(old)).toBe(true);
  expect(box.read(DECISIONS)).not.toMatch(/[^\r]\n/);
});

test('wrap with no host to call the command runs it as a plain task, and says so', async () => {
  const loop = await runLoop(sandbox(), [FINISH], [], ['wrap', '/plan the export']);
  expect(loop).toMatchObject({ state: 'done', prompt: '/plan the export', diagnostics: [{ code: 'plain-task' }] });
});

test("the demo's rule loads only for its source files", async () => {
  const box = sandbox();
  await box.start('cp', ['-R', `${REPO}/examples/shopping-cart/.`, '.']).ended;
  expect((await box.cli(['context', 'src/cart.js'])).stdout).toContain('whole number of cents');
  expect((await box.cli(['context', 'package.json'])).stdout).not.toContain('whole number of cents');
});

test('the demo refuses a stub, and accepts a change that a test proves', async () => {
  const box = sandbox();
  box.write({ '../agent.mjs': box.read(`${REPO}/examples/scripted-agent.mjs`) });
  await box.start('cp', ['-R', `${REPO}/examples/shopping-cart/.`, '.']).ended;
  const { code, stderr } = await box.cli(['run', 'Add percentage discounts', '--agent-cmd', 'node ../agent.mjs']);
  expect(stderr).toMatch(
    /promise refused[\s\S]*promise accepted[\s\S]*these 2 tests fail without the change[\s\S]*done \(verified\)/,
  );
  expect(code).toBe(0);
});
