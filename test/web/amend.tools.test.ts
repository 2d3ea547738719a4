import { expect, test } from 'vitest';
import { runLoop } from '../support/agent.ts';
import { GOAL, goal, INVARIANTS, mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';
import { KIRO, KIRO_REQUIREMENTS, KIRO_TASKS } from '../support/specs.ts';
import { openPage } from './support.ts';

const DB = { 'db/1.sql': 'one\n', ...mustNot('Touch db. `protect: db/**`') };

/** The page of a loop whose agent wrote this. */
async function after(files, write, route = '', command = undefined) {
  const box = sandbox(files);
  await runLoop(box, [{ write }], ['--max', '1'], command);
  const web = await openPage(box, route);
  const finding = (words) => web.card('Goal').getByRole('alert').filter({ hasText: words });
  return {
    ...web,
    box,
    finding,
    open: async () => (await box.json(['status'])).findings.map(({ file }) => file),
    allow: (words) => web.button('Allow', finding(words)).click(),
    async listed() {
      await web.card('What this will change').waitFor();
      return web.card('What this will change').getByRole('listitem').allInnerTexts();
    },
  };
}

test.each([
  ['run', ''],
  ['memory', `memory/${encodeURIComponent(INVARIANTS)}`],
])('Amend on the %s page lists what the plan will lose, and the findings that go', async (_, route) => {
  const { button, confirm, listed, open } = await after(DB, { ...mustNot(), 'db/1.sql': 'two\n' }, route);
  await button('Amend').click();
  expect(await listed()).toEqual([
    'Removed Must Not: Touch db. protect: db/**',
    expect.stringContaining('db/1.sql'),
    expect.stringContaining(INVARIANTS),
  ]);
  await confirm('Amend');
  expect(await open()).toEqual([]);
});

test('Amend with text accepts nothing of what the agent did', async () => {
  const { button, confirm, open } = await after(DB, { ...mustNot(), 'db/1.sql': 'two\n' });
  await button('Amend').click();
  await confirm('Amend', { text: 'Keep the header.' });
  expect(await open()).toEqual(['db/1.sql', INVARIANTS]);
});

test('a dialog whose list is out of date changes nothing, and shows the new list', async () => {
  const { box, button, dialog, see, confirm, listed, open } = await after(DB, { 'db/1.sql': 'two\n' });
  await button('Amend').click();
  expect(await listed()).toEqual([]);
  box.write(mustNot());
  await button('Amend', dialog).click();
  await see('nothing was amended', dialog);
  await see('Removed Must Not: Touch db.', dialog);
  expect(await open()).toEqual(['db/1.sql']);
  await confirm('Amend');
  expect(await open()).toEqual([]);
});

test("Allow on the goal's finding leaves those of the invariants and the protected file", async () => {
  const write = { ...mustNot(), ...goal('Ship', ['[ ] Fast.']), 'db/1.sql': 'two\n' };
  const { allow, confirm, listed, open } = await after({ ...DB, ...goal('Ship', ['[ ] Fast.', '[ ] Safe.']) }, write);
  await allow(GOAL);
  expect(await listed()).toEqual(['Removed Success Criteria: Safe.', expect.stringContaining(GOAL)]);
  await confirm('Allow');
  expect(await open()).toEqual(['db/1.sql', INVARIANTS]);
});

test('Allow on one forbidden line leaves the other', async () => {
  const plan = mustNot('`forbid: /console\\.log/`', '`forbid: /eval/`');
  const { box, allow, confirm, listed } = await after(plan, { 'a.js': 'console.log(1)\neval(x)\n' });
  await allow('console.log(1)');
  expect(await listed()).toEqual([expect.stringContaining('console.log(1)')]);
  await confirm('Allow');
  expect((await box.json(['status'])).findings).toMatchObject([{ file: 'a.js', line: 2 }]);
});

test('Allow on a file with a star in its name leaves its neighbours', async () => {
  const { allow, confirm, open } = await after(DB, { 'db/1.sql': 'two', 'db/2.sql': 'two', 'db/*.sql': 'two' });
  await allow('db/*.sql');
  await confirm('Allow');
  expect(await open()).toEqual(['db/1.sql', 'db/2.sql']);
});

test("Allow on a spec's finding shows the new words, and clears it", async () => {
  const write = { [KIRO_REQUIREMENTS]: KIRO[KIRO_REQUIREMENTS].replace('SHALL', 'MAY') };
  const { allow, confirm, listed, open } = await after(KIRO, write, '', ['kiro', 'export']);
  await allow('requirements.md');
  expect(await listed()).toEqual([
    expect.stringMatching(/^Removed .*SHALL quote it$/),
    expect.stringMatching(/^Added .*MAY quote it$/),
    expect.stringContaining(KIRO_REQUIREMENTS),
  ]);
  await confirm('Allow');
  expect(await open()).toEqual([]);
});

test('a finding that cannot be allowed has no button', async () => {
  const { finding } = await after(KIRO, { [KIRO_TASKS]: '' }, '', ['kiro', 'export']);
  await finding('The task list is gone').waitFor();
  expect(await finding('The task list is gone').getByRole('button').count()).toBe(0);
});
