import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ownerPrefix } from '../../src/process/alive.ts';
import { replay } from '../../src/proof/replay.ts';
import { stateFile } from '../../src/workspace/paths.ts';
import { sandbox, until } from '../support/sandbox.ts';
import { treesAround } from './trees.ts';

const START = { '.gitignore': 'node_modules\n.env\ngenerated\ntarget\n', 'test/value': 'original\n' };
const WORK = { 'test/value': 'changed\n' };
const ORIGINAL = 'grep original test/value';

async function replayed(box, commands, { work = WORK, ...options } = {}) {
  const trees = await treesAround(box, work);
  const result = await replay(...trees, { commands, allowed: [], timeoutMs: 60_000, ...options });
  const scratch = stateFile(trees[0], 'scratch');
  expect(box.exists(scratch) ? readdirSync(scratch) : []).toEqual([]);
  return result;
}

test('the copy has ignored files, and what it writes stays there', async () => {
  const ignored = {
    '.env': 'KEY=1\n',
    'src/generated/客户.js': 'code\n',
    'node_modules/.cache/a': 'a\n',
    'node_modules/.state': 'b\n',
  };
  const box = sandbox({ ...START, ...ignored, 'src/a.js': '' });
  symlinkSync(box.path('src'), box.path('absolute'));
  const writes = [...Object.keys(ignored), 'absolute/a.js', `${box.root}/test/value`].map((path) => `echo x > ${path}`);
  const commands = [ORIGINAL, 'grep KEY .env && grep code src/generated/*', 'mkdir node_modules/.cache', ...writes];
  expect(await replayed(box, commands)).toEqual({ outcome: 'passed', command: null, output: '' });
  for (const [path, text] of Object.entries({ ...ignored, ...WORK, 'src/a.js': '' })) expect(box.read(path)).toBe(text);
});

test('a command that installs packages gets its own', async () => {
  const box = sandbox({ ...START, 'node_modules/a/index.js': 'a\n' });
  const result = await replayed(box, ['test -d node_modules/a || npm install; echo x > node_modules/a/index.js']);
  expect([result.outcome, box.read('node_modules/a/index.js')]).toEqual(['passed', 'a\n']);
});

test('tests that call git see the history, and cannot change it', async () => {
  const box = sandbox(START);
  box.git('tag', 'v1');
  const before = box.git('for-each-ref');
  box.env.GIT_DIR = box.path('.git');
  const commands = [
    'git describe --tags | grep v1',
    'git ls-files | grep test/value',
    'git commit --allow-empty -m x',
    '! git push',
  ];
  expect((await replayed(box, commands)).outcome).toBe('passed');
  expect(box.git('for-each-ref')).toBe(before);
});

test.each([
  ['no repository', () => {}],
  ['no commit', (box) => box.git('init', '-q')],
])('a project with %s is replayed', async (_, prepare) => {
  const box = sandbox(START, { git: false, name: '我的 project' });
  prepare(box);
  expect((await replayed(box, [ORIGINAL])).outcome).toBe('passed');
});

test('a failure names the command and shows the real paths', async () => {
  const box = sandbox(START);
  const command = 'pwd; grep changed test/value';
  expect(await replayed(box, ['true', command])).toEqual({ outcome: 'failed', command, output: box.root });
});

test('an allowed change stays while the others are undone', async () => {
  const box = sandbox({ ...START, 'test/a.snap': 'old\n' });
  const options = { work: { ...WORK, 'test/a.snap': 'new\n' }, allowed: ['*.snap'] };
  expect((await replayed(box, [ORIGINAL, 'grep new test/a.snap'], options)).outcome).toBe('passed');
});

test('a command may name a new test, or want a moved file gone', async () => {
  const box = sandbox({ ...START, 'old.js': 'code\n' });
  const work = { ...WORK, 'test/new.js': '', 'old.js': null, 'new.js': 'code\n' };
  expect((await replayed(box, ['node test/new.js', 'test ! -e old.js'], { work })).outcome).toBe('passed');
});

test.each([
  ['needs something outside the project', 'cat ../home/.gitconfig', /even with the changed tests/],
  ['would install into the shared environment', 'true || pip install -e .', /Python environment/],
  ['runs a script that names the real project', 'sh verify.sh', /Make the path relative/],
])('a command that %s cannot be replayed', async (_, command, why) => {
  const box = sandbox(START);
  box.write({ 'verify.sh': `cd ${box.root}\n` });
  expect(await replayed(box, [command])).toMatchObject({ outcome: 'unavailable', output: expect.stringMatching(why) });
});

