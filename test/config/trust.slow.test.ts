import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FINISH, runLoop } from '../support/agent.ts';
import { GOAL, INVARIANTS, mustHave, STATE_FILE } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

const SETTINGS = '.solobot/settings.json';

test.each([
  ["a plan's command", (command) => mustHave(`\`run: ${command}\``), INVARIANTS],
  ["the settings' command", (command) => ({ [SETTINGS]: { guard: { verify: command } } }), SETTINGS],
])('%s runs only once it is trusted, and not after it changes', async (_, files, file) => {
  const box = sandbox(files('touch ../ran'));
  const refusal = {
    exit: 2,
    prompts: [],
    diagnostics: [{ code: 'untrusted', file, message: expect.stringContaining('touch') }],
  };
  expect(await runLoop(box, [FINISH])).toMatchObject(refusal);
  expect([box.exists('../ran'), box.exists(GOAL)]).toEqual([false, false]);
  expect((await box.cli(['trust'])).stdout).toContain('touch ../ran');
  expect(await runLoop(box, [FINISH])).toMatchObject({ state: 'done', results: [{ passed: true }] });
  box.write(files('touch ../other'));
  expect(await runLoop(box, [FINISH])).toMatchObject(refusal);
  expect((await runLoop(box, [FINISH], ['--trust'])).state).toBe('done');
});

test('a project may tighten a limit freely, and loosen one only with trust', async () => {
  const limit = (maxIterations) => sandbox({ [SETTINGS]: { loop: { maxIterations } } });
  expect(await runLoop(limit(5), [FINISH])).toMatchObject({ state: 'done', maxIterations: 5 });
  expect((await runLoop(limit(5000), [FINISH])).exit).toBe(2);
});

test('the project outranks the user, flags outrank both, and policy outranks all', async () => {
  const box = sandbox({
    [`~/${SETTINGS}`]: { loop: { maxIterations: 9, anchorInterval: 7, promise: 'OK' } },
    [SETTINGS]: '\uFEFF{\r\n  // 注释\r\n  "loop.maxIterations": 8,\r\n}',
  });
  const run = (...flags) => runLoop(box, [{ ...FINISH, say: '<promise>OK</promise>' }], flags);
  expect(await run()).toMatchObject({ state: 'done', maxIterations: 8, anchorInterval: 7 });
  expect((await run('--max', '20')).maxIterations).toBe(20);
  box.write({ '@policy/settings.json': { loop: { maxIterations: 3 } } });
  expect(await run('--max', '20')).toMatchObject({
    maxIterations: 3,
    diagnostics: [{ code: 'policy-wins' }, { code: 'goal-archived' }],
  });
});

test('malformed settings name their line and leave the rest in force; malformed policy refuses a loop', async () => {
  const box = sandbox({ [`~/${SETTINGS}`]: { loop: { maxIterations: 9 } }, [SETTINGS]: '{\n"loop"： {}\n}' });
  const loop = await runLoop(box, [FINISH]);
  expect(loop).toMatchObject({
    state: 'done',
    maxIterations: 9,
    diagnostics: [{ severity: 'error', file: SETTINGS, line: 2 }],
  });
  box.write({ '@policy/settings.json': '{' });
  expect(await runLoop(box, [FINISH])).toMatchObject({ exit: 2, prompts: [] });
});

test("a cloned project's links lead SoloBot to no file outside it", async () => {
  const box = sandbox({ '~/private': 'secret', '.claude/keep': '', [INVARIANTS]: '' });
  symlinkSync(box.path('~/private'), box.path(STATE_FILE));
  expect(await runLoop(box, [FINISH], ['--new-goal'])).toMatchObject({
    state: 'done',
    diagnostics: [{ code: 'untrusted' }],
  });
  const other = sandbox({ [INVARIANTS]: '' });
  symlinkSync(box.path('~/private'), other.path(GOAL));
  expect(await runLoop(other, [FINISH])).toMatchObject({ exit: 2, prompts: [] });
  expect((await other.json(['status'])).goal).toBe(null);
  expect(box.read('~/private')).toBe('secret');
});
