import { execFileSync, spawnSync } from 'node:child_process';
import { linkSync, symlinkSync, truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BUNDLE } from '../hosts/claude/built.ts';
import { ALL_DIALECTS, paths, rule } from '../memory/support.ts';
import { INVARIANTS, mustNot } from '../support/plans.ts';
import { BIN, sandbox } from '../support/sandbox.ts';

const MIB = 1024 * 1024;
const CAPPED = ['-c', 'ulimit -d 524288; exec "$@"', 'sh', process.execPath];
/** Linux counts all of a process's own memory against this limit, and other systems little of it. */
const capHolds =
  spawnSync('sh', [...CAPPED, '-e', '0']).status === 0 &&
  spawnSync('sh', [...CAPPED, '-e', `Buffer.alloc(${512 * MIB})`]).status !== 0;

async function capped(box, ...args) {
  const { code, stdout, stderr } = await box.start('sh', [...CAPPED, BIN, ...args, '--json']).ended;
  expect(stderr).toBe('');
  return { ...JSON.parse(stdout), exit: code };
}

const refusal = (file, cause) => ({ file, message: expect.stringContaining(cause), fix: expect.any(String) });

describe.skipIf(!capHolds)('within 512 MiB', () => {
  test('a rule past a limit is named, and the others load', async () => {
    const names = (length) => Array.from({ length }, (_, index) => `name${index}`);
    const bad = {
      'a-braces': [rule(`paths: "${'{a,b}'.repeat(300)}"`), 'more than 500 alternatives'],
      'b-expanded': [rule(`paths: "${'{a,b}'.repeat(8)}${'x'.repeat(1500)}"`), 'too many or too long'],
      'c-front-matter': [rule(`paths: ${'['.repeat(900_000)}`), 'longer than 32000 characters'],
      'd-lines': ['- a\n'.repeat(30_001), 'more than 30000 lines'],
      'e-long-pattern': [rule(`paths: ${names(400).join('/')}`), 'longer than 2000 characters'],
      'f-size': ['', 'larger than 1 MiB'],
    };
    const fileOf = (name) => `.solobot/rules/${name}.md`;
    const box = sandbox({ [fileOf('good')]: 'Good.' }, { git: false });
    for (const [name, [text]] of Object.entries(bad)) box.write({ [fileOf(name)]: text });
    truncateSync(box.path(fileOf('f-size')), 2048 * MIB);
    const { sources, diagnostics } = await capped(box, 'context');
    expect(paths(sources)).toEqual([fileOf('good')]);
    expect(diagnostics).toMatchObject(Object.entries(bad).map(([name, [, cause]]) => refusal(fileOf(name), cause)));
  });

  test.each([
    [20_001, 'A rule.', 'more than 20000 files'],
    [700, 'x'.repeat(MIB), 'more than 32000000 characters'],
  ])('a folder of %i rules is refused as one', async (amount, text, cause) => {
    const box = sandbox({ 'SOLOBOT.md': 'Good.', '.solobot/rules/0.md': text }, { git: false });
    const fileOf = (index) => box.path(`.solobot/rules/${index}.md`);
    for (let index = 1; index < amount; index++) linkSync(fileOf(0), fileOf(index));
    const { sources, diagnostics } = await capped(box, 'context');
    expect(paths(sources)).toEqual(['SOLOBOT.md']);
    expect(diagnostics).toMatchObject([refusal('.solobot/rules', cause)]);
  });

  test('the densest Markdown that is allowed can be parsed', async () => {
    const dense = `@0.md\n${'- - - `a` *b* `c` *d* `e` [f](g) \n'.repeat(29_990)}`;
    const box = sandbox({ ...ALL_DIALECTS, 'CLAUDE.md': dense, '0.md': 'Imported.' });
    expect(paths((await capped(box, 'context')).sources)).toEqual(['0.md']);
  });

  test('a plan and settings past their limits are refused', async () => {
    const box = sandbox({ [INVARIANTS]: '- a\n'.repeat(MIB), '.solobot/settings.json': '' });
    expect(await capped(box, 'check')).toMatchObject({ diagnostics: [refusal(INVARIANTS, '1 MiB')], exit: 2 });
    truncateSync(box.path('.solobot/settings.json'), 2048 * MIB);
    expect((await capped(box, 'config', 'list')).diagnostics).toMatchObject([
      refusal('.solobot/settings.json', '8 MiB'),
    ]);
  });

  test.each([
    ['lines', 1, 'a\n'.repeat(500_001)],
    ['bytes', 3, `${'a'.repeat(1023)}\n`.repeat(16 * 1024)],
  ])('a diff of too many %s fails the check that must read it, and no other', async (_, files, text) => {
    const box = sandbox(
      mustNot('Print. `forbid: /console/`', 'Use any. `forbid: /any/ in *.ts`', 'Touch data. `protect: data/**`'),
    );
    box.write({ 'data/0.csv': text, 'a.ts': 'any\n' });
    for (let index = 1; index < files; index++) linkSync(box.path('data/0.csv'), box.path(`data/${index}.csv`));
    const { findings, exit } = await capped(box, 'check');
    expect(findings.filter(({ code }) => code === 'protect')).toHaveLength(files);
    expect(findings.filter(({ code }) => code === 'forbid')).toMatchObject([
      { severity: 'error', ...refusal(null, 'too large to check') },
      { file: 'a.ts', line: 1 },
    ]);
    expect(exit).toBe(1);
  });
});

