import { describe, expect, test } from 'vitest';
import { FINISH, PROMISE, resumeLoop, runLoop } from '../support/agent.ts';
import { GOAL, goal } from '../support/plans.ts';
import { LOGIN, loginTest, promise, runShop, shop } from '../support/shop.ts';

const FEATURE = { ...LOGIN, ...loginTest() };
const PAUSE = '<blocked>Wait.</blocked>';

/** `goal.md` as the agent leaves it. */
const draft = (criteria, scope = []) => ({
  [GOAL]: [
    '# Current Goal',
    '## Summary',
    'Do the task',
    '## Success Criteria',
    ...criteria,
    '## Scope Boundaries',
    ...scope,
    '',
  ].join('\n'),
});

describe('the request', () => {
  test('comes in the first iteration only, and a loop with no draft is done at once', async () => {
    const loop = await runShop(shop(), [{ write: FEATURE }, PROMISE]);
    expect(loop).toMatchObject({ state: 'done', verified: true, iteration: 2 });
    expect(loop.prompts.map((prompt) => prompt.includes('Write down what was asked'))).toEqual([true, false]);
  });

  test("is not made of the user's own goal, where an added line binds nobody", async () => {
    const box = shop(goal('Ship it'));
    const loop = await runShop(box, [{ ...promise(FEATURE), sh: `echo '- [ ] More' >> ${GOAL}` }]);
    expect(loop).toMatchObject({ state: 'done', iteration: 1 });
    expect(loop.prompts[0]).not.toContain('Write down');
  });
});

