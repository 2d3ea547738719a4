import { chmodSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openStore } from '../../src/checkpoints/store.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { contentsOf, stored } from './support.ts';

test('a checkpoint comes back byte for byte after the repository is rewritten, cleaned and removed', async () => {
  const box = stored({ '.gitattributes': '* text=auto\nid.c ident export-ignore\n', 'id.c': '$Id$\n', 'run.sh': '' });
  box.write({ 'crlf.txt': 'a\r\nb\r\n', '文档/a "b".md': '中', bin: Buffer.from([0, 255, 1]) });
  chmodSync(box.path('run.sh'), 0o755);
  symlinkSync('run.sh', box.path('link'));
  const expected = Object.entries(contentsOf(box.root)).filter(([path]) => !path.startsWith('.git/'));
  const tree = await box.snap();
  box.git('rm', '-rqf', '.');
  box.git('commit', '--amend', '--allow-empty', '-qm', 'Nothing');
  box.git('reflog', 'expire', '--expire=now', '--all');
  box.git('gc', '-q', '--prune=now');
  box.git('clean', '-ffdxq');
  box.remove('.git');

  expect(await box.store.restore(await box.snap(), tree)).toEqual({ skipped: [] });
  await box.store.checkout(tree, box.path('../copy'));
  for (const folder of [box.root, box.path('../copy')]) {
    expect(contentsOf(folder)).toEqual(Object.fromEntries(expected));
    expect(readlinkSync(`${folder}/link`)).toBe('run.sh');
    expect(statSync(`${folder}/run.sh`).mode & 0o100).toBe(0o100);
  }
});

test('restoring leaves uncaptured files alone, even those in its way', async () => {
  const box = stored({ '.gitignore': '*.log\n', grown: 'small', folder: 'file', 'linked/a': 'a', ok: '1' });
  const target = await box.snap();
  for (const path of ['folder', 'linked']) box.remove(path);
  box.oversize('grown');
  box.write({ 'folder/x.log': 'mine', 'new/a': '', 'new/y.log': 'mine', 'empty/a': '', ok: '2', '../outside/b': '' });
  box.write({ '.git/info/exclude': 'linked\n' });
  box.git('rm', '-rq', '--cached', 'linked');
  symlinkSync('../outside', box.path('linked'));

  expect(await box.store.restore(await box.snap(), target)).toEqual({ skipped: ['folder', 'grown', 'linked/a'] });
  expect(['folder/x.log', 'new/y.log', 'ok'].map(box.read)).toEqual(['mine', 'mine', '1']);
  expect(['new/a', 'empty', '../outside/a'].filter(box.exists)).toEqual([]);
  expect(statSync(box.path('grown')).size).toBeGreaterThan(1e7);
});

test('a file that was ignored at the checkpoint is not removed for having come into view', async () => {
  const box = stored({ '.gitignore': '.env\n', '.env': 'KEY=1' });
  const target = await box.snap();
  box.remove('.gitignore');
  expect(await box.store.restore(await box.snap(), target)).toEqual({ skipped: ['.env'] });
  expect(box.read('.env')).toBe('KEY=1');
  expect(await box.snap()).toBe(target);
});

test('any tree can be restored over any other, and the restore undone', async () => {
  const path = fc.array(fc.constantFrom('a', 'b c', '中'), { minLength: 1, maxLength: 3 }).map((p) => p.join('/'));
  const files = fc
    .dictionary(path, fc.constantFrom('', 'x\n', 'y\r\n'), { maxKeys: 5 })
    .map((all) => Object.entries(all).filter(([a]) => !Object.keys(all).some((b) => b.startsWith(`${a}/`))))
    .map(Object.fromEntries);
  const box = stored({}, { git: false });
  const empty = await box.snap();
  const property = fc.asyncProperty(files, files, async (first, second) => {
    const trees = [];
    for (const contents of [first, second]) {
      await box.store.restore(await box.snap(), empty);
      box.write(contents);
      trees.push(await box.snap());
    }
    await box.store.restore(trees[1], trees[0]);
    expect(contentsOf(box.root)).toEqual(first);
    await box.store.restore(await box.snap(), trees[1]);
    expect(contentsOf(box.root)).toEqual(second);
  });
  await fc.assert(property, { seed: 1, numRuns: 12 });
});

test('dropping a run frees what only it held; a tree that nobody kept lasts a day', async () => {
  const box = stored({ shared: 'both' });
  const trees = {};
  for (const name of ['runs/3/0', 'runs/30/0', 'unkept', 'latest']) {
    box.write({ a: name });
    trees[name] = await box.snap();
    if (name.startsWith('runs')) await box.store.keep(name, trees[name]);
  }
  const read = async (name) =>
    (await openStore(openWorkspace(box.system)).read(trees[name], ['a', 'shared', 'none'])).values();
  await box.store.drop('runs/3');
  await expect(read('runs/3/0')).rejects.toThrow('git failed');
  expect([...(await read('unkept'))].join()).toBe('unkept,both');

  const now = () => new Date(Date.now() + 25 * 3600_000);
  await openStore(openWorkspace({ ...box.system, now })).drop('runs/4');
  await expect(read('unkept')).rejects.toThrow('git failed');
  expect([...(await read('runs/30/0'))].join()).toBe('runs/30/0,both');
  expect(await box.snap()).toBe(trees.latest);
  expect([...(await read('latest'))].join()).toBe('latest,both');
  box.git('fsck', '--full');
});
