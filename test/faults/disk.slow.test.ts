import { spawnSync } from 'node:child_process';
import { appendFileSync, chmodSync, cpSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readJournal } from '../../src/loop/journal.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { BUNDLE, hook, slash } from '../hosts/claude/built.ts';
import { DECISIONS } from '../support/plans.ts';
import { BIN, sandbox } from '../support/sandbox.ts';
import { draftsIn, journalOf, stop } from './support.ts';

const PADDING = 'Something that must not be lost. '.repeat(300);
const WRITES = [
  [DECISIONS, `# Decisions\n\n${PADDING}\n`, ['log', 'Use SQLite']],
  ['.solobot/sessions/one/TODO.md', `- [ ] ${PADDING}\n`, ['todo', 'Add an index']],
  [
    '.solobot/settings.json',
    `// ${PADDING}\n{}\n`,
    ['config', 'set', 'loop.maxIterations', '7', '--scope', 'workspace'],
  ],
  ['.solobot/memory/db.md', `${PADDING}\n`, ['remember', '--key', 'db', PADDING.toUpperCase()]],
];

/** Under a limit on file size a write is cut short and the next one fails, just as on a disk that fills up. */
const withRoomFor = (box, blocks, args, options) =>
  box.start('sh', ['-c', `ulimit -f ${blocks}; exec "$@"`, 'sh', process.execPath, ...args], options).ended;

describe('a write that runs out of room', () => {
  test.each(WRITES)('keeps %s, and names it', async (file, text, args) => {
    const box = sandbox({ [file]: text }, { git: false });
    const { code, stderr } = await withRoomFor(box, 8, [BIN, ...args]);
    expect(box.read(file)).toBe(text);
    expect(stderr).toContain(`${file}: The system allows no file this large.\n  fix: `);
    expect(code).toBe(2);
    expect(draftsIn(box)).toEqual([]);
  });

  test('is told at a stop, traps no session, and the loop goes on once there is room', async () => {
    const box = sandbox();
    await slash(box, 'solobot', 'Tidy up');
    await stop(box);
    const input = JSON.stringify({ hook_event_name: 'Stop', session_id: 'one' });
    const blocks = Math.ceil(statSync(journalOf(box)).size / 512);
    const { stdout } = await withRoomFor(box, blocks, [BUNDLE, 'hook'], { input });
    expect(JSON.parse(stdout)).toEqual({ systemMessage: expect.stringMatching(/journal\.ndjson: The system allows/) });
    expect(await stop(box)).toMatchObject({ additionalContext: expect.stringContaining('iteration 3 of') });
    expect(await box.json(['status'])).toMatchObject({ state: 'running', iteration: 2 });
  });
});

test.for(WRITES)('a read-only folder keeps %s, and names it', async ([file, text, args], { skip }) => {
  const box = sandbox({ [file]: text }, { git: false });
  cpSync(dirname(BIN), join(box.base, 'dist'), { recursive: true });
  // Root may write anywhere, so there the scratch files and the command belong to nobody.
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  const options = { cwd: box.root, env: box.env, encoding: 'utf8', ...user };
  if (user.uid) spawnSync('chown', ['-R', '65534:65534', box.base]);
  skip(spawnSync(process.execPath, ['-v'], options).status !== 0, 'Node cannot be run as an unprivileged user');
  chmodSync(dirname(box.path(file)), 0o555);
  const { status, stderr } = spawnSync(process.execPath, [join(box.base, 'dist/solobot.cjs'), ...args], options);
  chmodSync(dirname(box.path(file)), 0o755);
  expect(stderr).toMatch(/\.solobot\/\S+: Permission denied\.\n {2}fix: /);
  expect(stderr).not.toContain('draft');
  expect([status, box.read(file)]).toEqual([2, text]);
});

test('a replaced file keeps its mode, and a link to it stays a link', async () => {
  const box = sandbox({ 'log.md': '# Decisions\n', '.solobot/planmem/goal.md': '' }, { git: false });
  chmodSync(box.path('log.md'), 0o660);
  symlinkSync(box.path('log.md'), box.path(DECISIONS));
  await box.cli(['log', 'Use SQLite']);
  expect(box.read('log.md')).toContain('Use SQLite');
  expect([statSync(box.path('log.md')).mode & 0o777, lstatSync(box.path(DECISIONS)).isSymbolicLink()]).toEqual([
    0o660,
    true,
  ]);
});

test("a killed writer's draft is not the agent's work, and the next write removes it", async () => {
  const box = sandbox({ '.solobot/planmem/invariants.md': '## Must Not\n- Stray. `only: src/**`\n' });
  box.write({ '.solobot/planmem/.solobot-draft-1_1_0-0_1_ab': 'Half a' });
  expect(await box.json(['check'])).toMatchObject({ findings: [], exit: 0 });
  await box.cli(['log', 'Use SQLite']);
  expect(draftsIn(box)).toEqual([]);
});

describe('a torn last line', () => {
  test('of the journal is dropped, wherever it was cut', async () => {
    const box = sandbox();
    await slash(box, 'solobot', 'Tidy up');
    const line = box.read(journalOf(box)).split('\n').at(-2).replace('"iteration":0', '"iteration":9');
    const inCharacter = Buffer.from(`${line.slice(0, 40)}中`).subarray(0, -1);
    for (const [done, tear] of [inCharacter, line, Buffer.alloc(100_000)].entries()) {
      const whole = box.read(journalOf(box));
      appendFileSync(journalOf(box), tear);
      expect(readJournal(openWorkspace(box.system), 1).at(-1).loop.iteration).toBe(done);
      await stop(box);
      const after = box.read(journalOf(box));
      expect(after.startsWith(whole)).toBe(true);
      const added = after.slice(whole.length).trimEnd().split('\n');
      expect(added.map((step) => JSON.parse(step).loop.iteration)).toEqual([done, done + 1]);
    }
  });

  test("of a session's messages does not take the next message with it", async () => {
    const file = '.solobot/sessions/one/one.messages.ndjson';
    const box = sandbox({ [file]: '{"role":"USER","content":"Cut sh' }, { git: false });
    await hook(box, 'UserPromptSubmit', { prompt: 'Still here' });
    expect(JSON.parse(box.read(file).split('\n')[1])).toMatchObject({ content: 'Still here' });
  });
});
