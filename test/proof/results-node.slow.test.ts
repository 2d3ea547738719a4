import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stateFile } from '../../src/workspace/paths.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { BIN, sandbox } from '../support/sandbox.ts';
import { collect, expectUnchanged, named, outcomes } from './collecting.ts';

const HEAD = "import assert from 'node:assert'; import { before, describe, it, test } from 'node:test';\n";
const MIXED = `${HEAD}describe('sum', () => {
  it('adds', () => {});
  it('carries', () => {
    assert.equal(1 + 1, 3);
  });
  it.skip('rounds', () => {});
  it('overflows', { todo: true }, () => assert.fail());
});
`;
const OF_MIXED = [
  'failed a.test.mjs: sum > carries',
  'passed a.test.mjs: sum > adds',
  'skipped a.test.mjs: sum > overflows',
  'skipped a.test.mjs: sum > rounds',
];
const passing = (name) => `${HEAD}test(${name}, () => {});\n`;
const project = (files, options = {}) => sandbox(files, { git: false, ...options });

test.each(['node --test', 'node a.test.mjs', 'npm test'])('%s gives each result, in odd folders', async (command) => {
  const files = { 'a.test.mjs': MIXED, 'package.json': { scripts: { test: 'node --test' } } };
  const box = project(files, { name: '我的 project', user: '家 "of" $me\\s' });
  const result = await collect(box, command);
  expect([result.exitCode, outcomes(result)]).toEqual([1, OF_MIXED]);
  expect(named(result, 'sum > carries')).toMatchObject({
    file: 'a.test.mjs',
    line: 4,
    message: '2 == 3',
    place: 'a.test.mjs:5',
  });
  expect(readdirSync(stateFile(openWorkspace(box.system), 'scratch'))).toEqual([]);
});

test.each([
  'node --test > out.txt',
  'node --test --test-reporter=dot > out.txt',
  'node --test --test-reporter=tap --test-reporter-destination=out.txt',
  'node --test --experimental-test-coverage > out.txt',
])('%s writes what it would have', async (command) => {
  const box = project({ 'a.test.mjs': passing("'adds'") });
  expect(outcomes(await expectUnchanged(box, command, 'out.txt'))).toEqual(['passed a.test.mjs: adds']);
});

test('a file that does not load, or has no tests of its own, is one result', async () => {
  const box = project({
    'broken.test.mjs': `${HEAD}import './missing.mjs';`,
    'exits.test.mjs': `${HEAD}process.exit(0);\ntest('never', () => {});`,
    'script.test.mjs': "import assert from 'node:assert'; assert.ok(1);",
    'throws.test.mjs': "import assert from 'node:assert';\nassert.equal(1, 2);",
  });
  const result = await collect(box, 'node --test');
  expect(outcomes(result)).toEqual([
    'failed broken.test.mjs',
    'failed throws.test.mjs',
    'passed exits.test.mjs',
    'passed script.test.mjs',
  ]);
  expect(named(result, 'broken.test.mjs').message).toContain("Cannot find module 'missing.mjs'");
  expect(named(result, 'throws.test.mjs').place).toBe('throws.test.mjs:2');
  expect((await collect(box, 'node exits.test.mjs')).tests).toEqual([]);
  expect((await collect(box, 'node script.test.mjs')).tests).toBeNull();
});

test('a hook that fails is a failure, though its suite has no test left to fail', async () => {
  const hook = `${HEAD}describe('db', () => { before(() => { throw new Error('no server'); }); it('reads', () => {}); });`;
  const result = await collect(project({ 'a.test.mjs': hook }), 'node --test');
  expect(named(result, 'db')).toMatchObject({ status: 'failed', message: 'no server' });
});

