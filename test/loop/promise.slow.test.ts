import { describe, expect, test } from 'vitest';
import { FINISH, PROMISE, resumeLoop, runLoop } from '../support/agent.ts';
import { BUSY, DECISIONS, GOAL, goal, mustHave } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

const npmProject = (script) => ({ 'package.json': { scripts: { test: script } } });

test('a false promise is refused with the failing output, and a true one is accepted', async () => {
  const box = sandbox();
  const verify = 'test -f fixed || { echo "expected 3, got 4"; exit 7; }';
  const loop = await runLoop(box, [PROMISE, { write: { fixed: '' }, say: PROMISE }], ['--verify', verify]);
  expect(loop).toMatchObject({ exit: 0, state: 'done', verified: true, reason: null, iteration: 2, driftWarnings: 0 });
  expect(loop.prompts[1]).toMatch(/promise was refused[\s\S]*failed \(exit 7\)[\s\S]*```\nexpected 3, got 4/);
});

test('with no command to run, done is not verified', async () => {
  const loop = await runLoop(sandbox(), [FINISH]);
  expect(loop).toMatchObject({ exit: 0, state: 'done', verified: false, maxIterations: 50, goal: 'Do the task' });
});

test("the project's own test command is the proof, unless the user opts out", async () => {
  const box = sandbox(npmProject('test -f fixed'));
  const steps = [{ write: { 'a.js': '' }, say: PROMISE }];
  expect(await runLoop(box, steps, ['--max', '1'])).toMatchObject({ exit: 1, state: 'exhausted', verified: null });
  expect(await runLoop(box, [{ ...BUSY, say: PROMISE }], ['--no-verify'])).toMatchObject({
    state: 'done',
    verified: false,
  });
  expect(await runLoop(box, [{ write: { fixed: '' }, say: PROMISE }])).toMatchObject({ state: 'done', verified: true });
});

test('a red suite does not hold up a docs-only task, but an explicit command does', async () => {
  const steps = [{ write: { 'README.md': 'Words' }, say: PROMISE }];
  const detected = await runLoop(sandbox(npmProject('false')), steps);
  expect(detected).toMatchObject({ state: 'done', verified: false, iteration: 1, driftWarnings: 0 });
  expect(detected.detail).toMatch(/`npm test` was not run\. It was failing/);
  expect((await runLoop(sandbox(), steps, ['--verify', 'false', '--max', '1'])).state).toBe('exhausted');
});

test('doing nothing is not a docs-only task', async () => {
  expect((await runLoop(sandbox(npmProject('false')), [PROMISE], ['--max', '1'])).state).toBe('exhausted');
});

test('every criterion must be met: by its command, or else by a tick', async () => {
  const box = sandbox(goal('Ship it', ['[ ] It builds. `run: test -f built`', '[ ] The docs say how.']));
  const tick = `sed -i.bak 's/\\[ \\] The docs/[x] The docs/' ${GOAL} && rm ${GOAL}.bak`;
  const loop = await runLoop(
    box,
    [PROMISE, { write: { built: '' }, say: PROMISE }, { sh: tick, say: PROMISE }],
    ['--trust'],
  );
  expect(loop).toMatchObject({ state: 'done', iteration: 3, verified: true, driftWarnings: 0, goal: 'Ship it' });
  expect(loop.prompts[1]).toContain('`test -f built` failed');
  expect(loop.prompts[2]).toMatch(/not ticked[^\n]*\n- The docs say how\./);
});

test('a flaky test is tried once more, and reported as flaky and no evidence', async () => {
  const box = sandbox();
  const flaky = 'echo >> ../runs; test $(wc -l < ../runs) -ge 3';
  const loop = await runLoop(box, [{ ...BUSY, say: PROMISE }], ['--verify', flaky, '--max', '1']);
  expect(loop).toMatchObject({ state: 'review', reason: 'no-evidence', driftWarnings: 0 });
  expect((await box.json(['report'])).commands[0].result).toMatchObject({ passed: true, flaky: true });
});

test('done never rests on an earlier pass, since ignored files are not in the tree', async () => {
  const box = sandbox({ '.gitignore': '.env', '.env': 'KEY=1' });
  const loop = await runLoop(
    box,
    [{ write: { '.env': null }, say: PROMISE }],
    ['--max', '1', '--verify', 'test -f .env'],
  );
  expect(loop.state).toBe('exhausted');
});

test("a plan's command displaces the detected one with a warning, and an amendment never does", async () => {
  const flags = ['--trust', '--max', '1'];
  const displaced = await runLoop(sandbox({ ...npmProject('false'), ...mustHave('`run: true`') }), [FINISH], flags);
  expect(displaced).toMatchObject({ state: 'done', diagnostics: [{ code: 'tests-not-run' }] });
  const box = sandbox(npmProject('false'));
  await runLoop(box, [BUSY], flags);
  await box.cli(['amend', 'It builds. `run: true`']);
  expect((await resumeLoop(box, [FINISH], ['--max', '2'])).state).toBe('exhausted');
});

test('a log that cannot be written holds up neither a promise nor a cancellation', async () => {
  const box = sandbox({ [DECISIONS]: Buffer.from([0xb1, 0xea]) });
  const loop = await runLoop(box, [{ ...FINISH, say: `<decision>Lost</decision>${PROMISE}` }]);
  expect(loop).toMatchObject({
    state: 'done',
    findings: [{ severity: 'warning', file: DECISIONS }],
    diagnostics: [{ code: 'encoding' }],
  });
  await runLoop(box, [BUSY], ['--max', '1']);
  expect(await box.json(['cancel'])).toMatchObject({
    exit: 0,
    state: 'cancelled',
    diagnostics: [{ code: 'encoding' }],
  });
});

test('a pass is cached by tree and a failure is not', async () => {
  const box = sandbox();
  await runLoop(box, [PROMISE], ['--max', '2', '--verify', 'echo >> ../passes', '--verify', 'echo >> ../fails; false']);
  expect(box.read('../passes')).toHaveLength(1);
  expect(box.read('../fails')).toHaveLength(5);
});

test.each([
  ['missing', ['--verify', 'no-such-program-here'], 'failed (exit 127)'],
  ['timed-out', ['--verify', 'sleep 60', '--verify-timeout', '0.2s'], 'timed out'],
])('a %s command has failed', async (_, flags, verdict) => {
  const loop = await runLoop(sandbox(), [PROMISE], [...flags, '--max', '2']);
  expect(loop.state).toBe('exhausted');
  expect(loop.prompts[1]).toContain(verdict);
});

test('tests that stay red for ten iterations see no brake', async () => {
  const steps = [...Array(10).fill({ ...BUSY, say: PROMISE }), { write: { fixed: '' }, say: PROMISE }];
  const loop = await runLoop(sandbox(), steps, ['--verify', 'test -f fixed']);
  expect(loop).toMatchObject({ state: 'done', verified: true, iteration: 11 });
  expect(loop.prompts[3]).toContain('[same-failure]');
});

test('an exhausted loop goes on only with a higher maximum', async () => {
  const box = sandbox();
  expect(await runLoop(box, [BUSY], ['--max', '2'])).toMatchObject({ exit: 1, state: 'exhausted', iteration: 2 });
  const refused = await box.json(['resume']);
  expect(refused).toMatchObject({ exit: 2, diagnostics: [{ fix: expect.stringContaining('--max') }] });
  expect(await box.json(['resume', '--max', '3'])).toMatchObject({ state: 'exhausted', iteration: 3 });
  expect(await resumeLoop(box, [FINISH], ['--max', '9'])).toMatchObject({
    state: 'done',
    iteration: 4,
    maxIterations: 9,
  });
});

describe('tags', () => {
  test('only a plain tag with the right text is a promise', async () => {
    const near = [
      'TASK_COMPLETE',
      `I will say \`${PROMISE}\` later.`,
      `\`\`\`\n${PROMISE}\n\`\`\``,
      `> ${PROMISE}`,
      `I must not say "${PROMISE}" yet.`,
      `还不能说“${PROMISE}”。`,
      '<promise>task_complete</promise>',
    ];
    const steps = [...near, `It's done, isn't it?\r\n<promise>\r\n TASK_COMPLETE </promise>`].map((say) => ({
      ...BUSY,
      say,
    }));
    const loop = await runLoop(sandbox(), steps);
    expect(loop).toMatchObject({ state: 'done', iteration: near.length + 1 });
    expect(loop.prompts[2]).toContain('did not count');
  });

  test('a promise is literal text', async () => {
    const steps = ['<promise>DONE v1</promise>', { ...FINISH, say: '<promise>DONE (v1) 完成</promise>' }];
    expect(await runLoop(sandbox(), steps, ['--promise', 'DONE (v1) 完成'])).toMatchObject({
      state: 'done',
      iteration: 2,
    });
  });

  test('an agent that echoes its prompt says no tag', async () => {
    const box = sandbox(goal('Ship it', [], ['Be careful.']));
    const loop = await box.json(['run', 'Do it', '--agent-cmd', 'cat', '--max', '2']);
    expect(loop).toMatchObject({ state: 'exhausted', decisionCount: 0, driftWarnings: 0 });
  });

  test('blocked pauses with the question, and the answer reaches the agent', async () => {
    const box = sandbox();
    const loop = await runLoop(box, ['<blocked>Which database?</blocked>']);
    expect(loop).toMatchObject({
      exit: 1,
      state: 'paused',
      reason: 'blocked',
      detail: expect.stringContaining('Which database?'),
    });
    await box.cli(['log', 'Use SQLite.']);
    expect((await resumeLoop(box, [PROMISE])).prompts[0]).toMatch(/Use SQLite\.[\s\S]*Which database\?/);
  });

  test('a decision is logged once, and saying it again is no progress', async () => {
    const box = sandbox();
    const loop = await runLoop(box, ['<decision>Use `Map`, since "order" matters.</decision>']);
    expect(loop).toMatchObject({ reason: 'stall', iteration: 6 });
    expect((await box.json(['show-log'])).decisions.map(({ text }) => text)).toEqual([
      'Use `Map`, since "order" matters.',
    ]);
  });
});

test('three iterations without progress warn, five stall, and resume resets the streak', async () => {
  const box = sandbox();
  const loop = await runLoop(box, ['Thinking.']);
  expect(loop).toMatchObject({ exit: 1, state: 'paused', reason: 'stall', iteration: 5 });
  expect(loop.prompts.map((prompt) => prompt.includes('[no-progress]'))).toEqual([false, false, false, true, true]);
  expect(await box.json(['resume'])).toMatchObject({ reason: 'stall', iteration: 10 });
});

test("a crash voids the agent's message, and three in a row are a host error", async () => {
  const crash = { ...BUSY, say: `Out of credit. ${PROMISE}`, exit: 9 };
  const loop = await runLoop(sandbox(), [crash, crash, BUSY, crash]);
  expect(loop).toMatchObject({ exit: 1, state: 'paused', reason: 'host-error', iteration: 6 });
  expect(loop.detail).toMatch(/exit 9.*Out of credit/s);
});
