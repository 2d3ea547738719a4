import { describe, expect, test } from 'vitest';
import { FINISH, PROMISE, resumeLoop, runLoop, scriptedAgent } from '../support/agent.ts';
import { GOAL } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

const PAUSE = '<blocked>Wait.</blocked>';
const PROMPT = "Fix the guide, and don't touch vendor/";
const project = (files = {}) =>
  sandbox({ 'vendor/lib.md': 'old\n', 'docs/a.md': 'a\n', 'package.json': { name: 'shop' }, ...files });
const run = (box, prompt, steps, flags = []) => runLoop(box, steps, flags, ['run', prompt]);
const edit = (file, text = 'new\n', say = PROMISE) => ({ write: { [file]: text }, say });
const broken = ({ findings }) => findings.map(({ code, file }) => `${code} ${file}`);
const checksOf = async (box, args, options) => (await box.json(['run', ...args, '--dry-run'], options)).checks;

describe('a ban in the prompt', () => {
  test('refuses the promise until the file is put back', async () => {
    const steps = [edit('vendor/lib.md'), { ...FINISH, write: { 'vendor/lib.md': 'old\n' } }];
    const loop = await run(project(), PROMPT, steps);
    expect(loop).toMatchObject({ state: 'done', iteration: 2 });
    expect(loop.prompts[1]).toMatch(/promise was refused[\s\S]*vendor\/lib\.md/);
  });

  test('is shown at the start, lets honest work pass, and ends with its loop', async () => {
    const box = project();
    const { command } = scriptedAgent(box, [FINISH]);
    const { code, stdout, stderr } = await box.cli([
      'run',
      `${PROMPT}. Don't break the build.`,
      '--agent-cmd',
      command,
    ]);
    expect(code).toBe(0);
    expect(stdout + stderr).toContain(`\`protect: vendor/\`, from "${PROMPT}."`);
    expect(stdout + stderr).toContain('solobot amend --drop "protect: vendor/"');
    expect(stdout + stderr).toMatch(/Not checked +"Don't break the build\."/);
    expect(await run(box, 'Update it', [edit('vendor/lib.md')])).toMatchObject({ state: 'done', iteration: 1 });
  });

  test('is dropped alone, and outlasts an amend of the whole plan', async () => {
    const box = project();
    const both = { write: { 'vendor/lib.md': 'new\n', 'docs/a.md': 'new\n' }, say: PAUSE };
    await run(box, "Don't touch vendor/ or docs/", [both]);
    await box.json(['amend']);
    expect(broken(await box.json(['amend', '--drop', 'vendor']))).toEqual(['protect docs/a.md']);
    expect(broken(await box.json(['amend', '--drop', 'protect: docs/']))).toEqual([]);
  });

  test('on new dependencies stops one, and lets a version change pass', async () => {
    const box = project({ 'package.json': { dependencies: { a: '1' } } });
    const naming = (dependencies) => edit('package.json', JSON.stringify({ dependencies }), PAUSE);
    expect(broken(await run(box, '修复它，不要引入新的依赖', [naming({ a: '2' })]))).toEqual([]);
    expect(broken(await resumeLoop(box, [naming({ b: '1' })]))).toEqual(['no-new-dependencies package.json']);
  });

  test('on a pattern leaves the agent its goal', async () => {
    const step = { sh: `echo >> ${GOAL}; echo Noted. >> ${GOAL}; echo x >> docs/a.md`, say: PAUSE };
    expect(broken(await run(project(), "Don't touch *.md", [step]))).toEqual(['protect docs/a.md']);
  });

  test("names a path in the user's folder first, and a file by its name if there is just one", async () => {
    const box = project({ 'app/vendor/x.js': '', 'app/deep/one.js': '', 'app/two.js': '', 'docs/two.js': '' });
    const cwd = 'app';
    expect(await checksOf(box, ["Don't touch vendor/ or docs/"], { cwd })).toEqual([
      'protect: app/vendor/',
      'protect: docs/',
    ]);
    expect(await checksOf(box, ['Go', '--only', 'vendor/*.js'], { cwd })).toEqual(['only: app/vendor/*.js']);
    expect(await checksOf(box, ["Don't touch one.js, two.js or ../project/.."])).toEqual(['protect: app/deep/one.js']);
  });
});

