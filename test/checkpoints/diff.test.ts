import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openStore } from '../../src/checkpoints/store.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { addSubmodule, stored } from './support.ts';

const LONG = Array.from({ length: 20 }, (_, at) => `line ${at}\n`).join('');

test('lists changes, and the lines that they add', async () => {
  const box = stored({ '.gitattributes': '* -diff\n', old: LONG, gone: 'bye\n', edit: 'a\nb\nc\n', eol: 'a\nb\n' });
  const from = await box.snap();
  for (const path of ['old', 'gone']) box.remove(path);
  box.write({ moved: `${LONG}more\n`, edit: 'a\n++ b/x\nc\ndiff --git', eol: 'a\r\nb\r\n', bin: '\0\nbinary\n' });
  const to = await box.snap();
  expect(await box.store.changes(from, to)).toMatchObject([
    { path: 'bin', status: 'added', oldBlob: null, blob: box.git('hash-object', 'bin') },
    { path: 'edit', status: 'modified', oldBlob: box.git('rev-parse', 'HEAD:edit') },
    { path: 'eol', status: 'modified' },
    { path: 'gone', status: 'deleted', blob: null },
    { path: 'moved', status: 'renamed', oldPath: 'old' },
  ]);
  const more = { path: 'moved', line: 21, text: 'more' };
  expect(await box.store.addedLines(from, to)).toEqual([
    { path: 'edit', line: 2, text: '++ b/x' },
    { path: 'edit', line: 4, text: 'diff --git' },
    more,
  ]);
  expect(await box.store.addedLines(from, to, ['moved'])).toEqual([more]);
});

test('takes any file name, and any number of files', async () => {
  const box = stored();
  const from = await box.snap();
  const odd = ['a b.ts', '中 文.ts', 'q"uo\\te', 'tab\tnew\nline\x01', ':(top)x', '-n', '[id]/*.ts', 'end '];
  const names = [...odd, ...Array.from({ length: 230 }, (_, at) => `many/${at}`)].sort();
  box.write(Object.fromEntries(names.map((name) => [name, '\uFEFFtext\r\n'])));
  const added = await box.store.addedLines(from, await box.snap(), names);
  expect(added).toEqual(names.map((path) => ({ path, line: 1, text: 'text' })));
});

test('grafts files from one tree on to another', async () => {
  const box = stored({ a: '1', b: '1', gone: '1', 'dir/x': '1' });
  const base = await box.snap();
  for (const path of ['gone', 'dir']) box.remove(path);
  box.write({ a: '2', b: '2', added: '2', dir: '2' });
  const tree = await box.store.replacePaths(base, await box.snap(), ['a', 'gone', 'added', 'dir', 'never']);
  const files = await box.store.read(tree, await box.store.list(tree));
  expect([...files].join(' ')).toBe('a,2 added,2 b,1 dir,2');
});

async function changedSince(store, ref) {
  const since = await store.importCommit(ref);
  const { tree } = await store.snapshot({ since });
  const [changes, lines] = [await store.changes(since, tree), await store.addedLines(since, tree)];
  return { paths: changes.map(({ path }) => path), lines: lines.map(({ text }) => text) };
}

test.each([
  ['true', '.'],
  ['input', '.'],
  ['true', 'my app'],
])('a commit compares with the files on disk under autocrlf=%s and a filter, in "%s"', async (autocrlf, folder) => {
  const box = stored({ '.gitattributes': '*.enc filter=rot\n' });
  box.git('config', 'core.autocrlf', autocrlf);
  for (const way of ['clean', 'smudge']) box.git('config', `filter.rot.${way}`, 'tr a-z n-za-m');
  const write = (files) => box.write(Object.fromEntries(files.map(([name, text]) => [`${folder}/${name}`, text])));
  write(['.solobot/AGENTS.md', 'same "q".txt', 'edit.txt', 'same.enc', 'edit.enc'].map((name) => [name, 'one\r\n']));
  box.commit();
  const store = openStore(openWorkspace({ ...box.system, cwd: box.path(folder) }));
  expect(await changedSince(store, 'HEAD')).toEqual({ paths: [], lines: [] });
  write(['edit.txt', 'edit.enc'].map((name) => [name, 'one\r\ntwo\r\n']));
  box.commit();
  expect(await changedSince(store, 'HEAD~1')).toEqual({ paths: ['edit.enc', 'edit.txt'], lines: ['two', 'two'] });
});

test('a commit includes its submodules, and leaves out what a snapshot does', async () => {
  const box = stored({ '.solobot/logs/a': '', 'sparse/a': '', 'run.sh': '' });
  box.oversize('big.bin');
  addSubmodule(box, 'lib', { 'l.js': 'one\n' });
  box.git('sparse-checkout', 'set', '--skip-checks', 'lib');
  box.git('config', 'core.fileMode', 'false');
  chmodSync(box.path('run.sh'), 0o755);
  expect(await changedSince(box.store, 'HEAD')).toEqual({ paths: [], lines: [] });
  box.write({ 'lib/l.js': 'one\ntwo\n' });
  expect(await changedSince(box.store, 'HEAD')).toEqual({ paths: ['lib/l.js'], lines: ['two'] });
});

test('a repository with SHA-256 ids works too', async () => {
  const box = stored({ same: 'one\n', edit: 'one\n' }, { git: false });
  box.git('init', '-q', '--object-format=sha256');
  box.commit();
  box.write({ edit: 'one\ntwo\n' });
  expect(await changedSince(box.store, 'HEAD')).toEqual({ paths: ['edit'], lines: ['two'] });
});
