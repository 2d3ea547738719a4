import { readdirSync, readlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { attempt } from '../../src/diagnostics/diagnostic.ts';
import { until } from '../support/sandbox.ts';
import { inTurn } from './support/model.ts';
import { finish, PROMISE, status } from './support/project.ts';
import { AGENTS, project, runnerOn, silence } from './support/runs.ts';

const { claude, codex, gemini, opencode } = AGENTS;

/** The programs that still run in the project's folder. */
const survivors = (box) =>
  readdirSync('/proc').flatMap(
    (pid) =>
      attempt([], () => (readlinkSync(`/proc/${pid}/cwd`) === box.root ? readlinkSync(`/proc/${pid}/exe`) : [])) ?? [],
  );

/** Gives a runner whose agent is in the middle of a tool call that ignores polite signals. */
async function atWork(host, box, before = [], after = []) {
  const stubborn = host.shell("trap '' TERM HUP INT; nohup sleep 300 >/dev/null 2>&1 & touch began; sleep 300");
  const runner = await runnerOn(host, box, inTurn(...before, stubborn, ...after));
  const flags = host === claude ? ['--', '--allowedTools', 'Bash'] : host === gemini ? ['--skip-permissions'] : [];
  const running = runner.begin(...flags);
  await until(() => box.exists('began'), 'the tool call');
  expect(survivors(box).filter((program) => program.endsWith('sleep')).length).toBeGreaterThan(0);
  return { ...runner, ...running };
}

async function interrupt({ child, output }) {
  child.kill('SIGINT');
  await until(() => output.stderr.includes('Press Ctrl+C again'), 'the first Ctrl+C');
}

const INTERRUPTED = { state: 'paused', reason: 'interrupted' };

test.each([
  ['SIGTERM', claude, ({ child }) => child.kill('SIGTERM'), INTERRUPTED],
  ['SIGHUP', gemini, ({ child }) => child.kill('SIGHUP'), INTERRUPTED],
  ['cancel', opencode, (_, box) => box.cli(['cancel']), { state: 'cancelled' }],
  [
    'a second Ctrl+C',
    codex,
    async (running) => {
      await interrupt(running);
      // Two signals in one instant count as one.
      await new Promise((wake) => setTimeout(wake, 400));
      running.child.kill('SIGINT');
    },
    INTERRUPTED,
  ],
])('%s stops the run at once and leaves no process', async (_, host, stop, ending) => {
  const box = project();
  const running = await atWork(host, box, [], [silence]);
  await stop(running, box);
  expect(await running.result).toMatchObject({ ...ending, exit: 1, iteration: 0 });
  expect(survivors(box)).toEqual([]);
});

test('the first Ctrl+C lets the iteration finish, and pauses', async () => {
  const box = project();
  const script = inTurn(() => interrupt(running).then(() => claude.write(box, 'one', '1')), 'One is written.');
  const running = (await runnerOn(claude, box, script)).begin();
  expect(await running.result).toMatchObject({ exit: 1, state: 'paused', reason: 'user', iteration: 1 });
  expect(box.read('one')).toBe('1');
});

test('after kill -9 no process is left, and resume loses only the iteration in flight', async () => {
  const box = project();
  const running = await atWork(
    claude,
    box,
    [claude.write(box, 'one', '1'), 'One-is-written.'],
    [claude.shell('touch two'), PROMISE],
  );
  running.child.kill('SIGKILL');
  await until(() => survivors(box).length === 0, 'the agent to end');
  expect(await status(box)).toMatchObject({ ...INTERRUPTED, iteration: 1 });
  expect(await running.start('resume').result).toMatchObject({ exit: 0, state: 'done', iteration: 2 });
  expect(running.requests[3].all).toContain('> One-is-written.');
  // The arguments after -- were recorded with the agent.
  expect(box.exists('two')).toBe(true);
});

test('a hung agent is ended at the time limit, and the loop goes on', async () => {
  const box = project();
  const runner = await runnerOn(codex, box, inTurn(silence, finish(box)));
  const result = await runner.run('--iteration-timeout', '8s');
  expect(result).toMatchObject({ state: 'done', iteration: 2 });
  expect(result.said).toContain('stopped at its time limit, after 8s');
  expect(survivors(box)).toEqual([]);
});
