import { execFileSync } from 'node:child_process';
import { utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { addToBaseline, capture, changedPaths } from '../../src/checks/capture.ts';
import { checkChanges } from '../../src/checks/kinds.ts';
import { parseInvariants } from '../../src/plan/parse.ts';
import { stored } from '../checkpoints/support.ts';

// A commit knows nothing of ignored files, so `solobot check` cannot reach this.

const planOf = (check) => ({ summary: '', items: parseInvariants(`- Rule. \`${check}\``, 'invariants.md').items });

async function started(box, check) {
  const take = async (plan, baseline) => (await capture(box.workspace, plan, baseline)).capture;
  const loop = { plan: planOf(check), now: () => take(loop.plan, loop.baseline) };
  loop.baseline = await loop.now();
  loop.findings = async () =>
    (await checkChanges(box.workspace, loop.plan.items, loop.baseline, await loop.now()))
      .map(({ file, message }) => `${file} ${message.split(' ').at(-1)}`)
      .sort();
  return loop;
}

test('protect sees ignored and oversized files change, and stores none of their contents', async () => {
  const box = stored({
    '.gitignore': '.env\ndata/\n',
    'app/.env': 'KEY=hunter2',
    'data/raw/a': 'a',
    'data/raw/b': 'b',
  });
  box.oversize('model.bin', 'one');
  const loop = await started(box, 'protect: .env, data/raw/**, *.bin');
  expect(JSON.stringify(loop.baseline).length).toBeLessThan(200);
  expect(await box.store.list(loop.baseline.tree)).toEqual(['.gitignore']);
  expect(() => execFileSync('grep', ['-r', 'hunter2', box.workspace.stateDir])).toThrow();
  utimesSync(box.path('model.bin'), 1, 1);
  expect(await loop.findings()).toEqual([]);

  box.write({ 'app/.env': 'KEY=hunter3', 'data/raw/new/c': '', 'data/free': '' });
  box.remove('data/raw/a');
  box.oversize('model.bin', 'two');
  const rest = ['data/raw/a removed.', 'data/raw/new/c added.', 'model.bin changed.'];
  expect(await loop.findings()).toEqual(['app/.env changed.', ...rest]);
  box.write({ 'app/.env': 'KEY=hunter2' });
  expect(await loop.findings()).toEqual(rest);

  const now = await loop.now();
  const paths = await changedPaths(box.workspace, loop.baseline, now);
  expect(paths).toEqual(['data/raw/a', 'data/raw/new/c', 'model.bin']);
  loop.baseline = await addToBaseline(box.workspace, loop.baseline, now, paths.slice(0, 2));
  expect(await loop.findings()).toEqual(['model.bin changed.']);
});

test('it reaches into a cache only by naming it', async () => {
  const box = stored({ 'src/a.py': '' });
  const loop = await started(box, 'protect: src/**, node_modules/left-pad/**');
  box.write({ 'src/__pycache__/a.pyc': '', 'src/.DS_Store': '', 'node_modules/left-pad/index.js': '' });
  expect(await loop.findings()).toEqual(['node_modules/left-pad/index.js added.']);
});

test('a file that only enters or leaves the tree is judged by its contents', async () => {
  const box = stored({ '.gitignore': '*.key\n', 'a.key': 'a', 'b.key': 'b', 'c.bin': 'c' });
  const loop = await started(box, 'protect: *.key, *.bin');
  box.write({ '.gitignore': '', 'b.key': 'other' });
  box.oversize('c.bin');
  expect(await loop.findings()).toEqual(['b.key changed.', 'c.bin changed.']);
});

test('a protect added later reports no file that was already there, and watches them once absorbed', async () => {
  const box = stored({ '.gitignore': '.env\n', '.env': '1' });
  const loop = await started(box, 'protect: db/**');
  loop.plan = planOf('protect: .env');
  expect(await loop.findings()).toEqual([]);
  loop.baseline = await addToBaseline(box.workspace, loop.baseline, await loop.now(), []);
  await box.store.keep('runs/1/baseline', loop.baseline.tree);
  await box.store.drop('runs/0');
  expect(await loop.findings()).toEqual([]);
  box.write({ '.env': '2' });
  expect(await loop.findings()).toEqual(['.env changed.']);
});

test('changed paths have both sides of a move, and tests and set-up behind a new ignore line', async () => {
  const box = stored({ 'a.js': 'moved\n' });
  const loop = await started(box, 'run: true');
  box.git('mv', 'a.js', 'b.js');
  box.write({ '.gitignore': '*.py\n', 'conftest.py': '', 'tests/test_a.py': '', 'other.py': '' });
  const paths = await changedPaths(box.workspace, loop.baseline, await loop.now());
  expect(paths).toEqual(['.gitignore', 'a.js', 'b.js', 'conftest.py', 'tests/test_a.py']);
});
