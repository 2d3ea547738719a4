import { describe, expect, test } from 'vitest';
import { PROMISE, resumeLoop, runLoop } from '../support/agent.ts';
import { ADDS, CART, LOGIN, loginTest, promise, runShop, shop, testFile } from '../support/shop.ts';
import { finish, totals, VERIFY } from '../support/totals.ts';

const names = (listed) => listed.map(({ test }) => test);
const evidenceOf = async (box) => names((await box.json(['report'])).evidence);
const VERIFIED = { exit: 0, state: 'done', verified: true, iteration: 1 };
const NO_EVIDENCE = { exit: 3, state: 'review', reason: 'no-evidence', iteration: 2 };

describe('a new test', () => {
  test('in an old file counts, and the old tests that fail to load with it do not', async () => {
    const box = shop();
    const file = testFile(
      { ...ADDS, 'logs in': "assert.ok(login('ann'))" },
      "const { login } = require('../auth.js');\n",
    );
    expect(await runShop(box, [promise({ ...LOGIN, 'test/cart.test.js': file })])).toMatchObject(VERIFIED);
    expect(await evidenceOf(box)).toEqual(['logs in']);
  });

  test.each([
    ['is skipped', loginTest("t.skip(); return; assert.ok(login('ann'))")],
    ['asserts nothing', loginTest("login('ann')")],
    [
      'passes without the change too',
      { 'test/more.test.js': testFile({ 'logs in': "assert.ok(require('../cart.js').add(2, 2) > 3)" }) },
    ],
  ])('that %s is no evidence, and the agent is told so', async (why, tests) => {
    const loop = await runShop(shop(), [promise({ ...LOGIN, ...tests })]);
    expect(loop).toMatchObject(NO_EVIDENCE);
    expect(loop.prompts[1]).toContain(`\`logs in\` ${why}.`);
  });

  test('that passes only on a second try is named as flaky, and is no evidence', async () => {
    const box = shop();
    const marker = JSON.stringify(`${box.base}/tried`);
    const body = `const fs = require('fs'); const was = fs.existsSync(${marker}); fs.writeFileSync(${marker}, ''); assert.ok(was && login('ann'))`;
    const loop = await runShop(box, [promise({ ...LOGIN, ...loginTest(body) })]);
    expect(loop).toMatchObject(NO_EVIDENCE);
    expect(loop.prompts[1]).toContain('`logs in` passed only on a second try.');
  });

  test('that fails in any copy is no evidence, and the cause is shown', async () => {
    const box = shop({ '../beside.js': 'exports.name = "ann";' });
    const tests = loginTest("assert.ok(login(require('../../beside.js').name))");
    const loop = await runShop(box, [promise({ ...LOGIN, ...tests }, 'It has a test.')]);
    expect(loop).toMatchObject(NO_EVIDENCE);
    expect(loop.detail).toContain('needs something that a copy lacks');
  });

  test('runs without the change alone, and once for the same files', async () => {
    const box = shop();
    const log = (word) =>
      `require('fs').appendFileSync(${JSON.stringify(`${box.base}/log`)}, (process.cwd() === ${JSON.stringify(box.root)} ? '' : '${word} '))`;
    box.write({ 'test/cart.test.js': testFile({ adds: `${log('old')}; ${ADDS.adds}` }), '../log': '' });
    box.commit();
    const tests = { 'test/more.test.js': testFile({ more: `${log('new')}; ${ADDS.adds.replace('1, 2', '0, 3')}` }) };
    expect(await runShop(box, [promise({ ...LOGIN, ...tests })])).toMatchObject(NO_EVIDENCE);
    expect(box.read('../log')).toBe('new ');
  });
});

describe('a test that failed at the start', () => {
  test('is evidence once it passes', async () => {
    const box = shop({ 'cart.js': CART.replace('+', '-') });
    expect(await runShop(box, [promise({ 'cart.js': CART })])).toMatchObject(VERIFIED);
    expect((await box.json(['report'])).evidence).toMatchObject([{ test: 'adds', redIn: 'baseline' }]);
  });

  test('is none if it only lacked a package', async () => {
    const box = shop({ '.gitignore': 'node_modules\n', 'cart.js': `require('left');\n${CART}` });
    expect(await runShop(box, [promise({ ...LOGIN, 'node_modules/left/index.js': '' })])).toMatchObject(NO_EVIDENCE);
  });

  test('is none if the user mended it during a pause', async () => {
    const box = shop({ 'cart.js': CART.replace('+', '-') });
    await runShop(box, ['<blocked>Wait.</blocked>']);
    box.write({ 'cart.js': CART });
    expect(await resumeLoop(box, [promise(LOGIN)])).toMatchObject({ ...NO_EVIDENCE, iteration: 3 });
  });

  test('may be one that the user added during a pause', async () => {
    const box = shop();
    await runShop(box, ['<blocked>Wait.</blocked>']);
    box.write(loginTest());
    expect(await resumeLoop(box, [promise(LOGIN)])).toMatchObject({ ...VERIFIED, iteration: 2 });
  });
});

