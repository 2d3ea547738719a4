import { expect, test } from 'vitest';
import { PROMISE, runLoop } from '../support/agent.ts';
import { GOAL, goal, INVARIANTS, mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';
import { KIRO } from '../support/specs.ts';
import { openPage, startWeb } from './support.ts';

/** A step that waits until the test lets it go. */
const held = (name, step = {}) => ({ ...step, sh: `until [ -e ../${name} ]; do sleep 0.05; done` });

test('follows a live run, and amends, pauses, rewinds and cancels it', async () => {
  const box = sandbox({
    'db/1.sql': 'one\n',
    ...goal('导出发票', ['[ ] The README explains it.']),
    ...mustNot('Touch migrations. `protect: db/**`'),
  });
  const { page, see, card, button, confirm } = await openPage(box);
  await see('No loop has run here yet');

  const steps = [
    { write: { 'a.txt': 'first\nsecond\n' }, say: '<decision>Use CSV, for Excel.</decision>' },
    held('go-2', { write: { 'db/1.sql': 'two\n' } }),
    held('go-3'),
  ];
  const running = runLoop(box, steps);
  await see('Iteration 1 · 1 of 1 check · +');
  await see('导出发票');
  await see('+ second', card('Iteration 1'));
  await see('Use CSV, for Excel.', card('Decisions'));

  box.write({ '../go-2': '' });
  await see('Iteration 2 · 0 of 1 check · +1 −1 · anchor · drift');
  await see('broken', card('Invariants').locator('small'));
  await page.getByRole('slider').press('ArrowLeft');
  await card('Iteration 1').getByText('What the agent was told').click();
  await see('Touch migrations', card('Iteration 1'));

  await button('Allow').click();
  await confirm('Allow');
  await button('Amend').click();
  await confirm('Amend', { text: 'Keep the header row.' });
  await see('Keep the header row.', card('Invariants'));
  expect(box.read(INVARIANTS)).not.toContain('Keep the header row.');
  expect((await box.json(['status'])).findings).toEqual([]);

  await button('Pause').click();
  await see('Paused · by you');
  box.write({ '../go-3': '' });
  expect(await running).toMatchObject({ state: 'paused', reason: 'user' });

  await button('Rewind to here', card('Iteration 1')).click();
  await confirm('Rewind');
  expect([box.read('db/1.sql'), box.exists('a.txt')]).toEqual(['one\n', true]);
  await button('Undo the last rewind').click();
  await confirm('Rewind');
  expect(box.read('db/1.sql')).toBe('two\n');

  await button('Cancel run').click();
  await confirm('End the run');
  expect((await box.json(['status'])).state).toBe('cancelled');
});

test('accepts a run in review, and shows an earlier run as it was left', async () => {
  const box = sandbox({ 'test/check.sh': 'exit 1\n', ...goal('First goal', ['[ ] It is written.']) });
  const ticked = goal('First goal', ['[x] It is written.'])[GOAL];
  const first = {
    write: { 'test/check.sh': 'exit 0\n', [GOAL]: ticked },
    say: `<decision>Early choice</decision> ${PROMISE}`,
  };
  expect((await runLoop(box, [first], ['--verify', 'sh test/check.sh', '--max', '1'])).state).toBe('review');
  const { page, see, card, button, confirm } = await openPage(box);
  await see('existing test or its set-up', card('Report'));
  await button('Accept').click();
  await confirm('Accept');
  expect((await box.json(['status'])).state).toBe('done');

  const later = { write: { 'later.txt': 'x' }, sh: 'sleep 1', say: '<decision>Later choice</decision>' };
  await runLoop(box, [later], ['--max', '1'], ['run', 'Second goal']);
  await see('Later choice', card('Decisions'));
  await page.getByLabel('Choose a run').selectOption('1');
  await see('Early choice', card('Decisions'));
  await see('1 / 1', card('Success criteria'));
  expect(await page.locator('main').innerText()).not.toMatch(/Later choice|later\.txt|files have changed|Rewind/);
});

test('counts lines by iteration, and bounds a diff', async () => {
  const box = sandbox({ 'old name.txt': 'kept\n'.repeat(20), 'gone.txt': 'a\nb\nc\n' });
  const steps = [
    { write: { 'big.txt': '++ x\n'.repeat(3000), 'image.bin': '\0\0' } },
    'Nothing this time.',
    { write: { 'gone.txt': null }, sh: 'mv "old name.txt" 新名字.txt' },
  ];
  await runLoop(box, steps, ['--max', '3']);
  const { ask } = await startWeb(box);
  const { timeline } = await ask('run', { run: 1 });
  expect(timeline.map(({ added, removed }) => [added, removed])).toEqual([
    [3000, 0],
    [0, 0],
    [0, 3],
  ]);
  const big = await ask('patch', { run: 1, number: 1, path: 'big.txt' });
  expect([big.cut, big.lines.length, big.lines[2]]).toEqual([true, 2000, { sign: '+', line: 2, text: '++ x' }]);
  expect((await ask('patch', { run: 1, number: 1, path: 'image.bin' })).lines).toEqual([]);
  expect((await ask('iteration', { run: 1, number: 3 })).files).toContainEqual({
    path: '新名字.txt',
    status: 'renamed',
  });
});

test("shows SoloBot v1's loop, even at an address that was cut short", async () => {
  const state = '---\ncurrent_iteration: 7\nmax_iterations: 50\n---\nBuild the export\n';
  const { page } = await openPage(sandbox({ '.claude/solobot.local.md': state }), 'run/%E5%A');
  const shown = await page.locator('.empty').innerText();
  expect(shown).toMatch(/Build the export[\s\S]*iteration 7 of 50\. Go on with solobot resume/);
});

test('shows the tasks of a spec, and the question of one that is parked', async () => {
  const box = sandbox(KIRO);
  await runLoop(box, ['<blocked>Comma or semicolon?</blocked>'], ['--max', '1'], ['kiro', 'export']);
  const { see, card } = await openPage(box);
  await see('Add the endpoint', card('Tasks'));
  await see('Set aside until you answer: 1.1 Write the row encoder', card('Goal'));
  await see('Comma or semicolon?', card('Goal'));
});

test("only a goal's first paragraph is the heading", async () => {
  const box = sandbox(goal('Export invoices\n\nFinance asks for it monthly.', ['[ ] It is written.']));
  await runLoop(box, ['Once.'], ['--max', '1']);
  const { page, see } = await openPage(box);
  await see('Finance asks for it monthly.');
  expect(await page.getByRole('heading', { level: 1 }).innerText()).toBe('Export invoices');
});

test('a click on the dot of a drift picks its iteration, however thin the columns', async () => {
  const box = sandbox({ 'db/1.sql': 'one\n', ...mustNot('Touch migrations. `protect: db/**`') });
  const steps = [{ write: { 'db/1.sql': 'two\n' } }, { write: { 'db/1.sql': 'one\n' } }, { write: { a: 'a' } }];
  await runLoop(box, steps, ['--max', '3']);
  const { page, card } = await openPage(box);
  // 24 columns of 2 pixels. The click falls in the second, within the first one's dot.
  await page.getByRole('slider').evaluate((plot) => Object.assign(plot.style, { width: '48px' }));
  await page.getByRole('slider').click({ position: { x: 3, y: 157 } });
  await card('Iteration 1').waitFor();
});
