import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FIXTURES, hook, layOut } from '../formats/fixture.ts';
import { connect, hook as pluginHook, slash } from '../hosts/claude/built.ts';
import { PROMISE, resumeLoop, SOLOBOT } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { startWeb } from '../web/support.ts';
import { expectItsLoop, expectNothingInherited, FILES, pausedLoop, putAnother, sh, stateFolders } from './support.ts';

const BELOW = Object.fromEntries(Object.entries(FILES).map(([name, text]) => [`app/${name}`, text]));
/** What `mv` does between file systems. */
const MOVE_ACROSS = 'cp -a project moved && rm -rf project';

describe.each([
  ['a repository', FILES, true, '.'],
  ['a project with no git', FILES, false, '.'],
  ["a project below a repository's top", BELOW, true, 'app'],
])('%s', (_, files, git, below) => {
  async function paused() {
    const box = sandbox(files, { git });
    await pausedLoop(box, below);
    return box;
  }

  test.each(['mv project moved', MOVE_ACROSS])('keeps all after %s, and leaves none at its old path', async (move) => {
    const box = await paused();
    sh(box, move);
    putAnother(box, `project/${below}`, git);
    await expectNothingInherited(box, below);
    expect([box.exists('../ran'), box.exists(`${below}/theirs.txt`)]).toEqual([false, true]);

    const cwd = `../moved/${below}`;
    await expectItsLoop(box, cwd);
    expect((await box.json(['rewind', '0'], { cwd })).exit).toBe(0);
    expect(box.read(`${cwd}/kept.txt`)).toBe('as it was\n');
  });

  test('shares nothing with a copy', async () => {
    const box = await paused();
    sh(box, 'cp -r project copy');
    await expectNothingInherited(box, `../copy/${below}`);
    await box.cli(['cancel'], { cwd: `../copy/${below}` });
    await expectItsLoop(box, below);
  });

  test('leaves nothing to what takes its path, and perhaps its inode, after rm -rf', async () => {
    const box = await paused();
    sh(box, 'rm -rf project');
    putAnother(box, 'project', git);
    putAnother(box, `project/${below}`, false);
    await expectNothingInherited(box, below);
  });

  test('cannot be claimed by a clone that commits its files, marks and all', async () => {
    const box = await paused();
    sh(box, 'cp -r project source && cd source && { cp .git/solobot* . || true; } && rm -rf .git');
    sh(box, 'cd source && git init -q && git add -Af && git commit -qm All');
    sh(box, 'rm -rf project && git clone -q source project');
    await expectNothingInherited(box, below);
  });

  test("outlasts an agent that removes SoloBot's files, and a move after that", async () => {
    const box = sandbox(files, { git });
    const step = { sh: `mv .solobot "${box.base}/own"; rm -rf .claude; ${SOLOBOT} status --json > "${box.base}/seen"` };
    await pausedLoop(box, below, step);
    expect(JSON.parse(box.read('../seen')).state).toBe('running');
    sh(box, `mkdir -p project/${below}/.solobot && cp -r own/planmem project/${below}/.solobot && mv project moved`);
    expect((await box.json(['status'], { cwd: `../moved/${below}` })).reason).toBe('blocked');
  });
});

test('a moved loop resumes with its baseline and its proof', async () => {
  const box = sandbox(FILES);
  await pausedLoop(box);
  sh(box, 'mv project moved && mkdir project');
  const resume = (steps, max) => resumeLoop(box, steps, ['-C', '../moved', '--max', max]);
  expect(await resume([PROMISE], '2')).toMatchObject({ state: 'exhausted', findings: [{ code: 'protect' }] });
  const mended = await resume([{ write: { 'kept.txt': 'as it was\n', 'guide.md': '1' }, say: PROMISE }], '3');
  expect(mended).toMatchObject({ state: 'done', findings: [], diagnostics: [{ code: 'still-open' }] });
  expect(mended.prompts[0]).toContain('test -f lint.sh');
});

test('a look at a copy takes nothing from an original that has moved', async () => {
  const box = sandbox(FILES);
  await pausedLoop(box);
  sh(box, 'cp -r project copy && mv project moved');
  await box.cli(['status'], { cwd: '../copy' });
  await expectItsLoop(box, '../moved');
  await expectNothingInherited(box, '../copy');
});

test.each([
  ['git clean', true, 'git clean -qfdx'],
  ['a rewritten history', true, 'git checkout -q --orphan new && git commit -qm New && git branch -D main'],
  ['a new .git', true, 'rm -rf .git && git init -q'],
  ['git init', false, 'git init -q'],
])('a project is the same after %s, wherever it goes then', async (_, git, line) => {
  const box = sandbox(FILES, { git });
  await pausedLoop(box);
  sh(box, `cd project && ${line}`);
  await expectItsLoop(box, '.');
  sh(box, MOVE_ACROSS);
  await expectItsLoop(box, '../moved');
});

test.each([
  ['a clone', true, 'git clone -q ../other .'],
  ['a clone', false, 'git clone -q ../other .'],
  ['a new repository', true, 'git init -q && git pull -q ../other'],
])('%s in the emptied folder inherits nothing (git before: %s)', async (_, git, line) => {
  const box = sandbox(FILES, { git });
  await pausedLoop(box);
  putAnother(box, 'other');
  sh(box, `cd project && find . -mindepth 1 -delete && ${line}`);
  await expectNothingInherited(box, '.');
});