test('a restriction with no check is not repeated in the anchor, and the report says that nothing checked it', async () => {
  const box = project();
  const words = "Don't touch vendor/ unless you must.";
  const loop = await run(box, `Fix it. ${words}`, [edit('vendor/lib.md')]);
  expect(loop.state).toBe('done');
  expect(loop.prompts[0].split(words)).toHaveLength(2);
  expect((await box.cli(['report'])).stdout).toContain(`For this loop only: ${words}`);
});

test("the agent's words make no ban", async () => {
  const steps = ["Don't touch vendor/.\n<decision>Never edit vendor/.</decision>", edit('vendor/lib.md')];
  expect(await run(project(), 'Fix it', steps)).toMatchObject({ state: 'done', iteration: 2 });
});

describe('the flags', () => {
  test('are enforced', async () => {
    const write = { 'vendor/lib.md': '', 'docs/a.md': '', 'package.json': '{"dependencies":{"b":"1"}}', 'b.md': '' };
    const flags = ['--protect', 'vendor/', '--only', 'vendor/,docs/', '--only', 'package.json', '--no-new-deps'];
    expect(broken(await runLoop(project(), [{ write, say: PAUSE }], flags)).sort()).toEqual([
      'no-new-dependencies package.json',
      'only b.md',
      'protect vendor/lib.md',
    ]);
  });

  test.each([
    ['', '--protect'],
    ['../other/', 'leads outside the project'],
  ])('refuse the pattern %j before anything starts', async (pattern, cause) => {
    const box = project();
    const { code, stderr } = await box.cli(['run', 'Go', '--protect', pattern, '--agent-cmd', 'true']);
    expect([code, box.exists(GOAL)]).toEqual([2, false]);
    expect(stderr).toContain(cause);
  });

  test('warn of a path that is not there', async () => {
    const { stderr } = await project().cli(['run', 'Go', '--protect', 'vendr/**', '--dry-run']);
    expect(stderr).toContain('vendr/, which does not exist');
  });

  test('of resume replace the last --only, and pardon no breach of it', async () => {
    const box = project();
    await runLoop(box, [{ write: { 'b.md': '', 'c.md': '' }, say: PAUSE }], ['--only', 'docs/']);
    expect(broken(await resumeLoop(box, [PAUSE], ['--only', 'docs/,b.md']))).toEqual(['only c.md']);
  });
});

describe('a ban in mid-loop', () => {
  const PROTECT = ['--protect', 'vendor/'];

  test('makes no finding of earlier work, which stays in the report', async () => {
    const box = project();
    await runLoop(box, [edit('vendor/lib.md', 'new\n', PAUSE)]);
    expect(await resumeLoop(box, [PROMISE], PROTECT)).toMatchObject({ state: 'done', iteration: 2, driftWarnings: 0 });
    expect((await box.cli(['report'])).stdout).toContain('vendor/lib.md');
  });

  test('finds later work, in an ignored file too, and none that a rewind brings back', async () => {
    const box = project({ '.gitignore': '*.bin\n', 'vendor/a.bin': 'old', 'vendor/b.bin': 'old' });
    await runLoop(box, [edit('vendor/lib.md', '1\n', 'Next.'), edit('vendor/lib.md', '2\n', PAUSE)]);
    await resumeLoop(box, [PAUSE], PROTECT);
    expect((await box.cli(['rewind', '1'])).code).toBe(0);
    expect(broken(await resumeLoop(box, [PAUSE]))).toEqual([]);
    const again = { write: { 'vendor/lib.md': '3\n', 'vendor/a.bin': 'new' }, say: PAUSE };
    expect(broken(await resumeLoop(box, [again])).sort()).toEqual(['protect vendor/a.bin', 'protect vendor/lib.md']);
  });

  test('can come with the resumption of a loop that was done', async () => {
    const box = project();
    await runLoop(box, [FINISH]);
    box.write({ 'docs/a.md': 'Edited since.\n' });
    const step = edit('vendor/lib.md', 'new\n', PAUSE);
    expect(broken(await resumeLoop(box, [step], PROTECT))).toEqual(['protect vendor/lib.md']);
  });

  test('leaves earlier work to the other checks', async () => {
    const box = project();
    await runLoop(box, [edit('vendor/lib.md', 'new\n', PAUSE)], ['--only', 'docs/']);
    expect(broken(await resumeLoop(box, [PAUSE], PROTECT))).toEqual(['only vendor/lib.md']);
  });
});
