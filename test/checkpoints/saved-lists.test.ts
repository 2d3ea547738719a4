// A snapshot saves lists so as to ask git less. It must capture what it would capture without them.
import { chmodSync, copyFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareLists } from '../../src/checkpoints/path-lists.ts';
import { openStore } from '../../src/checkpoints/store.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { stored } from './support.ts';

const inStore = (box, name) => join(box.workspace.stateDir, 'checkpoints.git', name);

test('two lists in any order compare as two sets do', () => {
  const list = fc.uniqueArray(fc.constantFrom('a', 'a/b', 'a.b', 'b', 'c', '😀', 'Ａ', '中'));
  const agrees = (before, after) => {
    const { removed, added } = compareLists(before, after);
    expect(removed).toEqual(before.filter((path) => !after.includes(path)));
    expect(added).toEqual(after.filter((path) => !before.includes(path)));
  };
  fc.assert(fc.property(list, list, agrees), { seed: 1, numRuns: 500 });
});

test('each snapshot of a series is the tree that git would commit', async () => {
  const box = stored({ a: '1', 'dir/b': '1', '😀': '1', Ａ: '1' });
  const since = await box.snap();
  const steps = [
    () => box.write({ a: '2', 'dir/new': '' }),
    () => box.remove('dir/b'),
    () => {},
    () => box.write({ 'dir/b': 'back' }),
    () => chmodSync(box.path('😀'), 0o755),
    () => box.remove('dir'),
  ];
  for (const step of steps) {
    step();
    const tree = await box.snap({ since });
    box.git('add', '-A');
    expect(tree).toBe(box.git('write-tree'));
  }
});

test('a list that is out of date or damaged is not trusted', async () => {
  const box = stored({ a: '1' });
  const since = await box.snap();
  const [list, old] = [inStore(box, 'last-snapshot.json'), join(box.base, 'old')];
  copyFileSync(list, old);
  box.write({ a: '22', b: '' });
  const tree = await box.snap({ since });
  copyFileSync(old, list);
  expect(await box.snap({ since })).toBe(tree);
  box.write({ [list]: '{"form', [inStore(box, `beside/${since}/paths.json`)]: '' });
  expect(await box.snap({ since })).toBe(tree);
});

test('a store that has lost its objects captures the files again', async () => {
  const box = stored({ a: 'text' }, { git: false });
  await box.snap();
  rmSync(inStore(box, 'objects'), { recursive: true });
  box.write({ [inStore(box, 'objects/info/empty')]: '' });
  expect(String((await box.store.read(await box.snap(), ['a', '../a', ''])).get('a'))).toBe('text');
});

test('changes that are asked for together are those that are asked for one by one', async () => {
  const box = stored({ 'new\nline': 'one\ntwo\n', gone: '1' });
  const since = await box.snap();
  box.remove('gone');
  const previous = await box.snap({ since });
  box.git('mv', 'new\nline', '新 name\n');
  const tree = await box.snap({ since });
  const fresh = openStore(openWorkspace(box.system));
  for (const from of [since, previous]) {
    expect(await box.store.changes(from, tree)).toEqual(await fresh.changes(from, tree));
  }
  expect(await box.store.changes(previous, tree)).toMatchObject([{ path: '新 name\n', oldPath: 'new\nline' }]);
});

test('the lines of a file are found beside a large change too', async () => {
  const box = stored();
  const from = await box.snap();
  const names = ['中 "文" ', ...Array.from({ length: 120 }, (_, at) => `many/${at}`)].sort();
  box.write({ data: 'A row of data.\n'.repeat(50_000), ...Object.fromEntries(names.map((name) => [name, 'text\n'])) });
  const added = await box.store.addedLines(from, await box.snap(), names);
  expect(added).toEqual(names.map((path) => ({ path, line: 1, text: 'text' })));
});
