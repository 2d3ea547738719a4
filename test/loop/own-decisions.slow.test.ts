import { expect, test } from 'vitest';
import { FINISH, resumeLoop, runLoop } from '../support/agent.ts';
import { DECISIONS, mustNot, STATE_FILE } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

const ASK = '<decision>Skip the docs for now</decision> <blocked>May I drop the table?</blocked>';
const ANSWER = 'Yes, drop it, just this once';
const OLD = /drop it|Skip the docs|cancelled/;
const OLD_LOG = { [DECISIONS]: '# Decision Log\n\n## [2024-01-02 03:04:05]\n\nUse tabs\n\n---\n' };

async function chat(box) {
  const input = JSON.stringify({
    hook_event_name: 'SessionStart',
    session_id: 'chat',
    source: 'startup',
    cwd: box.root,
  });
  return (await box.cli(['hook', 'claude'], { input })).stdout;
}

test.each([
  ['done', (box) => resumeLoop(box, [FINISH])],
  ['cancelled', (box) => box.cli(['cancel'])],
  ['left paused', () => {}],
])('the answers of a loop that was %s do not reach the next, even within one second', async (_, end) => {
  const box = sandbox();
  await runLoop(box, [ASK]);
  expect((await box.cli(['log', ANSWER])).stdout).toContain('for the paused loop only');
  await end(box);
  const stamp = /^## \[.*\]$/m.exec(box.read(DECISIONS))[0];
  expect((await box.json(['run', 'Other work', '--dry-run'])).prompt).not.toMatch(OLD);

  const sameSecond = { sh: `printf '\\n${stamp}\\n\\nUse a Map\\n' >> ${DECISIONS}` };
  const { prompts } = await runLoop(box, [sameSecond, FINISH], [], ['run', 'Other work']);
  expect(prompts.join()).not.toMatch(OLD);
  expect(prompts[1]).toContain('- Use a Map');
  expect((await box.cli(['show-log', 'all'])).stdout).toContain(ANSWER);
});

test('what is logged with no loop under way reaches chats and the next loop, and that loop only', async () => {
  const box = sandbox(mustNot('Push.'));
  await runLoop(box, [ASK]);
  await box.cli(['cancel']);
  expect((await box.cli(['log', 'Use decimals'])).stdout).toContain('for the loop that runs next');
  const background = await chat(box);
  expect(background).toContain('Use decimals');
  expect(background).not.toMatch(OLD);
  expect((await box.cli(['run', 'Sum it', '--dry-run'])).stdout).toMatch(/^Decisions +Use decimals$/m);
  const [prompt] = (await runLoop(box, [FINISH])).prompts;
  expect(prompt).toContain('## Recent decisions\n- Use decimals\n\n');
  expect((await runLoop(box, [FINISH])).prompts[0]).not.toContain('Use decimals');
});

test.each([
  ['resumed', ['resume']],
  ['replaced', ['run', 'Other work']],
])('what is logged after a loop is exhausted arrives when it is %s', async (_, command) => {
  const box = sandbox();
  await runLoop(box, ['Once.'], ['--max', '1']);
  await box.cli(['log', 'Use decimals']);
  expect((await runLoop(box, [FINISH], ['--max', '2'], command)).prompts[0]).toContain('- Use decimals');
  expect((await runLoop(box, [FINISH])).prompts[0]).not.toContain('Use decimals');
});

test("a clone's log does not steer its first loop", async () => {
  const box = sandbox(OLD_LOG);
  await box.cli(['log', 'Use decimals']);
  expect((await runLoop(box, [FINISH])).prompts[0]).toContain('## Recent decisions\n- Use decimals\n\n');
});

test('an adopted loop of SoloBot v1 keeps its decisions', async () => {
  const box = sandbox({ ...OLD_LOG, [STATE_FILE]: '---\ncurrent_iteration: 7\n---\nBuild the export\n' });
  expect(await chat(box)).toContain('Use tabs');
  expect((await resumeLoop(box, [FINISH])).prompts[0]).toContain('- Use tabs');
});

test('a loop counts and reports its own decisions, though an earlier loop made the same', async () => {
  const box = sandbox();
  await runLoop(box, [ASK]);
  await box.cli(['cancel']);
  const loop = await runLoop(box, ['<decision>Skip the docs for now</decision>', FINISH]);
  expect(loop.prompts[1]).toContain('## Recent decisions\n- Skip the docs for now\n\n');
  expect(loop.decisionCount).toBe(1);
  expect((await box.json(['report'])).decisions).toMatchObject([{ text: 'Skip the docs for now' }]);
});

test('a loop in a worktree gets what was logged for it, and nothing of the loop before', async () => {
  const box = sandbox();
  await runLoop(box, [ASK]);
  await box.cli(['cancel']);
  await box.cli(['log', 'Use decimals']);
  const { prompts } = await runLoop(box, [FINISH], ['--worktree']);
  expect(prompts[0]).toContain('## Recent decisions\n- Use decimals\n\n');
});
