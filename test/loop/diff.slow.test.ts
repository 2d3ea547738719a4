import { describe, expect, test } from 'vitest';
import { FINISH, resumeLoop, runLoop, SOLOBOT, scriptedAgent } from '../support/agent.ts';
import { sandbox, until } from '../support/sandbox.ts';

const BLOCKED = '<blocked>Which one?</blocked>';
const stops = (write, sh) => ({ write, sh, say: BLOCKED });
const KEY = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;

/** Each file's added and removed lines. */
async function changed(box, args = [], options = {}) {
  const { code, stdout, stderr } = await box.cli(['diff', ...args], options);
  expect(code, stderr).toBe(0);
  const files = stdout.split(/^diff --git /m).slice(1);
  return Object.fromEntries(
    files.map((file) => [/ b\/(.*)/.exec(file)[1], file.match(/^[+-](?![+-]{2} ).*/gm)?.join(' ') ?? '']),
  );
}
const reported = async (box) => (await box.json(['report'])).changes.map(({ path }) => path).sort();
const shell = (box, line) => box.start('sh', ['-c', line]).ended;

describe("the agent's work alone", () => {
  test("the user's edits before, in a pause and after the end are left out, also next to the agent's lines", async () => {
    const box = sandbox({ 'a.txt': 'one\n', 'db/1.sql': 'old\n' });
    box.write({ 'a.txt': 'one\nbefore\n', 'draft.txt': 'mine\n' });
    await runLoop(box, [stops({ 'new.txt': 'made\n' }, 'echo first >> a.txt')]);
    box.write({ 'a.txt': 'ONE\nbefore\nfirst\npause\n', 'new.txt': 'made\npause\n', 'db/1.sql': 'mine\n' });
    expect(await changed(box)).toEqual({ 'a.txt': '+first', 'new.txt': '+made' });
    await resumeLoop(box, [stops({}, 'echo second | tee -a a.txt >> new.txt')]);
    box.write({ 'late.txt': 'mine\n', 'a.txt': 'all mine\n' });

    expect(await changed(box)).toEqual({ 'a.txt': '+first +second', 'new.txt': '+made +second' });
    expect(await changed(box, ['1'])).toEqual({ 'a.txt': '+first', 'new.txt': '+made' });
    expect(await changed(box, ['2'])).toEqual({ 'a.txt': '+second', 'new.txt': '+second' });
    expect(await reported(box)).toEqual(['a.txt', 'new.txt']);
  });

  test('what the user corrects is shown as corrected, and what they throw away is gone', async () => {
    const box = sandbox({ 'a.txt': 'a\n', 'b.txt': 'b\n', 'c.txt': '1\n2\n3\n4\n' });
    await runLoop(box, [stops({ 'a.txt': 'tpyo\n', 'b.txt': 'bad\n', 'c.txt': '1\n4\n', n: 'tpyo\n', junk: 'x\n' })]);
    box.write({ 'a.txt': 'typo\n', n: 'typo\n', 'c.txt': '1\n2\n4\n' });
    await shell(box, 'rm junk; git checkout b.txt');
    await resumeLoop(box, [BLOCKED]);
    expect(await changed(box)).toEqual({ 'a.txt': '-a +typo', 'c.txt': '-3', n: '+typo' });
  });

  test("the user's new line endings are theirs, and so is a line below the agent's last, which had none", async () => {
    const box = sandbox({ dos: 'a\nb\n', crlf: 'a\r\nb', lf: 'a\nb' });
    await runLoop(box, [stops({ dos: 'a\nagent\nb\n', crlf: 'a\r\nb\r\nagent', lf: 'a\nb\nagent', made: 'agent' })]);
    box.write({ dos: 'a\r\nagent\r\nb\r\n' });
    box.write({ crlf: 'a\r\nb\r\nagent\r\nmine', lf: 'a\nb\nagent\nmine', made: 'agent\nmine' });
    await resumeLoop(box, [BLOCKED]);
    expect(await changed(box)).toEqual({ dos: '+agent', crlf: '+agent', lf: '+agent', made: '+agent' });
  });

  test('allowed work stays, through a rewind and its undo', async () => {
    const box = sandbox({ 'db/1.sql': 'old\n' });
    await runLoop(box, [stops({ 'db/1.sql': 'new\n', 'a.txt': 'a\n' })], ['--protect', 'db/**']);
    expect((await box.json(['amend', '--path', 'db'])).exit).toBe(0);
    const whole = { 'a.txt': '+a', 'db/1.sql': '-old +new' };
    expect(await changed(box)).toEqual(whole);
    expect(await reported(box)).toEqual(Object.keys(whole));

    box.write({ 'mine.txt': 'mine\n' });
    await box.cli(['rewind', '0']);
    expect(await changed(box)).toEqual({});
    expect(await changed(box, ['1'])).toEqual(whole);
    await box.cli(['rewind', 'undo']);
    expect(await changed(box)).toEqual(whole);
    await box.cli(['rewind', '0', '--all']);
    await resumeLoop(box, [stops({ 'b.txt': 'b\n' })]);
    expect([await changed(box), await changed(box, ['2'])]).toEqual([{ 'b.txt': '+b' }, { 'b.txt': '+b' }]);
  });

  test("a reopened loop has both parts, and nothing that its commands wrote or that is SoloBot's own", async () => {
    const box = sandbox({ 'runs.log': '' });
    const first = { write: { 'a.md': 'a\n' }, say: `<decision>Chose tabs.</decision> ${FINISH.say}` };
    const flags = ['--verify', 'echo ran >> runs.log', '--commit'];
    expect(await runLoop(box, [first], flags)).toMatchObject({ state: 'done' });
    box.write({ 'mine.txt': 'mine\n' });
    await resumeLoop(box, [stops({ 'b.md': 'b\n' })], ['And b']);
    expect(await changed(box)).toEqual({ 'a.md': '+a', 'b.md': '+b' });
    expect(await changed(box, ['1'])).toEqual({ 'a.md': '+a' });
    expect((await box.cli(['diff', '1', '.solobot'])).stdout).toContain('Chose tabs.');
  });

  test('a file that outgrew the checkpoints is not shown as deleted, and one deleted in an ignored folder is', async () => {
    const box = sandbox({ data: 'small\n', 'out/a': 'a\n' });
    const write = { data: Buffer.alloc(21 * 2 ** 20), '.gitignore': 'out/\n', 'out/b': 'b\n' };
    await runLoop(box, [stops(write, 'git rm -q out/a')]);
    expect(await changed(box)).toEqual({ '.gitignore': '+out/', 'out/a': '-a' });
    expect((await box.json(['diff'])).diagnostics).toMatchObject([{ code: 'oversized' }]);
    expect((await box.json(['report'])).changes).toContainEqual({ path: 'data', status: 'oversized', kind: 'other' });
  });

  test('a running loop shows the files as they are, and a killed one too', async () => {
    const box = sandbox();
    const agent = scriptedAgent(box, [
      { write: { 'a.txt': 'a\n' }, sh: `${SOLOBOT} diff > ../seen; kill -9 $(cat ../pid)` },
    ]);
    await shell(box, `echo $$ > ../pid; exec ${SOLOBOT} run Work --agent-cmd '${agent.command}'`);
    await until(() => box.exists('../seen'), 'the diff');
    expect(box.read('../seen')).toContain('+a\n');
    expect(await changed(box)).toEqual({ 'a.txt': '+a' });
  });
});

