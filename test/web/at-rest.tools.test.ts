import { expect, test } from 'vitest';
import { runLoop } from '../support/agent.ts';
import { mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';
import { openPage } from './support.ts';

test('a paused run follows the terminal, loads nothing while idle, and undoes rewinds one by one', async () => {
  const box = sandbox();
  await runLoop(box, [{ write: { 'a.txt': '1' } }, { write: { 'a.txt': '2' }, say: '<blocked>Which port?</blocked>' }]);
  const { page, see, button, confirm } = await openPage(box, '', { locale: 'zh-CN' });
  await see('The agent needs you');
  const asked = [];
  page.on('request', (request) => asked.push(request.url().split('/').at(-1)));
  for (const _ of [1, 2]) await page.waitForResponse(/\/stamp$/);
  expect(asked).not.toContain('run');

  await box.cli(['log', 'Use 8080']);
  await see('Use 8080');
  await see('可以继续');
  await box.cli(['todo', 'Open the port']);
  await see('Open the port');
  await box.cli(['rewind', '1']);
  await box.cli(['rewind', '0']);
  for (const [last, text] of [
    ['上次回退到了起点', '1'],
    ['上次回退到了检查点 1', '2'],
  ]) {
    await see(last);
    await button('撤销上次回退').click();
    await confirm('回退');
    expect(box.read('a.txt')).toBe(text);
  }
  await button('撤销上次回退').waitFor({ state: 'detached' });
});

test('every finding can be reached, and the page says when the loop may have more', async () => {
  const files = (text) => Object.fromEntries(Array.from({ length: 45 }, (_, at) => [`db/${at}.sql`, text]));
  const box = sandbox({ ...files('one'), ...mustNot('Touch db. `protect: db/**`') });
  await runLoop(box, [{ write: files('two') }], ['--max', '1']);
  const { see, card, button } = await openPage(box);
  await button('Show more (32)', card('Goal')).click();
  await expect.poll(() => button('Allow', card('Goal')).count()).toBe(40);
  await see('There may be more findings');
  expect((await box.json(['check'])).findings).toHaveLength(45);
});

test('the other pages follow the terminal, list every note that matches, and mark a model that cannot work', async () => {
  const box = sandbox();
  await box.cli(['remember', 'invoice 0', '--key', 'n0']);
  await box.cli(['log', 'The invoice is a decision']);
  const { page, see, button, url } = await openPage(box, 'memory', { locale: 'zh-CN' });
  await see('invoice 0');
  for (let at = 1; at < 12; at++) await box.cli(['remember', `invoice ${at}`, '--key', `n${at}`]);
  await box.cli(['remember', 'Something else']);
  await button('显示更多（还有 7 项）').waitFor();
  await page.getByRole('searchbox').last().fill('invoice');
  await button('显示更多（还有 6 项）').click();
  await expect.poll(() => page.getByText(/^invoice \d+/).count()).toBe(12);

  const visit = (route) => Promise.all([page.waitForResponse(/\/stamp$/), page.goto(`${url.origin}/#/${route}`)]);
  await visit('settings/models');
  await box.cli(['config', 'set', 'models.m.provider', 'nosuch']);
  await see('无法使用');
  await see('no provider "nosuch"');
  await visit('sessions');
  box.write({ '.solobot/sessions/one/label.txt': 'From an editor' });
  await see('From an editor');
});
