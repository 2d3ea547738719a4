import { expect, test } from 'vitest';
import { PROMISE, resumeLoop, runLoop, scriptedAgent } from '../support/agent.ts';
import { BUSY, goal } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

const filesLine = (prompt) => /Files that this loop has changed.*/.exec(prompt)?.[0];

test("a fresh context is told which files the loop has changed, and none of the user's", async () => {
  const box = sandbox({ 'old.js': 'old', 'kept.js': 'kept' });
  const steps = [
    { write: { 'src/wombat.js': 'new' }, say: '<decision>A wombat.</decision>' },
    { write: { 'old.js': null, 'kept.js': 'edited' } },
    'Thinking.',
  ];
  const { prompts } = await runLoop(box, steps, ['--max', '3']);
  const all = 'Files that this loop has changed so far: `kept.js`, `old.js` (deleted), `src/wombat.js` (added).';
  expect(prompts.map(filesLine)).toEqual([
    undefined,
    'Files that this loop has changed so far: `src/wombat.js` (added).',
    all,
  ]);
  box.write({ 'mine.js': 'mine' });
  expect((await resumeLoop(box, [BUSY], ['--max', '4'])).prompts.map(filesLine)).toEqual([all]);
});

test('the list of changed files is bounded', async () => {
  const write = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`f${n}.js`, `${n}`]));
  const { prompts } = await runLoop(sandbox(), [{ write }], ['--max', '2']);
  expect(filesLine(prompts[1])).toMatch(/ and 30 more\.$/);
});

test.each(['Feed the wombat', 'Feed the wombat\n\n## Steps\n- *daily*'])('the task %j is given once', async (task) => {
  const { prompts } = await runLoop(sandbox(), [BUSY], ['--max', '2'], ['run', task]);
  expect(prompts.map((prompt) => prompt.split('Feed the wombat').length - 1)).toEqual([1, 1]);
});

test("the user's own goal stays beside a task that starts with the same words", async () => {
  const { prompts } = await runLoop(sandbox(goal('Ship')), [BUSY], ['--max', '1'], ['run', 'Ship the export']);
  expect(prompts[0]).toMatch(/## Goal\nShip\n[\s\S]*## Task\nShip the export/);
});

test.each([
  [['--verify', 'true'], true],
  [[], false],
])('with %j, the anchor asks for a test that fails without the change: %s', async (flags, asks) => {
  const { prompt } = await sandbox().json(['run', 'Do it', '--dry-run', ...flags]);
  expect(prompt.includes('needs a test that fails without your change')).toBe(asks);
});

test('a result is marked as old once the files have changed, by the runner and in status', async () => {
  const box = sandbox({ ok: '' });
  // At a cap the command would run once more, and at a question it does not.
  const asks = { write: { 'a.js': '' }, say: '<blocked>Which one?</blocked>' };
  const steps = ['<decision>Only a note.</decision>', { write: { ok: null } }, PROMISE, asks];
  const flags = ['--verify', 'test -f ok', '--max', '4', '--agent-cmd', scriptedAgent(box, steps).command];
  const { stderr } = await box.cli(['run', 'Do it', ...flags]);
  expect(stderr.match(/\d of 1 command passed[^,]*/g)).toEqual([
    '1 of 1 command passed',
    '1 of 1 command passed',
    '1 of 1 command passed before the latest changes',
    '0 of 1 command passed',
  ]);
  expect((await box.json(['status'])).results).toMatchObject([{ passed: false, iteration: 3, stale: true }]);
  expect((await box.cli(['status'])).stdout).toMatch(/`test -f ok` failed.* in iteration 3 \(STALE/);
});
