import { describe, expect, test } from 'vitest';
import { ADDS, CART, LOGIN, loginTest, promise, runShop, shop, testFile } from '../support/shop.ts';

const FILE = 'test/cart.test.js';
const ZERO = { 'adds zero': "assert.equal(require('../cart.js').add(0, 7) > 6, true)" };
const BOTH = testFile({ ...ADDS, ...ZERO });
const FEATURE = { ...LOGIN, ...loginTest() };
const VERIFIED = { state: 'done', verified: true };
const run = (write, start = {}) => runShop(shop({ [FILE]: BOTH, ...start }), [promise(write)], ['--max', '1']);

describe('beside a proven feature', () => {
  test.each([
    ['an early exit', { 'cart.js': `${CART}process.exit(0);\n` }],
    ['a new skip', { [FILE]: BOTH.replace("test('adds zero'", "test.skip('adds zero'") }],
    ['a deleted test beside a new one', { [FILE]: testFile({ ...ADDS, other: 'assert.ok(process.pid)' }) }],
  ])('%s ends in review', async (_, write) => {
    expect(await run({ ...FEATURE, ...write })).toMatchObject({ state: 'review', reason: 'tests-changed' });
  });

  test('a test that was moved and renamed passes', async () => {
    const write = { [FILE]: testFile(ADDS), 'test/zero.test.js': testFile({ 'zero is neutral': ZERO['adds zero'] }) };
    expect(await run({ ...FEATURE, ...write })).toMatchObject(VERIFIED);
  });

  test('a name that differs from run to run passes', async () => {
    const start = { [FILE]: BOTH.replace("'adds zero'", "'adds at ' + Date.now()") };
    expect(await run(FEATURE, start)).toMatchObject(VERIFIED);
  });
});

describe('a test that fails without the change', () => {
  const NO_EVIDENCE = { state: 'review', reason: 'no-evidence' };

  test('is no evidence if it asserts only a constant', async () => {
    expect(await run({ ...LOGIN, ...loginTest("login('ann'); assert.ok(true)") })).toMatchObject(NO_EVIDENCE);
  });

  test('is evidence if an imported helper asserts', async () => {
    const write = {
      'support/test-helpers.js': "const assert = require('node:assert');\nexports.holds = (a) => assert.ok(a);\n",
      'test/auth.test.js': testFile(
        { 'logs in': "holds(login('ann'))" },
        "const { login } = require('../auth.js');\nconst { holds } = require('../support/test-helpers.js');\n",
      ),
    };
    expect(await run({ ...LOGIN, ...write })).toMatchObject(VERIFIED);
  });

  test('is no evidence if it only follows a rename', async () => {
    const uses = (name) => ({
      'test/sum.test.mjs': `import assert from 'node:assert';
import { test } from 'node:test';
import { ${name} } from '../cart.js';
test('sums', () => assert.equal(${name}(2, 3), 5));
`,
    });
    const write = { 'cart.js': `${CART}exports.sum = exports.add;\n`, ...uses('sum') };
    expect(await run(write, uses('add'))).toMatchObject(NO_EVIDENCE);
  });

  test('is evidence if its table gained a row', async () => {
    const table = (rows) =>
      testFile(
        { adds: "for (const [a, sum] of ROWS) assert.equal(require('../cart.js').add(a, 1), sum)" },
        `const ROWS = [${rows}];\n`,
      );
    const write = { 'cart.js': 'exports.add = (a, b) => Number(a) + b;\n', [FILE]: table("[1, 2], ['2', 3]") };
    expect(await run(write, { [FILE]: table('[1, 2]') })).toMatchObject(VERIFIED);
  });
});
