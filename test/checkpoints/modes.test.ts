import { chmodSync, mkdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { stateFile } from '../../src/workspace/paths.ts';
import { stored } from './support.ts';

vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  return { ...fs, chmodSync: vi.fn(fs.chmodSync) };
});

const MODES = { key: 0o600, 'team.txt': 0o640, 'run.sh': 0o700, 'sealed.pem': 0o400, vault: 0o700, 'vault/a': 0o644 };
const TEXT = 'one\n2\n3\n4\nfive\n';

function project() {
  const umask = process.umask(0o022);
  onTestFinished(() => void process.umask(umask));
  const files = Object.keys(MODES).filter((path) => path !== 'vault');
  const box = stored(Object.fromEntries(files.map((path) => [path, TEXT])), { git: false });
  for (const [path, mode] of Object.entries(MODES)) chmodSync(box.path(path), mode);
  const modeOf = (path) => statSync(box.path(path)).mode & 0o777;
  return {
    ...box,
    modeOf,
    modes: () => Object.fromEntries(Object.keys(MODES).map((path) => [path, modeOf(path)])),
    removeAll() {
      for (const path of Object.keys(MODES).toReversed()) box.remove(path);
    },
    restore: async (tree) => box.store.restore(await box.snap(), tree),
  };
}

test('removed private files and folders come back with their modes', async () => {
  const box = project();
  const start = await box.snap();
  box.removeAll();
  await box.restore(start);
  expect(box.modes()).toEqual(MODES);
  expect(box.read('key')).toBe(TEXT);
});

test('they are private from the moment that they are made, whether removed or edited', async () => {
  const box = project();
  const start = await box.snap();
  box.removeAll();
  box.write({ key: 'edited' });
  chmodSync(box.path('key'), 0o600);
  await vi.mocked(chmodSync).withImplementation(
    () => {},
    () => box.restore(start),
  );
  expect(box.modes()).toEqual(MODES);
});

test('the modes hold for a tree that was put together from others', async () => {
  const box = project();
  const trees = [];
  for (const key of [TEXT, TEXT.replace('one', '1'), TEXT.replace('five', '5')]) {
    box.write({ key });
    trees.push(await box.snap());
  }
  box.removeAll();
  const merged = await box.store.applyEdits(trees[1], trees[0], trees[2], () => true);
  await box.restore(await box.store.replacePaths(await box.snap(), merged, ['key', 'vault/a']));
  expect(box.read('key')).toBe('1\n2\n3\n4\n5\n');
  expect(['key', 'vault'].map(box.modeOf)).toEqual([0o600, 0o700]);
});

test('an open file, folder or link that took the place of a private one does not open it', async () => {
  const box = project();
  const start = await box.snap();
  for (const path of ['key', 'vault', 'team.txt']) box.remove(path);
  box.write({ key: 'placeholder', 'vault/b': '', '../outside': 'theirs' });
  symlinkSync('../outside', box.path('team.txt'));
  const replaced = await box.snap();
  await box.restore(start);
  expect(box.modes()).toEqual(MODES);
  expect(box.read('../outside')).toBe('theirs');
  await box.restore(replaced);
  expect(box.read('key')).toBe('placeholder');
});

test('a file that was opened on purpose comes back open', async () => {
  const box = project();
  await box.snap();
  box.remove('key');
  box.write({ key: TEXT });
  await box.snap();
  box.write({ key: 'published' });
  const start = await box.snap();
  box.removeAll();
  await box.restore(start);
  expect(box.modeOf('key')).toBe(0o644);
});

test('a store that has no modes yet learns those of untouched files', async () => {
  const box = project();
  await box.snap();
  rmSync(stateFile(box.workspace, 'checkpoints', 'modes.json'));
  const start = await box.snap();
  box.removeAll();
  await box.restore(start);
  expect(box.modes()).toEqual(MODES);
});

test('the store is closed to others, even in an open home', async () => {
  const box = project();
  mkdirSync(box.workspace.stateDir, { recursive: true, mode: 0o755 });
  await box.snap();
  expect(statSync(stateFile(box.workspace, 'checkpoints')).mode & 0o777).toBe(0o700);
});
