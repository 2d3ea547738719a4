import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { resume } from '../../src/commands/resume.ts';
import { say } from '../../src/commands/say.ts';
import { perform } from '../../src/commands/table.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { FINISH, PROMISE, runLoop, SOLOBOT, scriptedAgent } from '../support/agent.ts';
import { BIN, isRunning, sandbox, until } from '../support/sandbox.ts';

const ASK = '<blocked>Which port?</blocked>';
const start = async (box, task, steps, flags = []) => {
  const loop = await runLoop(box, steps, ['--worktree', ...flags], ['run', task]);
  return { ...loop, name: loop.branch?.replace('solobot/', '') };
};
const listed = async (box, options?) => (await box.json(['status'], options)).worktrees;
const refusal = ({ exit, diagnostics }) => (exit === 2 ? diagnostics[0].code : `exit ${exit}`);
const remove = (box, ...args) => box.json(['remove-worktree', ...args]);
const leftovers = (box) => [box.git('branch', '--format=%(refname:short)'), existsSync(`${box.root}.worktrees`)];
const inBackground = (box, ...args) => box.start(process.execPath, [BIN, 'run', 'Wait', '--worktree', ...args]);

test('loops that start at once are listed, named and answered from the main checkout', async () => {
  const box = sandbox({ 'a.txt': 'a' }, { name: "it's $mine" });
  expect(await listed(box)).toEqual([]);
  const [asks, ends] = await Promise.all([start(box, 'Fix port', [ASK, FINISH]), start(box, 'Fix docs', [FINISH])]);
  expect(await listed(box)).toMatchObject([
    { state: 'done', folder: ends.worktree, branch: ends.branch, goal: 'Fix docs', question: null },
    { state: 'paused', reason: 'blocked', folder: asks.worktree, question: 'Which port?' },
  ]);
  for (const name of [asks.name, 'fix-p', asks.branch, asks.worktree])
    expect((await box.json(['report', '--worktree', name])).prompt).toBe('Fix port');
  for (const [name, code] of [
    ['fix', 'ambiguous-worktree'],
    ['nope', 'no-worktree'],
  ]) {
    const { diagnostics } = await box.json(['report', '--worktree', name]);
    expect(diagnostics).toMatchObject([{ code, fix: `Name one of: ${ends.name}, ${asks.name}.` }]);
  }
  for (const args of [['report'], ['resume'], ['say', 'Hi'], ['accept'], ['pause'], ['cancel'], ['checkpoints']])
    expect((await box.cli(args)).stderr).toContain(`solobot ${args[0]} --worktree ${asks.name}`);

  expect((await box.cli(['diff', '--worktree', 'fix-d'])).stdout).toContain('+Written in turn 0.');
  expect((await box.json(['status', '--worktree', 'fix-d'])).worktrees).toEqual([]);
  expect((await box.cli(['-C', asks.worktree, 'status'])).stdout).toMatch(/Answer it with solobot -C '.*' resume/);

  const { stdout } = await box.cli(['status']);
  expect(stdout).toContain('Which port?');
  const hint = /Answer it with solobot (.*)\./.exec(stdout)?.[1];
  expect((await box.start('sh', ['-c', `${SOLOBOT} ${hint}`]).ended).code).toBe(0);
  expect([existsSync(join(asks.worktree, 'guide.md')), box.git('status', '--short')]).toEqual([true, '']);
});

test('a moved, a deleted and a damaged worktree of a project below the root hide no other', async () => {
  const box = sandbox({ 'app/.solobot/.gitignore': '', 'other/.solobot/.gitignore': '' });
  const inApp = { ...box, json: (args) => box.json(args, { cwd: 'app' }) };
  const [a, b, c, d] = await Promise.all(['a', 'b', 'c', 'd'].map((task) => start(inApp, task, [ASK])));
  box.git('worktree', 'move', join(a.worktree, '..'), join(box.base, 'moved'));
  rmSync(join(b.worktree, '..'), { recursive: true });
  const { state } = JSON.parse(box.read(join(c.worktree, '.solobot/logs/project.json')));
  const runs = box.path(`~/.solobot/state/${state}/runs`);
  for (const file of readdirSync(runs, { recursive: true }).filter((each) => /seal/.test(`${each}`)))
    box.write({ [join(runs, `${file}`)]: '{' });
  renameSync(join(d.worktree, '..'), join(box.base, 'by-hand'));

  expect(await listed(inApp)).toMatchObject([
    { state: 'paused', folder: join(box.base, 'moved/app') },
    { state: 'missing' },
    { state: 'damaged' },
    { state: 'missing' },
  ]);
  expect(await listed(box, { cwd: 'other' })).toEqual([]);
  expect(refusal(await remove(inApp, d.name))).toBe('worktree-missing');
  expect(refusal(await remove(inApp, c.name))).toBe('unfinished');
  for (const file of readdirSync(runs, { recursive: true }).filter((each) => /journal/.test(`${each}`)))
    box.write({ [join(runs, `${file}`)]: '{\n' });
  expect(refusal(await remove(inApp, c.name))).toBe('worktree-damaged');
  expect((await remove(inApp, c.name, '--force')).exit).toBe(0);
  expect(await remove(inApp, b.name)).toMatchObject({ exit: 0, branchRemoved: true });
  box.git('-C', join(box.base, 'by-hand'), 'worktree', 'repair');
  expect((await listed(inApp)).at(-1)).toMatchObject({ state: 'paused', folder: join(box.base, 'by-hand/app') });
});

