import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { openPage } from './support.ts';

const RULE = '.solobot/rules/api.md';

test('an edited rule changes what `context` gives, and keeps its BOM and line endings', async () => {
  const box = sandbox({ 'src/db/a.ts': '', [RULE]: '\uFEFF---\r\npaths: src/api/**\r\n---\r\nOld words\r\n' });
  const { page, see, card } = await openPage(box, 'memory');
  await page.getByLabel('Path of a file').fill('src/db/a.ts');
  await see('no match in src/api/**');
  await card('Tiers, highest first')
    .getByRole('link', { name: /api\.md\s*1 finding/ })
    .click();
  await see('matches no file', card(RULE));

  const editor = page.getByLabel(`Text of ${RULE}`);
  await editor.fill('---\npaths: src/db/**\n---\n先写迁移\n');
  await editor.press('Control+s');
  await see('src/db/** matches');
  expect((await box.json(['context', 'src/db/a.ts'])).text).toContain('先写迁移');
  expect(box.read(RULE)).toBe('\uFEFF---\r\npaths: src/db/**\r\n---\r\n先写迁移\r\n');
});

test('a first rule and a first note can be made, and the note forgotten', async () => {
  const box = sandbox();
  const { see, card, button, confirm } = await openPage(box, 'memory');
  await button('New rule').click();
  await confirm('Create', { name: '接口', paths: '*.ts, !a.ts', text: 'Validate input.' });
  expect((await box.json(['context', 'b.ts'])).sources).toEqual([
    { path: '.solobot/rules/接口.md', tier: 'project-rule' },
  ]);
  expect((await box.json(['context', 'a.ts'])).sources).toEqual([]);
  expect(box.read('.solobot/.gitignore')).toContain('/sessions/');

  await button('New note').click();
  await confirm('Remember', { text: 'Staging resets on Mondays.', scope: 'user' });
  await see('Staging resets', card('Notes'));
  expect((await box.json(['recall'])).results).toMatchObject([{ scope: 'user', author: 'user' }]);
  await button('Forget').click();
  await confirm('Forget');
  expect((await box.json(['recall'])).results).toEqual([]);
});

test('a Chinese browser gets Chinese, and the language and theme can be switched', async () => {
  const box = sandbox({ [RULE]: '---\npaths: src/**\n---\nRule\n' });
  const { page, see, button } = await openPage(box, 'memory', { locale: 'zh-CN', colorScheme: 'dark' });
  await page.getByLabel('文件路径').fill('src/a.ts');
  await see('项目规则 · 匹配 src/**');
  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const dark = await background();
  await button('切换深浅色').press('Enter');
  const light = await background();
  await button('English').press('Enter');
  await see('Which rules apply?');
  expect([light === dark, await background()]).toEqual([false, light]);
});

test('a path shows the checks that guard it, each with a link to its file', async () => {
  const box = sandbox({ 'gen/a.ts': '', 'SOLOBOT.md': '# Rules\n- <b>Generated</b>. `protect: gen/**`\n' });
  const { page, see, card } = await openPage(box, 'memory');
  await page.getByLabel('Path of a file').fill('src/a.ts');
  await see('No check guards this path.');
  await page.getByLabel('Path of a file').fill('gen/a.ts');
  await see('<b>Generated</b>. protect: gen/**', card('Which rules apply?'));
  await page.getByRole('link', { name: 'SOLOBOT.md:2' }).click();
  expect(await page.getByLabel('Text of SOLOBOT.md').inputValue()).toBe(box.read('SOLOBOT.md'));
});
