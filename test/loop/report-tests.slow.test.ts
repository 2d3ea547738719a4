import { expect, test } from 'vitest';
import { PROMISE, resumeLoop, runLoop, scriptedAgent } from '../support/agent.ts';
import { cart, NODE_TEST, source, testFile } from '../support/cart.ts';
import { finish, totals, VERIFY } from '../support/totals.ts';

const TAX = 'assert.equal(cart.tax, 2)';
const OLD = { rounds: "assert.ok(cart.rounds, 'no rounding')", ships: "assert.ok(cart.ships, 'no shipping')" };
const addTax = (tests, say = PROMISE) => ({
  write: { ...source({ total: 1, tax: 2 }), 'test/tax.test.js': testFile(tests) },
  say,
});
const watch = async (box, steps, flags) =>
  (await box.cli(['run', 'Add tax', '--agent-cmd', scriptedAgent(box, steps).command, ...flags])).stderr;
const shown = async (box, ...args) => (await box.cli(args)).stdout;

test('the notice and the report lead with the evidence, which is marked once files change', async () => {
  const box = cart();
  const said = await watch(box, [addTax({ taxes: TAX, 'taxes too': TAX, idle: 'assert.ok(cart.total)' })], NODE_TEST);
  expect(said).toContain('passed on the untouched tree: 1 test passed');
  expect(said).not.toContain('--allow-failing');
  expect(said).toMatch(/4 tests passed[\s\S]*these 2 tests fail without the change and pass with it:\n +`taxes`/);
  expect(await box.json(['report'])).toMatchObject({
    evidence: [{ test: 'taxes', file: 'test/tax.test.js', stale: false }, { test: 'taxes too' }],
    failing: [],
    notEvidence: [{ test: 'idle', why: 'passes-without-change' }],
    whyNotVerified: null,
  });
  const text = await shown(box, 'report');
  expect(text.split('\n\n')[1]).toMatch(/^Evidence: these 2 tests fail without the change and pass with it\n/);
  expect(text).not.toContain('as a whole');
  expect(/^### .*/m.exec(await shown(box, 'report', '--markdown'))[0]).toContain('these 2 tests fail without');

  box.write(source({ total: 3 }));
  expect((await box.json(['report'])).evidence).toMatchObject([{ stale: true }, { stale: true }]);
  expect(await shown(box, 'report')).toContain('pass with it (STALE');
});

test('new, old and waived failures are told apart, each with its message and place', async () => {
  const box = cart(OLD);
  const steps = [{ write: source({ total: 2 }), say: PROMISE }];
  const said = await watch(box, steps, [...NODE_TEST, '--max', '1', '--allow-failing', 'ships']);
  expect(said).toMatch(/untouched tree: 1 test passed, 2 failed\n.*unless --allow-failing names them/);
  expect((await box.json(['report'])).failing).toMatchObject([
    { test: 'totals', old: false, waived: false, place: 'test/cart.test.js:2' },
    { test: 'rounds', old: true, waived: false },
    { test: 'ships', old: true, waived: true },
  ]);
  expect(await shown(box, 'report')).toMatch(
    /New failures\n +`totals` in `test\/cart.test.js:2`\n.*2 == 1[\s\S]*start too\n +`rounds`.*\n.*no rounding[\s\S]*waives\n +`ships`/,
  );
});

test('the advice for old failures works, and leaves a good checkpoint', async () => {
  const box = cart(OLD);
  const step = addTax({ taxes: TAX }, `<decision>The others are not my task.</decision>${PROMISE}`);
  expect(await runLoop(box, [step], NODE_TEST)).toMatchObject({ state: 'review', reason: 'old-failures' });
  expect(await shown(box, 'status')).toContain('resume --allow-failing');
  expect(await resumeLoop(box, [PROMISE], ['--allow-failing'])).toMatchObject({ state: 'done', verified: true });
  expect((await box.json(['report'])).lastGoodCheckpoint).toBe(2);
});

test('flaky tests, and those that no longer run, are named', async () => {
  const box = cart({ lost: 'assert.ok(cart)' });
  const tried = JSON.stringify(`${box.base}/tried`);
  const shaky = `const again = fs.existsSync(${tried}); fs.writeFileSync(${tried}, ''); assert.ok(again)`;
  const write = { 'test/cart.test.js': testFile({ totals: 'assert.equal(cart.total, 1)', shaky }) };
  const said = await watch(box, [{ write, say: PROMISE }], [...NODE_TEST, '--max', '1']);
  expect(said).toContain('flaky, so no evidence: `shaky`');
  expect(await box.json(['report'])).toMatchObject({ flaky: [{ test: 'shaky' }], missing: [{ test: 'lost' }] });
  expect(await shown(box, 'report')).toMatch(/no longer run\n +`lost`[\s\S]*second try\n +`shaky`/);
});

test('a command with no result for each test is the one result', async () => {
  const box = totals();
  await runLoop(box, [finish()], VERIFY);
  expect(await shown(box, 'report')).toMatch(
    /this command fails without the change[\s\S]*as a whole is the one result/,
  );
});

test.each([
  ['prose', { 'README.md': 'Words.\n' }, 'only prose changed'],
  ['no-evidence', source({ total: 1, spare: 0 }), 'no test was seen to fail'],
])('done without %s says why it is not verified', async (whyNotVerified, write, words) => {
  const box = cart();
  await runLoop(
    box,
    [{ write, say: `<decision>A tidy-up.</decision>${PROMISE}` }, `<decision>As I said.</decision>${PROMISE}`],
    NODE_TEST,
  );
  expect(await box.json(['report'])).toMatchObject({ state: 'done', verified: false, whyNotVerified });
  expect(await shown(box, 'report')).toContain(words);
});

test("a test's name stays text", async () => {
  const box = cart();
  const said = await watch(box, [addTax({ '` <img src=x> @all\n# Big \u001b[2J': TAX })], NODE_TEST);
  const markdown = await shown(box, 'report', '--markdown');
  expect(markdown).toMatch(/^- `` ` <img src=x> @all.*# Big.* `` in `test\/tax.test.js`$/m);
  expect(said + markdown + (await shown(box, 'report'))).not.toContain('\u001b');
});

test('why the scratch copy could not be used is in the terminal, status, the report and their JSON', async () => {
  const box = cart();
  box.write({ '../root': box.root });
  const inProject = `assert.ok(process.cwd() === fs.readFileSync(${JSON.stringify(`${box.base}/root`)}, 'utf8'), 'wrong ' + 'folder')`;
  const said = await watch(box, [addTax({ taxes: `${inProject}; ${TAX}` })], [...NODE_TEST, '--max', '1']);
  const screens = [said, await shown(box, 'status'), await shown(box, 'report')];
  const documents = [await box.json(['status']), await box.json(['report'])];
  for (const text of [...screens, ...documents.map(({ scratchProblem }) => scratchProblem)]) {
    expect(text).toContain('wrong folder');
  }
});
