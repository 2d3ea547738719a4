import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROMISE, resumeLoop, runLoop } from '../support/agent.ts';
import { mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

const writing = (file, say = 'Working.') => ({ write: { [file]: file }, say });

test('two loops share a repository, each on its branch, and leave the checkout alone', async () => {
  const box = sandbox({ 'a.txt': 'a' }, { name: 'my 项目' });
  box.write({ 'SOLOBOT.md': 'Uncommitted-rule.' });
  const flags = ['--worktree', '--commit'];
  const runs = await Promise.all(['one', 'two'].map((file) => runLoop(box, [writing(file, PROMISE)], flags)));

  expect(runs.map(({ state }) => state)).toEqual(['done', 'done']);
  expect(runs.map(({ branch }) => box.git('diff', '--name-only', 'main', branch))).toEqual(['one', 'two']);
  expect(runs[0].prompts[0]).toContain('Uncommitted-rule.');
  expect(readFileSync(`${runs[0].worktree}/one`, 'utf8')).toBe('one');
  expect([box.git('status', '--short'), (await box.json(['status'])).state]).toEqual(['?? SOLOBOT.md', 'idle']);
  expect((await box.json(['-C', runs[1].worktree, 'status'])).state).toBe('done');
});

test('a refused start leaves no worktree and no branch', async () => {
  const box = sandbox(mustNot('Be slow. `run: true`'));
  for (const flags of [[], ['--trust', '--max', 'many']]) {
    expect((await runLoop(box, [PROMISE], ['--worktree', ...flags])).exit).toBe(2);
  }
  expect([box.git('branch', '--format=%(refname:short)'), existsSync(`${box.root}.worktrees`)]).toEqual([
    'main',
    false,
  ]);
});

test.each(['--worktree', '--commit'])('%s without a repository is refused before anything starts', async (flag) => {
  const box = sandbox({}, { git: false });
  const { exit, diagnostics } = await runLoop(box, [PROMISE], [flag]);
  expect([exit, box.exists('.solobot')]).toEqual([2, false]);
  expect(diagnostics[0].fix).toContain(`${flag} needs a git repository`);
});

test("--commit takes the agent's clean iterations, across a resume, and none of the user's files", async () => {
  const box = sandbox({ 'db/1.sql': 'create', 'mine.txt': 'old', ...mustNot('Touch these. `protect: db/**`') });
  box.write({ 'mine.txt': 'edited', 'staged.txt': 'staged' });
  box.git('add', 'staged.txt');
  const steps = [
    writing('[一] one.txt'),
    { write: { 'db/1.sql': 'drop', two: '2' } },
    { write: { 'db/1.sql': 'create' }, say: '<blocked>Later.</blocked>' },
  ];
  await runLoop(box, steps, ['--commit']);
  await resumeLoop(box, [writing('three', PROMISE)]);

  const log = box.git('-c', 'core.quotePath=false', 'log', '--reverse', '--name-only', '--format=%s', 'HEAD~3..');
  expect(log.split(/\n+/)).toEqual([
    ...['Add [一] one.txt', '[一] one.txt'],
    ...['Add two', 'two'],
    ...['Add three', 'three'],
  ]);
  expect(box.git('status', '--short', '--', '*.txt')).toBe('M mine.txt\nA  staged.txt');
});

test('a commit hook that refuses is reported, and the loop goes on', async () => {
  const box = sandbox();
  box.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho lint-says-no; exit 1' });
  box.git('-c', 'alias.x=!chmod +x .git/hooks/pre-commit', 'x');
  const { code, stderr } = await box.cli(['run', 'Work', '--commit', '--agent-cmd', `touch a; echo '${PROMISE}'`]);
  expect([code, box.git('rev-list', '--count', 'HEAD')]).toEqual([0, '1']);
  expect(stderr).toContain('lint-says-no');
});
