import { expect, test } from 'vitest';
import { scriptedModel } from '../agent/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { openPage } from './support.ts';

const USER = '~/.solobot/settings.json';

test('a stored key never reaches the page, survives a save, and does not follow a new origin', async () => {
  const [first, second] = [await scriptedModel([]), await scriptedModel([])];
  const secrets = { apiKey: 'hush-one', headers: { 'X-Pass': 'hush-two' } };
  const box = sandbox({ [USER]: { models: { m: { apiUrl: `${first.url}/v1`, ...secrets } } } });
  const { page, dialog, see, button, confirm, received } = await openPage(box, 'settings/models');
  const entry = () => JSON.parse(box.read(USER)).models.m;

  await button('Edit').click();
  await confirm('Save', { apiUrl: `${first.url}/v2`, headers: 'X-Pass: ****\nX-New: 1' });
  expect(entry()).toEqual({
    apiUrl: `${first.url}/v2`,
    apiKey: 'hush-one',
    headers: { 'X-Pass': 'hush-two', 'X-New': '1' },
  });
  await see('/v2');
  await button('Test').click();
  await see('It works');
  expect(first.requests[0].headers.authorization).toBe('Bearer hush-one');
  await page.getByRole('link', { name: USER }).click();
  expect(await page.getByLabel(`Text of ${USER}`).inputValue()).toContain('"apiKey": "****1"');

  await page.getByRole('link', { name: 'Models' }).click();
  await button('Edit').click();
  await dialog.getByLabel('API address').fill(second.url);
  await button('Test', dialog).click();
  await see('It works', dialog);
  await confirm('Save');
  await see('does not go with it');
  expect(JSON.stringify([second.requests[0].headers, entry()])).not.toContain('hush');
  expect(await received()).not.toContain('hush');
});
