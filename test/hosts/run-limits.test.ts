import { expect, test } from 'vitest';
import { failing, inTurn } from './support/model.ts';
import { finish, PROMISE } from './support/project.ts';
import { AGENTS, project, runnerOn } from './support/runs.ts';

const { claude, codex, gemini, opencode } = AGENTS;

const PAUSED = { exit: 1, state: 'paused', reason: 'host-error' };

test.each([claude, codex])('$name: the same error three times pauses with the cause, at no iteration', async (host) => {
  const runner = await runnerOn(host, project(), () => failing(503, { message: `Down-for-repairs req_${Date.now()}` }));
  const result = await runner.run();
  expect(result).toMatchObject({ ...PAUSED, iteration: 0 });
  expect(result.said).toMatch(/the same error came 3 times: .*Down-for-repairs/);
});

test('opencode: an unknown model pauses with the cause, which only its log has', async () => {
  const box = project({ '~/.solobot/settings.json': { loop: { maxConsecutiveErrors: 1 } } });
  const result = await (await runnerOn(opencode, box, () => PROMISE)).run('--', '--model', 'mock/nope');
  expect(result).toMatchObject({ ...PAUSED, iteration: 0 });
  expect(result.detail).toContain('Model not found: mock/nope');
});

test('gemini: a request that it tries again is shown, and is no fault', async () => {
  const box = project();
  const result = await (await runnerOn(gemini, box, inTurn(failing(503), finish(box)))).run();
  expect(result).toMatchObject({ state: 'done', iteration: 1 });
  expect(result.said).toMatch(/│ Attempt 1 failed.*503/);
  expect(result.said).not.toContain('Waiting');
});

test.runIf(process.getuid?.() === 0)(
  'claude: its refusal to skip permissions for root stands, and is told',
  async () => {
    const runner = await runnerOn(claude, project(), () => PROMISE);
    const result = await runner.run('--skip-permissions');
    expect(result).toMatchObject({ ...PAUSED, iteration: 0 });
    expect(result.detail).toContain('cannot be used with root');
    expect(runner.requests).toEqual([]);
  },
);

test.each([
  { host: codex, flag: '--max-tokens', cap: '15k', told: 'It has used 20,010 tokens' },
  { host: claude, flag: '--max-cost', cap: '0.07', told: 'and --max-cost is $0.07' },
])('$host.name: $flag ends the loop', async ({ host, flag, cap, told }) => {
  const runner = await runnerOn(host, project(), () => ({ reply: 'Not yet.', tokens: 10_000 }));
  const result = await runner.run(flag, cap);
  expect(result).toMatchObject({ exit: 1, state: 'exhausted', iteration: 2 });
  expect(result.said).toContain(told);
});

/** A call that each host refuses by default, and that leaves a file in the home once it is allowed. */
const OUTSIDE = [
  { host: claude, reach: (file) => claude.shell(`touch '${file}'`) },
  { host: codex, reach: (file) => codex.write(null, file, 'x') },
  { host: gemini, reach: (file) => gemini.shell(`touch '${file}'`) },
  { host: opencode, reach: (file, box) => opencode.write(box, file, 'x') },
];

test.each(OUTSIDE)('$host.name: repeated denials pause until the user allows more', async ({ host, reach }) => {
  const box = project({ '~/.solobot/settings.json': { loop: { maxConsecutiveErrors: 2 } } });
  // Codex may write to the temp folder, which holds the scratch home.
  box.write({ '~/.codex/config.toml': '[sandbox_workspace_write]\nexclude_slash_tmp = true\n' });
  let last = () => 'I was refused.';
  const script = ({ fresh }) => (fresh.includes('SoloBot: hand-over') ? reach(box.path('~/outside'), box) : last());
  const runner = await runnerOn(host, box, script);
  const denied = await runner.run();
  expect(denied).toMatchObject({ ...PAUSED, iteration: 2 });
  expect(denied.said).toContain('denied the agent permission in 2 iterations in a row');
  expect(runner.requests.some(({ all }) => all.includes('The host denied it permission for'))).toBe(true);
  expect(box.exists('~/outside')).toBe(false);

  last = finish(box);
  // Claude Code does not skip permissions for root, as whom tests often run.
  box.write({ '~/.claude/settings.json': { permissions: { allow: ['Bash'] } } });
  const allow = host === claude ? [] : ['--skip-permissions'];
  expect(await runner.start('resume', ...allow).result).toMatchObject({ state: 'done', iteration: 3 });
  expect(box.exists('~/outside')).toBe(true);
});

test("gemini: a worktree waits until the worktrees' folder is trusted", async () => {
  const box = project();
  const runner = await runnerOn(gemini, box, () => finish(box, refused.worktree)());
  const trust = (folder) => box.write({ '~/.gemini/trustedFolders.json': { [folder]: 'TRUST_FOLDER' } });
  trust(box.root);
  const refused = await runner.run('--worktree');
  expect(refused).toMatchObject({ ...PAUSED, iteration: 0, detail: expect.stringContaining('trusted directory') });
  expect(refused.detail.match(/Approval mode overridden/g)).toHaveLength(1);

  trust(`${box.root}.worktrees`);
  expect(await runner.start('resume', '-C', refused.worktree).result).toMatchObject({ state: 'done' });
});
