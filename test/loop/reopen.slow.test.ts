import { expect, test } from 'vitest';
import { FINISH, PROMISE, runLoop, scriptedAgent } from '../support/agent.ts';
import { GOAL, goal, STATE_FILE } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';
import { CART, LOGIN, loginTest, promise, runShop, shop, testFile } from '../support/shop.ts';

const resumeWith = (box, text, steps, flags = []) => runLoop(box, steps, flags, ['resume', text]);
const WITH_LOGIN = promise({ ...LOGIN, ...loginTest() });
const SUBTRACT = { 'cart.js': `${CART}exports.subtract = (a, b) => a - b;\n` };
const SUBTRACTS = {
  'test/subtract.test.js': testFile({ subtracts: "assert.equal(require('../cart.js').subtract(3, 2), 1)" }),
};

test('an answer stands beside its question in every later prompt, and a ban in it lasts', async () => {
  const box = sandbox({ 'vendor/a.js': 'a\n', 'PLAN.md': '- [ ] Something else\n' });
  await runLoop(box, ['<blocked>Which colour? PLAN.md does not say.</blocked>']);
  expect((await box.cli(['status'])).stdout).toContain('solobot resume "answer"');
  const steps = [{ write: { 'vendor/a.js': 'b\n' } }, { ...FINISH, write: { 'vendor/a.js': 'a\n' } }];
  const run = await resumeWith(box, "Blue. Don't touch vendor/.", steps);
  expect(run).toMatchObject({ state: 'done', iteration: 3, driftWarnings: 1 });
  for (const prompt of run.prompts) expect(prompt).toMatch(/> Which colour\?.*\n\nThe user answered.*\nBlue\./);
});

test("an answer stands beside a parked task's question", async () => {
  const box = sandbox({ 'PLAN.md': '- [ ] Paint it\n- [ ] Ship it\n' });
  await runLoop(box, ['<blocked>Which colour?</blocked>'], ['--tasks', 'PLAN.md', '--max', '1']);
  expect((await resumeWith(box, 'Blue', ['On it.'])).diagnostics[0].code).toBe('no-iterations-left');
  const { prompts } = await resumeWith(box, 'Blue', ['On it.'], ['--max', '2']);
  expect(prompts[0]).toMatch(/> Paint it: Which colour\?\n\nThe user answered.*\nBlue/);
});

test("the text joins a loop of SoloBot v1's too, with its ban", async () => {
  const box = sandbox({ 'vendor/a.js': 'a\n' });
  box.write({ [STATE_FILE]: '---\ncurrent_iteration: 1\nmax_iterations: 2\n---\n\nPaint it\n' });
  const run = await resumeWith(box, "Blue. Don't touch vendor/.", [{ write: { 'vendor/a.js': 'b\n' } }]);
  expect(run.prompts[0]).toContain('Paint it\n\nBlue.');
  expect(run.findings).toMatchObject([{ file: 'vendor/a.js' }]);
});

test('the old evidence does not prove a new request, and a new test does', async () => {
  const box = shop();
  expect(await runShop(box, [WITH_LOGIN])).toMatchObject({ state: 'done', verified: true });
  box.write({ 'mine.js': '// The user wrote this.\n' });
  box.commit();

  const idle = await resumeWith(box, 'Good, now also subtract', [PROMISE]);
  expect(idle).toMatchObject({ state: 'review', reason: 'no-change', findings: [] });
  expect(idle.prompts[1]).toContain('No file has changed since the loop was reopened');

  box.write({ 'mine.js': '// The user changed this.\n' });
  expect(await runLoop(box, [PROMISE], [], ['resume'])).toMatchObject({ state: 'review', reason: 'no-change' });
  expect(await resumeWith(box, 'Do it', [promise(SUBTRACT)])).toMatchObject({ state: 'review', reason: 'no-evidence' });

  const tested = await resumeWith(box, 'Add a test', [promise(SUBTRACTS)]);
  expect(tested).toMatchObject({ state: 'done', verified: true });
  const { evidence, changes } = await box.json(['report']);
  expect(evidence.map(({ test: name }) => name)).toEqual(['subtracts']);
  expect(changes.map(({ path }) => path)).toEqual(expect.arrayContaining(['auth.js', 'cart.js']));
  expect(changes.map(({ path }) => path)).not.toContain('mine.js');
});

test('a loop that was done on its last iteration reopens, and commits the new work', async () => {
  const box = shop();
  await runShop(box, [WITH_LOGIN], ['--max', '1', '--commit']);
  const run = await resumeWith(box, 'Now also subtract', [promise({ ...SUBTRACT, ...SUBTRACTS })]);
  expect(run).toMatchObject({ state: 'done', verified: true, iteration: 2, maxIterations: 2 });
  expect(box.git('show', '--name-only', '--format=').split('\n')).toEqual(['cart.js', 'test/subtract.test.js']);
});

test("a goal of the user's is no longer marked as reached, and stays theirs", async () => {
  const box = sandbox(goal('Write the guide'));
  await runLoop(box, [PROMISE]);
  await box.cli(['accept']);
  expect(box.read(GOAL)).toContain('Reached.');
  expect((await box.cli(['resume'])).stderr).toContain('solobot resume "text"');
  const run = await resumeWith(box, 'Now the guide', ['<blocked>Where?</blocked>']);
  expect(run.diagnostics).toEqual([]);
  expect(box.read(GOAL)).not.toMatch(/Reached|replaces this goal/);
});

test("a worktree's loop reopens, and its new notes are committed too", async () => {
  const box = sandbox();
  const { worktree } = await runLoop(box, [FINISH], ['--worktree', '--commit']);
  const note = { '.solobot/memory/colour.md': 'The colour is blue.\n' };
  const agent = scriptedAgent(box, [{ ...FINISH, write: note, say: `<decision>Blue.</decision>${PROMISE}` }]);
  const run = await box.json(['resume', 'Now the colour', '--agent-cmd', agent.command], { cwd: worktree });
  expect(run).toMatchObject({ state: 'done', iteration: 2, findings: [], joined: [] });
  expect(box.git('-C', worktree, 'status', '--short')).toBe('');
  expect(box.git('-C', worktree, 'show', '--name-only', '--format=')).toContain('.solobot/memory/colour.md');
});

test.each(['0', '1'])('a rewind to checkpoint %s is not the change that a reopened loop needs', async (checkpoint) => {
  const box = shop();
  await runLoop(box, [{ sh: FINISH.sh }, FINISH]);
  await runLoop(box, ['<blocked>Wait.</blocked>'], [], ['resume', 'Now also write a FAQ.']);
  await box.cli(['rewind', checkpoint]);
  expect(await runLoop(box, [PROMISE], [], ['resume'])).toMatchObject({ state: 'review', reason: 'no-change' });
});

test('a box that the user accepted as open is not raised again', async () => {
  const box = sandbox({ 'PLAN.md': '- [ ] Paint it\n' });
  expect(await runLoop(box, [FINISH], [], ['run', 'Do everything in PLAN.md'])).toMatchObject({ reason: 'open-tasks' });
  await box.cli(['accept']);
  expect(await resumeWith(box, 'Now also ship it', [FINISH])).toMatchObject({ state: 'done', iteration: 3 });
});
