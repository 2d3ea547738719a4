import { expect, test } from 'vitest';
import { PROMISE } from '../../support/agent.ts';
import { mustNot } from '../../support/plans.ts';
import { sandbox } from '../../support/sandbox.ts';

async function hook(box, event, fields = {}) {
  const input = JSON.stringify({ event, session: 'ses_1', ...fields });
  return JSON.parse((await box.cli(['hook', 'opencode'], { input })).stdout);
}

async function looping(files) {
  const box = sandbox(files);
  expect((await hook(box, 'command', { command: 'solobot', args: 'Tidy-up' })).continue).toContain('Tidy-up');
  return box;
}

const idle = (box, info, ...parts) => hook(box, 'idle', { last: { info, parts } });
const promise = { type: 'text', text: PROMISE };

test('only an agent that stopped by itself ends an iteration, and its reasoning makes no promise', async () => {
  const box = await looping();
  const others = [
    { finish: 'stop', error: { name: 'MessageAbortedError' } },
    { finish: 'tool-calls' },
    { finish: 'stop', summary: true },
    {},
  ];
  for (const info of others) expect(Object.keys(await idle(box, info, promise))).toEqual(['notice']);
  expect(await idle(box, { finish: 'stop' }, { ...promise, type: 'reasoning' })).toHaveProperty('continue');
  box.write({ 'guide.md': 'Done.\n' });
  await idle(box, { finish: 'stop' }, promise, { type: 'text', text: 'Bye.' });
  expect(await box.json(['status'])).toMatchObject({ state: 'done', iteration: 2 });
});

test('an edit is judged by its result, and a shell command by its own folder', async () => {
  const box = await looping({
    ...mustNot('Use any. `forbid: /: any/`'),
    'src/a.ts': 'let a: number;\n',
    '.solobot/rules/src.md': '---\npaths: "src/**"\n---\nsource-rule',
  });
  const shell = await hook(box, 'tool', { tool: 'bash', input: { command: 'cat a.ts', workdir: 'src' } });
  expect(shell.context).toContain('source-rule');
  await hook(box, 'tools-done', { calls: 1 });
  const edit = (newString) =>
    hook(box, 'tool', { tool: 'edit', input: { filePath: 'src/a.ts', oldString: 'number', newString } });
  expect((await edit('any')).deny).toContain('Use any.');
  expect(await edit('string')).toEqual({});
});

test.each(['', '{"event":"tool"}'])('the input %j gets a notice, and holds nothing up', async (input) => {
  const { code, stdout } = await sandbox().cli(['hook', 'opencode'], { input });
  expect([code, JSON.parse(stdout)]).toEqual([0, { notice: expect.stringContaining('solobot install opencode') }]);
});

test('doctor reports a plugin that has never run', async () => {
  const box = sandbox({ 'SOLOBOT.md': 'Use tabs.' });
  const silent = async () => (await box.cli(['doctor'])).stdout.includes('installed in OpenCode');
  await box.cli(['install', 'opencode']);
  expect(await silent()).toBe(true);
  await hook(box, 'start', { reason: 'new' });
  expect(await silent()).toBe(false);
});
