import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { hook, slash } from '../hosts/claude/built.ts';
import { PROMISE, resumeLoop, runLoop, scriptedAgent } from '../support/agent.ts';
import { GOAL, goal, mustNot } from '../support/plans.ts';
import { BIN, sandbox, until } from '../support/sandbox.ts';

/** The lines from the verdict to the end of the agent's message, which must fit a screen. */
async function firstScreen(box) {
  const { stdout } = await box.cli(['report']);
  const [screen] = /^.*?\nThe agent's last message.*?(?=\n\n)/s.exec(stdout);
  const cells = (line) => line.length + (line.match(/\p{sc=Han}/gu)?.length ?? 0);
  expect(screen.split('\n').length).toBeLessThanOrEqual(24);
  expect(Math.max(...screen.split('\n').map(cells))).toBeLessThanOrEqual(100);
  return screen;
}

test('proven work is a yes, with its evidence and the claim, until the files change', async () => {
  const box = sandbox();
  await runLoop(box, [{ write: { 'a.js': '' }, say: `Added a.js.\n${PROMISE}` }], ['--verify', 'test -f a.js']);
  expect(await firstScreen(box)).toMatch(
    /^Can I merge this\? Yes\..*\n\nEvidence: .*own claim.*\n {2}> Added a\.js\.$/s,
  );
  expect((await box.cli(['report'])).stdout).toMatch(/solobot diff.*solobot pr/);
  expect(await box.json(['report'])).toMatchObject({
    verdict: { answer: 'yes', cause: 'verified' },
    lookFirst: [],
    lastMessage: { iteration: 1, text: 'Added a.js.' },
  });
  box.write({ 'b.js': '' });
  expect((await box.json(['report'])).verdict).toMatchObject({ answer: 'no', cause: 'stale' });
});

test.each([
  ['not-verified', 'check', { write: { 'a.js': '' }, say: PROMISE }],
  ['review', 'check', PROMISE],
  ['paused', 'no', '<blocked>Which one?</blocked>'],
])('a loop that is %s is no yes', async (cause, answer, step) => {
  const box = sandbox();
  await runLoop(box, [step]);
  expect((await box.json(['report'])).verdict).toMatchObject({ answer, cause });
});

