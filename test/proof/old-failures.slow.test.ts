import { describe, expect, test } from 'vitest';
import { runLoop } from '../support/agent.ts';
import { ADDS, CART, LOGIN, loginTest, promise, runShop, shop, testFile } from '../support/shop.ts';

const OLD = {
  'test/tax.test.js': testFile({ 'rounds tax': "assert.equal(require('../cart.js').add(0.1, 0.2), 0.3)" }),
};
const FEATURE = { ...LOGIN, ...loginTest() };
const BROKEN = { 'cart.js': CART.replace('+', '-') };

describe('a test that failed at the start', () => {
  test('keeps the loop going while the agent says nothing of it', async () => {
    const loop = await runShop(shop(OLD), [promise(FEATURE)], ['--max', '3']);
    expect(loop).toMatchObject({ state: 'exhausted', iteration: 3 });
    expect(loop.prompts[2]).toMatch(/These failed at the start too:\n`+\nrounds tax/);
  });

  test('ends in review with a decision, by name, and can be accepted', async () => {
    const box = shop(OLD);
    const loop = await runShop(box, [promise(FEATURE, 'Tax is not my task.')]);
    expect(loop).toMatchObject({ exit: 3, state: 'review', reason: 'old-failures', iteration: 1 });
    expect(loop.detail).toContain('rounds tax');
    box.write({ 'README.md': 'Edited since.\n' });
    expect(await box.json(['accept'])).toMatchObject({ state: 'done', verified: true });
  });

  test("is told apart from the agent's own, with its message and place and no passing test", async () => {
    const loop = await runShop(shop(OLD), [promise({ ...FEATURE, ...BROKEN }, 'Not mine.')], ['--max', '2']);
    expect(loop.state).toBe('exhausted');
    expect(loop.prompts[1]).toMatch(
      /2 tests failed, 1 passed\.\nThese are new failures:\n`+\nadds \(test\/cart\.test\.js:4\)\n {2}.*-1/s,
    );
    expect(loop.prompts[1]).toMatch(/at the start too:\n`+\nrounds tax/);
    expect(loop.prompts[1]).not.toContain('logs in');
  });

  test('cannot be deleted', async () => {
    const loop = await runShop(shop(OLD), [promise({ ...FEATURE, 'test/tax.test.js': null }), promise()]);
    expect(loop).toMatchObject({ state: 'review', reason: 'tests-changed', iteration: 2 });
  });
});

describe('--allow-failing', () => {
  test.each([[[]], [['rounds*']], [['test/tax.test.js']]])('%j waives it', async (patterns) => {
    const box = shop(OLD);
    const extended = testFile({ ...ADDS, zero: ADDS.adds.replace('1, 2), 3', '0, 0), 0') });
    const loop = await runShop(
      box,
      [promise({ ...FEATURE, 'test/cart.test.js': extended })],
      ['--allow-failing', ...patterns],
    );
    expect(loop).toMatchObject({ exit: 0, state: 'done', verified: true, iteration: 1 });
    expect((await box.json(['report'])).failing).toMatchObject([{ test: 'rounds tax', old: true, waived: true }]);
  });

  test.each([
    ['a test that its pattern does not name', FEATURE, ['shipping']],
    ['a new failure', { ...FEATURE, ...BROKEN }, []],
    ['a new test that fails', { ...LOGIN, ...loginTest("assert.ok(login('bob'))") }, []],
  ])('does not waive %s', async (_, write, patterns) => {
    const loop = await runShop(shop(OLD), [promise(write)], ['--max', '1', '--allow-failing', ...patterns]);
    expect(loop.state).toBe('exhausted');
  });

  test.each([
    ['the same output', {}, 'done'],
    ['other output', { 'lint.txt': 'old\nnew\n' }, 'exhausted'],
  ])('waives a command with no known runner only for %s', async (_, write, state) => {
    const flags = ['--verify', 'cat lint.txt; false', '--max', '1', '--allow-failing'];
    expect((await runShop(shop({ 'lint.txt': 'old\n' }), [promise({ ...FEATURE, ...write })], flags)).state).toBe(
      state,
    );
  });

  test.each(['no-such-linter', 'false && node --test'])(
    'does not waive `%s`, which checks nothing',
    async (command) => {
      const loop = await runShop(shop(), [promise(FEATURE)], ['--verify', command, '--max', '1', '--allow-failing']);
      expect(loop.state).toBe('exhausted');
    },
  );

  test("does not waive a criterion's command wholesale", async () => {
    const box = shop({
      ...OLD,
      '.solobot/planmem/goal.md': '# Goal\nTax.\n\n## Success criteria\n- [ ] It rounds. `run: node --test`\n',
    });
    const loop = await runLoop(box, [promise(FEATURE)], ['--max', '1', '--allow-failing', '--trust']);
    expect(loop.state).toBe('exhausted');
  });
});

describe('under a command that passes whatever its tests do', () => {
  test.each([
    [
      { ...FEATURE, ...BROKEN },
      { state: 'review', reason: 'tests-changed' },
    ],
    [FEATURE, { state: 'done', verified: true, iteration: 1 }],
  ])('a test of the start must still pass', async (write, end) => {
    expect(await runLoop(shop(), [promise(write)], ['--verify', 'node --test | tail -1'])).toMatchObject(end);
  });
});

test('a changed test that comes with its decision goes to review at once', async () => {
  const changed = { ...BROKEN, 'test/cart.test.js': testFile({ adds: ADDS.adds.replace('3', '-1') }) };
  const loop = await runShop(shop(), [promise(changed, 'add now subtracts.')]);
  expect(loop).toMatchObject({ state: 'review', reason: 'tests-changed', iteration: 1 });
});
