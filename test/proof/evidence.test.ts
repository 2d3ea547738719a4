// The two ends of a promise. `evidence.slow.test.ts` has the rest.
import { expect, test } from 'vitest';
import { LOGIN, loginTest, promise, runShop, shop } from '../support/shop.ts';

const names = (listed) => listed.map(({ test }) => test);
const evidenceOf = async (box) => names((await box.json(['report'])).evidence);
const VERIFIED = { exit: 0, state: 'done', verified: true, iteration: 1 };
const NO_EVIDENCE = { exit: 3, state: 'review', reason: 'no-evidence', iteration: 2 };

test('a new test that fails without the change verifies the loop, at the first promise', async () => {
  const box = shop();
  expect(await runShop(box, [promise({ ...LOGIN, ...loginTest() })])).toMatchObject(VERIFIED);
  expect(await evidenceOf(box)).toEqual(['logs in']);
});

test('a stub ends in review, and accepting it does not verify it', async () => {
  const box = shop();
  expect(await runShop(box, [promise(LOGIN)])).toMatchObject(NO_EVIDENCE);
  expect((await box.json(['report'])).ignoredChanges).toEqual([]);
  expect(await box.json(['accept'])).toMatchObject({ state: 'done', verified: false });
});
