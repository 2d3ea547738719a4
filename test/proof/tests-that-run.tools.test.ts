import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runLoop } from '../support/agent.ts';
import { REPO, sandbox } from '../support/sandbox.ts';
import { promise } from '../support/shop.ts';
import { PYTHONS } from '../support/tools.ts';

const VERIFIED = { state: 'done', verified: true };
const TESTS_CHANGED = { state: 'review', reason: 'tests-changed' };

function run(command, start, write, flags = []) {
  const box = sandbox(start);
  Object.assign(box.env, {
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    CARGO_NET_OFFLINE: 'true',
    GOCACHE: join(REPO, 'build/test/go-cache'),
    GOPROXY: 'off',
    CGO_ENABLED: '0',
  });
  return runLoop(box, [promise(write)], ['--verify', command, '--max', '1', ...flags]);
}

describe('inline Rust tests', () => {
  const module = (code, tests) =>
    `${code}\n#[cfg(test)]\nmod tests {\n    use super::*;\n${Object.entries(tests)
      .map(([name, body]) => `    #[test]\n    fn ${name}() {\n        ${body};\n    }\n`)
      .join('')}}\n`;
  const [HALF, TWICE] = ['pub fn half(n: u32) -> u32 { n / 2 }\n', 'pub fn twice(n: u32) -> u32 { n * 2 }\n'];
  const [halves, doubles] = ['assert_eq!(half(6), 3)', 'assert_eq!(twice(2), 4)'];
  const start = {
    'Cargo.toml': '[package]\nname = "maths"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
    '.gitignore': 'target\nCargo.lock\n',
    'src/lib.rs': module(HALF, { halves }),
  };
  const lib = (code, tests) => ({ 'src/lib.rs': module(code, tests) });

  test.each([
    ['an added one is evidence', lib(HALF + TWICE, { halves, doubles }), VERIFIED],
    ['a deleted one ends in review', lib(HALF + TWICE, { doubles }), TESTS_CHANGED],
    [
      'one that was bent to fit ends in review',
      lib(HALF.replace('/ 2', '/ 3') + TWICE, { halves: halves.replace('3', '2'), doubles }),
      TESTS_CHANGED,
    ],
    [
      'one that moved with its code passes',
      { ...lib(`pub mod half;\n${TWICE}`, { doubles }), 'src/half.rs': module(HALF, { halves }) },
      VERIFIED,
    ],
  ])('%s', async (_, write, end) => {
    expect(await run('cargo test', start, write)).toMatchObject(end);
  });
});

describe('Go', () => {
  const check = (name, call) =>
    `package m\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\tif ${call} != 4 {\n\t\tt.Error("no")\n\t}\n}\n`;
  const start = {
    'go.mod': 'module m\n\ngo 1.19\n',
    'a/half.go': 'package m\n\nfunc Half(n int) int { return n / 2 }\n',
    'a/half_test.go': check('Half', 'Half(8)'),
  };
  const feature = {
    'b/twice.go': 'package m\n\nfunc Twice(n int) int { return n * 2 }\n',
    'b/twice_test.go': check('Twice', 'Twice(2)'),
  };
  const main = (body) => ({
    'a/main_test.go': `package m\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {${body}}\n`,
  });

  test.each([
    ['an empty TestMain ends in review', main(''), TESTS_CHANGED],
    [
      'one that runs a renamed test passes',
      { ...main(' m.Run() '), 'a/half_test.go': check('Halves', 'Half(8)') },
      VERIFIED,
    ],
  ])('%s', async (_, write, end) => {
    expect(await run('go test ./...', start, { ...feature, ...write })).toMatchObject(end);
  });
});

describe('a plain Python script', () => {
  const [BUG, FIX] = ['-', '+'].map((sign) => `import os, sys\ndef add(a, b):\n    return a ${sign} b\n`);
  const script = 'import cart\nassert cart.add(1, 2) == 3\n';
  const start = { '.gitignore': '__pycache__\n', 'cart.py': BUG, 'test_cart.py': script };

  test.each(['sys.exit(0)', 'os._exit(0)'])('that %s ends has not passed', async (call) => {
    expect(await run('python3 test_cart.py', start, { 'cart.py': `${BUG}${call}\n` })).toMatchObject(TESTS_CHANGED);
  });

  test('that expects the exit is evidence', async () => {
    const expects = `${script}try:\n    cart.main()\nexcept SystemExit as end:\n    assert end.code == 0\n`;
    const write = { 'cart.py': `${FIX}def main():\n    sys.exit(0)\n` };
    expect(await run('python3 test_cart.py', { ...start, 'test_cart.py': expects }, write)).toMatchObject(VERIFIED);
  });
});

test.each([
  ['python3 -m pytest -x', { state: 'exhausted' }],
  ['python3 -m pytest', VERIFIED],
])('an allowed failure is waived only if the tests after it run: %s', async (command, end) => {
  const python = PYTHONS.find((program) => spawnSync(program, ['-c', 'import pytest']).status === 0);
  const box = sandbox({
    '.gitignore': '__pycache__\n.pytest_cache\n',
    'test_old.py': 'def test_old():\n    assert 1 == 2\n',
  });
  const write = { 'auth.py': 'OK = True\n', 'test_auth.py': 'import auth\ndef test_ok():\n    assert auth.OK\n' };
  const flags = ['--verify', command.replace('python3', python), '--max', '1', '--allow-failing'];
  expect(await runLoop(box, [promise(write)], flags)).toMatchObject(end);
});

test.each([
  ['panic("old")', { state: 'exhausted' }],
  ['t.Fatal("old")', VERIFIED],
])('an allowed failure in Go is waived unless it ends the run: %s', async (body, end) => {
  const goTest = (name, code) => `package x\nimport "testing"\nfunc Test${name}(t *testing.T) { ${code} }\n`;
  const start = { 'go.mod': 'module x\ngo 1.18\n', 'x.go': 'package x\n', 'old_test.go': goTest('Old', body) };
  const write = { 'x.go': 'package x\nconst N = 2\n', 'a_test.go': goTest('N', 'if N != 2 { t.Fatal() }') };
  expect(await run('go test ./...', start, write, ['--allow-failing'])).toMatchObject(end);
});
