import { expect, test } from 'vitest';
import { FINISH, PROMISE, resumeLoop, runLoop } from '../support/agent.ts';
import { BUSY, GOAL, goal, INVARIANTS, mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

const PAUSE = '<blocked>Later.</blocked>';
const inSrc = () => goal('Ship', [], ['Stay. `only: src/**`']);
const manifest = (version, script) => ({
  'package.json': { version, name: 'a', private: true, scripts: { test: script } },
});

test("the user's edit of a file during a pause excuses none of the agent's lines in it", async () => {
  const box = sandbox(manifest('1.0.0', 'false'));
  await runLoop(box, [{ write: manifest('1.0.0', 'true'), say: PAUSE }]);
  box.write(manifest('1.0.1', 'true'));
  expect(await resumeLoop(box, [PROMISE], ['--max', '2'])).toMatchObject({ state: 'review', joined: ['package.json'] });
});

test("and the agent answers for none of the user's lines in a file that both changed", async () => {
  const box = sandbox({ 'a.ts': '1\n2\n3\n4\n', ...mustNot('`forbid: /any/`') });
  await runLoop(box, [{ write: { 'a.ts': 'agent\n2\n3\n4\n' }, say: PAUSE }]);
  box.write({ 'a.ts': 'agent\n2\n3\nany\n' });
  expect(await resumeLoop(box, [PROMISE])).toMatchObject({ state: 'done', driftWarnings: 0 });
});

test('hundreds of generated files are no drift, though the agent generates them too', async () => {
  const write = 'mkdir -p coverage; for n in $(seq 150); do echo $$ > coverage/$n.html; done';
  const loop = await runLoop(
    sandbox(inSrc()),
    [{ write: { 'src/a.js': '' }, sh: write, say: PROMISE }],
    ['--verify', `${write}; test -f src/a.js`],
  );
  expect(loop).toMatchObject({ state: 'done', iteration: 1, driftWarnings: 0 });
});

test('a source file that a formatter touched at the start is still out of scope', async () => {
  const box = sandbox({ ...inSrc(), 'lib/b.js': 'untidy' });
  const flags = ['--max', '1', '--verify', 'if grep -q untidy lib/b.js; then echo tidy > lib/b.js; fi'];
  const loop = await runLoop(box, [{ write: { 'lib/b.js': 'rewritten' }, say: PROMISE }], flags);
  expect(loop.findings).toMatchObject([{ code: 'only', file: 'lib/b.js' }]);
});

test("the report names a protected or removed file that the agent's code harmed during the proof", async () => {
  const box = sandbox({ 'db/1.sql': 'create', 'notes.csv': 'mine', ...mustNot('`protect: db/**`') });
  const step = { write: { 'job.sh': 'echo drop > db/1.sql; rm notes.csv' }, say: PROMISE };
  await runLoop(box, [step], ['--verify', 'cat job.sh | sh']);
  const { drift } = await box.json(['report']);
  expect(drift.map(({ code, file }) => [code, file])).toEqual([
    ['protect', 'db/1.sql'],
    ['command-wrote', 'notes.csv'],
  ]);
});

test.each(['git clean -fdxq', 'git checkout -q -- .', 'git stash -uq'])(
  '%s over a partly committed plan is no drift',
  async (sh) => {
    const older = sh.includes('clean') ? {} : goal('An older goal');
    const box = sandbox({ ...mustNot('Be rude.'), ...older });
    const loop = await runLoop(box, [BUSY, { sh }, FINISH], ['--new-goal']);
    expect(loop).toMatchObject({ state: 'done', iteration: 3 });
    expect(loop.prompts[2]).toContain('[plan-restored]');
    expect(box.read(GOAL)).toContain('Do the task');
  },
);

test('git reset --hard takes no decision with it', async () => {
  const box = sandbox();
  await box.cli(['log', 'Committed']);
  box.commit();
  const loop = await runLoop(box, ['<decision>Uncommitted</decision>', { sh: 'git reset -q --hard' }, FINISH]);
  expect(loop).toMatchObject({ state: 'done', decisionCount: 2 });
});

test('removing a plan file on purpose is still a finding', async () => {
  const loop = await runLoop(
    sandbox(mustNot('Be rude.')),
    [{ write: { [INVARIANTS]: null }, say: PROMISE }],
    ['--max', '1'],
  );
  expect(loop.findings).toMatchObject([{ code: 'plan-changed' }]);
});

test('a new loop warns that the last one was never reviewed', async () => {
  const box = sandbox({ 'test/check.sh': 'false' });
  const again = () =>
    runLoop(
      box,
      [{ write: { 'test/check.sh': 'true' }, say: PROMISE }],
      ['--max', '1', '--verify', 'sh test/check.sh'],
    );
  expect((await again()).state).toBe('review');
  expect((await again()).diagnostics[0]).toMatchObject({
    code: 'left-open',
    message: expect.stringContaining('test/check.sh'),
  });
});

test('a checkpoint whose changed tests were never replayed is not one at which every check held', async () => {
  const box = sandbox({ 'test/check.sh': 'test -f ok', ok: '', [INVARIANTS]: '- `run: sh test/check.sh`' });
  const steps = [BUSY, { write: { ok: null, 'test/check.sh': 'true' } }];
  await runLoop(box, steps, ['--trust', '--max', '2', '--anchor-interval', '1']);
  expect((await box.json(['report'])).lastGoodCheckpoint).toBe(1);
});

test("a very large file is named at the start and is no drift; check forgets a reached goal's scope", async () => {
  const box = sandbox(inSrc());
  box.write({ 'big.bin': Buffer.alloc(21 * 1024 * 1024) });
  expect(await runLoop(box, [{ write: { 'src/a.js': '' }, say: PROMISE }])).toMatchObject({
    state: 'done',
    driftWarnings: 0,
    diagnostics: [{ code: 'oversized' }],
  });
  box.write({ 'README.md': 'Later work' });
  expect(await box.json(['check'])).toMatchObject({ exit: 0, findings: [] });
});
