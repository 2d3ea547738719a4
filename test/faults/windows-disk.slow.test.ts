import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ownerPrefix } from '../../src/process/alive.ts';
import { stateFile } from '../../src/workspace/paths.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { FINISH, PROMISE, runLoop } from '../support/agent.ts';
import { goal } from '../support/plans.ts';
import { BIN, sandbox } from '../support/sandbox.ts';
import { PAUSE } from '../support/totals.ts';
import { draftsIn } from './support.ts';

/** A project with a Chinese name, whose CLI meets the faults of windows-disk.cjs. */
function onWindows(files = {}) {
  const box = sandbox(files, { name: '商店' });
  const preload = ['--require', join(import.meta.dirname, 'windows-disk.cjs')];
  box.cli = (args, options) => box.start(process.execPath, [...preload, BIN, ...args], options).ended;
  return box;
}

const inState = (box, ...path) => stateFile(openWorkspace(box.system), ...path);

test('a loop runs and is rewound, and leaves no lock, draft or copy', async () => {
  const box = onWindows({ 'a.txt': 'one\n' });
  const paused = await runLoop(box, [{ write: { 'a.txt': 'two\n', '新/b.txt': 'new\n' }, say: PAUSE }]);
  expect(paused).toMatchObject({ state: 'paused', reason: 'blocked' });
  expect(await box.json(['rewind', '0'])).toMatchObject({ exit: 0 });
  expect([box.read('a.txt'), box.exists('新')]).toEqual(['one\n', false]);
  expect([readdirSync(inState(box, 'locks')), readdirSync(inState(box, 'scratch')), draftsIn(box)]).toEqual([
    [],
    [],
    [],
  ]);
});

test('a worktree gets the plan', async () => {
  const box = onWindows();
  box.write(goal('Sell tea.'));
  const { state, prompts } = await runLoop(box, [FINISH], ['--worktree', 'tea'], ['run']);
  expect([state, prompts[0]]).toEqual(['done', expect.stringContaining('Sell tea.')]);
});

test('a waiter gets past a lock that cannot be listed at first', async () => {
  const box = onWindows();
  const lock = inState(box, 'locks', 'checkpoints');
  mkdirSync(lock, { recursive: true });
  // Above any process id.
  writeFileSync(join(lock, ownerPrefix().replace(/^\d+/, '99999999')), '');
  expect(await runLoop(box, [FINISH])).toMatchObject({ state: 'done' });
  expect(readdirSync(inState(box, 'locks'))).toEqual([]);
});

test('a settings file that stays in use is named, and keeps what it held', async () => {
  const box = onWindows();
  expect(await box.json(['config', 'set', 'memory.budget', '9000'])).toMatchObject({ exit: 0 });
  const refused = await box.json(['config', 'set', 'memory.budget', '8000'], { env: { IN_USE: 'settings\\.json$' } });
  expect(refused).toMatchObject({
    exit: 2,
    diagnostics: [{ file: expect.stringMatching(/settings\.json$/), fix: expect.stringContaining('has it open') }],
  });
  expect((await box.cli(['config', 'get', 'memory.budget'])).stdout).toContain('9000');
  expect(draftsIn(box)).toEqual([]);
});

test('a rewind names a file that stays in use, puts back the rest, and can be finished and undone', async () => {
  const box = onWindows({ 'a.txt': 'one\n' });
  await runLoop(box, [{ write: { 'a.txt': 'two\n', 'open.txt': 'kept\n', 'z/z.txt': 'z\n' }, say: PAUSE }]);
  const refused = await box.json(['rewind', '0'], { env: { IN_USE: '(open\\.txt|[\\\\/]z)$' } });
  expect(refused).toMatchObject({
    exit: 2,
    diagnostics: [{ file: expect.stringMatching(/open\.txt$/), message: 'Another program is using this.' }],
  });
  expect([box.read('a.txt'), box.read('open.txt'), box.exists('z/z.txt')]).toEqual(['one\n', 'kept\n', false]);

  expect(await box.json(['rewind', '0'])).toMatchObject({ exit: 0 });
  expect(box.exists('open.txt')).toBe(false);
  expect(await box.json(['rewind', '1'])).toMatchObject({ exit: 0 });
  expect([box.read('a.txt'), box.read('open.txt'), box.read('z/z.txt')]).toEqual(['two\n', 'kept\n', 'z\n']);
});

const check = (from, more = '') =>
  `const { test } = require('node:test'), assert = require('node:assert'), fs = require('node:fs');
test('total', () => {
  assert.equal(require('${from}').total, 1);
  assert.equal(fs.readFileSync('.env', 'utf8'), 'A=1');
});${more}\n`;
const CART = `// ${'The cart adds up what is in it. '.repeat(9)}\nmodule.exports = { total: require('./rate.js') };\n`;

test('a replay passes with a moved source and a linked file, though its copy stays in use', async () => {
  const box = onWindows({
    '.gitignore': '.env*\n',
    'cart.js': CART,
    'rate.js': 'module.exports = 1;\n',
    'test/cart.test.js': check('../cart.js'),
  });
  box.write({ '.env.local': 'A=1' });
  symlinkSync('.env.local', box.path('.env'));
  const write = {
    'cart.js': null,
    'rate.js': null,
    'lib/cart.js': CART.replace('rate', 'price'),
    'lib/price.js': 'exports = module.exports = Number("1");\n',
    'lib/tax.js': 'module.exports = 2;\n',
    'test/cart.test.js': check('../lib/cart.js', `\ntest('tax', () => assert.equal(require('../lib/tax.js'), 2));`),
  };
  box.env.IN_USE = 'replay-[^\\\\/]*$';
  const done = await runLoop(box, [{ write, say: PROMISE }], ['--verify', 'node --test']);
  expect(done).toMatchObject({ state: 'done', iteration: 1, verified: true });
  expect(readdirSync(inState(box, 'scratch'))).toContainEqual(expect.stringMatching(/^replay-/));
});

test('git is allowed long paths in the store, and in the copy in which tests run', async () => {
  const box = onWindows({ 'test/a.test.js': '// old\n' });
  const [trace, seen] = [join(box.base, 'trace'), join(box.base, 'seen')];
  Object.assign(box.env, { GIT_TRACE2: trace });
  const verify = `git config core.longpaths >> "${seen}"; node test/a.test.js`;
  await runLoop(box, [{ write: { 'test/a.test.js': 'void 0;\n' }, say: PROMISE }], ['--verify', verify, '--max', '1']);
  const inStore = box.read(trace).match(/ start .*checkpoints\.git.*/g);
  expect(inStore.filter((line) => !line.includes('core.longpaths=true'))).toEqual([]);
  expect(box.read(seen)).toContain('true');
});
