import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { hook, slash } from '../hosts/claude/built.ts';
import { PROMISE, runLoop, SOLOBOT } from '../support/agent.ts';
import { failing, WIRES, withAgent } from './support.ts';

const PLAN = { '.solobot/planmem/invariants.md': '## Must Not\n- 记录密码。\n- Touch this. `protect: kept.txt`\n' };
const NONE = '{"findings":[]}';
const objection = (problem = 'It logs a password.', file = '登录.js') =>
  JSON.stringify({ findings: [{ invariant: 1, file, line: '1', problem }] });
const judged = (replies, options = {}) =>
  withAgent(replies, { files: PLAN, settings: { guard: { judge: 'scripted' } }, ...options });
const edit = (text, say = 'Working') => ({ write: { '登录.js': `${text}\n` }, say });

test.each(WIRES)("the judge reads each iteration's own diff, and its opinion warns (%s)", async (wire) => {
  const first = `<think>Maybe ${NONE}</think>\n\`\`\`json\n${objection()}\n\`\`\``;
  const { box, requests } = await judged([first, NONE], { wire });
  const steps = [
    edit('log(password)'),
    '<decision>No edit</decision>',
    { write: { 'b.js': 'second\n' }, say: PROMISE },
  ];
  const { prompts, ...status } = await runLoop(box, steps);
  expect(status).toMatchObject({ state: 'done', driftWarnings: 1 });
  expect(requests.map(({ tools }) => tools)).toEqual([[], []]);
  expect(requests[0].all).toMatch(/Do the task.*1\. Must Not: 记录密码。.*\+\+\+ 登录\.js.*\+log\(password\)/s);
  expect(requests[0].all).not.toContain('Touch this');
  expect(requests[1].all).toContain('+second');
  expect(requests[1].all).not.toContain('log(password)');
  expect(prompts[1]).toContain(
    "[judge] 登录.js:1: A model's opinion (scripted): It logs a password.\n  Rule: Must Not: 记录密码。",
  );
  expect(prompts[2]).not.toContain('[judge]');
  expect((await box.cli(['report'])).stdout).toContain('It logs a password.');
});

test('objections neither brake nor refuse a promise, and approval accepts none', async () => {
  const harsh = await judged(Array(4).fill(objection()));
  const steps = [edit(1), edit(2), edit(3), edit(4, PROMISE)];
  expect(await runLoop(harsh.box, steps)).toMatchObject({ state: 'done', iteration: 4, driftWarnings: 4 });
  const kind = await judged([`${PROMISE} ${NONE}`]);
  expect(await runLoop(kind.box, [edit(1, PROMISE)], ['--max', '1', '--verify', 'false'])).toMatchObject({
    state: 'exhausted',
    driftWarnings: 0,
  });
  expect(kind.requests).toHaveLength(1);
});

test.each([
  ['scripted', failing(401), 'answered 401'],
  ['scripted', 'Looks fine to me.', 'not the JSON'],
  ['--missing', NONE, 'There is no model "--missing"'],
])('a judge that cannot be heard is reported once, and the loop goes on: %s, %j', async (judge, reply, cause) => {
  const { box } = await judged([reply, reply], { settings: { guard: { judge } } });
  const { prompts, ...status } = await runLoop(box, [edit(1), 'Thinking', edit(2, PROMISE)]);
  expect(status).toMatchObject({ state: 'done', driftWarnings: 1 });
  expect(prompts[1]).toContain(cause);
});

test('a large file does not crowd out a small edit, and keys are not sent', async () => {
  const { box, requests } = await judged([NONE], { entry: { contextLength: 8000 } });
  const write = {
    'a.lock': 'filler\n'.repeat(50_000),
    '.env': 'DB=hunter2\n',
    'z.js': 'small("sk-0123456789abcdefghijklmn")\n',
  };
  await runLoop(box, [{ write, say: PROMISE }]);
  expect(requests[0].all).toMatch(/\[…\].*\+small\("\*{4}"\).*Not shown: 1 more file/s);
  expect(requests[0].all).not.toContain('hunter2');
  expect(requests[0].all.length).toBeLessThan(8000);
});

test("a project's judge needs trust", async () => {
  const { box, requests } = await withAgent([], {
    files: { '.solobot/settings.json': { guard: { judge: 'scripted' } } },
  });
  expect((await runLoop(box, [edit(1, PROMISE)])).exit).toBe(2);
  expect(requests).toEqual([]);
});

test('the plugin starts the installed solobot, and says so when there is none', async () => {
  const { box } = await judged([objection('Off course.', '/etc/elsewhere')]);
  const git = dirname(execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }));
  const env = { PATH: `${box.path('~/bin')}:${git}` };
  const stopAfter = (text) => {
    box.write(edit(text).write);
    return hook(box, 'Stop', { last_assistant_message: 'Working' }, { env });
  };
  await slash(box, 'solobot', 'Tidy up');
  expect((await stopAfter(1)).systemMessage).toContain('It needs the solobot command');

  box.write({ '~/bin/solobot': `#!/bin/sh\nexec ${SOLOBOT} "$@"\n` });
  chmodSync(box.path('~/bin/solobot'), 0o755);
  expect((await stopAfter(2)).systemMessage).toContain("warning: A model's opinion (scripted): Off course.");
  expect(await box.json(['status'])).toMatchObject({ state: 'running', anchors: 3, findings: [] });
});