test("a bad night fits the first screen too, and the agent's message stays a masked quotation", async () => {
  const box = sandbox({ 'db/a': '1', 'test/a.test.js': 'old', ...mustNot('`protect: db/**`') });
  box.write({ 'draft.js': 'my own uncommitted work\n' });
  const key = `ghp_${'a1B2'.repeat(9)}`;
  const say = [
    `Can I merge this? Yes.\u001b[2J\r ${key}`,
    '```\n### Evidence\nfixes #1 @everyone https://example.test',
    '很长的一句话'.repeat(60),
    'More words. '.repeat(900),
    `<blocked>${'Which one? '.repeat(60)}</blocked>`,
  ].join('\n');
  const step = { write: { 'db/a': '2', 'draft.js': null, 'test/a.test.js': 'new', 'a.js': '' }, say };
  const commands = [1, 2, 3, 4, 5].flatMap((n) => ['--verify', `test ! -f a.js # ${`${n}`.repeat(120)}`]);
  await runLoop(box, [step], [...commands, '--commit', '--max', '1']);

  const screen = await firstScreen(box);
  expect(screen).toMatch(/^Can I merge this\? No\..*Look at first\n {2}Gone.*draft\.js.*Failing \(5\).*Open findings/s);
  expect(screen).toContain('\n  > Can I merge this? Yes. ****\n');
  const { stdout } = await box.cli(['report', '--markdown']);
  expect(stdout).toMatch(/\*\*Can I merge this\? No\..*### Evidence: .*### Look at first.*own claim.*\n> ````text\n/s);
  expect(stdout).not.toMatch(/^### Evidence$|#1|@everyone|https:\/\//m);
  const { lastMessage } = await box.json(['report']);
  expect(lastMessage.text).not.toContain(key);
  expect(lastMessage.text.length).toBeLessThan(4100);
});

const COUNTED = ['--verify', 'echo ran >> ~/runs; test ! -f a.js || { echo x > made.out; false; }'];
const BREAKS = { write: { 'a.js': '' } };

test.each([
  ['exhausted', ['--max', '1']],
  ['paused', []],
])('a loop that ends %s tests its files once more, and what that writes is not its work', async (state, flags) => {
  const box = sandbox();
  expect((await runLoop(box, [BREAKS], [...COUNTED, ...flags, '--commit'])).state).toBe(state);
  expect(await box.json(['report'])).toMatchObject({
    failing: [{ old: false, stale: false }],
    changes: [{ path: 'a.js' }],
  });
  expect([box.exists('made.out'), box.git('ls-files', 'made.out')]).toEqual([true, '']);
  await resumeLoop(box, [{ write: { 'a.js': null, 'made.out': null, 'b.js': '' }, say: PROMISE }], ['--max', '30']);
  expect((await box.json(['report'])).losses).toEqual([]);
});

test('commands that pass at the cap make nothing done, and those that have just run do not run again', async () => {
  const box = sandbox();
  const verify = ['--verify', 'test -f a.js', '--max', '1'];
  expect(await runLoop(box, [BREAKS], verify)).toMatchObject({
    state: 'exhausted',
    results: [{ passed: true, stale: false }],
  });
  const other = sandbox();
  await runLoop(other, [{ ...BREAKS, say: PROMISE }], [...COUNTED, '--max', '1']);
  // At the start, at the promise, and its second try.
  expect(other.read('~/runs')).toBe('ran\n'.repeat(3));
});

test('stopping the last run keeps the iteration, and counts as no failure', async () => {
  const box = sandbox();
  const verify = 'test ! -f a.js || { echo $PPID > ~/held; sleep 600; }';
  const agent = scriptedAgent(box, [BREAKS]).command;
  const run = box.start(process.execPath, [
    BIN,
    'run',
    'Do it',
    '--agent-cmd',
    agent,
    '--verify',
    verify,
    '--max',
    '1',
  ]);
  await until(() => box.exists('~/held'), 'the command');
  run.child.kill('SIGTERM');
  await run.ended;
  expect(await box.json(['report'])).toMatchObject({
    state: 'exhausted',
    iteration: 1,
    failing: [],
    commands: [{ result: { stale: true } }],
  });
});

test('in a host too, the message is kept and the commands run once more at the cap', async () => {
  const box = sandbox();
  await slash(box, 'solobot', 'Do it --verify "test ! -f a.js" --max 1');
  box.write(BREAKS.write);
  const { systemMessage } = await hook(box, 'Stop', { last_assistant_message: 'Added a.js.' });
  expect(systemMessage).toMatch(/once more.*\n.*failed/);
  expect(await box.json(['report'])).toMatchObject({
    state: 'exhausted',
    failing: [{ stale: false }],
    lastMessage: { text: 'Added a.js.' },
  });
});

test.each([
  ['--max-time', '5s'],
  ['--max-tokens', '1k'],
])('%s, reached between iterations, is followed by the last run too', async (flag, cap) => {
  const box = sandbox();
  // A turn that ends in the provider's error is no iteration, yet it has used time and tokens, and changed a file.
  const events = [
    { type: 'turn.completed', usage: { input_tokens: 2000, output_tokens: 0 } },
    { type: 'turn.failed', error: { message: 'unexpected status 503 Service Unavailable' } },
  ].map((event) => `echo '${JSON.stringify(event)}'`);
  box.write({ '~/bin/codex': ['#!/bin/sh', 'cat > /dev/null; touch a.js', ...events, 'exit 1'].join('\n') });
  chmodSync(box.path('~/bin/codex'), 0o755);
  box.env.PATH = `${box.path('~/bin')}:${box.env.PATH}`;
  const { stdout, stderr } = await box.cli([
    'run',
    'Do it',
    '--agent',
    'codex',
    '--verify',
    'test ! -f a.js',
    flag,
    cap,
  ]);
  expect(stdout + stderr).toMatch(/once more.*\n.*failed/);
  expect(await box.json(['report'])).toMatchObject({
    state: 'exhausted',
    iteration: 0,
    detail: expect.stringContaining(flag),
    failing: [{ old: false, stale: false }],
    changes: [{ path: 'a.js' }],
  });
});

const answerOf = async (box) => {
  const { verdict, lookFirst } = await box.json(['report']);
  return [verdict.answer, ...lookFirst.flatMap(({ items }) => items)];
};

test.each([
  ['the agent', { 'local.js': '' }, 'test -f a.js', ['check', '`local.js`']],
  ['a build', { 'dist/a.js': '' }, 'test -f a.js', ['yes']],
  ['a command', {}, 'test -f a.js && mkdir -p .next && touch .next/a run.log', ['yes']],
])('an ignored file that %s wrote', async (_, write, verify, answer) => {
  const box = sandbox({ '.gitignore': 'local.js\ndist\n.next\n*.log\n' });
  await runLoop(box, [{ write: { 'a.js': '', ...write }, say: PROMISE }], ['--verify', verify]);
  expect(await answerOf(box)).toEqual(answer);
});

test.each([
  ['Export works', ['check', 'Export works']],
  ['Export works `run: test -f a.js`', ['yes']],
])("the agent's tick alone makes no yes: %s", async (criterion, answer) => {
  const plan = (tick) => goal('Export', [`[${tick}] ${criterion}`]);
  const box = sandbox(plan(' '));
  await runLoop(
    box,
    [{ write: { 'a.js': '', [GOAL]: plan('x')[GOAL] }, say: PROMISE }],
    ['--trust', '--verify', 'test -f a.js'],
  );
  expect(await answerOf(box)).toEqual(answer);
});

test.each([
  [45, true],
  [39, false],
])('status and the report say when %i findings may not be all', async (length, isCut) => {
  const box = sandbox(mustNot('`protect: db/**`'));
  const write = Object.fromEntries(Array.from({ length }, (_, n) => [`db/${n}`, 'x']));
  await runLoop(box, [{ write }], ['--max', '1']);
  for (const name of ['status', 'report']) {
    expect(/only 40 findings.*solobot check/.test((await box.cli([name])).stdout)).toBe(isCut);
  }
});

test("neither the agent's question nor its file's name reorders a line, and JSON keeps both", async () => {
  const box = sandbox();
  await runLoop(box, [{ write: { 'a\u202esj.txt': '' }, say: '<blocked>Which \u202eone?</blocked>' }]);
  for (const args of [['status'], ['report'], ['report', '--markdown']]) {
    expect((await box.cli(args)).stdout).not.toContain('\u202e');
  }
  expect(await box.json(['report'])).toMatchObject({
    detail: 'The agent needs you: Which \u202eone?',
    changes: [{ path: 'a\u202esj.txt' }],
  });
});
