import { describe, expect, test } from 'vitest';
import { run } from '../../src/commands/run.ts';
import { parseTyped } from '../../src/commands/typed-input.ts';
import { slash } from '../hosts/claude/built.ts';
import { runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';

const WORKING = ['Not yet.'];
const errorOf = ({ diagnostics: [{ message, fix }] }) => `${message} ${fix}`;

describe('in a host', () => {
  const parse = (text) => parseTyped(run, text, () => true);

  test("another tool's names for the cap and the promise work", async () => {
    const box = sandbox();
    const { additionalContext } = await slash(
      box,
      'solobot',
      'Fix it --max-iterations 3 --completion-promise "SHIPPED"',
    );
    expect(additionalContext).toContain('<promise>SHIPPED</promise>');
    expect(additionalContext).not.toContain('--max-iterations');
    expect(await box.json(['status'])).toMatchObject({ state: 'running', maxIterations: 3 });
  });

  test('a mistyped cap starts nothing', async () => {
    const box = sandbox();
    expect((await slash(box, 'solobot', 'Fix it --maxx 3')).stopReason).toContain('Did you mean --max N?');
    expect(await box.json(['status'])).toMatchObject({ state: 'idle' });
    expect(box.exists('.solobot')).toBe(false);
  });

  test.each([
    ['--max 4 --completion-promise DONE', { max: ['4'], promise: ['DONE'] }],
    ['–max-iterations 3', { max: ['3'] }],
    ['--verify eslint . --max-warnings 0 --max 3', { verify: ['eslint . --max-warnings 0'], max: ['3'] }],
    ['--verify "curl --max-time 5 x --dry-run"', { verify: ['curl --max-time 5 x --dry-run'] }],
    ['--promise "A --b"', { promise: ['A --b'] }],
  ])('%s holds', (typed, flags) => {
    expect(parse(`Fix it ${typed}`)).toEqual({ args: ['Fix it'], flags });
  });

  test.each([
    ...[
      '-max 3',
      '--mxa 3',
      '--Max=3',
      '--max3',
      '(--max 3)',
      '--max_iterations 3',
      '--max-iteratons 3',
      '--max-turns 3',
    ]
      .concat('--iterations 3 please', '--verify npm test --maxx 3')
      .map((typed) => [typed, /Did you mean --max N\?.*backticks/s]),
    ['--max-time 1h', /--max-time TIME works only in a terminal.*--max N/s],
    ['--max 3 --max-cost $5', /--max-cost USD works only in a terminal/],
    ['--max-budget-usd 5', /--max-cost USD works only in a terminal/],
    ['--max 3 --commit', /--commit works only in a terminal/],
    ['--dry-run', /--dry-run works only in a terminal/],
    ['--max 3 and keep the API', /Put --max N before the text or at its end/],
    ['--max 3 --colour red', /no flag --colour/],
    ['--no-verify --fast', /no flag --fast/],
    ['--max 3 --promise DONE --fast', /no flag --fast/],
    ['--verfy npm test', /Did you mean --verify CMD\?/],
  ])('%s is refused', (typed, error) => {
    expect(() => parse(`Fix it ${typed}`)).toThrow(error);
  });

  test.each([
    'Add a --force flag to deploy',
    'make ls support --color',
    'Add a --dry-run flag to deploy',
    'Add a --max-time option',
    'Make eslint pass with --max-warnings 0',
    'Support --max-size 10, --max-count 2, --max-items 5 and --tax 20',
    'Run node with --max-old-space-size=4096',
    'Make git commit --no-verify --amend work as it did',
    'Make `--max 3` the default',
    'Shorten the list — max 3 items, by min-max 2',
    '--force is ignored by deploy',
    '- one\n- two',
  ])('%j is prose', (text) => {
    expect(parse(text)).toEqual({ args: [text], flags: {} });
    expect(parse(`${text} --max 3`)).toEqual({ args: [text], flags: { max: ['3'] } });
  });

  test('a file is the prompt', async () => {
    const box = sandbox({ 'PROMPT.md': 'Feed the-wombat' });
    const { additionalContext, systemMessage } = await slash(box, 'solobot', '@PROMPT.md --max 2');
    expect(additionalContext).toContain('Feed the-wombat');
    expect(systemMessage).toContain('The prompt is the text of PROMPT.md.');
  });
});

describe('in a terminal', () => {
  test.each(['–max 1', '—max=1', '--max-iterations 1', '–max-iterations=1', '--max 1 --completion-promise DONE'])(
    '%s holds',
    async (typed) => {
      const result = await runLoop(sandbox(), WORKING, typed.split(' '), ['-C', '.', 'run', 'Fix']);
      expect(result).toMatchObject({ state: 'exhausted', iteration: 1, maxIterations: 1 });
      expect(result.prompts[0]).not.toMatch(/Fix \S*max/);
      expect(result.prompts[0]).toContain(`<promise>${typed.includes('DONE') ? 'DONE' : 'TASK_COMPLETE'}</promise>`);
    },
  );

  test.each([
    [['--maxx', '3'], '--max N'],
    [['-max', '3'], '--max N'],
    [['–maxx', '3'], '--max N'],
    [['--max-turns=3'], '--max N'],
    [['—max-tim', '1h'], '--max-time TIME'],
    [['--max 3'], '--max N'],
    [['--verfy=npm test'], '--verify CMD'],
    [['--max', '3', '--colour'], '--colour'],
  ])('%j starts nothing', async (flags, named) => {
    const box = sandbox();
    const result = await runLoop(box, WORKING, flags);
    expect(result).toMatchObject({ exit: 2, prompts: [] });
    expect(errorOf(result)).toContain(named);
    expect(box.exists('.solobot')).toBe(false);
  });

  test.each(['---\ntitle: x\n---\nFeed it', '- one\n- two', '--max 3 is ignored', '-Change it', '--force选项无效'])(
    '%j is a prompt',
    async (text) => {
      const { exit, prompt, diagnostics } = await sandbox().json(['run', text, '--dry-run', '--max', '2']);
      expect({ exit, diagnostics }).toEqual({ exit: 0, diagnostics: [] });
      expect(prompt).toContain(text);
    },
  );

  test('the text of any command may start with a dash', async () => {
    const box = sandbox();
    expect((await box.cli(['init', '- goal one'])).code).toBe(0);
    expect(box.read('.solobot/planmem/goal.md')).toContain('- goal one');
    expect((await box.json(['log', '--force is gone'])).decision.text).toBe('--force is gone');
    expect((await box.cli(['remember', '-v means verbose', '--key', 'v'])).code).toBe(0);
    expect((await box.cli(['recall', '-v means'])).stdout).toContain('-v means verbose');
    await runLoop(box, ['<blocked>Which one?</blocked>'], ['--max', '2']);
    expect((await box.json(['todo', '- [ ] Feed it'])).tasks).toMatchObject([{ text: 'Feed it' }]);
    expect(await box.json(['amend', '--force must stay'])).toMatchObject({ exit: 0 });
  });

  test('a file is the prompt, in a worktree that lacks it too', async () => {
    const box = sandbox();
    box.write({ 'my task.md': '\uFEFF---\r\ntitle: x\r\n---\r\nFeed the-wombat\r\n' });
    for (const flags of [[], ['--worktree']]) {
      const { prompts, diagnostics } = await runLoop(box, WORKING, ['--max', '1', ...flags], ['run', 'my task.md']);
      expect(prompts[0]).toContain('---\ntitle: x\n---\nFeed the-wombat');
      expect(prompts[0]).not.toMatch(/[\r\uFEFF]/);
      expect(diagnostics).toContainEqual(
        expect.objectContaining({ code: 'prompt-file', message: expect.stringContaining('my task.md') }),
      );
    }
  });

  test('init takes its goal from a file', async () => {
    const box = sandbox({ 'PROMPT.md': 'Feed the-wombat' });
    expect((await box.cli(['init', 'PROMPT.md'])).stdout).toContain('The goal is the text of PROMPT.md.');
    expect(box.read('.solobot/planmem/goal.md')).toContain('Feed the-wombat');
  });

  test.each([
    [{}, 'no-prompt-file'],
    [{ 'PROMPT.md': '\uFEFF \r\n' }, 'empty-prompt'],
    [{ 'PROMPT.md': Buffer.from([0xd0, 0xde, 0xb8, 0xb4]) }, 'encoding'],
  ])('a file that gives no prompt starts nothing (%#)', async (files, code) => {
    const result = await runLoop(sandbox(files), WORKING, [], ['run', 'PROMPT.md']);
    expect(result).toMatchObject({ exit: 2, prompts: [], diagnostics: [{ code, file: 'PROMPT.md' }] });
  });

  test.each(['Update README.md', '更新README.md', 'app.js', `${'长'.repeat(200)}README.md`])(
    'a prompt that is about a file stays as typed (%#)',
    async (text) => {
      const box = sandbox({ 'README.md': 'file-text', 'app.js': 'file-text' });
      const { prompt, diagnostics } = await box.json(['run', text, '--dry-run']);
      expect(prompt).toContain(text);
      expect(prompt).not.toContain('file-text');
      expect(diagnostics).toEqual([]);
    },
  );

  test('install and uninstall take several hosts, and a wrong name changes none', async () => {
    const box = sandbox();
    const files = ['~/.codex/config.toml', '~/.gemini/settings.json'];
    expect(errorOf(await box.json(['install', 'codex', 'gemeni']))).toContain('no host "gemeni"');
    expect(box.exists('~/.codex')).toBe(false);
    expect((await box.json(['install', 'codex', 'gemini'])).files).toEqual(expect.arrayContaining(files));
    expect((await box.json(['uninstall', 'codex', 'gemini'])).files).toEqual(expect.arrayContaining(files));
    expect(files.filter(box.exists)).toEqual([]);
  });

  test('when the second host fails, the first is still named', async () => {
    const { code, stderr } = await sandbox({ '~/.gemini/settings.json': '{' }).cli(['install', 'codex', 'gemini']);
    expect(code).toBe(2);
    expect(stderr).toMatch(/now installed in Codex.*\.gemini\/settings\.json/s);
  });
});
