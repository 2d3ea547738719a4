import { readdirSync, renameSync } from 'node:fs';
import { beforeEach, expect, test, vi } from 'vitest';
import { contentsOf, stored } from './support.ts';

// Node's calls find a name in any case and Unicode form, as on macOS. Git's do not, but `core.ignoreCase` has it list
// what it would there. To run these tests on a real file system of that kind, point TMPDIR at one.
const disk = vi.hoisted(() => ({ isBlind: true }));
vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  const fold = (name: string) => name.normalize().toLowerCase();
  const locate = (path: string): string => {
    if (!disk.isBlind || !path || fs.lstatSync(path, { throwIfNoEntry: false })) return path;
    const cut = path.lastIndexOf('/');
    const [folder, name] = [locate(path.slice(0, cut)), path.slice(cut + 1)];
    const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    return `${folder}/${names.find((other) => fold(other) === fold(name)) ?? name}`;
  };
  const blind = ['lstatSync', 'accessSync', 'readdirSync', 'unlinkSync', 'rmdirSync'].map((name) => [
    name,
    (path: string, options: unknown) => fs[name](locate(path), options),
  ]);
  return { ...fs, ...Object.fromEntries(blind) };
});
beforeEach(() => {
  disk.isBlind = true;
});

const [NFC, NFD] = ['caf\u00e9.txt', 'cafe\u0301.txt'];
const FILES = { '.gitignore': '*.log\n', 'src/Button.js': 'button', 'src/Parts/a.js': 'a', [NFC]: 'menu' };

async function project() {
  const box = stored(FILES);
  box.git('config', 'core.ignoreCase', 'true');
  const start = await box.snap();
  return {
    ...box,
    start,
    mv: (from, to) => renameSync(box.path(from), box.path(to)),
    files: () => Object.fromEntries(Object.entries(contentsOf(box.root)).filter(([path]) => !path.startsWith('.git/'))),
  };
}

test.each([
  ['mv', 'src/Button.js', 'src/button.js', ''],
  ['git mv', 'src/Button.js', 'src/button.js', ''],
  ['mv', 'src/Parts', 'src/parts', '/a.js'],
  ['git mv', 'src/Parts', 'src/parts', '/a.js'],
  ['mv', NFC, NFD, ''],
])('`%s %s %s` is a rename, which a restore undoes and redoes', async (command, from, to, below) => {
  const box = await project();
  const move = command === 'mv' ? box.mv : (a, b) => box.git('mv', a, b);
  move(from, 'third');
  move('third', to);
  const moved = box.files();
  const now = await box.snap({ since: box.start });
  const renamed = [{ status: 'renamed', oldPath: from + below, path: to + below }];
  expect(await box.store.changes(box.start, now)).toMatchObject(renamed);

  expect(await box.store.restore(now, box.start)).toEqual({ skipped: [] });
  expect(box.files()).toEqual(FILES);
  expect(await box.store.restore(await box.snap({ since: now }), now)).toEqual({ skipped: [] });
  expect(box.files()).toEqual(moved);
});

test('a commit keeps its own spelling of a renamed file', async () => {
  const box = await project();
  box.mv('src/Button.js', 'src/button.js');
  expect(await box.store.importCommit('HEAD')).toBe(box.start);
});

test('a renamed folder gets its name back with the ignored files in it', async () => {
  const box = await project();
  box.write({ 'src/Parts/mine.log': 'mine' });
  box.mv('src/Parts', 'src/parts');
  await box.store.restore(await box.snap({ since: box.start }), box.start);
  expect(readdirSync(box.path('src')).sort()).toEqual(['Button.js', 'Parts']);
  expect(box.files()).toEqual({ ...FILES, 'src/Parts/mine.log': 'mine' });
});

test.for([
  ['src/Button.js', 'src/button.js'],
  [NFC, NFD],
])('a tree with both %s and %s loses no file as the start of a restore or its target', async ([from, to]) => {
  const box = await project();
  box.mv(from, to);
  box.write({ [to]: 'edited' });
  const now = await box.snap();
  const both = await box.store.replacePaths(now, box.start, [from]);
  expect(await box.store.restore(now, both)).toEqual({ skipped: [from] });
  expect(box.read(to)).toBe('edited');
  await box.store.restore(both, box.start);
  expect(box.files()).toEqual(FILES);
});

test('a renamed folder whose files were all replaced comes back whole', async () => {
  const box = await project();
  box.mv('src/Parts', 'src/parts');
  box.mv('src/parts/a.js', 'src/parts/b.js');
  box.mv('src', 'SRC');
  expect(await box.store.restore(await box.snap({ since: box.start }), box.start)).toEqual({ skipped: [] });
  expect(box.files()).toEqual(FILES);
});

test('where case counts, twins are two files, and an ignored one does not stand in for a deleted one', async (context) => {
  disk.isBlind = false;
  const twins = { a: '1', A: '2', [NFC]: '3', [NFD]: '4', '.gitignore': 'A\n' };
  const box = stored(twins, { git: false });
  if (box.read('a') !== '1') context.skip();
  const start = await box.snap();
  expect((await box.store.list(start)).sort()).toEqual(['.gitignore', 'a', NFD, NFC]);
  for (const path of ['a', NFC]) box.remove(path);
  expect(await box.captured({ since: start })).toEqual(['.gitignore', NFD]);
  await box.store.restore(await box.snap(), start);
  expect(contentsOf(box.root)).toEqual(twins);
});
