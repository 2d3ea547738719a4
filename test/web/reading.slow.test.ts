import { expect, test } from 'vitest';
import { resumeLoop, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { codes, startWeb } from './support.ts';

const paths = (files) => files.map(({ path }) => path);
const totals = ({ files, messages, lines }) => [files.total, messages.total, lines.total];

test("the user's edits are in no diff, count or search, and a moved file keeps its past", async () => {
  const kept = 'kept\n'.repeat(20);
  const box = sandbox({ 'db/1.sql': 'one\n', 'old.txt': kept, 'gone.txt': 'Farewell\n' });
  await runLoop(box, [{ write: { 'old.txt': `${kept}more\n`, 'tmp.txt': 't\n' }, say: '<blocked>Which?</blocked>' }]);
  box.write({ 'mine.txt': 'by hand\n', 'db/1.sql': 'by hand\n' });
  const second = { write: { 'a.txt': 'a\n', 'tmp.txt': null, 'gone.txt': null }, sh: 'mv old.txt new.txt' };
  await resumeLoop(box, [second], ['--max', '2']);
  const { ask } = await startWeb(box);

  const iteration = await ask('iteration', { run: 1, number: 2 });
  expect(paths(iteration.files)).toEqual(['a.txt', 'gone.txt', 'new.txt', 'tmp.txt']);
  expect(paths(iteration.usersFiles)).toEqual(['db/1.sql', 'mine.txt']);
  expect((await ask('run', { run: 1 })).timeline[1]).toMatchObject({ added: 1, removed: 2 });
  expect((await ask('changes', { run: 1 })).files).toEqual([
    { path: 'a.txt', status: 'added', first: 2 },
    { path: 'gone.txt', status: 'deleted', first: 2 },
    { path: 'new.txt', status: 'renamed', first: 1 },
  ]);
  expect(totals(await ask('search', { run: 1, text: 'by hand' }))).toEqual([0, 0, 0]);
  expect((await ask('search', { run: 1, text: 'farewell' })).lines.found).toMatchObject([
    { number: 2, path: 'gone.txt', sign: '-', line: 1 },
  ]);
  expect(await ask('file', { run: 1, path: 'tmp.txt' })).toMatchObject({
    status: null,
    touches: [{ number: 1 }, { number: 2, status: 'deleted' }],
  });
  expect(await ask('file', { run: 1, path: 'mine.txt' })).toMatchObject({ status: null, touches: [] });
  expect(codes(await ask('patch', { run: 1, path: '../home/.gitconfig' }))).toEqual([400, 'unchanged']);
});

test('a search is literal, blind to case, covers all who spoke, and counts what it cuts', async () => {
  const box = sandbox();
  const first = {
    write: { 'src/发票.js': 'const TOTAL = a.*b(;\n// 导出发票 ÄRGER\n// 发票\n' },
    say: '<decision>发票用 CSV</decision> <blocked>Comma?</blocked>',
  };
  await runLoop(box, [first]);
  const many = { sh: 'for n in $(seq 230); do echo needle > file$n.txt; done', say: 'Used a Semicolon.' };
  await runLoop(box, [many], ['--max', '2'], ['resume', 'A semicolon, please']);
  const { ask } = await startWeb(box);
  const search = (text) => ask('search', { run: 1, text });
  const speakers = async (text) => (await search(text)).messages.found.map(({ by, number }) => `${by} ${number}`);

  expect((await search('total = A.*B(')).lines.found[0].excerpt).toEqual(['const ', 'TOTAL = a.*b(', ';']);
  expect(totals(await search('c.nst'))).toEqual([0, 0, 0]);
  expect(totals(await search('ärger'))).toEqual([0, 0, 1]);
  expect(await search('发票')).toMatchObject({
    files: { found: [{ path: 'src/发票.js', first: 1 }] },
    lines: { found: [{ number: 1, line: 2, count: 2 }] },
  });
  expect(await speakers('发票')).toEqual(['agent 1', 'decision 1']);
  expect(await speakers('SEMICOLON')).toEqual(expect.arrayContaining(['user 2', 'agent 2']));
  expect(await speakers('do the task')).toEqual(['user 1']);
  const { lines } = await search('needle');
  expect([lines.found.length, lines.total]).toEqual([200, 230]);
  expect(codes(await search('  '))).toEqual([400, 'usage']);
});

test('an iteration that is too large to search is named, and hides no other', async () => {
  const box = sandbox();
  const huge = { sh: 'for n in $(seq 40); do yes "$(seq -s " " 200)" | head -c 900000 > data$n.txt; done' };
  await runLoop(box, [{ write: { a: 'needle\n' } }, huge, { write: { b: 'needle\n' } }], ['--max', '3']);
  const { ask } = await startWeb(box);
  expect(await ask('search', { run: 1, text: 'needle' })).toMatchObject({
    lines: { found: [{ number: 1 }, { number: 3 }] },
    tooLarge: [2],
  });
});

test('a search confirms no secret, whole or in part, and finds the text beside it', async () => {
  const box = sandbox({ '~/.solobot/settings.json': { models: { m: { apiKey: 'hush-key-12345' } } } });
  const steps = [
    { write: { 'a.txt': 'before hush-key-12345 after\n', 'prod.env': 'A=plainword\n' }, say: 'Saw hush-key-12345.' },
    { sh: 'mv prod.env moved.txt' },
  ];
  await runLoop(box, steps, ['--max', '2']);
  const { ask } = await startWeb(box);
  for (const text of ['hush-key-12345', 'hush-k', 'before h', '5 after', 'plainword']) {
    expect(totals(await ask('search', { run: 1, text })), text).toEqual([0, 0, 0]);
  }
  expect((await ask('search', { run: 1, text: 'before' })).lines.found[0].excerpt).toEqual([
    '',
    'before',
    ' **** after',
  ]);
  expect(JSON.stringify(await ask('patch', { run: 1, path: 'a.txt' }))).toContain('before **** after');
  expect(await ask('patch', { run: 1, path: 'moved.txt' })).toMatchObject({ withheld: true, lines: [] });
});

test('a worktree is opened by its name alone, and its own secrets are masked', async () => {
  const box = sandbox({ '.gitignore': '.env\n' });
  const secret = 'Zq8Lm3Xv9Rt2Wp7Kd4';
  await runLoop(
    box,
    [{ write: { '.env': `API_TOKEN=${secret}\n`, 'a.txt': `is ${secret}\n` } }],
    ['--worktree', '--max', '1'],
  );
  const { ask } = await startWeb(box);
  const [{ name, folder }] = (await ask('worktrees')).loops;
  const inside = (operation, input, named = name) =>
    ask(`${operation}?${new URLSearchParams({ worktree: named })}`, input);

  expect((await inside('patch', { run: 1, path: 'a.txt' })).lines.at(-1).text).toBe('is ****');
  expect(totals(await inside('search', { run: 1, text: secret.slice(0, 6) }))).toEqual([0, 0, 0]);
  const cancel = { name: 'cancel', args: [], flags: {} };
  for (const named of [folder, name.slice(0, -1), '..', '']) {
    expect(codes(await inside('command', cancel, named))).toEqual([400, 'no-worktree']);
  }
  expect(codes(await ask('command', { ...cancel, flags: { worktree: [folder] } }))).toEqual([400, 'usage']);
  expect((await ask('worktrees')).loops[0].state).toBe('exhausted');
});

test('a diff and a search spell out what would reorder or hide code, and mask a secret beside it', async () => {
  const box = sandbox();
  const key = `ghp_${'a1B2'.repeat(9)}`;
  await runLoop(box, [
    { write: { 'a.js': `// \u202eevil\x1b[2J\r\n\x01${key}\r\n` }, say: '<blocked>Which \u202eone?</blocked>' },
  ]);
  const { ask } = await startWeb(box);
  expect((await ask('run', { run: 1 })).status.detail).toBe('The agent needs you: Which one?');
  const { lines } = await ask('patch', { run: 1, path: 'a.js' });
  expect(lines.slice(1).map(({ text }) => text)).toEqual(['// <U+202E>evil^[[2J', '^A****']);
  const [hit] = (await ask('search', { run: 1, text: 'evil' })).lines.found;
  expect(hit.excerpt).toEqual(['// <U+202E>', 'evil', '^[[2J']);
});