describe('a drafted line', () => {
  test("that is met in the same turn costs no iteration, and is shown as the agent's", async () => {
    const box = shop();
    const lines = draft(
      ['- [x] The docs say so.', '- [ ] Ann logs in. `test: logs in`'],
      ['- Stay. `only: auth.js, test/**`'],
    );
    expect(await runShop(box, [promise({ ...lines, ...FEATURE })])).toMatchObject({
      verified: true,
      iteration: 1,
      driftWarnings: 0,
    });
    const { stdout } = await box.cli(['report']);
    expect(stdout).toMatch(
      /Asked +Shown by +Red before\n.*only a tick.*\n +\[x\] Ann logs in\. \(the agent's\) +`logs in` +yes/,
    );
    expect(stdout).toMatch(/Boundaries that the agent drafted\n +Stay\./);
  });

  test('refuses a promise for as long as it is open', async () => {
    const steps = [promise({ ...draft(['- [ ] Logout works.']), ...FEATURE }), promise(draft(['- [x] Logout works.']))];
    const loop = await runShop(shop(), steps);
    expect(loop).toMatchObject({ state: 'done', iteration: 2 });
    expect(loop.prompts[1]).toMatch(/\(drafted by the agent\)\n- \[ \] Logout works.*not ticked/s);
  });

  test("is enforced like the user's", async () => {
    const steps = [
      { write: draft([], ['- Leave the cart. `protect: cart.js`']) },
      { ...promise(FEATURE), sh: 'echo >> cart.js' },
    ];
    expect(await runShop(shop(), steps)).toMatchObject({ state: 'paused', reason: 'drift' });
  });

  test('protects ignored files too', async () => {
    const box = shop({ '.gitignore': 'dist/\n' });
    box.write({ 'dist/a.js': 'built\n' });
    const steps = [
      { write: draft([], ['- Leave the build. `protect: dist/`']) },
      { sh: 'echo more >> guide.md' },
      { sh: 'echo more >> dist/a.js', say: PROMISE },
    ];
    expect(await runLoop(box, steps, ['--max', '3'])).toMatchObject({ state: 'exhausted', driftWarnings: 1 });
  });

  test('never has its command run, not after a resumption with --trust or an amendment either', async () => {
    const box = shop();
    const lines = (box) => draft([`- [${box}] It runs. \`run: touch ../ran\``], ['- Always. `run: touch ../ran`']);
    const first = await runShop(box, [promise({ ...lines(' '), ...FEATURE }), PAUSE]);
    expect(first.prompts[1]).toContain('not ticked');
    box.write({ '.solobot/settings.json': { loop: { anchorInterval: 1 } } });
    await resumeLoop(box, [PAUSE], ['--trust']);
    await box.cli(['amend', '--trust']);
    expect(await resumeLoop(box, [promise(lines('x'))])).toMatchObject({ state: 'done' });
    expect(box.exists('../ran')).toBe(false);
  });

  test("is the agent's still, once the user has put it back", async () => {
    const box = shop();
    const lines = draft(['- [x] It runs. `run: touch ../ran`']);
    await runLoop(box, [{ write: lines }, { ...FINISH, write: draft([]) }]);
    box.write(lines);
    expect(await resumeLoop(box, [FINISH], ['--trust'])).toMatchObject({ state: 'done' });
    expect(box.exists('../ran')).toBe(false);
  });

  const TWO = ['- [x] Login works.', '- [ ] Logout works.'];

  test.each([
    ['removed', [TWO[0]]],
    ['reworded', [TWO[0], '- [x] Logout works, mostly.']],
  ])('that is %s ends in review', async (_, criteria) => {
    const box = shop();
    const loop = await runShop(box, [{ write: draft(TWO) }, promise({ ...draft(criteria), ...FEATURE })]);
    expect(loop).toMatchObject({ exit: 3, state: 'review', reason: 'plan-shrunk', iteration: 2 });
    expect((await box.cli(['report'])).stdout).toMatch(/taken back\n +Logout works\./);
  });

  test('may be put back, gain a check, or be joined by others', async () => {
    const more = draft(['- [ ] Login works. `test: logs in`', '- [x] Logout works.', '- [x] It is fast.']);
    const loop = await runShop(shop(), [
      { write: draft(TWO) },
      { write: draft([TWO[0]]) },
      promise({ ...more, ...FEATURE }),
    ]);
    expect(loop).toMatchObject({ state: 'done', verified: true, iteration: 3 });
    expect(loop.prompts[2]).toContain('[plan-shrunk]');
  });

  test('with a mistyped check may be corrected', async () => {
    const steps = [
      { write: draft([], ['- Stay. `protct: cart.js`']) },
      { ...FINISH, write: draft([], ['- Stay. `protect: cart.js`']) },
    ];
    expect(await runShop(shop(), steps)).toMatchObject({ state: 'done', iteration: 2 });
  });

  test('outlasts a git clean', async () => {
    const loop = await runShop(
      shop(),
      [{ write: draft(TWO) }, { sh: 'git clean -fdq' }, promise(FEATURE)],
      ['--max', '3'],
    );
    expect(loop.state).toBe('exhausted');
  });

  test('goes back with a rewind, tick and all, and returns with its undo', async () => {
    const box = shop();
    const criteria = async () => (await box.json(['report'])).criteria;
    await runLoop(box, [{ write: { ...draft([TWO[0]]), ...LOGIN }, say: PAUSE }]);
    await box.cli(['rewind', '0']);
    expect(box.read(GOAL)).not.toContain('Login works');
    expect(await criteria()).toEqual([]);
    await box.cli(['rewind', 'undo']);
    expect(await criteria()).toMatchObject([{ drafted: true, met: true }]);
    await box.cli(['rewind', '0']);
    expect(await resumeLoop(box, [FINISH])).toMatchObject({ state: 'done', driftWarnings: 0 });
  });

  test('gives way to a further request, if it is an `only`', async () => {
    const box = shop();
    const scope = ['- Stay.\n  `only: guide.md`', '- Leave the cart. `protect: cart.js`'];
    await runLoop(box, [{ ...FINISH, write: draft([], scope) }]);
    const loop = await runLoop(box, [promise({ 'faq.md': 'Why?\n' })], [], ['resume', 'Now also write faq.md']);
    expect(loop).toMatchObject({ state: 'done', iteration: 2, driftWarnings: 0 });
    expect(box.read(GOAL)).toContain(`Boundaries\n${scope[1]}`);
  });

  test('gives way with the ban that it repeats', async () => {
    const box = shop();
    const scope = ['- Leave the tests. `protect: test/**`', '- Leave the cart. `protect: cart.js`'];
    await runLoop(box, [{ write: draft([], scope), say: PAUSE }], ['--protect', 'test/']);
    await box.cli(['amend', '--drop', 'test/']);
    const loop = await resumeLoop(box, [{ write: { 'test/notes.txt': 'x\n' }, say: PAUSE }]);
    expect(loop).toMatchObject({ reason: 'blocked', driftWarnings: 0, diagnostics: [] });
    expect(box.read(GOAL)).toContain(`Boundaries\n${scope[1]}`);
  });

  test('may be removed by the user during a pause, and binds no later loop', async () => {
    const box = shop();
    await runShop(box, [{ write: draft(TWO), say: PAUSE }]);
    expect(await runShop(box, [FINISH])).toMatchObject({ state: 'done', iteration: 1 });
    await runShop(box, [{ write: draft(TWO), say: PAUSE }]);
    box.write(draft([TWO[0]]));
    expect(await resumeLoop(box, [promise(FEATURE)])).toMatchObject({ state: 'done' });
  });
});

describe('`test: NAME`', () => {
  const named = (box) =>
    goal('Ship it', [`[${box}] Ann logs in. \`test: logs in\``, '[ ] Sums | totals hold. `test: adds`']);

  test('needs no tick, and the report says which test was red', async () => {
    const box = shop(named(' '));
    expect(await runShop(box, [promise(FEATURE)])).toMatchObject({ state: 'done', verified: true, iteration: 1 });
    expect((await box.json(['report'])).criteria).toMatchObject([
      { met: true, drafted: false, tests: [{ test: 'logs in', red: true }] },
      { met: true, tests: [{ test: 'adds', red: false }] },
    ]);
    expect((await box.cli(['report', '--markdown'])).stdout).toContain('| [x] Sums \\| totals hold. | `adds` | no |');
  });

  test.each([
    ['missing', LOGIN],
    ['skipped', { ...LOGIN, ...loginTest('t.skip()') }],
  ])('is not met by a tick if its test is %s', async (_, write) => {
    const loop = await runShop(shop(named('x')), [promise(write, 'Trust me.')], ['--max', '2']);
    expect(loop.state).toBe('exhausted');
    expect(loop.prompts[1]).toMatch(/none ran and passed.*\n- `logs in`\n(?!-)/);
  });

  test('with no command to run the tests, no loop starts', async () => {
    expect(await runLoop(shop(named(' ')), [PROMISE])).toMatchObject({
      exit: 2,
      diagnostics: [{ code: 'no-test-command', file: GOAL }],
    });
  });

  test("is not a script's name or a target of make", async () => {
    const box = shop(goal('Ship it', ['[x] `test:unit` and `test:` exist.']));
    expect(await runLoop(box, [FINISH])).toMatchObject({ state: 'done', diagnostics: [] });
  });
});
