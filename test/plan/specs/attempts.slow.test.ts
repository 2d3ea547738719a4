import { expect, test } from 'vitest';
import { FINISH, resumeLoop, runLoop } from '../../support/agent.ts';
import { sandbox } from '../../support/sandbox.ts';
import { handedOut, KIRO_TASKS, tick } from '../../support/specs.ts';

const TASKS = '- [ ] 1. Encode\n- [ ] 2. Serve\n';
const LIST = ['run', '--tasks', 'PLAN.md'];
const SAME_FILE = { sh: 'echo "export const n = $TURN;" > a.js' };
const NEW_FILE = { sh: 'echo "export const n = $TURN;" > a$TURN.js' };
const times = (amount, each) => Array(amount).fill(each);
const warnedIn = ({ prompts }) => prompts.flatMap((prompt, at) => (prompt.includes('soon be parked') ? at + 1 : []));

test('a task that is never ticked brings warnings, is parked, and comes back on resume', async () => {
  const box = sandbox({ [KIRO_TASKS]: TASKS });
  const loop = await runLoop(box, [SAME_FILE], ['--max', '20'], ['kiro', 'export']);
  expect(handedOut(loop)).toEqual([...times(6, '1. Encode'), ...times(6, '2. Serve')]);
  expect(warnedIn(loop)).toEqual([5, 6, 11, 12]);
  expect(loop).toMatchObject({ state: 'paused', reason: 'blocked', spec: { parked: [{}, {}] } });
  expect(loop.detail).toMatch(/1\. Encode: .*not done after 6 iterations/);

  const steps = [{ sh: 'rm a.js' }, { sh: tick(KIRO_TASKS, '1', '2') }, FINISH];
  const resumed = await resumeLoop(box, steps);
  expect(handedOut(resumed)).toEqual(['1. Encode', '1. Encode', undefined]);
  expect(resumed.state).toBe('done');
});

test('work that reaches new files gets longer, but not for ever', async () => {
  const loop = await runLoop(sandbox({ 'PLAN.md': TASKS }), [NEW_FILE], ['--max', '11'], LIST);
  expect(handedOut(loop)).toEqual([...times(10, '1. Encode'), '2. Serve']);
  expect(warnedIn(loop)).toEqual([7, 8, 9, 10]);
});

test('a long task whose steps are ticked goes on in silence', async () => {
  const step = { write: { 'PLAN.md': TASKS.replace('\n', '\n  - [x] Quote commas\n') } };
  const steps = [...times(3, SAME_FILE), step, SAME_FILE];
  const loop = await runLoop(sandbox({ 'PLAN.md': TASKS }), steps, ['--max', '8'], LIST);
  expect(handedOut(loop)).toEqual(times(8, '1. Encode'));
  expect(warnedIn(loop)).toEqual([]);
});

test('an agent that does nothing stalls the loop, and costs no task its place', async () => {
  const loop = await runLoop(sandbox({ 'PLAN.md': TASKS }), ['Thinking.'], [], LIST);
  expect(loop).toMatchObject({ reason: 'stall', iteration: 5, spec: { parked: [] } });
});
