import { expect, test } from 'vitest';
import { PROMISE, runLoop } from '../support/agent.ts';
import { finish, totals, VERIFY } from '../support/totals.ts';
import { openPage } from './support.ts';

test('the page leads with what is gone, and a rewind does only what its dialog lists', async () => {
  const box = totals({ 'draft.js': 'my draft' });
  await runLoop(box, [finish('rm draft.js; touch new.js'), PROMISE], VERIFY);
  box.write({ 'thesis.md': 'Years of work' });
  const { page, see, button, confirm } = await openPage(box);
  await see('your work is gone');
  await see('draft.js', page.getByRole('region', { name: 'Gone: look at this first' }));

  await button('Rewind to the start').click();
  await see('new.js', page.getByLabel('Will be removed'));
  await see('draft.js', page.getByLabel('Will be put back'));
  await see('thesis.md', page.getByLabel('Your later changes'));
  box.write({ 'new.js': 'Mine now' });
  await page.getByRole('dialog').getByRole('button', { name: 'Rewind' }).click();
  await see('nothing was put back');
  expect(box.exists('draft.js')).toBe(false);
  await see('new.js', page.getByLabel('Your later changes'));
  await confirm('Rewind');
  expect(['draft.js', 'new.js', 'thesis.md'].map(box.read)).toEqual(['my draft', 'Mine now', 'Years of work']);
});

test('the page says verified only of the files that passed', async () => {
  const box = totals();
  await runLoop(box, [finish()], VERIFY);
  const { page, see } = await openPage(box);
  await expect.poll(() => page.locator('.state').innerText(), { timeout: 30_000 }).toMatch(/^done · verified$/i);
  box.write({ 'total.txt': 'wrong again' });
  await page.reload();
  await see('not verified · files changed since');
});