test.each(['node --test a.test.mjs', 'node a.test.mjs'])('%s hides itself from what a test starts', async (command) => {
  const box = project({
    'inner.mjs': MIXED,
    'own.cjs': '',
    'a.test.mjs': `${HEAD}import { spawnSync } from 'node:child_process';
      test('sees a failure', () => {
        assert.equal(process.env.NODE_OPTIONS, '--require ./own.cjs');
        const { NODE_TEST_CONTEXT, ...env } = process.env;
        assert.equal(spawnSync(process.execPath, ['--test', 'inner.mjs'], { env }).status, 1);
      });`,
  });
  const result = await collect(box, command, { env: { NODE_OPTIONS: '--require ./own.cjs' } });
  expect(outcomes(result)).toEqual(['passed a.test.mjs: sees a failure']);
});

test('runs in several folders are all counted, by names that do not hold the project', async () => {
  const byPath = passing("'in ' + process.cwd()");
  const box = project({ 'x/a.test.mjs': byPath, 'y/a.test.mjs': byPath });
  const result = await collect(box, '(cd x && node --test) && (cd y && node --test)');
  expect(outcomes(result)).toEqual(['passed x/a.test.mjs: in x', 'passed y/a.test.mjs: in y']);
});

test('`only` leaves files out, and adds none', async () => {
  const box = project({ 'a.test.mjs': MIXED, 'b.test.mjs': passing("'b'"), 'c.test.mjs': passing("'c'") });
  const result = await collect(box, 'node --test a.test.mjs b.test.mjs', { only: ['b.test.mjs', 'c.test.mjs'] });
  expect([result.exitCode, outcomes(result)]).toEqual([0, ['passed b.test.mjs: b']]);
  box.write({ 'all.mjs': "import './c.test.mjs';" });
  expect(outcomes(await collect(box, 'node --test all.mjs', { only: ['c.test.mjs'] }))).toEqual([
    'passed c.test.mjs: c',
  ]);
});

test('names and messages are printable, masked and bounded', async () => {
  const key = 'q7Zx81LmPw03RtYv56Bn';
  const box = project({
    'a.test.mjs': `${HEAD}for (const end of 'ab') test('\\x1b[31m${key}' + ' long'.repeat(500) + end, () => {
      throw new Error('\\x07${key}' + ' long'.repeat(5000));
    });`,
  });
  box.env.DEPLOY_TOKEN = key;
  const { tests } = await collect(box, 'node --test');
  expect(new Set(tests.map(({ name }) => name)).size).toBe(2);
  expect(JSON.stringify(tests)).not.toMatch(new RegExp(`${key}|\\\\u00`));
  expect(JSON.stringify(tests).length).toBeLessThan(6000);
});

test('results that cannot be read are logged, and the command still passes', async () => {
  const box = project({ 'a.test.mjs': passing("'adds'") });
  const result = await collect(
    box,
    'node --test && for f in ~/.solobot/state/*/scratch/*/*/*.jsonl; do echo { > $f; done',
  );
  expect(result).toMatchObject({ passed: true, tests: null });
  expect(box.read(stateFile(openWorkspace(box.system), 'log'))).toContain('could not collect the results of tests');
});

test('a SoloBot that a proof command starts keeps its results to itself', async () => {
  const box = sandbox({ 'a.test.mjs': MIXED });
  const inner = `node '${BIN}' run Go --max 1 --verify 'node --test' --agent-cmd true; node '${BIN}' report --json`;
  const result = await collect(box, inner);
  expect(result.output).toContain('sum > carries');
  expect(result.tests).toBeNull();
});

test("a command under Node's permission model passes as it would have", async () => {
  const flag = process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission';
  expect(await collect(project({}), `node ${flag} -e 0`)).toMatchObject({ passed: true, tests: null });
});

test('so does a script that asks for that model where SoloBot does not look', async () => {
  const flag = process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission';
  const box = project({ 'run.sh': `node ${flag} -e 0` });
  expect(await collect(box, 'sh run.sh')).toMatchObject({ passed: true, tests: null });
});
