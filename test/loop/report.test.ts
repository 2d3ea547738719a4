import { expect, test } from 'vitest';
import { PROMISE, resumeLoop, runLoop } from '../support/agent.ts';
import { BUSY, goal, mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

const SNAPSHOT = 'test/__snapshots__/page.snap';
const page = (text) => ({ 'page.html': text, [SNAPSHOT]: text });
const VERIFY = ['--verify', `cmp page.html ${SNAPSHOT}`];

test('a feature that rightly changes a snapshot ends in review, and accept makes it done', async () => {
  const box = sandbox(page('old'));
  expect((await box.json(['accept'])).exit).toBe(2);
  const steps = [
    { write: { ...page('new'), 'a.js': '' }, say: PROMISE },
    `<decision>The page must change.</decision>${PROMISE}`,
  ];
  const loop = await runLoop(box, steps, VERIFY);
  expect(loop).toMatchObject({ exit: 3, state: 'review', iteration: 2, driftWarnings: 0, verified: null });
  expect(loop.prompts[1]).toMatch(/With the originals[\s\S]*Undo these changes/);

  const report = await box.json(['report']);
  expect(report.changes[0]).toEqual({ path: SNAPSHOT, status: 'modified', kind: 'changed-test' });
  expect(report).toMatchObject({ lastGoodCheckpoint: 0, decisions: [{ text: 'The page must change.' }] });
  expect(await box.json(['accept'])).toMatchObject({ exit: 0, state: 'done', verified: true });
});

test('a failed replay on the last iteration is review at once, and a waiver on resume makes it done', async () => {
  const box = sandbox(page('old'));
  expect((await runLoop(box, [{ write: page('new'), say: PROMISE }], [...VERIFY, '--max', '1'])).state).toBe('review');
  expect((await resumeLoop(box, [PROMISE], ['--max', '2', '--allow-test-changes', '*.js'])).state).toBe('review');
  expect((await resumeLoop(box, [PROMISE], ['--max', '3', '--allow-test-changes'])).state).toBe('done');
});

test('the report says what was proven, on which tree, and what nothing verified', async () => {
  const box = sandbox({
    ...goal('Ship', ['[ ] Builds. `run: test -f built`', '[x] Reads well.']),
    ...mustNot('Be rude.', '`protect: db/**`'),
  });
  const steps = [{ write: { 'db/a': '' } }, { write: { db: null, built: '' }, say: PROMISE }];
  await runLoop(box, steps, ['--trust']);
  const tree = (await box.json(['checkpoints'])).checkpoints[2].tree;
  expect(await box.json(['report'])).toMatchObject({
    exit: 0,
    state: 'done',
    commands: [
      { command: 'test -f built', origin: 'criterion', result: { passed: true, iteration: 2, tree, stale: false } },
    ],
    unverified: ['Reads well.', 'Must Not: Be rude.'],
    lastGoodCheckpoint: 2,
  });
  box.write({ 'later.js': '' });
  const { stdout } = await box.cli(['report']);
  expect(stdout).toContain(`passed in iteration 2, on tree ${tree.slice(0, 8)} (STALE`);
  expect(stdout).toMatch(/Iteration 1, repaired in iteration 2: db\/a/);
  expect(stdout).not.toContain('later.js');
});

test('the report of a long run fits one screen', async () => {
  const box = sandbox();
  const steps = Array.from({ length: 13 }, (_, n) => ({
    write: { [`src/${n}a.js`]: `${n}a`, [`src/${n}b.js`]: `${n}b` },
    say: `<decision>Choice ${n}</decision><broke>Rule ${n}</broke>`,
  }));
  await runLoop(box, steps, ['--max', '12']);
  expect((await box.cli(['report'])).stdout.split('\n').length).toBeLessThanOrEqual(40);
});

test("in Markdown and in a terminal, the agent's words stay words", async () => {
  const box = sandbox();
  const say = `<decision><img src=x> [a](b) @everyone \u001b[2J \`<kept>\`</decision>${PROMISE}`;
  await runLoop(box, [{ write: { 'a.js': '' }, say }]);
  const { stdout } = await box.cli(['report', '--markdown']);
  expect(stdout).toMatch(/^## SoloBot: done \(not verified\)/);
  expect(stdout).toContain('\\<img src=x\\> \\[a\\](b) \\@\u200beveryone');
  expect(stdout).toContain('`<kept>`');
  expect((await box.cli(['show-log'])).stdout).not.toContain('\u001b');
});

test('report --iteration shows exactly what the agent was told', async () => {
  const box = sandbox({ 'SOLOBOT.md': 'Use tabs.' });
  const { prompts } = await runLoop(box, [PROMISE, BUSY], ['--max', '2', '--verify', 'false']);
  for (const iteration of [1, 2]) {
    expect((await box.json(['report', '--iteration', `${iteration}`])).text).toBe(prompts[iteration - 1]);
  }
  expect((await box.json(['report', '--iteration', '3'])).exit).toBe(2);
});

test('every fresh context gets the memory, the rules for its changes and an anchor that does not grow', async () => {
  const box = sandbox({
    'SOLOBOT.md': 'Use tabs.',
    '.solobot/rules/logs.md': '---\npaths: "*.dat"\n---\nRotate logs.',
    ...goal('Ship the export'),
    ...mustNot('Be rude.'),
  });
  const steps = Array.from({ length: 12 }, (_, n) => ({ ...BUSY, say: `<decision>Choice ${n + 10}</decision>` }));
  const { prompts, anchors } = await runLoop(box, steps, ['--max', '13']);
  expect(anchors).toBe(13);
  for (const prompt of prompts)
    expect(prompt).toMatch(/Use tabs\.[\s\S]*Ship the export[\s\S]*Be rude\.[\s\S]*still hold[\s\S]*Do the task/);
  expect(prompts.map((prompt) => prompt.includes('Rotate logs.')).slice(0, 2)).toEqual([false, true]);
  expect(prompts[12].length).toBe(prompts[10].length);
});