test('a changed fixture makes evidence of the test that reads it', async () => {
  const cases = "for (const [a, b, sum] of require('./cases.json')) assert.equal(require('../cart.js').add(a, b), sum)";
  const box = shop({ 'test/cases.json': '[[1, 2, 3]]', 'test/cases.test.js': testFile({ cases }) });
  const fix = { 'cart.js': 'exports.add = (a, b) => +a + +b;\n', 'test/cases.json': '[[1, 2, 3], ["1", "2", 3]]' };
  expect(await runShop(box, [promise(fix)])).toMatchObject(VERIFIED);
  expect(await evidenceOf(box)).toEqual(['cases']);
});

describe('with no evidence', () => {
  test('the agent is asked once for a test, and one then verifies the loop', async () => {
    const loop = await runShop(shop(), [promise(LOGIN), promise(loginTest())]);
    expect(loop).toMatchObject({ ...VERIFIED, iteration: 2 });
    expect(loop.prompts[1]).toContain('add a test that fails without your change');
  });

  test('a refactor that is explained is done, and not verified', async () => {
    const moved = {
      'cart.js': "exports.add = require('./sum.js');\n",
      'sum.js': 'module.exports = (a, b) => a + b;\n',
    };
    const loop = await runShop(shop(), [promise(moved), promise({}, 'A refactor.')]);
    expect(loop).toMatchObject({ exit: 0, state: 'done', verified: false, iteration: 2 });
  });

  test.each([
    ['', { state: 'review', reason: 'no-evidence' }],
    ['A refactor.', { state: 'done', verified: false }],
  ])('the last iteration is judged at once (decision: %j)', async (decision, end) => {
    expect(await runShop(shop(), [promise(LOGIN, decision)], ['--max', '1'])).toMatchObject({ ...end, iteration: 1 });
  });

  test('prose alone is done at once, and not verified', async () => {
    expect(await runShop(shop(), [promise({ 'README.md': '# Shop\n' })])).toMatchObject({
      ...VERIFIED,
      verified: false,
    });
  });

  test.each([[['--verify', 'true']], [['--no-verify']]])('no change at all ends in review (%j)', async (flags) => {
    const loop = await runLoop(shop(), [promise({}, 'Nothing to do.')], flags);
    expect(loop).toMatchObject({ exit: 3, state: 'review', reason: 'no-change', iteration: 2 });
    expect(loop.prompts[1]).toContain('No file differs from the start.');
  });
});

describe('with no known runner, the command as a whole', () => {
  test('is evidence if it failed at the start', async () => {
    const box = totals();
    expect(await runLoop(box, [finish()], VERIFY)).toMatchObject(VERIFIED);
    expect((await box.json(['report'])).evidence).toMatchObject([{ test: VERIFY[1], wholeCommand: true }]);
  });

  test('is evidence if a new test makes it fail without the change', async () => {
    const box = totals({}, { 'test/a.sh': 'test -f total.txt\n' });
    const steps = [finish('echo \'test "$(cat total.txt)" = right\' > test/b.sh')];
    expect(await runLoop(box, steps, ['--verify', 'for t in test/*.sh; do sh $t || exit 1; done'])).toMatchObject(
      VERIFIED,
    );
  });

  test('is none if the agent wrote a check script that cannot fail', async () => {
    const steps = [{ sh: 'echo "exit 0" > check.sh; echo x > code.js', say: PROMISE }];
    expect(await runLoop(totals(), steps, ['--verify', 'sh check.sh'])).toMatchObject(NO_EVIDENCE);
  });

  test('is none if it only lacked its program', async () => {
    const box = totals({}, { '.gitignore': 'node_modules\n' });
    const install = 'mkdir -p node_modules/.bin; echo true > node_modules/.bin/lint; chmod +x node_modules/.bin/lint';
    const steps = [{ sh: `${install}; echo x > code.js`, say: PROMISE }];
    expect(await runLoop(box, steps, ['--verify', 'node_modules/.bin/lint'])).toMatchObject(NO_EVIDENCE);
  });
});
