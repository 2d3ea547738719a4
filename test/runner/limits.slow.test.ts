import { expect, test } from 'vitest';
import { FINISH, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';

test.each([
  () => ({ say: `Claude AI usage limit reached|${Math.ceil(Date.now() / 1000) + 2}`, exit: 1 }),
  () => ({ say: 'Busy, retry in 1s', exit: 75 }),
])('a wrapped limit is slept through, at no iteration (%#)', async (limit) => {
  const loop = await runLoop(sandbox(), [limit(), FINISH], ['--max', '1']);
  expect([loop.state, loop.iteration, loop.prompts.length]).toEqual(['done', 1, 2]);
  expect(loop.usage.seconds).toBeGreaterThanOrEqual(2);
});

test('an empty account pauses with its own text, and sends a notice', async () => {
  const box = sandbox({ '~/.solobot/channels/a.json': { type: 'command', command: 'cat > ../notice' } });
  const loop = await runLoop(box, [{ say: 'Credit balance is too low', exit: 1 }]);
  expect(loop).toMatchObject({ state: 'paused', reason: 'host-error', iteration: 0 });
  expect(box.read('../notice')).toContain('Credit balance is too low');
});

test('talk about limits, and a crash, are not waited for', async () => {
  const steps = [
    { say: "You've hit your usage limit. That is what the page says now." },
    { say: 'Error: 429 rate limit exceeded, retry in 5h', exit: 1 },
    { say: 'The test expects "You\'ve hit your limit · resets 3pm (UTC)"', exit: 1 },
  ];
  expect(await runLoop(sandbox(), steps, ['--max', '3'])).toMatchObject({ state: 'exhausted', iteration: 3 });
});