test('an interrupted replay is no verdict', async () => {
  const box = sandbox(START);
  const stop = new AbortController();
  const result = replayed(box, ['touch ~/started; sleep 60'], { signal: stop.signal });
  await until(() => box.exists('~/started'), 'the command');
  stop.abort();
  expect(await result).toMatchObject({ outcome: 'unavailable', output: 'The run in a scratch copy was interrupted.' });
});

test("a killed process's copy is removed by the next replay", async () => {
  const box = sandbox(START);
  const [workspace] = await treesAround(box, {});
  const dead = ownerPrefix().replace(/^\d+/, spawnSync('true').pid);
  box.write({ [stateFile(workspace, 'scratch', `replay-${dead}x`, 'file')]: '' });
  expect((await replayed(box, [ORIGINAL])).outcome).toBe('passed');
});

/** A project with a space in its name, which links in the home also lead to. */
function linked() {
  const box = sandbox(START, { name: 'my project' });
  symlinkSync(box.root, box.path('~/link'));
  symlinkSync(box.path('test'), box.path('~/tests'));
  box.env.PROJECT = box.path('~/link');
  return box;
}

test('every spelling of the project leads to the copy, and other paths stay', async () => {
  const box = linked();
  const spellings = [
    ...[box.path('~/link'), '~/link', '$HOME/link/', '"$HOME"/link', `"$\{HOME}/link"`, '~/tests/..', '"$PROJECT"'],
    ...[`'${box.root}'`, box.root.replace(' ', '\\ '), '~/../"my project"', '"$PWD"'],
  ];
  box.write({ '~/linked/value': 'other\n', 'check.sh': `cd "$PROJECT" && ${ORIGINAL}` });
  const commands = [
    ...spellings.map((path) => `cd ${path} && ${ORIGINAL}`),
    'grep other ~/linked/value',
    'sh check.sh',
  ];
  expect(await replayed(box, commands)).toEqual({ outcome: 'passed', command: null, output: '' });
});

test.each([
  ['cd ~/link', /names ~\/link.*Make the path relative/],
  ['cat "$HOME/link/test/value"', /Make the path relative/],
  ['cd ~/.. && cd my*', /leads out of a scratch copy/],
  ['cd ~ && true', /^$/],
])('a script with `%s` is refused only if it would reach the project', async (script, why) => {
  const box = linked();
  box.write({ 'verify.sh': script });
  expect((await replayed(box, ['sh verify.sh'])).output).toMatch(why);
});

test.each([
  ['a detached HEAD', 'git checkout -q --detach', '! git symbolic-ref HEAD'],
  ['a split index', 'git update-index --split-index', 'git branch --show-current | grep main'],
  ['a shallow history', 'git commit -qm 2 --allow-empty; git rev-parse HEAD > .git/shallow', '! git rev-parse HEAD~'],
  ['a linked worktree', 'mv $PWD ../main; git -C ../main worktree add -q $PWD', 'git branch | grep "* project"'],
  ['SHA-256', 'rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm 1', 'git fsck'],
])('git works in the copy of a repository with %s', async (_, prepare, check) => {
  const box = sandbox(START);
  expect(await box.start('sh', ['-ec', prepare]).ended).toMatchObject({ code: 0 });
  const commands = [check, `git log --format=%H | grep ${box.git('rev-parse', 'HEAD')}`, 'git diff --exit-code HEAD'];
  expect(await replayed(box, commands)).toEqual({ outcome: 'passed', command: null, output: '' });
});

test("another user's repository is replayed if safe.directory names it", async () => {
  const box = sandbox(START);
  box.git('config', '--global', 'safe.directory', box.root);
  box.env.GIT_TEST_ASSUME_DIFFERENT_OWNER = '1';
  expect((await replayed(box, [ORIGINAL, 'git -C . --git-dir=.git log'])).outcome).toBe('passed');
});

test('a script stays executable without its new suppression', async () => {
  const box = sandbox({ ...START, 'hello.sh': 'echo $1\n' });
  chmodSync(box.path('hello.sh'), 0o755);
  const work = { 'hello.sh': '# shellcheck disable=SC2086\necho $1\n' };
  expect((await replayed(box, ['./hello.sh shellcheck', '! grep SC2086 hello.sh'], { work })).outcome).toBe('passed');
});
