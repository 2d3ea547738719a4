import { expect, test } from 'vitest';
import { runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { openPage } from './support.ts';

test('a dialog acts on what it was opened for, though the list behind it changes', async () => {
  const box = sandbox();
  await box.cli(['remember', 'Bees sting.']);
  const { page, see, card, button, confirm } = await openPage(box, 'memory');
  await button('Forget').click();
  await box.cli(['remember', 'Ants bite.', '--importance', '10']);
  await page.evaluate(() => dispatchEvent(new Event('focus')));
  await see('Ants bite.', card('Notes'));
  await confirm('Forget');
  expect((await box.json(['recall'])).results.map(({ text }) => text)).toEqual(['Ants bite.']);
});

test('what is typed in a dialog outlasts the run, and the question ends when another run starts', async () => {
  const box = sandbox();
  await runLoop(box, ['Once.'], ['--max', '1']);
  const { page, dialog, see, button } = await openPage(box);
  await button('Amend').press('Enter');
  await dialog.waitFor();
  await page.keyboard.type('保留表头');
  await box.cli(['cancel']);
  await see('Cancelled');
  expect(await dialog.getByRole('textbox').inputValue()).toBe('保留表头');
  await runLoop(box, ['Again.'], ['--max', '1']);
  await dialog.waitFor({ state: 'detached' });
});

test('the keyboard goes from a file to its editor, and from a dialog back to its button', async () => {
  const box = sandbox({ 'SOLOBOT.md': 'Old\n' });
  const { page, dialog, see, button } = await openPage(box, 'memory');
  await page.getByRole('link', { name: 'SOLOBOT.md', exact: true }).press('Enter');
  await page.getByLabel('Text of SOLOBOT.md').waitFor();
  await page.keyboard.type('New ');
  await page.keyboard.press('Control+s');
  await see('Saved', page.getByRole('status'));
  expect(box.read('SOLOBOT.md')).toBe('New Old\n');
  await button('New rule').press('Enter');
  await dialog.press('Escape');
  expect(await page.locator(':focus').innerText()).toBe('New rule');
});
