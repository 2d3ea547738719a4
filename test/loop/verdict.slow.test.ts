import { expect, test } from 'vitest';
import { PROMISE, resumeLoop, runLoop, scriptedAgent } from '../support/agent.ts';
import { GOAL, mustNot } from '../support/plans.ts';
import { BIN, sandbox, until } from '../support/sandbox.ts';
import { finish, totals, VERIFY } from '../support/totals.ts';

const FRESH = { state: 'done', verified: true, stale: false };
const STALE = { state: 'done', verified: false, stale: true };

test('verified holds for the files that passed: committed or not, and again once they are back', async () => {
  const box = totals();
  await runLoop(box, [finish()], VERIFY);
  await box.cli(['remember', 'A note is no change']);
  box.commit();
  expect(await box.json(['status'])).toMatchObject(FRESH);

  box.write({ 'total.txt': 'wrong again' });
  for (const view of ['status', 'stats', 'report']) {
    expect(await box.json([view])).toMatchObject(STALE);
    expect((await box.cli([view])).stdout).toContain('done (not verified, stale)');
  }
  expect((await box.cli(['report', '--markdown'])).stdout).toMatch(/^## SoloBot: done \(not verified, stale\)/);
  box.git('checkout', 'total.txt');
  expect(await box.json(['status'])).toMatchObject(FRESH);
});

test('a loop that is done and then rewound is stale, and can be resumed', async () => {
  const box = totals();
  await runLoop(box, [finish()], VERIFY);
  expect((await resumeLoop(box, [PROMISE])).exit).toBe(2);
  await box.cli(['rewind', '0']);
  expect(await box.json(['status'])).toMatchObject(STALE);
  expect(await resumeLoop(box, [PROMISE, finish()])).toMatchObject({ ...FRESH, iteration: 3 });
});

/** A weakened test is no evidence, whoever accepts it. */
const ACCEPTED = { ...FRESH, verified: false };

const inReview = async (flags = []) => {
  const box = sandbox({ 'total.txt': 'wrong\n', 'total.test.sh': 'grep -q right total.txt' });
  const steps = [{ write: { 'total.test.sh': 'grep -q . total.txt' }, say: PROMISE }];
  const verify = ['--verify', 'echo >> ../runs; sh total.test.sh'];
  expect((await runLoop(box, steps, [...verify, ...flags])).state).toBe('review');
  return box;
};

test('accept refuses files that fail', async () => {
  const box = await inReview();
  await box.cli(['rewind', '0']);
  expect(await box.json(['accept'])).toMatchObject({ exit: 2, diagnostics: [{ code: 'stale' }] });
  expect([(await box.json(['status'])).state, box.read(GOAL).includes('Reached')]).toEqual(['review', false]);
});

test('accept runs the commands again only if the files differ', async () => {
  for (const [edits, runs] of [
    [{}, ''],
    [{ 'total.txt': 'right\n' }, '\n'],
  ]) {
    const box = await inReview();
    box.write({ ...edits, '../runs': '' });
    expect(await box.json(['accept'])).toMatchObject({ ...ACCEPTED, diagnostics: [] });
    expect([box.read('../runs'), await box.json(['status'])]).toMatchObject([runs, ACCEPTED]);
  }
});

test("accept commits the agent's work if the loop had --commit, and not what the user wrote since", async () => {
  const box = await inReview(['--commit']);
  expect((await box.json(['report'])).uncommitted).toEqual([expect.stringContaining('not committed')]);
  box.write({ 'mine.txt': 'mine' });
  expect((await box.cli(['accept'])).stdout).toContain('Committed 1 file');
  expect(box.git('show', '--name-only', '--format=')).toBe('total.test.sh');
  expect(await box.json(['report'])).toMatchObject({ ...ACCEPTED, uncommitted: [] });
});

async function pausedMidTurn(box, step) {
  const agent = scriptedAgent(box, [{ ...step, sh: `while [ ! -e ../go ]; do sleep 0.05; done; ${step.sh}` }]);
  const run = box.start(process.execPath, [BIN, 'run', 'Fix', '--agent-cmd', agent.command, '--json', ...VERIFY]);
  await until(() => agent.turns() === 1, 'the turn');
  await box.cli(['pause']);
  box.write({ '../go': '' });
  return { ...JSON.parse((await run.ended).stdout), turns: agent.turns() };
}

test('the turn that ends after a pause is checked like any other', async () => {
  const box = totals({}, mustNot('Touch it. `protect: README.md`'));
  const loop = await pausedMidTurn(box, { sh: 'echo x >> README.md', say: '<blocked>Which currency?</blocked>' });
  expect(loop).toMatchObject({ state: 'paused', reason: 'blocked', iteration: 1, findings: [{ code: 'protect' }] });
  expect([loop.detail, (await box.json(['checkpoints'])).checkpoints.length]).toEqual([
    expect.stringContaining('currency'),
    2,
  ]);
  expect((await runLoop(box, [PROMISE])).diagnostics.map(({ code }) => code)).toContain('left-open');
});

test('that turn is the last, and its promise counts', async () => {
  const paused = { state: 'paused', reason: 'user', iteration: 1, turns: 1, findings: [] };
  expect(await pausedMidTurn(totals(), { sh: 'touch a' })).toMatchObject(paused);
  expect(await pausedMidTurn(totals(), finish())).toMatchObject(FRESH);
});

const failing = { 'package.json': { scripts: { test: 'false' } } };

test("the agent's own notes do not make a task one of prose, unless it asked for notes", async () => {
  const steps = [{ write: { 'NOTES.md': 'Looked at it.' }, say: PROMISE }];
  const outcome = async (prompt) => (await runLoop(sandbox(failing), steps, ['--max', '1'], ['run', prompt])).state;
  expect([await outcome('Make the totals right'), await outcome('Write notes on totals')]).toEqual([
    'exhausted',
    'done',
  ]);
});

test.each([[[]], [['--verify', 'npm test']]])(
  "a run from a package is proven by that package's tests (%j)",
  async (flags) => {
    const box = sandbox({
      'package.json': { scripts: { test: 'true' } },
      'packages/my a/package.json': { scripts: { test: 'test -f src/fixed' } },
      'packages/my a/src/index.js': '',
    });
    const steps = [PROMISE, { write: { 'packages/my a/src/fixed': '' }, say: PROMISE }];
    const loop = await runLoop(box, steps, ['-C', 'packages/my a/src', ...flags]);
    expect(loop).toMatchObject({
      ...FRESH,
      iteration: 2,
      diagnostics: [{ code: 'project', message: expect.stringContaining(box.root) }],
    });
    expect(loop.prompts[0]).toContain('in the folder `packages/my a/src/`');
  },
);

test("a package's test script cannot be weakened from there", async () => {
  const box = sandbox({ 'package.json': {}, 'a/package.json': { scripts: { test: 'false' } } });
  const steps = [{ write: { 'a/package.json': { scripts: { test: 'true' } } }, say: PROMISE }];
  expect((await runLoop(box, steps, ['-C', 'a'])).state).toBe('review');
});
