import { execFileSync } from 'node:child_process';
import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openStore } from '../../src/checkpoints/store.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { addSubmodule, contentsOf, stored } from './support.ts';

const storeAt = (box, system) => openStore(openWorkspace({ ...box.system, ...system }));
const listed = async (store) => store.list((await store.snapshot()).tree);
const isTest = (path) => path.includes('test');

test("holds tracked and untracked files, no ignored one, and touches nothing of the user's git", async () => {
  const box = stored({ '.gitignore': '*.log\n', 'a.txt': 'a', 'gone.txt': 'x' });
  box.write({ 'kept.log': 'forced', 'junk.log': '', 'new/b.txt': 'b', 'a.txt': 'dirty', 'node_modules/x/i.js': '' });
  box.git('add', '-f', 'kept.log');
  box.remove('gone.txt');
  const before = contentsOf(box.path('.git'));
  expect(existsSync(box.workspace.stateDir)).toBe(false);
  const tree = await box.snap();
  expect(await box.store.list(tree)).toEqual(['.gitignore', 'a.txt', 'kept.log', 'new/b.txt']);
  await box.store.keep('runs/1/0', tree);
  await box.store.restore(tree, await box.store.importCommit('HEAD'));
  await box.store.drop('runs/1');
  expect(contentsOf(box.path('.git'))).toEqual(before);
});

test('leaves out what is volatile, and names what is too large', async () => {
  const box = stored({ '.claude/solobot.local.md': 'x', '.solobot/logs/a': '', '.solobot/logs.md': '' });
  box.write({ '.solobot/sessions/1/TODO.md': '', '.solobot/download/f': '' });
  box.oversize('data/big.bin');
  const { tree, oversized } = await box.store.snapshot();
  expect(await box.store.list(tree)).toEqual(['.solobot/logs.md']);
  expect(oversized).toEqual(['data/big.bin']);
});

test('a project in the home folder does not capture its own store', async () => {
  const box = stored({}, { git: false });
  const store = storeAt(box, { cwd: box.home });
  await store.snapshot();
  expect(await listed(store)).toEqual(['.gitconfig']);
});

test.each(['no repository', 'no commits', 'a broken repository'])('works with %s', async (state) => {
  const files = { '.gitignore': 'out/\n', 'out/a': '', 'src/a.js': '', 'web/node_modules/x/i.js': '', 'a.bak': '' };
  const box = stored({ ...files, '~/.config/git/ignore': '*.bak\n' }, { git: false });
  if (state === 'no commits') box.git('init', '-q');
  if (state === 'a broken repository') box.write({ '.git': 'gitdir: /nowhere\n' });
  expect(await box.captured()).toEqual(['.gitignore', 'src/a.js']);
  const asked = ['out/b', 'src/b.js', ':a.bak'].map((path) => box.store.isIgnored(path));
  expect(await Promise.all(asked)).toEqual([true, false, true]);
});

test('works in a worktree, below the root, and inside a folder that an outer repository ignores', async () => {
  const box = stored({ '.gitignore': '*.log\nprivate/\n', 'app/.solobot/AGENTS.md': '', 'app/a.js': '' });
  box.git('worktree', 'add', '-q', '../tree');
  box.write({ 'app/x.log': '', 'private/p/.solobot/AGENTS.md': '', '../tree/new.js': '' });
  expect(await listed(storeAt(box, { cwd: box.path('app') }))).toEqual(['.solobot/AGENTS.md', 'a.js']);
  expect(await listed(storeAt(box, { cwd: box.path('private/p') }))).toEqual(['.solobot/AGENTS.md']);
  expect(await listed(storeAt(box, { cwd: box.path('../tree') }))).toContain('new.js');
});

test('sees inside submodules and nested repositories', async () => {
  const box = stored();
  addSubmodule(box, 'lib', { 'l.js': '1', '.gitignore': 'out\n' });
  box.git('init', '-q', 'nested');
  box.write({ 'nested/n.js': '1', 'lib/out': '' });
  const before = await box.snap();
  box.write({ 'nested/n.js': '2', 'lib/l.js': '2', 'lib/new.js': '' });
  const changes = await box.store.changes(before, await box.snap());
  expect(changes.map(({ path }) => path)).toEqual(['lib/l.js', 'lib/new.js', 'nested/n.js']);
  expect(await box.store.isIgnored('lib/out')).toBe(true);
});