test('a pipe, a link cycle or a binary in place of any file of ours hangs no session', async () => {
  const box = sandbox(
    { ...ALL_DIALECTS, '.solobot/rules/good.md': 'Good.', 'CLAUDE.md': '@pipe.md @loop.md @binary.md' },
    { git: false },
  );
  const binaries = ['binary.md', '.solobot/rules/binary.md', '.solobot/memory/binary.md', '.solobot/planmem/goal.md'];
  for (const file of binaries) box.write({ [file]: Buffer.from([0x7f, 0x45, 0x4c, 0x46, 0, 0xff]) });
  box.write({ '.solobot/sessions/one/label.txt': '', '.solobot/logs/.gitignore': '', '.claude/.keep': '' });
  const pipes = [
    ...['rules/pipe.md', 'memory/pipe.md', 'AGENTS.md', 'CODE.md', 'settings.json', 'config.yml'],
    ...['planmem/invariants.md', 'planmem/decisions-log.md', 'logs/solobot.log'],
    ...['sessions/one/TODO.md', 'sessions/one/session.json', 'sessions/one/one.messages.ndjson'],
  ].map((file) => `.solobot/${file}`);
  execFileSync('mkfifo', [...pipes, 'pipe.md', 'package.json', '.claude/solobot.local.md'], { cwd: box.root });
  for (const file of ['loop.md', '.solobot/memory/loop.md', 'SOLOBOT.md']) symlinkSync(box.path(file), box.path(file));

  const fire = (hook_event_name, fields) =>
    box.start(process.execPath, [BUNDLE, 'hook'], {
      input: JSON.stringify({ hook_event_name, session_id: 'one', ...fields }),
    }).ended;
  const { systemMessage, hookSpecificOutput } = JSON.parse((await fire('SessionStart')).stdout);
  expect(hookSpecificOutput.additionalContext).toContain('Good.');
  expect(systemMessage).toContain('not a regular file');
  const rest = await Promise.all([
    fire('UserPromptSubmit', { prompt: 'Hello' }),
    fire('Stop', { last_assistant_message: 'Bye' }),
    // From outside, since Node would read that package.json to preload the tests' shared cache.
    ...['sessions', 'doctor'].map((command) => box.cli([command, '-C', box.root], { cwd: '..' })),
  ]);
  expect(rest.map(({ stdout, stderr }) => stdout + stderr).join()).not.toContain('SoloBot failed');
});
