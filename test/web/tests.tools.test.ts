import { expect, test } from 'vitest';
import { PROMISE, runLoop } from '../support/agent.ts';
import { cart, NODE_TEST, source, testFile } from '../support/cart.ts';
import { openPage } from './support.ts';

const NAME = '<b>taxes</b> `all` items';

test('the page leads with the evidence and the failing tests, as text, in both languages', async () => {
  const box = cart({ ships: "assert.ok(cart.ships, 'no shipping')" });
  const tests = { [NAME]: 'assert.equal(cart.tax, 2)', taxes: 'assert.ok(cart.tax)', idle: 'assert.ok(cart.total)' };
  const write = { ...source({ total: 1, tax: 2 }), 'test/tax.test.js': testFile(tests) };
  await runLoop(box, [{ write, say: `Added the tax. ${PROMISE}` }], [...NODE_TEST, '--allow-failing']);

  const { page, see, card } = await openPage(box);
  await see(NAME, card('These 2 tests fail without the change and pass with it'));
  await see('no shipping', card('Old failures that are waived'));
  await see('idle', card('New or changed tests that are no evidence'));
  expect(await page.locator('.card').first().getAttribute('aria-label')).toBe('Tests');
  const headings = await page.getByRole('heading', { level: 2 }).allInnerTexts();
  expect(headings.slice(0, 4)).toEqual([
    'Can I merge this? Yes.',
    'Tests',
    'Look at first',
    "The agent's last message",
  ]);

  const chinese = await openPage(box, '', { locale: 'zh-CN' });
  await chinese.see(NAME, chinese.card('以下 2 个测试在改动前失败，改动后通过'));
  await chinese.see('未通过，但你已允许', chinese.card('优先查看'));
  await chinese.see('Added the tax.', chinese.card('智能体的最后一条消息'));
});
