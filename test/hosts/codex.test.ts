import { expect, test } from 'vitest';
import { mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';
import { driver, patch, trustHooks } from './support/codex.ts';
import { call, inTurn } from './support/model.ts';
import { finish, status } from './support/project.ts';

const { converse, shell } = driver;
const run = (args) => ({ command: 'run', args });

test('installed twice, a loop counts once and guards a patch in the shell', async () => {
  const box = sandbox({ ...mustNot('Touch migrations. `protect: db/**`'), 'db/1.sql': 'create' });
  await box.cli(['install', 'codex', '--scope', 'workspace']);
  const heredoc = "apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: db/1.sql\n*** End Patch\nEOF";
  const script = inTurn('Step one.', shell(heredoc), finish(box));
  const { requests } = await converse(box, run('Work'), script);
  expect(requests).toHaveLength(3);
  expect(requests[2].fresh).toMatch(/refused this edit[\s\S]*Touch migrations/);
  expect(box.exists('db/1.sql')).toBe(true);
  expect(await status(box)).toMatchObject({ state: 'done', iteration: 2 });
});

test('a continuation of over 10,000 bytes reaches the model whole', async () => {
  const task = '导出的报表必须与屏幕一致。'.repeat(400);
  const box = sandbox();
  const { requests } = await converse(box, run(task), inTurn('Step one.', shell('pwd'), finish(box)));
  expect(`${requests[1].fresh}${requests[2].fresh}`.match(/导|致/g)).toHaveLength(800);
});

test.each(['user', 'workspace'])(
  'in the %s scope, the model and doctor tell of untrusted hooks until they are trusted',
  async (scope) => {
    const box = sandbox({}, { name: 'my 项目' });
    const problems = async () => (await box.json(['doctor'])).findings.map(({ code }) => code);
    const { requests } = await converse(box, run('Work'), () => 'ok', { scope, trust: [] });
    expect(requests[0].fresh).toContain("Open /hooks and trust SoloBot's hooks");
    expect([(await status(box)).state, await problems()]).toEqual(['idle', ['hooks-untrusted']]);

    await trustHooks(box);
    await converse(box, run('Work'), finish(box), { scope, trust: [] });
    expect([(await status(box)).state, await problems()]).toEqual(['done', []]);
  },
);

test('a resumed session still holds the memory, once', async () => {
  const box = sandbox({ 'SOLOBOT.md': 'tabs-everywhere' });
  await converse(box, 'First-prompt', () => 'Hi.');
  const { requests } = await converse(box, 'Second-prompt', () => 'Hi.', { args: ['resume', '--last'] });
  expect(requests[0].all.match(/First-prompt|tabs-everywhere|Second-prompt/g)).toEqual([
    'tabs-everywhere',
    'First-prompt',
    'Second-prompt',
  ]);
});

test("the client's plan and SoloBot's tool keep one task list", async () => {
  const box = sandbox();
  const plan = call('update_plan', { plan: [{ step: 'Through the client', status: 'in_progress' }] });
  const script = inTurn(driver.own('todo', { task: 'Through the server' }), plan, driver.own('todo', {}));
  const { requests } = await converse(box, 'Plan', script);
  expect(requests[3].fresh).toMatch(/Through the server[\s\S]*Through the client/);
});

test('a model that calls its tools from JavaScript is guarded too', async () => {
  const box = sandbox({ ...mustNot('Touch migrations. `protect: db/**`'), 'db/1.sql': 'create' });
  const code = `await tools.apply_patch(${JSON.stringify(patch('*** Delete File: db/1.sql').input)});`;
  const { requests } = await converse(box, run('Work'), inTurn(call('exec', code), finish(box)), {
    args: ['--model', 'gpt-6.3-astra'],
  });
  expect(requests[1].fresh).toMatch(/refused this edit[\s\S]*Touch migrations/);
  expect(box.exists('db/1.sql')).toBe(true);
  expect(await status(box)).toMatchObject({ state: 'done' });
});
