import { describe, expect, test } from 'vitest';
import { PROMISE, resumeLoop, runLoop } from '../support/agent.ts';
import { DECISIONS, GOAL, goal, INVARIANTS, mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';
import { KIRO, KIRO_REQUIREMENTS, KIRO_TASKS } from '../support/specs.ts';

const PAUSE = '<blocked>Wait.</blocked>';
const DB = { 'db/1.sql': 'one\n', ...mustNot('Touch db. `protect: db/**`') };
const errors = ({ findings }) => findings.filter(({ severity }) => severity === 'error');
const files = (status) => errors(status).map(({ file }) => file);

/** Allows the finding whose line in the dry run has these words. */
async function allow(box, words) {
  const { stdout } = await box.cli(['amend', '--dry-run']);
  const listed = [...stdout.matchAll(/^- ([0-9a-f]{8}) {2}(.*)$/gm)];
  return box.json(['amend', '--finding', listed.find(([, , text]) => text.includes(words))[1]]);
}

describe('a dry run', () => {
  test('lists the plan, the settings and the findings that would change, and --expect applies that', async () => {
    const box = sandbox(DB);
    const write = { ...mustNot(), 'db/1.sql': 'two\n', '.solobot/settings.json': { loop: { stallAfter: 4 } } };
    await runLoop(box, [{ write, say: PAUSE }]);
    const log = box.read(DECISIONS);
    const dry = await box.json(['amend', '--dry-run']);
    expect(dry.changes).toEqual([
      'Removed Must Not: Touch db. `protect: db/**`',
      'loop.stallAfter goes from 5 to 4',
      'Accepted the edits to .solobot/settings.json',
      expect.stringContaining('(db/1.sql:1)'),
      expect.stringContaining(INVARIANTS),
    ]);
    expect([files(await box.json(['status'])), box.read(DECISIONS)]).toEqual([['db/1.sql', INVARIANTS], log]);
    const done = await box.json(['amend', '--expect', dry.expect]);
    expect([done.exit, done.changes, files(done)]).toEqual([0, dry.changes, []]);
  });

  test.each([
    ['the plan', [], mustNot()],
    ['the file', ['--path', 'db'], { 'db/1.sql': 'three\n' }],
  ])('is void once %s has changed again', async (_, flags, later) => {
    const box = sandbox(DB);
    await runLoop(box, [{ write: { 'db/1.sql': 'two\n' }, say: PAUSE }]);
    const dry = await box.json(['amend', ...flags, '--dry-run']);
    box.write(later);
    const refused = await box.json(['amend', ...flags, '--expect', dry.expect]);
    expect(refused).toMatchObject({ exit: 2, diagnostics: [{ code: 'changed-meanwhile' }] });
    expect(files(await box.json(['status']))).toEqual(['db/1.sql']);
  });

  test('names a setting that would count only once trusted', async () => {
    const box = sandbox();
    await runLoop(box, [{ write: { '.solobot/settings.json': { loop: { stallAfter: 9 } } }, say: PAUSE }]);
    const { diagnostics } = await box.json(['amend', '--dry-run']);
    expect(diagnostics).toMatchObject([{ code: 'untrusted', message: expect.stringContaining('stallAfter') }]);
  });

  test('with no loop writes nothing', async () => {
    const box = sandbox();
    expect((await box.json(['amend', 'Never push.', '--dry-run'])).changes).toEqual([
      expect.stringMatching(/Never push/),
    ]);
    expect(box.exists(INVARIANTS)).toBe(false);
  });
});

describe('allowing one finding', () => {
  test('of a protected file leaves its forbidden line, and a later change counts again', async () => {
    const box = sandbox({ ...DB, ...mustNot('`protect: db/**`', '`forbid: /DROP/`') });
    await runLoop(box, [{ write: { 'db/1.sql': 'DROP\n' }, say: PAUSE }]);
    expect(errors(await allow(box, 'protect'))).toMatchObject([{ code: 'forbid' }]);
    expect(errors(await allow(box, 'forbid'))).toEqual([]);
    const again = await resumeLoop(box, [{ write: { 'db/1.sql': 'DROP\nmore\n' }, say: PAUSE }]);
    expect(errors(again)).toMatchObject([{ code: 'protect' }]);
    const done = await resumeLoop(box, [{ write: { 'db/1.sql': 'DROP\n' }, say: PROMISE }]);
    expect(done).toMatchObject({ state: 'done', findings: [] });
  });

  test('of a forbidden line holds when it moves, and covers no other line, copy or loop', async () => {
    const box = sandbox(mustNot('`forbid: /eval/`'));
    await runLoop(box, [{ write: { 'a.js': 'eval(a)\neval(b)\n' }, say: PAUSE }]);
    expect(errors(await allow(box, 'eval(a)'))).toMatchObject([{ line: 2 }]);
    const later = await resumeLoop(box, [{ write: { 'a.js': '\n\neval(a)\neval(a)\n' }, say: PAUSE }]);
    expect(errors(later)).toMatchObject([{ line: 4 }]);
    await box.cli(['cancel']);
    box.write({ 'a.js': '' });
    expect(files(await runLoop(box, [{ write: { 'a.js': 'eval(a)\n' }, say: PAUSE }]))).toEqual(['a.js']);
  });

  test('of a new package leaves the other', async () => {
    const box = sandbox({ 'package.json': {}, ...mustNot('`no-new-dependencies`') });
    await runLoop(box, [{ write: { 'package.json': { dependencies: { ms: '1', zod: '1' } } }, say: PAUSE }]);
    expect(errors(await allow(box, '"ms"'))).toMatchObject([{ message: '"zod" is a new dependency.' }]);
  });

  test('of the plan takes that rewording alone, and a resume keeps it', async () => {
    const box = sandbox(goal('Ship', ['[ ] Fast.', '[ ] Safe.']));
    await runLoop(box, [{ write: goal('Ship', ['[ ] Quick.', '[ ] Sound.']), say: PAUSE }]);
    const { changes } = await allow(box, 'Fast.');
    expect(changes.slice(0, -1)).toEqual(['Removed Success Criteria: Fast.', 'Added Success Criteria: Quick.']);
    const loop = await resumeLoop(box, [PAUSE]);
    expect(errors(loop)).toMatchObject([{ file: GOAL, invariant: 'Success Criteria: Safe.' }]);
    expect(loop.prompts[0]).toMatch(/^- \[ \] Quick\.$/m);
  });

  test('of a spec seals the new words, which --path cannot do', async () => {
    const box = sandbox(KIRO);
    const softened = KIRO[KIRO_REQUIREMENTS].replace('SHALL quote', 'MAY quote');
    const write = { [KIRO_REQUIREMENTS]: softened, [KIRO_TASKS]: KIRO[KIRO_TASKS].replace('Add the', 'Plan an') };
    await runLoop(box, [{ write }], ['--max', '1'], ['kiro', 'export']);
    const refused = await box.json(['amend', '--path', KIRO_REQUIREMENTS]);
    expect(refused).toMatchObject({ exit: 2, diagnostics: [{ code: 'sealed-text' }] });
    expect(box.read(DECISIONS)).not.toContain('Accepted');
    expect(files(await allow(box, 'requirement'))).toEqual([KIRO_TASKS]);
    expect(files(await allow(box, 'The task'))).toEqual([]);
    const further = { write: { [KIRO_REQUIREMENTS]: softened.replace('MAY quote', 'MAY drop') } };
    expect(files(await resumeLoop(box, [further], ['--max', '2']))).toEqual([KIRO_REQUIREMENTS]);
  });

  test('that does not stand is refused', async () => {
    const box = sandbox(DB);
    await runLoop(box, [{ write: { 'db/1.sql': 'two\n' }, say: PAUSE }]);
    expect(await box.json(['amend', '--finding', 'nosuch'])).toMatchObject({
      exit: 2,
      diagnostics: [{ code: 'no-finding', fix: expect.stringContaining('db/1.sql') }],
    });
  });
});

test("--path reads a file's name as that file, and anything else with a star as a pattern", async () => {
  const box = sandbox(DB);
  await runLoop(box, [{ write: { 'db/1.sql': 'two', 'db/2.sql': 'two', 'db/*.sql': 'two' }, say: PAUSE }]);
  expect(files(await box.json(['amend', '--path', 'db/*.sql']))).toEqual(['db/1.sql', 'db/2.sql']);
  expect((await box.json(['amend', '--path', 'db/*.sql'])).exit).toBe(2);
  expect(files(await box.json(['amend', '--path', 'db/*']))).toEqual([]);
});

describe('an amendment', () => {
  const RULE = 'Do not touch README today. `protect: README.md`';
  const EDIT = { write: { 'README.md': 'new\n' }, say: PROMISE };

  test('outlasts a re-seal, a rewind and an edit of the plan, and ends with its loop', async () => {
    const box = sandbox({ 'README.md': 'old\n' });
    await runLoop(box, [{ write: { 'a.txt': 'a' }, say: PAUSE }]);
    expect((await box.cli(['amend', RULE])).stdout).toContain('It ends with this loop.');
    expect((await box.json(['amend'])).changes).toEqual([]);
    await box.cli(['rewind', '0']);
    box.write(mustNot('Push.'));
    const held = await resumeLoop(box, [{ ...EDIT, say: PAUSE }]);
    expect(errors(held)).toMatchObject([{ code: 'protect', file: 'README.md' }]);
    expect(held.prompts[0]).toContain(`## For this loop only\n- ${RULE}`);

    await box.cli(['cancel']);
    box.write({ 'README.md': 'old\n' });
    const next = await runLoop(box, [EDIT], [], ['run', 'Rewrite the README']);
    expect(next).toMatchObject({ state: 'done', iteration: 1, findings: [] });
    expect(next.prompts[0]).not.toContain('Do not touch');
  });

  test('can be taken back by its words', async () => {
    const box = sandbox({ 'README.md': 'old\n' });
    await runLoop(box, [{ ...EDIT, say: PAUSE }]);
    await box.cli(['amend', 'Do not push.']);
    expect(files(await box.json(['amend', RULE]))).toEqual(['README.md']);
    for (const words of ['Do not', 'nothing like it'])
      expect((await box.json(['amend', '--drop', words])).diagnostics).toMatchObject([{ code: 'no-amendment' }]);
    expect(await box.json(['amend', '--drop', 'README'])).toMatchObject({
      findings: [],
      advisory: ['For this loop only: Do not push.'],
    });
  });

  test('with no loop lasts, and every start shows it with its origin', async () => {
    const box = sandbox({ [INVARIANTS]: `## Must Not\n\n- Push.\n\n## Amendments\n\n- ${RULE}\n` });
    expect((await box.cli(['amend', 'Write British English.'])).stdout).toContain('binds every later loop');
    for (const flag of ['--dry-run', '--max=1']) {
      const { stdout, stderr } = await box.cli(['run', 'Tidy up', '--agent-cmd', 'echo', flag]);
      expect(/^Amendments +(.*)\n +(.*)\n +(.*)/m.exec(stdout + stderr).slice(1)).toEqual([
        `${RULE} (${INVARIANTS}:7)`,
        `Write British English. (${INVARIANTS}:8)`,
        expect.stringMatching(/added earlier with amend.*to drop one, delete it/),
      ]);
    }
  });
});
