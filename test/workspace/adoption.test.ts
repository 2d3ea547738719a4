import { expect, test } from 'vitest';
import { PROMISE, resumeLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { FILES, pausedLoop, sh } from './support.ts';

const AFRESH = { code: 'adopted', severity: 'warning', message: expect.stringContaining('start afresh') };

test('a loop whose state is missing is refused, until its proof is named again', async () => {
  const box = sandbox(FILES);
  await pausedLoop(box);
  sh(box, 'rm -r home/.solobot/state');
  expect(await resumeLoop(box, [PROMISE], ['--trust'])).toMatchObject({
    exit: 2,
    prompts: [],
    diagnostics: [{ code: 'state-missing', fix: expect.stringContaining('--verify') }],
  });
  const steps = [{ write: { 'new.js': '1' }, say: PROMISE }];
  const named = await resumeLoop(box, steps, ['--trust', '--verify', 'test -f new.js']);
  expect(named).toMatchObject({
    state: 'done',
    iteration: 2,
    diagnostics: expect.arrayContaining([expect.objectContaining(AFRESH)]),
  });
});

test("SoloBot v1's loop is taken over, with a word on what starts afresh", async () => {
  const box = sandbox({ '.claude/solobot.local.md': '---\ncurrent_iteration: 7\n---\nFix it\n' });
  const loop = await resumeLoop(box, [{ write: { 'new.js': '1' }, say: PROMISE }]);
  expect(loop).toMatchObject({ state: 'done', iteration: 8, diagnostics: [AFRESH] });
});