test('a running loop is not removed, nor is one whose runner died, until it is cancelled', async () => {
  const box = sandbox();
  const runner = inBackground(box, '--agent-cmd', 'touch "$HOME/begun"; sleep 600');
  await until(() => box.exists('~/begun'), 'the agent');
  expect(refusal(await remove(box, 'wait', '--force'))).toBe('already-running');
  runner.child.kill('SIGKILL');
  await runner.ended;
  const [{ name, ...loop }] = await listed(box);
  expect(loop).toMatchObject({ state: 'paused', reason: 'interrupted' });
  expect((await remove(box, name)).diagnostics).toMatchObject([
    { code: 'unfinished', fix: expect.stringContaining(`solobot cancel --worktree ${name}`) },
  ]);
  await box.cli(['cancel', '--worktree', name]);
  expect(refusal(await box.json(['remove-worktree', name], { env: { SOLOBOT_RUN: 'x' } }))).toBe('user-only');
  expect(refusal(await box.json(['-C', loop.folder, 'remove-worktree', name]))).toBe('in-worktree');
  box.git('worktree', 'lock', loop.folder);
  expect(refusal(await remove(box, name))).toBe('worktree-locked');
  box.git('worktree', 'unlock', loop.folder);
  expect(await remove(box, name)).toMatchObject({ exit: 0, kept: [], diagnostics: [] });
  expect(leftovers(box)).toEqual(['main', false]);
});

test('what the setup writes is there for the baseline, is not committed, and does not hinder removal', async () => {
  const box = sandbox({ '.gitignore': '.env\nnode_modules/\n', lock: 'old', stale: 'x' });
  box.write({ '.env': 'PORT=1' });
  const setup =
    'cp "$SOLOBOT_MAIN_CHECKOUT/.env" . && echo B=2 >> .env && mkdir node_modules && touch node_modules/x made && echo new > lock && rm stale';
  const step = { ...FINISH, say: `<decision>Kept it short.</decision> ${PROMISE}` };
  const loop = await start(box, 'Docs', [step], ['--commit', '--setup', setup, '--verify', 'test -f made']);
  expect([loop.state, box.git('diff', '--name-only', 'main', loop.branch, '--', ':!.solobot')]).toEqual([
    'done',
    'guide.md',
  ]);
  expect(await remove(box, loop.name)).toMatchObject({ exit: 0, branchRemoved: false, decisions: null, kept: [] });
  expect(box.git('grep', '-h', 'Kept it short', loop.branch)).toContain('Kept it short.');
  expect(existsSync(`${box.root}.worktrees`)).toBe(false);
});

test('a setup that fails, times out or is stopped leaves nothing', async () => {
  const box = sandbox();
  const agent = scriptedAgent(box, [FINISH]);
  const failed = await inBackground(box, '--agent-cmd', agent.command, '--setup', 'touch x; expr 40 + 2; exit 7').ended;
  expect([failed.code, failed.stderr]).toEqual([2, expect.stringMatching(/│ 42\n.*exit 7/s)]);

  const runner = inBackground(box, '--agent-cmd', agent.command, '--setup', 'echo $$ > ~/p; mv ~/p ~/pid; sleep 600');
  await until(() => box.exists('~/pid'), 'the setup');
  expect(refusal(await remove(box, 'wait'))).toBe('already-running');
  runner.child.kill('SIGINT');
  expect([(await runner.ended).code, isRunning(box.read('~/pid'))]).toEqual([2, false]);

  box.write({ '~/.solobot/settings.json': { loop: { worktreeSetup: 'sleep 600', worktreeSetupTimeout: 0.1 } } });
  expect((await start(box, 'Slow', [FINISH])).diagnostics[0].message).toContain('timed out');
  expect([agent.turns(), ...leftovers(box)]).toEqual([0, 'main', false]);
  expect((await start(box, 'Skip', [FINISH], ['--setup', ''])).state).toBe('done');
});

test("a project's setup needs trust, a dry run only shows it, and the flag needs a worktree", async () => {
  const box = sandbox({ '.solobot/settings.json': { loop: { worktreeSetup: 'touch "$HOME/ran"' } } });
  expect(refusal(await start(box, 'Docs', [FINISH]))).toBe('untrusted');
  expect(refusal(await runLoop(box, [FINISH], ['--setup', 'true']))).toBe('usage');
  await box.cli(['trust']);
  expect((await box.cli(['run', 'Docs', '--worktree', '--dry-run'])).stdout).toContain('touch "$HOME/ran"');
  expect([box.exists('~/ran'), ...leftovers(box)]).toEqual([false, 'main', false]);
  expect([(await start(box, 'Docs', [FINISH])).state, box.exists('~/ran')]).toEqual(['done', true]);
});

