// Vitest, Jest and Mocha. `npm run test:tools` installs the last two in ./runners.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PROMISE, runLoop } from '../support/agent.ts';
import { REPO, sandbox } from '../support/sandbox.ts';
import { collect, expectUnchanged, named, outcomes } from './collecting.ts';

const INSTALLED = join(REPO, 'test/proof/runners/node_modules');
const ASSERT = "const assert = require('node:assert');\n";

const RUNNERS = {
  vitest: {
    modules: join(REPO, 'node_modules'),
    command: 'vitest --globals',
    beforeAll: 'beforeAll',
    retried: (body) => `it('settles', { retry: 1 }, ${body});`,
  },
  jest: {
    modules: INSTALLED,
    command: 'jest --cacheDirectory=.cache',
    beforeAll: 'beforeAll',
    retried: (body) => `jest.retryTimes(1); it('settles', ${body});`,
  },
  mocha: {
    modules: INSTALLED,
    command: 'mocha',
    beforeAll: 'before',
    retried: (body) => `it('settles', ${body}).retries(1);`,
  },
};

const MIXED = `${ASSERT}describe('sum', () => {
  it('adds', () => {});
  it('carries', () => {
    assert.ok(false, 'lost the carry');
  });
  it.skip('rounds', () => {});
});
`;
const OF_MIXED = [
  'failed test/a.test.js: sum > carries',
  'passed test/a.test.js: sum > adds',
  'skipped test/a.test.js: sum > rounds',
];
const PASSING = "it('works', () => {});\n";

function project(runner, files, git = false) {
  const all = { 'package.json': { scripts: { test: RUNNERS[runner].command } }, ...files };
  const box = sandbox(all, { git, name: '我的 project', user: '家 home' });
  symlinkSync(RUNNERS[runner].modules, box.path('node_modules'));
  box.env.PATH = `${box.path('node_modules/.bin')}:${box.env.PATH}`;
  return box;
}

describe.each(Object.keys(RUNNERS))('%s', (runner) => {
  const { command, beforeAll, retried } = RUNNERS[runner];

  test('gives each result through npm, with hooks and retries, but not those of a run that a test starts', async () => {
    const box = project(runner, {
      'test/a.test.js': MIXED,
      'test/hook.test.js': `describe('db', () => {
        ${beforeAll}(() => { throw new Error('no server'); });
        it('reads', () => {});
      });`,
      'test/retry.test.js': `${ASSERT}let tries = 0; ${retried('() => assert.ok(tries++)')}`,
      'inner.js': "require('node:test')('inner', () => { throw new Error(); });",
      'test/outer.test.js': `${ASSERT}it('sees a failure', () => {
        assert.equal(process.env.NODE_OPTIONS, undefined);
        assert.equal(require('node:child_process').spawnSync(process.execPath, ['inner.js']).status, 1);
      }${runner === 'mocha' ? ').timeout(' : ', '}60000);`,
    });
    const result = await collect(box, 'npm test');
    const ofHook = result.tests.filter(({ file }) => file === 'test/hook.test.js');
    expect(result.passed).toBe(false);
    expect(outcomes({ tests: result.tests.filter((each) => !ofHook.includes(each)) })).toEqual(
      [...OF_MIXED, 'passed test/outer.test.js: sees a failure', 'passed test/retry.test.js: settles'].sort(),
    );
    expect(named(result, 'sum > carries')).toMatchObject({ line: 4, place: 'test/a.test.js:5' });
    expect(named(result, 'sum > carries').message).toContain('lost the carry');
    expect(result.tests.filter(({ flaky }) => flaky).map(({ name }) => name)).toEqual(['settles']);
    expect(ofHook.find(({ status }) => status === 'failed').message).toContain('no server');
    expect(ofHook.map(({ status }) => status)).not.toContain('passed');
  });

  test('a loop is told of its failing test, and is then verified by it', async () => {
    const box = project(runner, { '.gitignore': 'node_modules\n.cache\n', 'test/old.test.js': PASSING }, true);
    const added = `${ASSERT}const { sum } = require('../sum.js');\nit('adds', () => {\n  assert.equal(sum(1, 2), 3);\n});\n`;
    const steps = [
      { write: { 'test/sum.test.js': added, 'sum.js': 'exports.sum = () => 0;' }, say: PROMISE },
      { write: { 'sum.js': 'exports.sum = (a, b) => a + b;' }, say: PROMISE },
    ];
    const loop = await runLoop(box, steps, ['--verify', 'npm test']);
    expect(loop).toMatchObject({ state: 'done', verified: true, iteration: 2 });
    expect(loop.prompts[1]).toContain('test/sum.test.js:4');
    expect(await box.json(['report'])).toMatchObject({ evidence: [{ test: 'adds' }], failing: [] });
  });

  test('a file that cannot be imported has failed', async () => {
    const result = await collect(project(runner, { 'test/a.test.js': `require('./gone.js');\n${PASSING}` }), command);
    expect(outcomes(result)).toEqual(['failed test/a.test.js']);
    expect(result.tests[0]).toMatchObject({ place: 'test/a.test.js:1', message: expect.stringContaining('gone.js') });
  });

  test('no test passes after an early exit', async () => {
    const { tests } = await collect(project(runner, { 'test/a.test.js': `process.exit(0);\n${PASSING}` }), command);
    expect(tests.filter(({ status }) => status !== 'failed')).toEqual([]);
  });

  test('`only` leaves files out, and adds none', async () => {
    const box = project(runner, { 'test/a.test.js': MIXED, 'test/b.test.js': PASSING, 'other/c.test.js': PASSING });
    const result = await collect(box, `${command} test/`, { only: ['test/b.test.js', 'other/c.test.js'] });
    expect([result.exitCode, outcomes(result)]).toEqual([0, ['passed test/b.test.js: works']]);
  });
});

