import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { runShell } from '../../src/process/run.ts';
import { REPO, sandbox, until } from '../support/sandbox.ts';

function setUp() {
  const box = sandbox({}, { git: false });
  const run = (command, options = {}) =>
    runShell(command, { cwd: box.root, env: box.env, platform: process.platform, ...options });
  const started = () => until(() => box.exists('pid') && box.read('pid').endsWith('\n'), 'the child to start');
  // A container may have nothing that reaps orphans, so a zombie counts as gone.
  const state = () =>
    spawnSync('ps', ['-o', 'stat=', '-p', box.read('pid').trim()], { encoding: 'utf8' }).stdout.trim();
  return { box, run, started, state, childGone: () => until(() => /^(Z|$)/.test(state()), 'the child to end') };
}

const STUBBORN = `(trap '' TERM; exec sleep 600) & echo $! > pid`;

test('gives the exit code, the input and both streams', async () => {
  const { box, run } = setUp();
  const seen = { stdout: '', stderr: '' };
  const result = await run('cat; pwd; echo "$NAME" >&2; exit 7', {
    input: '你好\n',
    env: { ...box.env, NAME: 'a "b"' },
    onOutput(text, stream) {
      seen[stream] += text;
    },
  });
  expect(result).toMatchObject({ exitCode: 7, timedOut: false, aborted: false, stdout: `你好\n${box.root}\n` });
  expect(result.output).toContain('a "b"');
  expect(seen).toEqual({ stdout: result.stdout, stderr: 'a "b"\n' });
});

test('a missing command fails, and one may ignore its input or wait for its own jobs', async () => {
  const { run } = setUp();
  expect((await run('no-such-command')).exitCode).toBe(127);
  expect((await run('true & wait', { input: 'x'.repeat(3_000_000) })).exitCode).toBe(0);
});

test('keeps the head and the tail of a flood', async () => {
  const { run } = setUp();
  const { output, stdout } = await run('echo first; yes 中文 | head -n 2000000; echo last');
  expect(output).toMatch(/^first\n[中文\n]+\[\d+ characters left out\][中文\n]+last\n$/);
  expect(output.length).toBeLessThan(65_000);
  expect(stdout).toHaveLength(1_000_000);
  expect(stdout.slice(-8)).toBe('中文\nlast\n');
  expect((await run('printf short')).output).toBe('short');
});

test('ends a background child that holds the pipe', async () => {
  const { run, childGone } = setUp();
  expect(await run(`${STUBBORN}; echo done`)).toMatchObject({ exitCode: 0, stdout: 'done\n' });
  await childGone();
});

test('does not wait for a daemon that left the group with the pipe', async () => {
  const { box, run, state } = setUp();
  box.write({
    'daemon.cjs': `const child = require('child_process').spawn('sleep', ['600'], { detached: true, stdio: 'inherit' });
      require('fs').writeFileSync('pid', String(child.pid)); child.unref();`,
  });
  expect((await run('node daemon.cjs')).exitCode).toBe(0);
  const daemon = Number(box.read('pid'));
  onTestFinished(() => void process.kill(daemon));
  expect(state()).toMatch(/^[SR]/);
});

test('a time-out is a failure, even for a command that ignores SIGTERM', async () => {
  const { run } = setUp();
  const result = await run(`trap '' TERM; sleep 600`, { timeoutMs: 200 });
  expect(result).toMatchObject({ exitCode: null, timedOut: true, aborted: false });
});

test('an abort lets the command tidy up, and ends its children', async () => {
  const { box, run, started, childGone } = setUp();
  const controller = new AbortController();
  const running = run(`trap 'touch tidied; exit 0' TERM; ${STUBBORN}; wait`, { signal: controller.signal });
  await started();
  controller.abort();
  expect(await running).toMatchObject({ exitCode: null, timedOut: false, aborted: true });
  expect(box.exists('tidied')).toBe(true);
  await childGone();

  expect((await run('touch late', { signal: controller.signal })).aborted).toBe(true);
  expect(box.exists('late')).toBe(false);
});

test('children end when our own process is killed', async () => {
  const { box, started, state, childGone } = setUp();
  await build({
    entryPoints: [join(REPO, 'src/process/run.ts')],
    outfile: box.path('run.cjs'),
    bundle: true,
    platform: 'node',
  });
  const script = `require('./run.cjs').runShell(process.argv[1], { cwd: '.', env: process.env, platform: 'linux' })`;
  const { child } = box.start(process.execPath, ['-e', script, `${STUBBORN}; wait`]);
  await started();
  expect(state()).toMatch(/^[SR]/);
  child.kill('SIGKILL');
  await childGone();
});
