import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { collect, expectUnchanged, named, outcomes } from './collecting.ts';
import { collectBeside, expectProven } from './same-output.ts';

/** Debian's Python has the plugins. */
const PYTHON = process.env.TEST_PYTHON ?? '/usr/bin/python3';
const PYTEST = `${PYTHON} -m pytest`;
const ONE = 'def test_one():\n    assert 1\n';
const MIXED = `import pytest
from lib import half

class TestHalf:
    def test_right(self):
        assert half(0) == 0

    def test_wrong(self):
        assert half(4) == 2

@pytest.mark.parametrize("text", ["a::b", "é"])
def test_each(text): pass

@pytest.mark.skip
def test_skipped(): pass

@pytest.mark.xfail
def test_expected(): assert 0

@pytest.fixture
def messy():
    yield
    half(None)

def test_teardown(messy): pass
`;
const LIB = 'def half(n):\n    return n / 3\n';
const project = (files) => sandbox(files, { git: false, name: "it's a project" });

test.each(['', '-n 2', '-p no:junitxml --color=yes --tb=short'])('pytest %s gives each test', async (flags) => {
  const box = project({ 'lib.py': LIB, 'tests/test_a.py': MIXED, Makefile: `test:\n\t${PYTEST} ${flags}\n` });
  const result = await collect(box, 'make test');
  expect(outcomes(result)).toEqual([
    'failed tests/test_a.py: TestHalf > test_wrong',
    'failed tests/test_a.py: test_teardown',
    'passed tests/test_a.py: TestHalf > test_right',
    'passed tests/test_a.py: test_each[\\xe9]',
    'passed tests/test_a.py: test_each[a::b]',
    'skipped tests/test_a.py: test_expected',
    'skipped tests/test_a.py: test_skipped',
  ]);
  expect(named(result, 'TestHalf > test_wrong')).toMatchObject({
    file: 'tests/test_a.py',
    line: 8,
    place: 'tests/test_a.py:9',
    message: expect.stringContaining('== 2'),
  });
  expect(named(result, 'test_teardown').place).toBe('lib.py:2');
});

test('a file that cannot be imported fails, the others still run, and the exit code stays', async () => {
  const box = project({ 'test_a.py': ONE, 'test_b.py': '\nimport missing\n' });
  const result = await collect(box, PYTEST);
  expect([result.exitCode, outcomes(result)]).toEqual([2, ['failed test_b.py', 'passed test_a.py: test_one']]);
  expect(named(result, 'test_b.py')).toMatchObject({
    place: 'test_b.py:2',
    message: expect.stringContaining("'missing'"),
  });
  box.write({ 'conftest.py': 'import absent\n' });
  expect(await collect(box, PYTEST)).toMatchObject({
    exitCode: 4,
    tests: [{ name: 'conftest.py', isUnit: true, message: expect.stringContaining("'absent'") }],
  });
});

test.each(['test_a.py', 'conftest.py'])(
  'an early exit in %s gives no tests, and no runner gives null',
  async (file) => {
    const box = project({ 'test_a.py': ONE, [file]: 'import os\nos._exit(0)\n' });
    expect(await collect(box, PYTEST)).toMatchObject({ passed: true, tests: [] });
    expect((await collect(box, `${PYTHON} -c pass`)).tests).toBeNull();
  },
);

test("the user's report, options and path stay theirs", async () => {
  const box = project({
    'pytest.ini': '[pytest]\naddopts = --junitxml=own.xml\n',
    'src/lib.py': LIB,
    'test_a.py': `import lib\n${ONE}def test_left_out(): assert 0\n`,
  });
  const env = { PYTEST_ADDOPTS: '-k one', PATH: `${PYTHON.replace(/\/[^/]+$/, '')}:${box.env.PATH}` };
  const passed = ['passed test_a.py: test_one'];
  expect(outcomes(await expectUnchanged(box, 'PYTHONPATH=src python3 -m pytest', 'own.xml', { env }))).toEqual(passed);
  expect(outcomes(await collectBeside(box, PYTEST, { env: { ...env, PYTHONPATH: 'src' } }))).toEqual(passed);
  // No wrapper stands before a program that is named by its path.
  expect(await collect(box, `PYTHONPATH=src ${PYTEST}`, { env })).toMatchObject({ passed: true, tests: null });
});

test('two runs count, also in a subfolder, but not one that a test starts', async () => {
  const box = project({
    'a/pytest.ini': '',
    'a/test_a.py': ONE,
    'b/inner.py': 'def test_inner(): assert 0\n',
    'b/test_b.py': `import pytest, subprocess, sys
def test_outer():
    assert subprocess.call([sys.executable, "-m", "pytest", "b/inner.py"]) == pytest.main(["b/inner.py"]) == 1
`,
  });
  const result = await collect(box, `(cd a && ${PYTEST}) && ${PYTEST} b`);
  expect(outcomes(result)).toEqual(['passed a/test_a.py: test_one', 'passed b/test_b.py: test_outer']);
});

test.each(['', '-n 2'])('pytest %s runs only the wanted files, of those that it would have run', async (flags) => {
  const box = project({ 'a/test_a.py': ONE, 'b/test_b.py': ONE, 'b/test_c.py': ONE, 'test_d.py': ONE });
  const result = await collect(box, `${PYTEST} ${flags} a && ${PYTEST} ${flags} b`, {
    only: ['b/test_b.py', 'test_d.py'],
  });
  expect([result.exitCode, outcomes(result)]).toEqual([0, ['passed b/test_b.py: test_one']]);
});

test('a runner of another language that a test starts does not count', async () => {
  const box = project({
    'test_a.py': ONE,
    'test_b.py': 'import subprocess\ndef test_outer():\n    subprocess.check_call(["node", "a.cjs"])\n',
    'a.cjs': `require('node:test')('in node', () => { require('child_process').execSync('${PYTEST} test_a.py') });`,
  });
  expect(outcomes(await collect(box, 'node --test a.cjs'))).toEqual(['passed a.cjs: in node']);
  expect(outcomes(await collect(box, `${PYTEST} test_b.py`))).toEqual(['passed test_b.py: test_outer']);
});

test('a test that passes when it is run again is flaky', async () => {
  const box = project({ 'test_a.py': 'tries = []\ndef test_one():\n    tries.append(1)\n    assert len(tries) > 1\n' });
  const result = await collect(box, `/usr/bin/python3 -m pytest --reruns 1`);
  expect(result.tests).toMatchObject([{ status: 'passed', flaky: true }]);
});

test('story: a stub is refused, and a feature with a test is verified', () =>
  expectProven(sandbox({ '.gitignore': '__pycache__\n', 'lib.py': LIB, 'test_a.py': ONE }), PYTEST, {
    stub: { 'lib.py': `${LIB}def double(n): pass\n` },
    feature: {
      'lib.py': `${LIB}def double(n): return n * 2\n`,
      'test_b.py': 'from lib import double\ndef test_double():\n    assert double(2) == 4\n',
    },
    test: 'test_double',
  }));
