import { chmodSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROMISE, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';

const START = { '.gitignore': 'node_modules\n.venv\n', 'test/fixture': 'old\n', value: 'wrong\n' };
const CHECK = 'grep right value';
const VERIFIED = { state: 'done', verified: true };

const fixWith = (box, command) =>
  runLoop(
    box,
    [{ write: { value: 'right\n', 'test/fixture': 'new\n' }, say: PROMISE }],
    ['--max', '1', '--verify', command],
  );

test("a generator in node_modules writes to the copy's packages, also by its own path", async () => {
  const generate = "require('fs').copyFileSync('test/fixture', __dirname + '/../client/out');";
  const box = sandbox({ ...START, 'node_modules/gen/index.js': generate, 'node_modules/client/out': '' });
  const command = `node node_modules/gen && cmp -s node_modules/client/out - < test/fixture && ${CHECK}`;
  expect(await fixWith(box, command)).toMatchObject(VERIFIED);
  expect(box.read('node_modules/client/out')).toBe('new\n');
});

test("a generator in a virtual environment writes to the copy's", async () => {
  const box = sandbox(START);
  symlinkSync(box.root, box.path('~/link'));
  expect(await box.start('python3', ['-m', 'venv', '--without-pip', '.venv']).ended).toMatchObject({ code: 0 });
  const generate = "import shutil, sys\nshutil.copy('test/fixture', sys.prefix + '/lib/out')\n";
  box.write({ '.venv/bin/gen': `#!${box.path('~/link/.venv/bin/python')}\n${generate}` });
  chmodSync(box.path('.venv/bin/gen'), 0o755);
  expect(await fixWith(box, `. .venv/bin/activate && gen && ${CHECK}`)).toMatchObject(VERIFIED);
  expect(box.read('.venv/lib/out')).toBe('new\n');
});

test('packages that only gain a cache are shared, and not copied', async () => {
  const box = sandbox({ ...START, 'node_modules/a/index.js': '' });
  const cache = 'mkdir -p node_modules/.vite node_modules/a/__pycache__';
  const command = `${cache} && (cd node_modules/a && pwd -P >> ~/seen) && ${CHECK}`;
  expect(await fixWith(box, command)).toMatchObject(VERIFIED);
  const seen = box.read('~/seen').trim().split('\n');
  expect(seen.length).toBeGreaterThan(2);
  expect(new Set(seen)).toEqual(new Set([box.path('node_modules/a')]));
});

test("a Makefile's first target does not count when another is asked for", async () => {
  const box = sandbox({ ...START, Makefile: `install:\n\tpip install .\ncheck:\n\t${CHECK}\n` });
  expect(await fixWith(box, 'make check')).toMatchObject(VERIFIED);
});
