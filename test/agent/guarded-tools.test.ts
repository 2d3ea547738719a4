import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { mustNot } from '../support/plans.ts';
import { BIN } from '../support/sandbox.ts';
import { call, saying, withAgent } from './support.ts';

test("in a loop, the engine refuses a change that breaks an invariant, and the user's commands in the shell", async () => {
  const files = {
    ...mustNot('Touch migrations. `protect: db/**`', 'Log. `forbid: /console\\.log/ in src/**`'),
    ...{ 'db/1.sql': 'old', 'src/a.js': 'one();\r\n' },
  };
  const calls = [
    call('write', { path: 'db/1.sql', content: 'new' }),
    call('write', { path: 'link', content: 'new' }),
    call('edit', { path: 'src/a.js', old_string: 'one', new_string: 'console.log' }),
    call('edit', { path: 'src/a.js', old_string: 'one', new_string: 'two' }),
    call('bash', { command: `node '${BIN}' trust` }),
  ];
  const { box, requests } = await withAgent([calls], { files, settings: { permission: { allow: ['bash'] } } });
  symlinkSync('db/1.sql', box.path('link'));
  await box.cli(['run', 'Tidy up', '--agent', 'builtin', '--max', '1']);
  const told = requests[1].body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
  expect(told).toEqual(
    saying(/Touch migrations/, /Touch migrations/, /Log\./, 'Changed src/a.js.', /Only the user may trust/),
  );
  expect(['db/1.sql', 'src/a.js'].map(box.read)).toEqual(['old', 'two();\r\n']);
});
