import { expect, test } from 'vitest';
import { BIN } from '../support/sandbox.ts';
import { call, withAgent } from './support.ts';

const PROMISE = '<promise>TASK_COMPLETE</promise>';
const GUIDE = call('write', { path: 'guide.md', content: 'Done.' });
const RUN = ['run', 'Ship the-export', '--agent', 'builtin'];
const QUESTION = 'May the agent run any shell command';

/** Runs the CLI on a terminal, where the user types `answer`. */
function onTerminal(box, args, answer) {
  const program = ['-c', 'import pty, sys; pty.spawn(sys.argv[1:])', process.execPath, BIN, ...args];
  return box.start('python3', program, { input: `${answer}\n` }).ended;
}

test.each([
  { answer: 'y', flags: [], allowed: true },
  { answer: '', flags: [], allowed: false },
  { answer: 'y', flags: ['--', '--allow', 'webfetch'], allowed: true },
])('it asks about shell access before it starts: %j', async ({ answer, flags, allowed }) => {
  const { box } = await withAgent([call('bash', { command: 'touch made' }), GUIDE, PROMISE]);
  const { stdout } = await onTerminal(box, [...RUN, ...flags], answer);
  expect(stdout).toMatch(new RegExp(`${QUESTION}[\\s\\S]*SoloBot starts a loop`));
  expect(await box.json(['status'])).toMatchObject({ state: 'done' });
  expect(box.exists('made')).toBe(allowed);
});

test.each([
  { flags: ['--', '--allow=bash(touch *)'] },
  { flags: ['--skip-permissions'] },
  { flags: [], settings: { permission: { allow: ['bash(touch *)'] } } },
])('it does not ask when the user has decided: %j', async ({ flags, settings }) => {
  const { box } = await withAgent([call('bash', { command: 'touch made' }), GUIDE, PROMISE], { settings });
  expect((await onTerminal(box, [...RUN, ...flags], 'n')).stdout).not.toContain(QUESTION);
  expect(box.exists('made')).toBe(true);
});