test('paths are read as git reads them, and a wrong iteration is refused', async () => {
  const box = sandbox({ 'src/keep': '' });
  expect(await box.json(['diff'])).toMatchObject({ exit: 2, diagnostics: [{ code: 'no-loop' }] });
  const names = ['1', '404', 'src/a.js', 'src/deep/b.js', 'src/说明.md'];
  await runLoop(box, [stops(Object.fromEntries(names.map((name) => [name, `${name}\n`])))]);
  const paths = async (args, cwd = '.') => Object.keys(await changed(box, args, { cwd }));

  expect(await paths(['1'])).toEqual(names);
  expect(await paths(['--', '1'])).toEqual(['1']);
  expect(await paths(['1', '--', '404'])).toEqual(['404']);
  expect(await paths(['*.js'])).toEqual(['src/a.js', 'src/deep/b.js']);
  expect(await paths(['.', ':!deep', '../404'], 'src')).toEqual(['404', 'src/a.js', 'src/说明.md']);
  expect((await box.cli(['diff', '--stat', 'src/说明.md'])).stdout).toMatch(/^ src\/说明\.md \| 1 \+\n 1 file changed/);
  expect(await box.cli(['diff', 'scr'])).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('nothing in scr'),
  });
  for (const [arg, told] of [
    ['0', 'no record of iteration 0'],
    ['2', 'Only iteration 1'],
    ['404', 'solobot diff ./404'],
    ['../other', 'outside the project'],
  ]) {
    expect(await box.cli(['diff', arg])).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(told) });
  }
});

