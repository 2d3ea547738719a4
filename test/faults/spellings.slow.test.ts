// To run the first tests on a real file system that ignores case, point TMPDIR at one.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hook, slash } from '../hosts/claude/built.ts';
import { mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

const RULE = 'Hash every password.';
const ignoresCase = (box) => existsSync(box.path('SRC'));

async function shop(...checks) {
  const box = sandbox({
    'src/Auth/login.js': 'one\n',
    '.solobot/rules/auth.md': `---\npaths: src/Auth/**\n---\n${RULE}\n`,
    ...mustNot(...checks),
  });
  await slash(box, 'solobot', 'Keep going');
  return box;
}

const call = (box, tool_name, tool_input, more = {}) => hook(box, 'PreToolUse', { tool_name, tool_input, ...more });
const write = (box, path, more = {}) => call(box, 'Write', { file_path: box.path(path), content: 'eval(x)\n' }, more);
const read = (box, path) => call(box, 'Read', { file_path: box.path(path) });
const PROTECT = 'Touch the login. `protect: src/Auth/**`';
const REFUSED = { permissionDecision: 'deny', permissionDecisionReason: expect.stringContaining('Touch the login') };

describe.each([
  ['macOS and Windows', '1'],
  ['Linux', ''],
])('where case is ignored, as %s does it,', (_, REAL_CASE) => {
  async function blindShop(...checks) {
    const box = await shop(...checks);
    const NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, 'case-blind.cjs'))}`;
    if (!ignoresCase(box)) Object.assign(box.env, { NODE_OPTIONS, REAL_CASE });
    return box;
  }

  test('another spelling brings the rule, and is protected', async () => {
    const box = await blindShop(PROTECT);
    expect((await read(box, 'SRC/auth/Login.js')).additionalContext).toContain(RULE);
    expect(await write(box, 'src/auth/LOGIN.js')).toMatchObject(REFUSED);
    expect(await write(box, 'src/auth/new.js')).toMatchObject(REFUSED);
    for (const command of ['echo > src/auth/login.js', 'rm -r src/auth', 'rm */auth/*.js']) {
      expect(await call(box, 'Bash', { command }), command).toMatchObject(REFUSED);
    }
    expect(await write(box, 'SRC/other.js')).toEqual({});
  });

  test('a pattern in another case holds, also for a folder that is new or ignored', async () => {
    const box = await blindShop('Touch the login. `protect: SRC/auth/**, secrets/**, keys/**`');
    expect(await write(box, 'src/Auth/login.js')).toMatchObject(REFUSED);
    expect(await write(box, 'Secrets/new.txt')).toMatchObject(REFUSED);
    expect(await write(box, 'Secretary/new.txt')).toEqual({});
    box.write({ 'Secrets/new.txt': 'one\n', '.gitignore': 'Keys/\n', 'Keys/deep/a.txt': 'two\n' });
    const { stdout, stderr } = await box.cli(['check']);
    for (const path of ['Secrets/new.txt', 'Keys/deep/a.txt']) expect(stdout + stderr).toContain(path);
  });

  test('`only` lets another spelling through, and `forbid` does not', async () => {
    const box = await blindShop('Stray. `only: src/Auth/**`', 'Touch the login. `forbid: /eval/ in src/Auth/**`');
    await read(box, 'src/Auth/login.js');
    await hook(box, 'PostToolBatch', { tool_calls: [] });
    expect(await write(box, 'src/auth/login.js')).toMatchObject(REFUSED);
    expect(await call(box, 'Bash', { command: 'echo > src/auth/login.js' })).toEqual({});
  });

  test('`explain` and `diff` find the file, and the project is the same one', async () => {
    const box = await blindShop(PROTECT);
    box.write({ 'src/Auth/login.js': 'two\n' });
    const explained = await box.json(['explain', 'src/auth/LOGIN.js']);
    expect(explained).toMatchObject({ path: 'src/Auth/login.js', checks: [expect.anything()] });
    expect((await box.cli(['diff', 'SRC/auth'])).stdout).toContain('+two');
    const cwd = join(box.base, 'PROJECT');
    expect(await write(box, join(cwd, 'src/Auth/login.js'), { cwd })).toMatchObject(REFUSED);
    expect(await box.json(['-C', cwd, 'status'])).toMatchObject({ state: 'running' });
  });
});

test('where case counts, src/auth and src/Auth stay apart', async ({ skip }) => {
  const box = await shop(PROTECT);
  if (ignoresCase(box)) skip();
  box.write({ 'src/auth/login.js': 'other\n', 'src/auth/LOGIN.JS': 'third\n' });
  expect(await write(box, 'src/auth/login.js')).toEqual({});
  expect(await call(box, 'Bash', { command: 'rm -r src/auth' })).toEqual({});
  expect(await box.json(['explain', 'src/auth/login.js'])).toMatchObject({ path: 'src/auth/login.js', checks: [] });
});

test('a path through a link brings the rule, is protected, and is found by `explain` and `diff`', async () => {
  const box = await shop(PROTECT);
  symlinkSync(box.path('src/Auth'), box.path('lib'), 'junction');
  symlinkSync(box.root, join(box.base, 'alias'), 'junction');
  box.write({ 'src/Auth/login.js': 'two\n' });
  expect((await read(box, 'lib/login.js')).additionalContext).toContain(RULE);
  expect(await write(box, '../alias/lib/login.js')).toMatchObject(REFUSED);
  const explained = await box.json(['explain', 'lib/login.js']);
  expect(explained).toMatchObject({ path: 'src/Auth/login.js', checks: [expect.anything()] });
  expect((await box.cli(['diff', 'lib/login.js'])).stdout).toContain('+two');
  expect(await box.json(['-C', join(box.base, 'alias'), 'status'])).toMatchObject({ state: 'running' });
});
