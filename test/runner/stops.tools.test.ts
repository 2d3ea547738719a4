import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isAlive, markProcess } from '../../src/process/alive.ts';
import { BIN, sandbox, until } from '../support/sandbox.ts';
import { inTmux } from '../support/tmux.ts';

const RUN = [BIN, 'run', 'Work', '--commit', '--agent-cmd', 'touch work ~/worked'];

/** Leaves its process id in `~/held`, and waits for `~/go`. */
const HOLD = 'echo $$ > ~/id; mv ~/id ~/held; until [ -e ~/go ]; do sleep 0.05; done';
const GIT = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();

function projectWith(file, script) {
  const box = sandbox();
  box.write({ [file]: `#!/bin/sh\n${script}\n` });
  chmodSync(box.path(file), 0o755);
  return box;
}

test.each([
  ['a checkpoint', '~/bin/git', `if [ -e ~/worked ]; then ${HOLD}; fi; exec '${GIT}' "$@"`],
  ['a commit', '.git/hooks/pre-commit', HOLD],
])('the first Ctrl+C lets %s finish', async (_, file, script) => {
  const box = projectWith(file, script);
  const terminal = inTmux(box, [process.execPath, ...RUN], { env: { PATH: `${box.path('~/bin')}:${box.env.PATH}` } });
  await until(() => box.exists('~/held'), 'git');
  terminal.press('C-c');
  await terminal.shows('Pausing after this iteration');
  box.write({ '~/go': '' });
  await terminal.exitCode();

  expect(await box.json(['status'])).toMatchObject({ state: 'paused', reason: 'user', iteration: 1 });
  expect(box.git('log', '-1', '--format=%s')).toBe('Add work');
});

test('TERM ends a commit hook that hangs, and leaves the repository unlocked', async () => {
  const box = projectWith('.git/hooks/pre-commit', HOLD);
  const runner = box.start(process.execPath, RUN);
  await until(() => box.exists('~/held'), 'the hook');
  const hook = markProcess(Number(box.read('~/held')));
  runner.child.kill('SIGTERM');
  const { stderr } = await runner.ended;

  expect(stderr).toContain('The work stays in the tree');
  expect([isAlive(hook), box.exists('.git/index.lock'), box.exists('work')]).toEqual([false, false, true]);
});