test('a pipe gets a patch that git applies byte for byte, and no program of the project runs', async () => {
  const gbk = (...bytes) => Buffer.from([0xd6, 0xd0, 0x0a, ...bytes, 0x0a]);
  const box = sandbox({
    '.gitattributes': '* diff=own\n',
    'crlf.txt': 'a\r\nb\r\n',
    'gbk.txt': gbk(0xb9, 0xfa),
    'old.txt': 'moved\n'.repeat(9),
    'run.sh': 'true\n',
  });
  for (const key of ['diff.external', 'diff.own.textconv']) box.git('config', '--global', key, 'touch ../ran');
  box.git('config', '--global', 'color.ui', 'always');
  const write = {
    'crlf.txt': 'a\r\nc\r\n',
    'gbk.txt': gbk(0xce, 0xc4),
    'logo.bin': Buffer.from([0, 1, 255]),
    'long.txt': `\x1b[2J ${KEY}\n${'line\n'.repeat(50_000)}`,
  };
  await runLoop(box, [stops(write, 'mv old.txt new.txt; chmod +x run.sh; ln -s run.sh link')]);

  const compare = 'diff -r -x .git -x .solobot -x .claude . ../project && test -x run.sh && test -L link';
  const applied = await shell(box, `git clone -q . ../copy; ${SOLOBOT} diff | (cd ../copy; git apply && ${compare})`);
  expect(applied).toMatchObject({ code: 0, stdout: '', stderr: expect.stringContaining('holds a secret') });
  expect(await shell(box, `${SOLOBOT} diff -- ':!long.txt' | head -1`)).toMatchObject({ stderr: '' });
  expect((await shell(box, `(${SOLOBOT} diff; echo "exit $?" >&2) | head -1`)).stderr).toMatch(/patch\.\nexit 0\n$/);
  expect(box.exists('../ran')).toBe(false);

  expect((await box.json(['diff', '--stat'])).files).toEqual(
    expect.arrayContaining([
      { path: 'logo.bin', oldPath: null, status: 'added', added: null, removed: null },
      { path: 'new.txt', oldPath: 'old.txt', status: 'renamed', added: 0, removed: 0 },
      { path: 'run.sh', oldPath: null, status: 'modified', added: 0, removed: 0 },
      { path: 'gbk.txt', oldPath: null, status: 'modified', added: 1, removed: 1 },
    ]),
  );
});

test('a conversation gets masked text of bounded length, and JSON no secret', async () => {
  const box = sandbox();
  const write = { '.npmrc': 'pw=hunter2\n', 1: `\x1b[2J ${KEY}\n`, 'long.txt': 'line\n'.repeat(1000) };
  await runLoop(box, [stops(write)]);
  const typed = async (rest) => {
    const event = {
      hook_event_name: 'UserPromptSubmit',
      session_id: 'one',
      cwd: box.root,
      prompt: `$solobot:diff ${rest}`,
    };
    return (await box.cli(['hook', 'codex'], { input: JSON.stringify(event) })).stdout;
  };
  const [shown, json] = [await typed(''), JSON.stringify(await box.json(['diff']))];
  expect(shown).toContain('+^[[2J ****');
  expect(shown).toMatch(/… \d+ more lines not shown/);
  for (const text of [shown, json]) {
    expect(text).toContain('hold secrets: .npmrc');
    expect(text).not.toMatch(/hunter2|a1B2c3/);
  }
  expect(await typed('-- 1')).not.toMatch(/long\.txt|not shown/);
  expect(await typed('1 --stat')).toContain('3 files changed');
});

test.each(['.', 'my app'])('the patch of a project in a subfolder applies from %s', async (folder) => {
  const box = sandbox({ 'a.txt': 'top\n', 'my app/a.txt': 'a\n', 'my app/old.txt': 'moved\n'.repeat(9) });
  box.write({ 'my app/.solobot/settings.json': '{}' });
  const agent = scriptedAgent(box, [stops({ 'a.txt': 'b\n', 'made.txt': 'x\n' }, 'mv old.txt new.txt')]).command;
  await box.cli(['run', 'Do it', '--agent-cmd', agent], { cwd: box.path('my app') });
  expect(box.exists('my app/made.txt')).toBe(true);
  const apply = `(cd 'my app'; ${SOLOBOT} diff) | git -C '../copy/${folder}' apply`;
  const compare = 'diff -r -x .git -x .solobot -x .claude . ../copy';
  expect(await shell(box, `git clone -q . ../copy; ${apply} && ${compare}`)).toMatchObject({ code: 0, stdout: '' });
});
