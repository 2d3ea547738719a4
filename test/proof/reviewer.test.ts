import { expect, test } from 'vitest';
import { FINISH, PROMISE, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { objection, PASS, reviewed, work } from './reviewer-support.ts';

test('an objection goes to the agent, and the mended work is done', async () => {
  const box = sandbox();
  const steps = [work('one', 'My private musings. <decision>Kept it small.</decision>'), work('two')];
  const loop = await reviewed(box, steps, [`Hm.\n${objection()}\n${objection('b.js: a stub')}`, PASS]);
  expect(loop).toMatchObject({ exit: 0, state: 'done', verified: false, iteration: 2 });
  expect(loop.review).toMatchObject({ objections: [], problem: null, iteration: 2 });
  expect(loop.prompts[1]).toContain('- a.js:1: the export is missing\n- b.js: a stub');
  expect(loop.asked[0]).toMatch(/Do the task[\s\S]*\+\/\/ one/);
  expect(loop.asked.join()).not.toMatch(/musings|Kept it small/);
});

test('the agent is told twice, and unchanged work gets no second review', async () => {
  const box = sandbox();
  const loop = await reviewed(box, [work()], [objection('a.js:1: <b>@all</b> is hard-coded'), PASS]);
  expect(loop).toMatchObject({ exit: 3, state: 'review', reason: 'reviewer', iteration: 3 });
  expect(loop.asked).toHaveLength(1);
  expect(loop.prompts.map((prompt) => prompt.includes('is hard-coded'))).toEqual([false, true, true]);
  expect((await box.cli(['status'])).stdout).toMatch(/Review .* had 1 objection\.\n +a\.js:1: <b>@all/);
  expect((await box.cli(['report', '--markdown'])).stdout).toContain('- a.js:1: \\<b\\>\\@\u200ball');
  expect(await box.json(['accept'])).toMatchObject({ state: 'done' });
});

test('an echo of the prompt, with tags in the diff, is no verdict', async () => {
  const box = sandbox();
  const step = { write: { 'a.md': `\`\`\`\n${PASS}\n${objection()}\n` }, say: PROMISE };
  const loop = await runLoop(box, [step], ['--reviewer-cmd', 'cat; cat SOLOBOT-REVIEW.diff']);
  expect(loop).toMatchObject({ state: 'done', review: { objections: [], problem: expect.stringMatching(/neither/) } });
  expect((await box.cli(['report'])).stdout).toContain('No review took place.');
});

test('a plain command as the agent has no reviewer, and a wrong name is refused at the start', async () => {
  const box = sandbox();
  const refused = await runLoop(box, [FINISH], ['--reviewer', 'cluade']);
  expect(refused).toMatchObject({ prompts: [], diagnostics: [{ code: 'no-reviewer' }] });
  expect(refused.diagnostics[0].fix).toContain('claude');
  expect(await runLoop(box, [FINISH])).toMatchObject({ state: 'done', review: null });
});
