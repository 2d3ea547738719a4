import { chmodSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROMISE, resumeLoop, runLoop } from '../support/agent.ts';
import { BUSY, GOAL, goal, mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

const PAUSE = '<blocked>Wait.</blocked>';

test.each([true, false])('rewind restores a checkpoint and can be undone (repository: %s)', async (git) => {
  const box = sandbox({ 'a.js': 'zero', '.gitignore': '.env\n' }, { git });
  const steps = [
    { write: { 'a.js': 'one', 'b.js': 'new' } },
    { write: { 'a.js': null, '.env': 'KEY=1' }, say: '<decision>Drop a.</decision>' },
  ];
  await runLoop(box, steps, ['--max', '2']);
  expect((await box.json(['checkpoints'])).checkpoints.map(({ number }) => number)).toEqual([0, 1, 2]);
  box.write({ 'mine.js': 'typed after the loop' });

  expect(await box.json(['rewind', '0', '--all'])).toMatchObject({ exit: 0, restored: ['a.js', 'b.js', 'mine.js'] });
  expect([box.read('a.js'), box.exists('b.js'), box.read('.env')]).toEqual(['zero', false, 'KEY=1']);
  expect((await box.json(['show-log'])).decisions).toHaveLength(1);
  await box.cli(['rewind', '1']);
  expect(box.read('a.js')).toBe('one');
  await box.cli(['rewind', 'undo']);
  expect(box.read('a.js')).toBe('zero');
  await box.cli(['rewind', 'undo-1']);
  expect([box.exists('a.js'), box.read('mine.js')]).toEqual([false, 'typed after the loop']);
  expect(await box.json(['rewind', '9'])).toMatchObject({ exit: 2, diagnostics: [{ code: 'no-checkpoint' }] });
});

test("neither a loop nor a rewind touches the user's index, refs or stash", async () => {
  const box = sandbox({ 'a.js': 'committed' });
  box.write({ 'a.js': 'stashed' });
  box.git('stash', '-q');
  box.write({ 'a.js': 'staged' });
  box.git('add', 'a.js');
  const state = () => [box.git('ls-files', '--stage'), box.git('show-ref', '--head'), box.read('.git/config')];
  const before = state();
  await runLoop(box, [{ write: { 'a.js': 'agent' }, say: PROMISE }]);
  await box.cli(['rewind', '0']);
  expect([box.read('a.js'), state()]).toEqual(['staged', before]);
});

test('a rewind clears the drift after the checkpoint, and excuses none before it', async () => {
  const box = sandbox(mustNot('`protect: db/**`'));
  await runLoop(box, [BUSY, { write: { 'db/a.sql': '1' } }, { write: { 'db/a.sql': '2' } }, BUSY]);
  await box.cli(['rewind', '2']);
  expect(await resumeLoop(box, [PAUSE])).toMatchObject({ joined: [], findings: [{ file: 'db/a.sql' }] });
  await box.cli(['rewind', '1']);
  expect(await resumeLoop(box, [PROMISE])).toMatchObject({ state: 'done', findings: [] });
  expect((await box.json(['report'])).drift).toMatchObject([{ outcome: 'rewound' }]);
});

test('ticks go back with the work, and amendments stay', async () => {
  const box = sandbox(goal('Ship', ['[ ] Works.']));
  await runLoop(box, [{ write: goal('Ship', ['[x] Works.']), say: PAUSE }]);
  await box.cli(['amend', 'Never push.']);
  await box.cli(['rewind', '0']);
  expect(box.read(GOAL)).toContain('[ ] Works.');
  expect(await box.json(['status'])).toMatchObject({ findings: [], advisory: ['For this loop only: Never push.'] });
});

test('a rewind removes no file that was there but not captured, and keeps a private file private', async () => {
  const box = sandbox({ '.gitignore': '.env\n', 'deploy.key': 'old' });
  box.write({ '.env': 'KEY=1', 'node_modules/a/index.js': '', 'data.csv': Buffer.alloc(21 * 1024 * 1024) });
  chmodSync(box.path('deploy.key'), 0o600);
  await runLoop(box, [
    { write: { 'data.csv': 'small', 'deploy.key': 'new' }, sh: 'git add -A; git add -f .env', say: PROMISE },
  ]);
  const { skipped } = await box.json(['rewind', '0']);
  expect(skipped).toEqual(['.env', 'data.csv', 'node_modules/a/index.js']);
  expect(skipped.every(box.exists)).toBe(true);
  expect([box.read('deploy.key'), statSync(box.path('deploy.key')).mode & 0o777]).toEqual(['old', 0o600]);
});

test('a rewind can still be undone after another loop', async () => {
  const box = sandbox();
  await runLoop(box, [PROMISE]);
  box.write({ 'thesis.txt': 'Years of work' });
  await box.cli(['rewind', '0', '--all']);
  expect(box.exists('thesis.txt')).toBe(false);
  await runLoop(box, [PROMISE], [], ['run', 'Another task']);
  await box.cli(['rewind', 'undo']);
  expect(box.read('thesis.txt')).toBe('Years of work');
  expect(box.read(GOAL)).toContain('Another task');
});

test('a project in a submodule that is not checked out is captured too', async () => {
  const box = sandbox();
  box.git('update-index', '--add', '--cacheinfo', `160000,${box.git('rev-parse', 'HEAD')},inner`);
  box.write({ 'inner/.solobot/SOLOBOT.md': 'Use tabs.', 'inner/a.js': 'before' });
  await runLoop(box, [{ write: { 'a.js': 'after' }, say: PROMISE }], ['-C', 'inner']);
  await box.cli(['-C', 'inner', 'rewind', '0']);
  expect(box.read('inner/a.js')).toBe('before');
});