const JUNIT_CONFIG = "export default { test: { reporters: [['junit', { outputFile: 'out.txt' }]] } };";
const OWN_REPORTER = `module.exports = class {
  onRunComplete(_, { numFailedTests }) { require('node:fs').writeFileSync('out.txt', numFailedTests + ' failed'); }
};`;

test.each([
  ['vitest', '', { 'vitest.config.mjs': JUNIT_CONFIG }],
  ['vitest', '--reporter=tap-flat | grep ok > out.txt', {}],
  ['jest', '', { 'jest.config.js': "module.exports = { reporters: ['./own.js'] };", 'own.js': OWN_REPORTER }],
  ['jest', `--json | grep -o '"num[A-Za-z]*":[0-9]*' > out.txt`, {}],
  ['jest', '--bail --coverage 2>&1 | grep carries > out.txt', {}],
  ['mocha', '--reporter=tap > out.txt', {}],
  ['mocha', '--no-warnings --reporter=tap | grep ok > out.txt', {}],
  ['mocha', '--parallel --jobs=2 --reporter=tap | grep ok > out.txt', {}],
])('%s %s writes what it would have', async (runner, rest, files) => {
  const box = project(runner, { 'test/a.test.js': MIXED, ...files });
  expect(outcomes(await expectUnchanged(box, `${RUNNERS[runner].command} ${rest}`, 'out.txt'))).toEqual(OF_MIXED);
});

test('Mocha names the file that a worker could not import', async () => {
  const box = project('mocha', { 'test/a.test.js': "require('./gone.js');" });
  expect(outcomes(await collect(box, 'mocha --parallel --jobs=2'))).toEqual(['failed test/a.test.js']);
});

test('with `only`, Mocha keeps the hooks that another file sets for all', async () => {
  const box = project('mocha', {
    'test/setup.js': `before(() => { global.ready = true; });\n${PASSING}`,
    'test/b.test.mjs': "import assert from 'node:assert'; it('is ready', () => assert.ok(global.ready));",
  });
  const result = await collect(box, 'mocha', { only: ['test/b.test.mjs'] });
  expect(outcomes(result)).toEqual(['passed test/b.test.mjs: is ready']);
});

test('an error outside any test is a failure under Vitest', async () => {
  const stray =
    "it('works', () => { Promise.reject(new Error('stray')); return new Promise((go) => setTimeout(go, 20)); });";
  const result = await collect(project('vitest', { 'test/a.test.js': stray }), 'vitest --globals');
  expect(outcomes(result)).toEqual(['failed test/a.test.js: Unhandled error', 'passed test/a.test.js: works']);
});

test('c8 measures the same', async () => {
  const box = project('mocha', { 'test/a.test.js': `require('../a.js');\n${PASSING}`, 'a.js': 'exports.a = 1;\n' });
  const result = await expectUnchanged(box, 'c8 mocha --reporter=dot > out.txt', 'out.txt');
  expect(box.read('out.txt')).toMatch(/a\.js +\| +100/);
  expect([result.exitCode, outcomes(result)]).toEqual([0, ['passed test/a.test.js: works']]);
});

test('tsx gives the lines of the TypeScript source', async () => {
  const source = `import { test } from 'node:test';
    type Unused = 1;

    test('throws', (): void => {
      throw new Error('typed');
    });`;
  const { tests } = await collect(project('mocha', { 'a.test.ts': source }), 'tsx --test a.test.ts');
  expect(tests).toMatchObject([{ name: 'throws', file: 'a.test.ts', line: 4, place: 'a.test.ts:5' }]);
});

test('a script that sets NODE_OPTIONS itself still gives results, and its tests see only its own', async () => {
  const source = `import assert from 'node:assert';
    it('is a module', () => {
      assert.equal(process.env.NODE_OPTIONS, '--experimental-vm-modules');
      assert.equal(process.env.SOLOBOT_RESULTS, undefined);
    });`;
  const script = `NODE_OPTIONS=--experimental-vm-modules ${RUNNERS.jest.command}`;
  const box = project('jest', { 'package.json': { type: 'module', scripts: { test: script } }, 'a.test.js': source });
  expect(outcomes(await collect(box, 'npm test'))).toEqual(['passed a.test.js: is a module']);
});
