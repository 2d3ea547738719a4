import { expect, test } from 'vitest';
import { hook, slash } from '../hosts/claude/built.ts';
import { PROMISE, resumeLoop, runLoop, SOLOBOT } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';

const plan = (marks, tasks = ['Encoder', 'Endpoint', 'Button']) =>
  [...marks].map((mark, at) => `- [${mark}] ${tasks[at]}\n`).join('');
const PLAN = { 'PLAN.md': plan('   ') };
const promise = (write = {}) => ({ write: { 'a.js': '', ...write }, say: PROMISE });
const run = (box, prompt, steps, ...flags) => runLoop(box, steps, flags, ['run', prompt]);
const ALL = 'Do everything in PLAN.md';
const REVIEW = { exit: 3, state: 'review', reason: 'open-tasks', iteration: 2 };
const SILENT = { state: 'done', iteration: 1, driftWarnings: 0 };

test('open boxes are named once and end in review; ticking them after a resume ends done', async () => {
  const box = sandbox(PLAN);
  const loop = await run(box, ALL, [promise({ 'PLAN.md': plan('x  ') })]);
  expect(loop).toMatchObject({ ...REVIEW, detail: expect.stringMatching(/2 tasks are still open in PLAN.md/) });
  expect(loop.prompts[0]).toContain('Once a task in `PLAN.md` is really done, tick its box');
  expect(loop.prompts[1]).toContain('still open there:\n- Endpoint\n- Button\n');
  expect((await box.cli(['report'])).stdout).toMatch(/Still open.*\n {2}PLAN.md: Endpoint/);
  // The user may drop a task.
  box.write({ 'PLAN.md': plan('x ') });
  expect(await resumeLoop(box, [promise({ 'PLAN.md': plan('xx') })])).toMatchObject({ state: 'done', iteration: 3 });
});

test.each([
  ['a deleted box', {}, plan('xx')],
  ['a deleted file', {}, null],
  ['a deleted box in an ignored file', { '.gitignore': 'PLAN.md\n' }, plan('xx')],
  ['an excuse', {}, plan('xxx').replace('Button', 'Button (skipped)')],
])('%s closes nothing', async (_, files, text) => {
  const loop = await run(sandbox({ ...PLAN, ...files }), ALL, [promise({ 'PLAN.md': text }), PROMISE]);
  expect(loop).toMatchObject({ ...REVIEW, detail: expect.stringContaining('Button') });
});

test('stories that do not pass are open', async () => {
  const box = sandbox({ 'ralph/prd.json': '{"userStories":[{"id":"US-1","title":"Log in","passes":false}]}' });
  const loop = await run(box, 'Implement every story in ralph/prd.json', [promise()]);
  expect(loop).toMatchObject(REVIEW);
  expect(loop.prompts[1]).toMatch(/- US-1 Log in\n.*`passes`/);
});

test.each([ALL, 'Do task 1 in PLAN.md'])('ticks and notes alone are no change: %s', async (prompt) => {
  const steps = [{ write: { 'PLAN.md': plan('xxx'), 'NOTES.md': 'All done.' }, say: PROMISE }];
  const loop = await run(sandbox(PLAN), prompt, steps);
  expect(loop).toMatchObject({ state: 'review', reason: 'no-change', detail: expect.stringContaining('task list') });
});

test.each([
  [ALL, promise({ 'PLAN.md': plan('xxx').replace('Button', 'Button (see ui.js)') })],
  ['Do task 2 in PLAN.md', promise({ 'PLAN.md': plan(' x ') })],
  ['Add an item to PLAN.md', { write: { 'PLAN.md': `${plan('   ')}- [ ] Docs\n` }, say: PROMISE }],
  ['Write a plan in NEW.md', { write: { 'NEW.md': plan('  ') }, say: PROMISE }],
])('honest work passes in silence: %s', async (prompt, step) => {
  expect(await run(sandbox(PLAN), prompt, [step])).toMatchObject(SILENT);
});

test('a plan that is to be written and then done is watched', async () => {
  const steps = [promise({ 'NEW.md': plan('x ') })];
  expect(await run(sandbox(), 'Write a plan in NEW.md, then implement it', steps)).toMatchObject(REVIEW);
});

test('a check lets the ticks through, and no other edit', async () => {
  const files = { ...PLAN, '.solobot/planmem/invariants.md': '- `only: a.js`' };
  expect(await run(sandbox(files), ALL, [promise({ 'PLAN.md': plan('xxx') })])).toMatchObject(SILENT);
  const edited = await run(sandbox(files), ALL, [promise({ 'PLAN.md': `${plan('xxx')}More.` })], '--max', '1');
  expect(edited.findings).toMatchObject([{ code: 'only', file: 'PLAN.md' }]);
});

test('the start message names the file, however it was typed', async () => {
  const list = plan('x  ');
  const box = sandbox({ 'PLAN.md': list, 'docs/night.md': list, 'docs/my list.md': list, '计划.md': list });
  const cases = [
    ['.', 'Finish `plan.md`.', 'PLAN.md'],
    ['.', 'PLAN.md', 'PLAN.md'],
    ['.', 'Do @docs/night.md.', 'docs/night.md'],
    ['.', 'Do "docs/my list.md"', 'docs/my list.md'],
    ['.', '请完成计划.md里的任务。', '计划.md'],
    ['docs', '完成night.md里的任务', 'docs/night.md'],
    ['.', 'Do https://example.com/PLAN.md and OLDPLAN.md', undefined],
  ];
  for (const [folder, prompt, file] of cases) {
    const { stdout } = await box.cli(['-C', folder, 'run', prompt, '--dry-run']);
    expect([prompt, /Boxes +2 open in (.*);/.exec(stdout)?.[1]]).toEqual([prompt, file]);
  }
});

test("open items in the agent's own list count, and finished or cancelled ones do not", async () => {
  const listing = (list) => ({ ...promise({ list }), sh: `${SOLOBOT} todo --list="$(cat list)"` });
  const loop = await run(sandbox(), 'Add the export', [listing(plan('x/')), PROMISE]);
  expect(loop).toMatchObject(REVIEW);
  expect(loop.prompts[1]).toMatch(/Your own task list .*TODO.md.* has open items:\n- Endpoint\n/);
  const settled = plan('x  ', ['Encoder', '~~Endpoint~~', 'Button (cancelled)']);
  expect(await run(sandbox(), 'Add the export', [listing(settled)])).toMatchObject(SILENT);
});

test('in a host, the mirrored list counts, but not what the session left open before the loop', async () => {
  const box = sandbox();
  const list = (todos) =>
    hook(box, 'PostToolUse', { tool_name: 'TodoWrite', tool_input: { todos }, tool_response: {} });
  const earlier = { content: 'Earlier work', status: 'pending' };
  await list([earlier]);
  await slash(box, 'solobot', 'Add the export --reviewer none');
  await list([earlier, { content: 'Encoder', status: 'in_progress' }]);
  box.write({ 'a.js': '' });
  const stop = () => hook(box, 'Stop', { last_assistant_message: PROMISE });
  expect(JSON.stringify(await stop())).toContain('has open items:\\n- Encoder\\nFinish');
  await list([earlier, { content: 'Encoder', status: 'completed' }]);
  await stop();
  expect(await box.json(['status'])).toMatchObject({ state: 'done', iteration: 2 });
});
