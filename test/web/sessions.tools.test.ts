import { expect, test } from 'vitest';
import { scriptedModel } from '../agent/support.ts';
import { PROMISE, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { openPage } from './support.ts';

test('sessions are read, searched, labelled and restored', async () => {
  const { url } = await scriptedModel(['加上 BOM 即可。', 'Second answer']);
  const box = sandbox({ 'a.txt': 'then', '~/.solobot/settings.json': { models: { m: { apiUrl: url, model: 'm' } } } });
  await box.cli(['init']);
  await box.cli(['cli', '-p', '导出为什么乱码？']);
  await box.cli(['todo', 'Check in Excel']);
  await runLoop(box, [{ write: { 'a.txt': 'now' }, say: PROMISE }]);
  box.write({ 'mine.txt': 'mine' });
  await box.cli(['cli', '-p', 'Another matter']);

  const { page, see, card, button, confirm } = await openPage(box, 'sessions');
  await see('Second answer');
  await page.getByLabel('Search the sessions').fill('乱码');
  await see('加上 BOM 即可。');
  await see('Check in Excel', card('Tasks'));
  await button('Label').click();
  await confirm('Save', { text: 'CSV 乱码' });
  await see('CSV 乱码', card('Sessions'));
  await button('Restore').click();
  await see('a.txt', page.getByLabel('Will be put back'));
  await confirm('Restore');
  expect(['a.txt', 'mine.txt'].map(box.read)).toEqual(['then', 'mine']);
});
