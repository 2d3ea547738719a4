import { describe, expect, test } from 'vitest';
import { plainArguments } from '../../src/cli/arguments.ts';
import { settingsFrom } from '../../src/commands/flags.ts';
import { run } from '../../src/commands/run.ts';
import { parseTyped } from '../../src/commands/typed-input.ts';
import { slash } from '../hosts/claude/built.ts';
import { runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';

describe('in a terminal', () => {
  test.each([
    [['Fix it', '--verify', 'sh', 'test/t.sh'], '--verify "sh test/t.sh"'],
    [['Fix it', '--verify=sh', 'test/t.sh', '--max', '2'], '--verify "sh test/t.sh"'],
    [['--verify', 'sh', 'test/t.sh', 'Fix it'], '--verify "sh test/t.sh"'],
    [['--verify', 'sh', 'test/t.sh', '--max', '2', 'Fix'], '--verify "sh test/t.sh"'],
    [['Fix it', '--max-time', '1h', '30m'], '--max-time 90m'],
    [['Fix it', '--allow-test-changes', 'a.js', 'b.js'], 'Give one value'],
    [['--allow-failing', 'Fix', 'the', 'tests'], 'write --allow-failing=Fix'],
    [['Fix it --max 3'], '--max N outside the quotes'],
    [['Fix it --max-iterations 3 --completion-promise DONE'], '-- "text"'],
    [['Fix it --timeout 1h'], '--max-time TIME outside the quotes'],
    [['Fix', '–timeout', '1h'], 'Did you mean --max-time TIME?'],
    [['Fix', '–limit', '3'], 'no flag –limit'],
  ])('%j is refused', (args, error) => {
    expect(() => plainArguments(run, args)).toThrow(error);
  });

  test.each([
    [['Fix it', '--verify', 'sh test/t.sh', '--max-time', '8']],
    [['--verify', 'make', '--max', '3', 'Fix', 'the', 'tests']],
    [['--verify', 'make', 'Fix it', '--max', '3']],
    [['Fix', '--no-verify', 'it']],
    [['Fix it', '--allow-test-changes', '--max', '3']],
    [['--allow-failing', 'rounds down', 'Fix it']],
    [['--allow-failing', 'legacy', 'Fix it']],
    [['--allow-failing', 'test/**', 'Fix', 'it']],
    [['--allow-failing=legacy', 'Fix', 'it']],
    [['Make `--max 3` work, then `--max 4`']],
    [['Make eslint pass with --max-warnings 0']],
    [['--max', '2', '--', 'Default to --max 3']],
  ])('%j passes', (args) => {
    expect(plainArguments(run, args)).toEqual(args);
  });

  test.each(['\u2212\u2212max', '\u2010\u2010max', '\u2212max', '\u2010max'])('%s is the cap', (flag) => {
    expect(plainArguments(run, ['Fix', flag, '3'])).toEqual(['Fix', '--max', '3']);
  });

  test.each(['--allow-failing', '--allow-test-changes'])('a bare %s leaves the prompt alone', async (flag) => {
    const { stdout } = await sandbox().cli(['run', flag, 'Fix src/cart.js', '--dry-run']);
    expect(stdout).toMatch(/Goal +Fix src\/cart.js/);
  });

  test('half a command proves nothing, and the way out of a quoted cap works', async () => {
    const box = sandbox({ 't.sh': 'false\n' });
    expect(await runLoop(box, ['Not yet.'], ['--verify', 'sh', 't.sh'])).toMatchObject({ exit: 2, prompts: [] });
    const { stdout } = await box.cli(['run', '--dry-run', '--', 'Default to --max 3']);
    expect(stdout).toContain('Default to --max 3');
  });
});

describe('in a host', () => {
  const parse = (text) => parseTyped(run, text, () => true);

  test.each([
    'Stop the hook from using git commit --no-verify',
    'Forbid git push origin main --no-verify --max 3',
    'Make the CLI accept --trust',
    'Make the CLI accept --force --trust',
    'Make the CLI accept --max 3',
    'Make deploy support --new-goal',
    'Add a --promise option',
    'Add a hidden --promise option',
    '--trust is ignored',
    '让命令行支持--trust',
    '添加一个 --promise 选项',
    '不要使用 --no-verify',
  ])('%j may be prose', (text) => {
    expect(() => parse(text)).toThrow(/part of your sentence.*backticks/s);
  });

  test.each([
    ['Fix the tests', ' --no-verify', { 'no-verify': [] }],
    ['Make the tests pass', ' --trust', { trust: [] }],
    ['Carry out plan A', ' --promise DONE', { promise: ['DONE'] }],
    ['修复 add', ' --max 3', { max: ['3'] }],
    ['Fix remove', ' --trust', { trust: [] }],
    ['Add Unicode support', ' --max 3 --trust', { max: ['3'], trust: [] }],
    ['Add Unicode support', '\n--trust', { trust: [] }],
    ['Make the CLI accept `--trust`', ' --no-verify', { 'no-verify': [] }],
    ['修复应用', ' --trust', { trust: [] }],
    ['Fix it', ' --verify pytest --timeout 60', { verify: ['pytest --timeout 60'] }],
    ['Give --timeout 30 to curl', '', {}],
    ['Fix it', ' \u2212\u2212max 3', { max: ['3'] }],
    ['Fix it', ' \u2010\u2010max 3', { max: ['3'] }],
  ])('%j%j is plain', (prose, typed, flags) => {
    expect(parse(prose + typed)).toEqual({ args: [prose], flags });
  });

  test.each([
    'Fix it --timeout 1h',
    'Fix –timeout 1h --max 3',
    '--timeout=1h Fix it',
    'Fix \u2212max 3',
    'Fix \u2010max 3',
  ])('the cap in %j is not lost', (text) => expect(() => parse(text)).toThrow(/--max N/));

  test.each([
    ['--allow-failing Fix it', ['**']],
    ['--allow-failing "Fix it" --max 3', ['**']],
    ['Fix it --allow-failing', ['**']],
    ['--allow-failing "rounds down" Fix it', ['rounds down']],
    ['--allow-failing test/old/** Fix it', ['test/old/**']],
    ['Fix it --allow-failing "rounds down, legacy*"', ['rounds down', 'legacy*']],
  ])('%s waives %j', (text, patterns) => {
    const input = parse(text);
    expect([input.args, settingsFrom(input)['guard.allowFailing']]).toEqual([['Fix it'], patterns]);
  });

  test('a sentence about --trust grants none', async () => {
    const box = sandbox({ '.solobot/planmem/invariants.md': '## Must Have\n- It lints. `run: touch ran`\n' });
    expect((await slash(box, 'solobot', 'Make the CLI accept --trust')).stopReason).toContain('backticks');
    expect([(await box.json(['check'])).exit, box.exists('ran')]).toEqual([2, false]);
  });
});