test('commits, branches and assume-unchanged alter nothing that it sees', async () => {
  const box = stored({ 'a.txt': '1' });
  box.write({ 'b.txt': '1' });
  const before = await box.snap();
  box.git('checkout', '-qb', 'other');
  box.commit();
  expect(await box.snap()).toBe(before);
  box.git('update-index', '--assume-unchanged', 'a.txt');
  box.write({ 'a.txt': '2' });
  expect(await box.store.changes(before, await box.snap())).toMatchObject([{ path: 'a.txt', status: 'modified' }]);
});

test('copes with a folder that became a link, a file that became a folder or a pipe', async () => {
  const box = stored({ 'dir/a': '1', 'real/a': '2', file: '3', pipe: '4' });
  const since = await box.snap();
  for (const path of ['dir', 'file', 'pipe']) box.remove(path);
  symlinkSync('real', box.path('dir'));
  box.write({ 'file/inner': '' });
  execFileSync('mkfifo', [box.path('pipe')]);
  expect(await box.captured({ since })).toEqual(['dir', 'file/inner', 'real/a']);
});

test('a new ignore line hides no captured or watched file', async () => {
  const box = stored({ '.gitignore': 'old/\nkept/*\n!kept/a.test.js\n' });
  box.write({ 'notes.txt': '', 'old/a.test.js': '', 'mine/a.test.js': '', '.git/info/exclude': 'mine/\n' });
  box.write({ 'env/.gitignore': '*\n', 'env/lib/a.test.js': '' });
  const since = await box.snap({ watch: isTest });
  box.write({ '.gitignore': '/old\nnotes.txt\nnew/\n*.py\nkept/\n', 'old/b.test.js': '', 'kept/a.test.js': '' });
  box.write({ 'new/deep/a.test.js': '', 'new/other.js': '', 'new/node_modules/a.test.js': '', 'py/conftest.py': '' });
  expect(await box.captured({ since, watch: isTest })).toEqual([
    '.gitignore',
    'kept/a.test.js',
    'new/deep/a.test.js',
    'notes.txt',
    'py/conftest.py',
  ]);
  expect(await box.captured()).toEqual(['.gitignore']);
});

test('nor does an ignore file that hides itself', async () => {
  const box = stored({ 'src/a.js': '' });
  const since = await box.snap({ watch: isTest });
  box.write({ 'src/.gitignore': '*\n', 'src/conftest.py': '', 'test/.gitignore': '*\n', 'test/a.js': '' });
  expect(await box.captured({ since, watch: isTest })).toEqual(
    expect.arrayContaining(['src/conftest.py', 'test/a.js']),
  );
});

test("ignores the variables that git's hooks set", async () => {
  const [box, other] = [stored({ 'a.txt': '' }), stored({ 'other.txt': '' })];
  const before = contentsOf(other.root);
  const env = { ...box.env, GIT_DIR: other.path('.git'), GIT_INDEX_FILE: other.path('.git/index') };
  const store = storeAt(box, { env: { ...env, GIT_WORK_TREE: other.root, GIT_OBJECT_DIRECTORY: other.root } });
  expect(await listed(store)).toEqual(['a.txt']);
  expect(await store.list(await store.importCommit('HEAD'))).toEqual(['a.txt']);
  expect(contentsOf(other.root)).toEqual(before);
});

test('many snapshots at once agree, and a killed one leaves nothing in the way', async () => {
  const box = stored({ 'a.txt': 'a' });
  const all = await Promise.all(Array.from({ length: 6 }, () => storeAt(box, {}).snapshot()));
  expect(new Set(all.map(({ tree }) => tree))).toEqual(new Set([box.git('rev-parse', 'HEAD^{tree}')]));
  for (const name of ['index', 'index.lock']) writeFileSync(join(box.workspace.stateDir, 'checkpoints.git', name), 'x');
  expect(await box.snap()).toBe(all[0].tree);
});

test('says so when git is missing', async () => {
  const box = stored();
  await expect(storeAt(box, { env: { PATH: box.home } }).snapshot()).rejects.toThrow(/needs git[\s\S]*Install git/);
});
