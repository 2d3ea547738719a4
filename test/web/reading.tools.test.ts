import { expect, test } from 'vitest';
import { resumeLoop, runLoop } from '../support/agent.ts';
import { mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';
import { openPage } from './support.ts';

const NARROW = { viewport: { width: 400, height: 800 }, colorScheme: 'dark' };
const MARKUP = '<img src=x onerror=alert(1)>';
const link = (within, name) => within.getByRole('link', { name, exact: true });
const overflowOf = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

async function nightWithEdits() {
  const box = sandbox({ 'db/1.sql': 'one\n', ...mustNot('Touch db. `protect: db/**`') });
  const long = `src/${'a-long-name-'.repeat(8)}/发票 #1%.txt`;
  await runLoop(box, [{ write: { [long]: `导出 ${MARKUP}\n` }, say: `${MARKUP} <blocked>Which?</blocked>` }]);
  box.write({ 'mine.txt': 'mine\n', 'db/1.sql': 'two\n' });
  const steps = [
    { write: { 'a.txt': 'first\n' }, say: 'Began a.' },
    { write: { 'a.txt': 'second\n' }, say: 'Ended a.' },
  ];
  await resumeLoop(box, steps, ['--max', '3']);
  return { box, long };
}

test('a file leads to its diff and its iterations, and each address survives reload, Back and Forward', async () => {
  const { box, long } = await nightWithEdits();
  const { page, see, card, url } = await openPage(box);
  await see('No.', card('Can I merge this?'));
  await see('Ended a.', card("The agent's last message"));

  await link(card('Report'), 'a.txt').click();
  await see('+ second', card('a.txt'));
  expect(await card('Changed in 2 iterations').getByRole('link').allInnerTexts()).toEqual([
    'Iteration 2 · first change · added',
    'Iteration 3',
  ]);
  await page.getByRole('link', { name: 'first change ·' }).click();
  await page.reload();
  await see('+ first', card('Iteration 2'));
  await see('Began a.', card('Iteration 2'));
  expect(await card('Iteration 2').locator('summary .path').allInnerTexts()).toEqual(['a.txt']);
  expect(await card('Your own edits before this iteration').locator('li').allInnerTexts()).toEqual([
    'db/1.sql',
    'mine.txt',
  ]);
  await page.goBack();
  await see('+ second', card('a.txt'));
  await page.goForward();
  await see('+ first', card('Iteration 2'));

  await link(page, 'All changes').click();
  await see('+ second', card('All changes'));
  expect(await card('All changes').locator('summary .path').allInnerTexts()).toEqual(['a.txt', long]);

  await page.getByRole('searchbox').fill('<IMG src');
  await page.getByRole('searchbox').press('Enter');
  await page.reload();
  await see(MARKUP, card('Messages'));
  expect(await page.getByRole('searchbox').inputValue()).toBe('<IMG src');
  await link(card('Changes'), 'Iteration 1').click();
  await see(`+ 导出 ${MARKUP}`, card('Iteration 1'));
  expect(await page.locator('main img').count()).toBe(0);

  for (const [address, said] of [
    ['run/1/4', 'This run has no iteration 4.'],
    ['run/1/x', 'There is nothing at this address.'],
    ['run/7', 'There is no run 7'],
    ['nowhere', 'There is nothing at this address.'],
    ['run/1/file/no/such.txt', 'The agent changed no file of this name'],
    ['run/1/2/file/mine.txt', 'This iteration did not change the file'],
    ['worktree/none', 'No worktree with a loop is called "none".'],
    ['run/%E5%A', 'There is nothing at this address.'],
  ]) {
    await page.goto(`${url.origin}/#/${address}`);
    await see(said);
  }
});

test('in Chinese, in the dark and at 400 px, no view scrolls sideways', async () => {
  const { box, long } = await nightWithEdits();
  const { page, see, card, button } = await openPage(box, 'run/1/1', { ...NARROW, locale: 'zh-CN' });
  const fits = async (text, within) => {
    await see(text, card(within));
    expect(await overflowOf(page), within).toBe(0);
  };
  await fits('还不行。', '可以合并吗？');
  await fits('提问：Which?', '第 1 轮');
  await link(page, '全部改动').click();
  await fits('+ 导出', '全部改动');
  await page.getByRole('searchbox').fill('发票');
  await button('搜索').click();
  await fits('首次改动于第 1 轮', '搜索结果');
  await link(card('文件'), long).click();
  await fits('+ 导出', long);
});

test('Previous and Next stay under the pointer, however long the summary or the iteration', async () => {
  const box = sandbox({ 'db/1.sql': 'one\n', ...mustNot('Touch db. `protect: db/**`') });
  const drift = { write: { 'db/1.sql': 'two\n', big: 'line\n'.repeat(120) } };
  await runLoop(box, [{ write: { a: 'a' } }, drift, { write: { 'db/1.sql': 'one\n' } }, 'Idle.'], ['--max', '4']);
  for (const options of [NARROW, { viewport: { width: 1280, height: 1000 } }]) {
    const { page, card, button } = await openPage(box, 'run/1/1', options);
    await card('Iteration 1').waitFor();
    const places = () => Promise.all(['Previous', 'Next'].map((name) => button(`${name} iteration`).boundingBox()));
    const atFirst = await places();
    for (const number of [2, 3, 4]) {
      await page.mouse.click(atFirst[1].x + 8, atFirst[1].y + 8);
      await card(`Iteration ${number}`).waitFor();
      expect(await places()).toEqual(atFirst);
      expect(page.url()).toMatch(new RegExp(`#/run/1/${number}$`));
    }
  }
});

test('in 300 iterations over 600 files, three clicks find where one first changed', { timeout: 600_000 }, async () => {
  const box = sandbox();
  const sh = 'echo $TURN > a$TURN.txt; echo $TURN > z$TURN.txt; [ $TURN -lt 216 ] || echo "rate $TURN" >> zz-tax.txt';
  expect(await runLoop(box, [{ sh }], ['--max', '300'])).toMatchObject({ iteration: 300 });
  const { page, see, card, button } = await openPage(box);
  await page.getByRole('searchbox').click();
  await page.keyboard.type('tax');
  await button('Search').click();
  await link(card('Files'), 'First changed in iteration 217').click();
  await see('+ rate 216', card('Iteration 217'));

  await link(page, 'All changes').click();
  await see('101 more files changed.');
});

test("lists the worktrees' loops, and acts on the one that is open and no other", async () => {
  const box = sandbox();
  const start = (task, flags) =>
    runLoop(box, [{ write: { 'a.txt': task }, say: `<blocked>${task}?</blocked>` }], flags, ['run', task]);
  await start('Alpha', ['--worktree']);
  await start('Beta', ['--worktree']);
  await start('Main', []);
  const loops = async () => {
    const { worktrees, ...main } = await box.json(['status']);
    return [main, ...worktrees];
  };
  const [, alpha, beta] = await loops();
  const { page, see, card, button, confirm, dialog } = await openPage(box, '', NARROW);
  for (const text of [alpha.folder, 'Alpha?', 'Beta?', 'Paused · waiting for you'])
    await see(text, card('Loops in worktrees'));
  expect(await overflowOf(page)).toBe(0);

  await link(page, beta.name).click();
  await see('+ Beta', card('Iteration 1'));
  await see(`solobot resume --worktree ${beta.name}`, card('Goal'));
  // A question about this loop must not outlast its page.
  await button('Cancel run').click();
  await dialog.waitFor();
  await page.goBack();
  await dialog.waitFor({ state: 'detached' });
  await see('+ Main', card('Iteration 1'));

  await link(page, beta.name).click();
  await see(beta.folder, card('Worktree'));
  await link(card('Report'), 'a.txt').click();
  await page.reload();
  await see('+ Beta', card('a.txt'));
  await page.getByLabel('Your message').fill('Only for Beta');
  await button('Say once').click();
  await see('Only for Beta', card('Talk to the agent').locator('li'));
  await button('Rewind to the start').click();
  await confirm('Rewind');
  await button('Cancel run').click();
  await confirm('End the run');
  expect((await loops()).map(({ state }) => state)).toEqual(['paused', 'paused', 'cancelled']);
  expect([box.root, alpha.folder, beta.folder].map((folder) => box.exists(`${folder}/a.txt`))).toEqual([
    true,
    true,
    false,
  ]);
  expect((await box.json(['status'])).messages).toEqual([]);
});