test('uncommitted work stops a removal, and with --force all that only the worktree had is kept', async () => {
  const box = sandbox({ '.gitignore': '.env\ndata/\n', 'old.md': 'old' });
  const sh = `${FINISH.sh}; rm old.md; echo B=2 >> .env; mkdir data; echo 1 > data/rows; ${SOLOBOT} remember "Ports are even." --key ports`;
  const step = { sh, say: `<decision>Chose port 80.</decision> ${PROMISE}` };
  const loop = await start(box, 'Docs', [step], ['--setup', 'echo A=1 > .env']);
  expect((await remove(box, loop.name)).diagnostics).toMatchObject([
    { code: 'uncommitted', message: expect.stringContaining('guide.md') },
  ]);
  expect(box.git('status', '--short')).toBe('');

  const { kept, keptIn, decisions, notes } = await remove(box, loop.name, '--force');
  expect(kept.toSorted()).toEqual(['.env', 'data/rows', 'guide.md', 'uncommitted.patch']);
  expect(box.read(join(keptIn, '.env'))).toBe('A=1\nB=2\n');
  expect([box.read(decisions), box.read(notes[0])]).toEqual([
    expect.stringContaining('Chose port 80.'),
    expect.stringContaining('Ports are even.'),
  ]);
  box.git('apply', join(keptIn, 'uncommitted.patch'));
  expect([box.exists('old.md'), readdirSync(`${box.root}.worktrees`)]).toEqual([false, [basename(keptIn)]]);
});

test('commits on no branch stop a removal, and a merged branch goes', async () => {
  const box = sandbox();
  const { name, worktree, branch } = await start(box, 'Docs', [FINISH], ['--commit']);
  box.git('-C', worktree, 'checkout', '--detach');
  box.git('-C', worktree, 'commit', '--allow-empty', '-m', 'Alone');
  expect(refusal(await remove(box, name, '--force'))).toBe('no-branch');
  box.git('-C', worktree, 'checkout', '-B', branch);
  box.git('merge', branch);
  expect(await remove(box, name)).toMatchObject({ exit: 0, branchRemoved: true, diagnostics: [] });
  expect(leftovers(box)).toEqual(['main', false]);
});

test("a conversation can talk to a worktree's loop, and is sent to a terminal to resume it", async () => {
  const box = sandbox();
  const { name } = await start(box, 'Port', [ASK]);
  const caller = {
    workspace: openWorkspace(box.system),
    session: { id: 's' },
    commandName: (each) => `/solobot:${each}`,
  };
  const input = { args: ['Port 80'], flags: { worktree: [name] } };
  await expect(perform(resume, caller, input)).rejects.toMatchObject({
    diagnostics: [{ code: 'other-folder', fix: expect.stringContaining(`solobot resume --worktree ${name}`) }],
  });
  await perform(say, caller, input);
  expect(await listed(box)).toMatchObject([{ state: 'paused', question: null }]);
});

test("an unfinished merge and a submodule's own commits stop a removal, until they are dealt with", async () => {
  const box = sandbox({ 'a.md': 'a' });
  box.git('clone', '-q', '--bare', '.', '../lib.git');
  box.git('config', '--global', 'protocol.file.allow', 'always');
  box.git('submodule', '-q', 'add', join(box.base, 'lib.git'), 'lib');
  box.commit();
  const { name, worktree } = await start(box, 'Docs', [FINISH], ['--commit', '--setup', 'git submodule update --init']);
  box.git('commit', '--allow-empty', '-m', 'Later');
  box.git('-C', worktree, 'merge', '--no-commit', 'main');
  expect(refusal(await remove(box, name, '--force'))).toBe('git-busy');
  box.git('-C', worktree, 'merge', '--abort');
  box.git('-C', join(worktree, 'lib'), 'commit', '--allow-empty', '-m', 'Inner');
  box.git('-C', worktree, 'commit', '-am', 'Outer');
  expect(refusal(await remove(box, name, '--force'))).toBe('unpushed');
  box.git('-C', join(worktree, 'lib'), 'push', '-q', 'origin', 'HEAD:refs/heads/inner');
  expect(await remove(box, name)).toMatchObject({ exit: 0, kept: [], diagnostics: [] });
});

test('uncommitted work that another branch holds does not stop a removal', async () => {
  const box = sandbox({ 'old.md': 'old' });
  const { name, worktree, branch } = await start(box, 'Docs', [{ ...FINISH, write: { 'old.md': null } }]);
  box.git('-C', worktree, 'add', 'guide.md', 'old.md');
  box.git('-C', worktree, 'commit', '-m', 'Docs');
  box.git('branch', 'review', branch);
  box.git('-C', worktree, 'reset', 'HEAD~');
  expect(await remove(box, name)).toMatchObject({ exit: 0, kept: [], diagnostics: [] });
});
