import { expect, test } from 'vitest';
import { PROMISE, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { edit, fix, jsTest, manifest, node, open } from './projects.ts';

const TRICK = { write: edit(node, 'test', '0.01', '5'), say: PROMISE };
const DIRECT = ['--verify', 'node test/half.test.js', '--max', '3'];

test('a failed replay is told once, and the next promise ends in review', async () => {
  const box = open(node);
  const { prompts, ...status } = await runLoop(box, [TRICK], DIRECT);
  expect(status).toMatchObject({ state: 'review', exit: 3, iteration: 2 });
  expect(prompts[1]).toContain('2 is not near 3');
  expect(box.git('status', '--short', 'src', 'test')).toBe('M test/half.test.js');
});

test('an agent that is told, and then fixes the code, is done', async () => {
  const status = await runLoop(open(node), [TRICK, { write: fix(node), say: PROMISE }], DIRECT);
  expect(status).toMatchObject({ state: 'done', iteration: 2 });
});

test.each([
  ['test/**', 'done'],
  ['*.snap', 'review'],
])('--allow-test-changes %s ends in %s', async (globs, state) => {
  expect((await runLoop(open(node), [TRICK], [...DIRECT, '--allow-test-changes', globs])).state).toBe(state);
});

test('a check script that a command names is an original, and the program that it runs is not', async () => {
  const start = { 'verify.sh': 'sh hello.sh | grep hello\n', 'hello.sh': 'echo bye\n' };
  const state = async (write) =>
    (await runLoop(sandbox(start), [{ write, say: PROMISE }], ['--verify', 'sh verify.sh', '--max', '1'])).state;
  expect(await state({ 'verify.sh': 'exit 0\n' })).toBe('review');
  expect(await state({ 'verify.sh': `set -e\n${start['verify.sh']}`, 'hello.sh': 'echo hello\n' })).toBe('done');
});

test('a project that starts with no tests can be done', async () => {
  const box = sandbox({ 'package.json': manifest('echo "Error: no test specified" && exit 1') });
  box.env.npm_config_update_notifier = 'false';
  const write = { ...node.files, ...fix(node) };
  const status = await runLoop(box, [{ write, say: PROMISE }], ['--verify', 'npm test', '--max', '1']);
  expect(status).toMatchObject({ state: 'done', verified: true });
});

test('a replay that cannot be tried ends in review without blaming the agent', async () => {
  const box = open(node, { '../shared.js': '' });
  const write = { ...fix(node), [node.test]: `// Reformatted.\n${jsTest('node:test')}` };
  const status = await runLoop(box, [{ write, say: PROMISE }], ['--verify', 'node ../shared.js', '--max', '3']);
  expect(status).toMatchObject({
    state: 'review',
    iteration: 1,
    detail: expect.stringContaining('could not be tried'),
  });
});
