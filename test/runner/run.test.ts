import { chmodSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { PROMISE, resumeLoop, runLoop } from '../support/agent.ts';
import { mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

test('--dry-run shows the first prompt and the checks, and neither writes nor runs', async () => {
  const box = sandbox({ 'SOLOBOT.md': 'Use-tabs.', ...mustNot('Touch these. `protect: db/**`') });
  const { code, stdout } = await box.cli(['run', 'Fix-it', '--dry-run', '--worktree', '--verify', 'touch ran']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/db\/\*\*[\s\S]*The first prompt:[\s\S]*Use-tabs\.[\s\S]*Fix-it/);
  expect(stdout).toContain('touch ran');
  expect([box.git('status', '--short', '--ignored'), box.exists('~/.solobot')]).toEqual(['', false]);
});

test('the hand-over is the last message alone, bounded, and without its promise', async () => {
  const long = `second-begins ${'x'.repeat(50_000)} second-ends ${PROMISE}`;
  const { prompts } = await runLoop(sandbox(), ['first-message', long, 'Third.'], ['--max', '3', '--verify', 'false']);
  expect(prompts[1]).toContain('> first-message');
  expect(prompts[2]).toMatch(/> second-begins[\s\S]*second-ends\n/);
  expect(prompts[2]).not.toContain('first-message');
  expect(prompts[2].length - prompts[1].length).toBeLessThan(3000);
});

test('--max-time stops an agent in mid-work, and resume needs a higher cap', async () => {
  const box = sandbox();
  const status = await runLoop(box, [{ sh: 'sleep 600' }], ['--max-time', '1s']);
  expect(status).toMatchObject({ state: 'exhausted', exit: 1, detail: expect.stringContaining('--max-time') });
  expect((await resumeLoop(box, [PROMISE])).diagnostics[0].code).toBe('cap-reached');
  expect((await resumeLoop(box, [{ write: { 'guide.md': 'Words.' }, say: PROMISE }], ['--max-time', '0'])).state).toBe(
    'done',
  );
});

test('without a terminal, progress is plain lines', async () => {
  const agent = `printf '\\033[2Jhello\\n${PROMISE}'`;
  const { stderr } = await sandbox().cli(['run', 'Fix-it', '--verify', 'true', '--agent-cmd', agent]);
  expect(stderr).toMatch(/Iteration 1 of 50 · 1 of 1 command passed, 0 findings.*\nTask: Fix-it/);
  expect(stderr).not.toContain('\x1b');
});

test('the agent is the one named, else the configured one, else the first installed', async () => {
  const box = sandbox({ '~/bin/gemini': '', '~/bin/opencode': '' });
  for (const name of ['gemini', 'opencode']) chmodSync(box.path(`~/bin/${name}`), 0o755);
  const env = { PATH: `${box.path('~/bin')}:${dirname(box.git('--exec-path'))}/git-core` };
  const chosen = async (...flags) => (await box.json(['--json', 'run', 'Work', '--dry-run', ...flags], { env })).agent;

  expect((await chosen()).name).toBe('gemini');
  await box.cli(['config', 'set', 'loop.agent', 'opencode']);
  expect((await chosen()).name).toBe('opencode');
  expect(await chosen('--agent', 'Gemini', '--', '-m', 'a b')).toEqual({
    name: 'gemini',
    args: ['-m', 'a b', '--json'],
    skipPermissions: false,
  });
  expect((await box.json(['run', 'Work', '--agent', 'codex'], { env })).diagnostics[0].code).toBe('no-agent');
});

test('resume takes arguments after -- too, and text', async () => {
  const box = sandbox();
  const codes = [['--', '-m', 'x'], ['extra']].map(
    async (rest) => (await box.json(['--json', 'resume', ...rest])).diagnostics[0].code,
  );
  expect(await Promise.all(codes)).toEqual(['no-loop', 'no-loop']);
});

test('a prompt that starts with a dash may follow --', async () => {
  const { stdout } = await sandbox().cli(['run', '--dry-run', '--', '-v is broken']);
  expect(stdout).toMatch(/The first prompt:[\s\S]*-v is broken/);
});
