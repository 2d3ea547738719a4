import { expect, test } from 'vitest';
import { FINISH, PROMISE, resumeLoop, runLoop, SOLOBOT, scriptedAgent } from '../support/agent.ts';
import { BIN, sandbox, until } from '../support/sandbox.ts';

/** The user, in another terminal. */
const say = (text) => `env -u SOLOBOT_RUN ${SOLOBOT} say "${text}" >> ../replies 2>&1`;
const times = (prompts, text) => prompts.map((prompt) => prompt.split(text).length - 1);
const BLOCKED = '<blocked>Which colour?</blocked>';

test('several messages come with the next prompt, in order and once', async () => {
  const box = sandbox();
  const run = await runLoop(box, [{ sh: `${say('Use tabs')}; ${say('Restart the server')}` }, 'On it.', FINISH]);
  expect(run).toMatchObject({ state: 'done', iteration: 3 });
  expect(run.prompts[1]).toContain('- Use tabs\n- Restart the server');
  expect(times(run.prompts, 'Use tabs')).toEqual([0, 1, 0]);
  expect(box.read('../replies')).toMatch(/next prompt[\s\S]*solobot amend/);
  expect((await box.cli(['report'])).stdout).toContain('Use tabs (iteration 2)');
});

test('a message is sent again if the agent crashes, and says so', async () => {
  const box = sandbox();
  const { prompts } = await runLoop(box, [{ sh: say('Use tabs') }, { exit: 1 }, 'On it.', FINISH]);
  expect(times(prompts, 'Use tabs')).toEqual([0, 1, 1, 0]);
  expect(times(prompts, 'Check whether it was done already')).toEqual([0, 0, 1, 0]);
});

test('a message outlives a SoloBot that is killed', async () => {
  const box = sandbox();
  const agent = scriptedAgent(box, [
    { sh: say('Use tabs') },
    { sh: 'touch ../begun; while [ -e ../begun ]; do sleep 0.05; done' },
  ]);
  const { child } = box.start(process.execPath, [BIN, 'run', 'Do the task', '--agent-cmd', agent.command]);
  await until(() => box.exists('../begun'), 'the second turn');
  child.kill('SIGKILL');
  await until(() => child.signalCode, 'its end');
  expect(times((await resumeLoop(box, ['On it.', FINISH])).prompts, 'Use tabs')).toEqual([1, 0]);
});

test('a promise does not end the loop while a message waits', async () => {
  const box = sandbox();
  const run = await runLoop(box, [{ ...FINISH, sh: `${FINISH.sh}; ${say('Add a title')}` }, PROMISE]);
  expect(run).toMatchObject({ state: 'done', iteration: 2 });
  expect(run.prompts[1]).toMatch(/promise came before[\s\S]*Add a title/);
});

test('a ban that is said during a check lasts, and the check runs to its end', async () => {
  const box = sandbox({ 'vendor/a.js': 'a\n', 'vendor/cache': 'x\n', '.gitignore': 'cache\n' });
  const once = `if [ -e ../promised ]; then rm ../promised; ${say("Don't touch vendor/")}; sleep 1; touch ../checked; fi`;
  const steps = [{ ...FINISH, sh: `${FINISH.sh}; touch ../promised` }, 'Noted.', { write: { 'vendor/a.js': 'b\n' } }];
  const run = await runLoop(box, steps, ['--verify', once, '--max', '3']);
  expect(box.exists('../checked')).toBe(true);
  expect(box.read('../replies')).toMatch(/A check is running[\s\S]*protect: vendor/);
  expect(run.findings.map(({ file, iteration }) => [file, iteration])).toEqual([['vendor/a.js', 3]]);
});

test('on the last iteration the user is told that it was not delivered, and it comes on resume', async () => {
  const box = sandbox();
  const agent = scriptedAgent(box, [{ ...FINISH, sh: `${FINISH.sh}; ${say('Add a title')}` }]);
  const { code, stdout, stderr } = await box.cli(['run', 'Do the task', '--agent-cmd', agent.command, '--max', '1']);
  expect(code).toBe(1);
  expect(stdout + stderr).toContain('Your message was not delivered: "Add a title".');
  expect((await box.cli(['report', '--markdown'])).stdout).toContain('NOT DELIVERED');
  const run = await resumeLoop(box, [PROMISE], ['--max', '2']);
  expect([run.state, times(run.prompts, 'Add a title')]).toEqual(['done', [1]]);
});

test('a paused loop gets it on resume, with its secret masked', async () => {
  const box = sandbox();
  const key = `ghp_${'a1B2'.repeat(9)}`;
  await runLoop(box, [BLOCKED]);
  expect((await box.cli(['say', `Blue, and use ${key}`])).stdout).toContain('when you run solobot resume');
  expect((await box.cli(['status'])).stdout).toMatch(/Not delivered yet +Blue/);
  expect((await box.json(['say', 'x '.repeat(10_001)])).diagnostics[0].code).toBe('too-long');
  const { prompts } = await resumeLoop(box, ['On it.', FINISH]);
  expect(times(prompts, 'Blue, and use')).toEqual([1, 0]);
  expect(prompts[0]).not.toContain(key);
});

test("it fails with no loop, with a finished one, and for the loop's agent", async () => {
  const box = sandbox();
  const refusal = { code: 2, stderr: expect.stringContaining('solobot resume "text"') };
  expect(await box.cli(['say', 'Hello'])).toMatchObject(refusal);
  const run = await runLoop(box, [{ ...FINISH, sh: `${FINISH.sh}; ${SOLOBOT} say Hello 2> ../refused || true` }]);
  expect(box.read('../refused')).toContain('Only the user may say');
  expect(run).toMatchObject({ state: 'done', iteration: 1, messages: [] });
  expect(await box.cli(['say', 'Hello'])).toMatchObject(refusal);
});
