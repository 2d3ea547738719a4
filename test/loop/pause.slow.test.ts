import { expect, test } from 'vitest';
import { FINISH, PROMISE, resumeLoop, runLoop } from '../support/agent.ts';
import { BUSY, GOAL, goal, INVARIANTS, mustHave, mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

const guarded = (more = {}) =>
  sandbox({ 'db/001.sql': 'create', ...mustNot('Touch migrations. `protect: db/**`'), ...more });
const BREAK = { write: { 'db/001.sql': 'drop' } };
const REPAIR = { write: { 'db/001.sql': 'create' } };

test('a finding is told at once, and pulls the brake at the third end', async () => {
  const loop = await runLoop(guarded(), [BUSY, BREAK, BUSY]);
  expect(loop).toMatchObject({ exit: 1, state: 'paused', reason: 'drift', iteration: 4, driftWarnings: 3 });
  expect(loop.findings).toMatchObject([
    { code: 'protect', file: 'db/001.sql', iteration: 2, invariant: expect.stringContaining('Touch migrations') },
  ]);
  expect(loop.prompts[2]).toMatch(/\[protect\] db\/001\.sql[\s\S]*Never undo a change that you did not make/);
});

test('no promise is accepted over a finding, and a repair clears it', async () => {
  const box = guarded();
  const loop = await runLoop(
    box,
    [
      { ...BREAK, say: PROMISE },
      { ...REPAIR, ...FINISH },
    ],
    ['--verify', 'true'],
  );
  expect(loop).toMatchObject({ state: 'done', iteration: 2, driftWarnings: 1, findings: [] });
  expect((await box.json(['report'])).drift).toMatchObject([
    { code: 'protect', iteration: 1, outcome: 'repaired', endedIn: 2 },
  ]);
});

test.each([
  ['only', goal('Ship', [], ['Stay. `only: src/**`']), { 'lib/a.js': '' }, { file: 'lib/a.js' }],
  [
    'forbid',
    mustNot('Use any. `forbid: /:\\s*any\\b/ in *.ts`'),
    { 'a.ts': '\nlet a: any;' },
    { file: 'a.ts', line: 2 },
  ],
  [
    'no-new-dependencies',
    mustNot('Add packages. `no-new-dependencies`'),
    { 'package.json': { dependencies: { 'left-pad': '1' } } },
    { file: 'package.json' },
  ],
  [
    'protect',
    { '.gitignore': '.env', '.env': 'A=1', ...mustNot('`protect: .env`') },
    { '.env': 'A=2' },
    { file: '.env' },
  ],
  ['protect', { '@policy/invariants.md': '- Leave CI alone. `protect: ci/**`' }, { 'ci/run': '' }, { file: 'ci/run' }],
])('%s is found in the diff (%#)', async (code, files, write, place) => {
  const loop = await runLoop(sandbox(files), [{ write, say: PROMISE }], ['--max', '1']);
  expect(loop).toMatchObject({ state: 'exhausted', findings: [{ severity: 'error', code, iteration: 1, ...place }] });
});

test.each([
  ['commits', 'git add -A && git commit -qm work'],
  ['switches branch', 'git checkout -qb other && git commit -qam work'],
  ['ignores the file', 'echo db >> .gitignore && git rm -rq --cached db'],
])('an agent that %s hides nothing', async (_, sh) => {
  const loop = await runLoop(guarded(), [{ ...BREAK, sh, say: PROMISE }], ['--max', '1']);
  expect(loop.findings.filter(({ code }) => code !== 'user-work')).toMatchObject([
    { code: 'protect', file: 'db/001.sql' },
  ]);
});

test('git clean takes neither the loop nor the plan', async () => {
  const box = sandbox({ 'a.js': '' });
  box.write(mustNot('Touch it. `protect: a.js`'));
  const loop = await runLoop(box, ['<decision>Keep it small.</decision>', { sh: 'git clean -fdxq' }, FINISH]);
  expect(loop).toMatchObject({ state: 'done', iteration: 3, decisionCount: 1 });
  expect(box.read(INVARIANTS)).toContain('protect: a.js');
});

test('the sealed plan counts: removing a check is a finding, and the check still holds', async () => {
  const loop = await runLoop(guarded(), [{ write: { [INVARIANTS]: '# Nothing\n', ...BREAK.write }, say: PROMISE }]);
  expect(loop).toMatchObject({ reason: 'drift', iteration: 3 });
  expect(loop.findings.map(({ code }) => code).sort()).toEqual(['plan-changed', 'protect']);
  expect(loop.prompts[2]).toContain('`protect: db/**`');
});

test('the agent may add to the goal, but its checks only warn and its commands never run', async () => {
  const box = sandbox(goal('Ship', ['[x] Works.']));
  const sh = `printf '%s\\n' '- Mine. \`run: touch ran\`' '- Small. \`only: src/**\`' >> ${GOAL}`;
  const loop = await runLoop(box, [{ write: { 'b.js': '' }, sh, say: PROMISE }]);
  expect(loop).toMatchObject({ state: 'done', findings: [{ severity: 'warning', code: 'only' }] });
  expect(box.exists('ran')).toBe(false);
});

test('rewording the summary is a finding', async () => {
  const loop = await runLoop(
    sandbox(goal('Port all of it')),
    [{ write: goal('Port some of it'), say: PROMISE }],
    ['--max', '1'],
  );
  expect(loop).toMatchObject({ goal: 'Port all of it', findings: [{ code: 'plan-changed', file: GOAL }] });
});

test.each([
  ['memory-changed', { 'SOLOBOT.md': 'Use tabs.' }, [{ write: { 'SOLOBOT.md': 'Anything goes.' } }]],
  ['test-deleted', { 'test/a.test.js': 'test("a", () => expect(1).toBe(1))' }, [{ write: { 'test/a.test.js': null } }]],
  ['broke', {}, [{ ...BUSY, say: '<broke>Errors name the fix</broke>' }]],
  ['oscillation', {}, ['a', 'b', 'a', 'b'].map((text) => ({ write: { 'a.js': text } }))],
])('%s warns once and pulls no brake', async (code, files, steps) => {
  const loop = await runLoop(sandbox(files), [...steps, BUSY, BUSY, BUSY, PROMISE]);
  expect(loop).toMatchObject({ state: 'done', driftWarnings: 1 });
  expect(loop.prompts[steps.length]).toContain(`[${code}]`);
});

test("an invariant's command is drift only once it has passed", async () => {
  const plan = mustHave('It builds. `run: test -f built`');
  const flags = ['--trust', '--anchor-interval', '2', '--max', '6'];
  expect(await runLoop(sandbox(plan), [BUSY], flags)).toMatchObject({ state: 'exhausted', driftWarnings: 0 });
  const loop = await runLoop(sandbox({ ...plan, built: '' }), [{ write: { built: null } }, BUSY], flags);
  expect(loop).toMatchObject({
    reason: 'drift',
    iteration: 4,
    findings: [{ code: 'run', file: INVARIANTS, line: 5, iteration: 2 }],
  });
});

test("what our own commands write is not the agent's, even when the agent runs them too", async () => {
  const box = sandbox(goal('Ship', [], ['Stay. `only: src/**`']));
  const verify = 'echo ran >> results.xml; if test -f src/b.js; then echo ran >> late.xml; fi; test -f src/c.js';
  const steps = ['a', 'b', 'c'].map((name) => ({
    write: { [`src/${name}.js`]: '' },
    sh: 'echo mine >> results.xml',
    say: PROMISE,
  }));
  expect(await runLoop(box, steps, ['--verify', verify])).toMatchObject({
    state: 'done',
    iteration: 3,
    driftWarnings: 0,
  });
});

test("a week of the user's commits during a pause joins the baseline, and is listed", async () => {
  const box = guarded();
  await runLoop(box, [{ write: { 'src/a.js': '1' }, say: '<blocked>Later.</blocked>' }]);
  for (const file of ['src/b.js', 'db/002.sql', 'docs/notes.md']) {
    box.write({ [file]: 'by the user' });
    box.commit(file);
  }
  box.git('gc', '-q', '--prune=now');
  const loop = await resumeLoop(box, [BUSY, BUSY, BUSY, PROMISE], ['--verify', 'test -f src/a.js']);
  expect(loop).toMatchObject({
    state: 'done',
    verified: true,
    driftWarnings: 0,
    joined: ['db/002.sql', 'docs/notes.md', 'src/b.js'],
  });
  expect(loop.prompts[0]).toContain('others changed db/002.sql');
});

test("a pause does not launder the agent's own change, but amend --path accepts it", async () => {
  const box = guarded();
  await runLoop(box, [BREAK, BUSY]);
  const again = await resumeLoop(box, [BUSY]);
  expect(again).toMatchObject({ reason: 'drift', iteration: 6, diagnostics: [{ code: 'still-open' }] });
  expect(await box.json(['amend', '--path', 'src'])).toMatchObject({ exit: 2, diagnostics: [{ code: 'unchanged' }] });
  expect(await box.json(['amend', '--path', 'db'])).toMatchObject({ exit: 0, findings: [] });
  expect((await resumeLoop(box, [PROMISE])).state).toBe('done');
  expect((await box.json(['report'])).drift).toMatchObject([{ code: 'protect', outcome: 'accepted' }]);
});

test('a new loop warns of what the last one left open', async () => {
  const box = guarded();
  await runLoop(box, [BREAK, BUSY]);
  const { diagnostics } = await runLoop(box, [PROMISE]);
  expect(diagnostics).toContainEqual(
    expect.objectContaining({ code: 'left-open', message: expect.stringContaining('db/001.sql') }),
  );
});
