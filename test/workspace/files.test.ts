import {
  chmodSync,
  existsSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { expect, test } from 'vitest';
import { copyTree, removeTree } from '../../src/workspace/files.ts';
import { sandbox } from '../support/sandbox.ts';

test('a removal follows no link, inside the folder or named with a slash', () => {
  const box = sandbox({ 'kept/a.txt': 'one', 'tree/b.txt': 'two' });
  for (const link of ['tree/link', 'link']) symlinkSync(box.path('kept'), box.path(link), 'junction');
  removeTree(box.path('tree'));
  removeTree(`${box.path('link')}/`);
  expect(['tree', 'link', 'kept/a.txt'].filter(box.exists)).toEqual(['kept/a.txt']);
});

test('a file that is copied onto itself through a link is not lost', () => {
  const box = sandbox({ 'shared/tasks.md': 'one' });
  for (const link of ['here', 'there']) symlinkSync(box.path('shared'), box.path(link), 'junction');
  copyTree(box.path('here/tasks.md'), box.path('there/tasks.md'));
  expect(box.read('shared/tasks.md')).toBe('one');
});

test('a file that goes during a copy is passed over, but a missing source is an error', () => {
  const box = sandbox({ 'from/a': 'one', 'from/b': 'two', 'from/c': 'three' });
  const filter = (path) => (path.endsWith('b') ? (rmSync(path) ?? true) : true);
  copyTree(box.path('from'), box.path('to'), { filter });
  expect(['to/a', 'to/b', 'to/c'].filter(box.exists)).toEqual(['to/a', 'to/c']);
  expect(() => copyTree(box.path('none'), box.path('other'))).toThrow('ENOENT');
});

test.runIf(process.platform === 'linux')('names that are not UTF-8, links and modes survive a copy', () => {
  const box = sandbox({ 'from/run.sh': 'one' });
  const gbk = Buffer.from([0xd6, 0xd0]);
  const inside = (folder) => Buffer.concat([Buffer.from(`${box.path(folder)}/`), gbk]);
  writeFileSync(inside('from'), 'two');
  symlinkSync(gbk, box.path('from/link'));
  for (const path of ['from/run.sh', 'from']) chmodSync(box.path(path), 0o500);
  copyTree(box.path('from'), box.path('to'));
  expect([readFileSync(inside('to'), 'utf8'), readlinkSync(box.path('to/link'), 'buffer')]).toEqual(['two', gbk]);
  expect(['to', 'to/run.sh'].map((path) => statSync(box.path(path)).mode & 0o777)).toEqual([0o500, 0o500]);
  // For anyone but root, these read-only folders have to be opened first.
  for (const folder of ['from', 'to']) removeTree(box.path(folder));
  expect(['from', 'to'].map(box.path).filter(existsSync)).toEqual([]);
});