test('a project whose .git takes no mark still keeps its state through a rename', async () => {
  const box = sandbox(FILES);
  // A folder in the mark's place refuses the write to root too, as a mode would not.
  box.write({ '.git/solobot.json/in-the-way': '' });
  await pausedLoop(box);
  sh(box, 'mv project moved');
  putAnother(box);
  await expectNothingInherited(box, '.');
  await expectItsLoop(box, '../moved');
});

test('a linked worktree has a state of its own, which moves with it', async () => {
  const box = sandbox(FILES);
  box.git('worktree', 'add', '-q', '../tree');
  await pausedLoop(box, '../tree');
  await expectNothingInherited(box, '.');
  box.git('worktree', 'move', '../tree', '../moved');
  box.git('worktree', 'add', '-q', '-b', 'other', '../tree');
  await expectNothingInherited(box, '../tree');
  await expectItsLoop(box, '../moved');
});

test('a file beside the project stays trusted and unchanged if it moves with it, and only then', async () => {
  const files = {
    'app/.solobot/settings.json': { memory: { dialects: ['claude'] } },
    'app/CLAUDE.md': '@../style.md\n',
    'style.md': 'Indent with tabs.\n',
    '../elsewhere/style.md': 'Private.\n',
  };
  const box = sandbox(files, { git: false });
  const inHost = (folder) => ({ env: { CLAUDE_PROJECT_DIR: box.path(folder) } });
  const memory = async (cwd) => (await box.cli(['context'], { cwd })).stdout;
  await box.cli(['trust'], { cwd: 'app' });
  await slash(box, 'solobot', 'Do it', inHost('app'));
  const endTurn = async () =>
    JSON.stringify(await pluginHook(box, 'Stop', { last_assistant_message: 'More.' }, inHost('../moved/app')));

  sh(box, 'mv project moved && mkdir project');
  expect(await memory('../moved/app')).toContain('Indent with tabs.');
  expect(await endTurn()).not.toContain('memory, rule or settings file');
  box.write({ '../moved/style.md': 'Indent with spaces.\n' });
  expect(await endTurn()).toContain('memory, rule or settings file');

  sh(box, 'mv moved/app elsewhere && rm -r moved');
  expect(await memory('../elsewhere/app')).not.toContain('Private.');
});

test('a server of the plugin follows what stands at its path', async () => {
  const box = sandbox(FILES);
  await pausedLoop(box);
  const { call } = await connect(box);
  expect((await call('status')).text).toContain('blocked');
  sh(box, 'mv project moved');
  putAnother(box);
  expect((await call('status')).text).toContain('idle');
});

test('a web server does nothing to a repository that has taken the path of its project', async () => {
  const box = sandbox(FILES);
  await pausedLoop(box);
  const { ask } = await startWeb(box);
  sh(box, 'mv project moved');
  putAnother(box);
  const { diagnostics } = await ask('command', { name: 'rewind', args: ['0'], flags: {} });
  expect([diagnostics[0].code, box.exists('theirs.txt')]).toEqual(['project-moved', true]);
  await expectItsLoop(box, '../moved');
});

test('processes that start at once agree on one state', async () => {
  const box = sandbox(FILES);
  const runs = await Promise.all([1, 2, 3, 4].map(() => box.cli(['check', '--trust'])));
  expect([runs.map(({ code }) => code), stateFolders(box).length]).toEqual([[0, 0, 0, 0], 1]);
  sh(box, MOVE_ACROSS);
  expect((await box.json(['check'], { cwd: '../moved' })).exit).toBe(0);
});

test('looking at an unknown project writes nothing, though its path has been used', async () => {
  const box = sandbox(FILES);
  await pausedLoop(box);
  sh(box, 'rm -rf project');
  putAnother(box);
  const files = () => sh(box, 'find project home -type f ! -path "*/code-cache/*" -exec cksum {} + | sort');
  const before = files();
  for (const command of ['status', 'checkpoints', 'sessions']) await box.cli([command]);
  expect(files()).toBe(before);
});

test('without its project.json, the state of a deleted project goes to a new folder at its path', async () => {
  const box = sandbox(FILES);
  await pausedLoop(box);
  sh(box, `rm -rf project && mkdir project && rm home/.solobot/state/${stateFolders(box)[0]}/project.json`);
  await box.cli(['rewind', '0', '--all']);
  expect(box.read('kept.txt')).toBe('as it was\n');
});

describe('the state of release 0.1.0', () => {
  function released() {
    const box = sandbox();
    layOut(box, JSON.parse(readFileSync(join(FIXTURES, '0.1.0.json'), 'utf8')));
    return box;
  }
  const reasonIn = async (box, cwd) => (await box.json(['status'], { cwd })).reason;

  test('moves anywhere once a hook has opened it', async () => {
    const box = released();
    await hook(box, 'claude', 'PostToolBatch');
    sh(box, MOVE_ACROSS);
    expect(await reasonIn(box, '../moved')).toBe('blocked');
  });

  test('is found after a rename that came first, and by neither a copy nor what took its path', async () => {
    const box = released();
    sh(box, 'cp -a project copy && mv project moved');
    putAnother(box);
    box.write({ '.solobot/planmem/invariants.md': box.read('../moved/.solobot/planmem/invariants.md') });
    await expectNothingInherited(box, '.');
    await expectNothingInherited(box, '../copy');
    expect(await reasonIn(box, '../moved')).toBe('blocked');
  });

  test('stays with a project that was put back from a backup', async () => {
    const box = released();
    sh(box, `${MOVE_ACROSS} && mv moved project`);
    expect(await reasonIn(box, '.')).toBe('blocked');
  });
});
