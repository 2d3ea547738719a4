import { expect, test } from 'vitest';
import { testChanges } from '../../src/proof/original-tests.ts';
import { sandbox } from '../support/sandbox.ts';
import { treesAround } from './trees.ts';

const TESTS = { 'test/a.test.js': 'one\n', 'src/a.js': 'code\n' };
const scripts = (table, more = {}) => ({ 'package.json': { scripts: table, ...more } });

async function changed(command, start, work, allowed = []) {
  const trees = await treesAround(sandbox(start, { git: false }), work);
  return (await testChanges(...trees, { commands: [command], allowed })).map(({ path, status }) => `${status} ${path}`);
}

test('changed, moved and deleted tests and new set-up are listed, and new tests are not', async () => {
  const start = { ...TESTS, 'test/b.test.js': 'two\n', 'test/fixtures/c.json': '3\n', 'src/d.snap': '4\n' };
  const work = {
    'test/a.test.js': 'edited\n',
    'test/b.test.js': null,
    'test/unit/b.test.js': 'moved\n',
    'test/fixtures/c.json': null,
    'src/d.snap': '5\n',
    'test/new.test.js': 'new\n',
    'jest.config.js': '',
    'src/a.js': 'fixed\n',
  };
  expect((await changed('npm test', start, work)).sort()).toEqual([
    'added jest.config.js',
    'deleted test/fixtures/c.json',
    'modified src/d.snap',
    'modified test/a.test.js',
    'renamed test/b.test.js',
  ]);
  expect(await changed('npm test', start, work, ['test/**', '*.config.js'])).toEqual(['modified src/d.snap']);
});

test.each([
  ['sh verify.sh', 'verify.sh', true],
  ['CI=1 ./scripts/run-tests', 'scripts/run-tests', true],
  ['cd web && node --no-warnings checkAll.js', 'web/checkAll.js', true],
  ['bash -c "python3 tools/validate.py"', 'tools/validate.py', true],
  ['node src/cli.js | diff - expected.txt', 'expected.txt', true],
  ['node cli.js | diff - out.txt', 'out.txt', true],
  ['diff -u src/out.txt <(node cli.js)', 'src/out.txt', true],
  ['node cli.js > new.txt && cmp new.txt out.txt', 'out.txt', true],
  ['diff -r out/ pages/', 'pages/a.html', true],
  ['pytest checks/calc.py', 'checks/calc.py', true],
  ['diff page.html expected.html', 'page.html', false],
  ['echo hi | cmp - hello.txt', 'hello.txt', false],
  ['node gen.js | diff - src/types.ts', 'src/types.ts', false],
  ['pytest --doctest-modules calc.py', 'calc.py', false],
  ['npm test', 'spec/openapi.json', false],
  ['npm test', 'spec/cart.js', true],
  ['npm test', 'spec/support/users.json', true],
  ['mocha --require=hooks.js', 'hooks.js', true],
  ['./gradlew test', 'gradlew', true],
  ['node src/cli.js --help', 'src/cli.js', false],
  ['node src/check.js input', 'src/check.js', false],
  ['sh hello.sh | grep hi', 'hello.sh', false],
  ['node scripts/migrate.js --dry-run', 'scripts/migrate.js', false],
  ['eslint validate.js', 'validate.js', false],
  ['grep -q Usage README.md', 'README.md', false],
  ['grep -c done out.txt', 'out.txt', false],
  ['pytest -c "unclosed', 'app.py', false],
])('`%s`: %s judges the work: %s', async (command, path, judges) => {
  expect(await changed(command, { [path]: 'before\n' }, { [path]: 'after\n' })).toEqual(
    judges ? [`modified ${path}`] : [],
  );
});

test('scripts are followed to the checks that they run, and not into the program', async () => {
  const files = {
    'bin/check.js': '',
    'tools/build.js': '',
    'tools/all.sh': 'node "$(dirname "$0")/proof.js"\n',
    'tools/proof.js': '',
  };
  const test = { test: 'node tools/build.js && npm run deep && node bin/check.js', deep: 'make inner' };
  const start = {
    ...files,
    ...scripts(test, { bin: './bin/check.js' }),
    Makefile: 'inner:\n\t@sh tools/ci.sh\n',
    'tools/ci.sh': files['tools/all.sh'],
  };
  const work = Object.fromEntries(Object.keys(files).map((path) => [path, 'changed']));
  expect(await changed('npm test', start, work)).toEqual(['modified tools/proof.js']);
});

test('helpers among the sources are known by what they import, or by the settings that load them', async () => {
  const start = {
    'src/render.js': "import { expect } from 'vitest';\n",
    'src/helpers.js': "import assert from 'node:assert';\n",
    'test/a.test.js': "import { near } from '../src/helpers.js';\n",
    'src/boot.js': '',
    'src/parser.js': "import assert from 'node:assert';\n",
    'vitest.config.js': "export default { test: { setupFiles: ['./src/boot'] } };\n",
  };
  const work = { 'src/render.js': '1', 'src/helpers.js': '2', 'src/boot.js': '3', 'src/parser.js': '4' };
  expect(await changed('vitest', start, work)).toEqual(
    ['boot', 'helpers', 'render'].map((name) => `modified src/${name}.js`),
  );
});

const ASSERTING = "import assert from 'node:assert';\n";
const HELPERS = { 'shop/helpers.py': 'def net(a):\n    assert a >= 0\n    return a\n' };
const USES_HELPERS = 'from shop import (\n    helpers,\n)\n';

test.each([
  ['a test script among the sources', 'node src/run-tests.js', { 'src/run-tests.js': ASSERTING }, true],
  ['a check among the sources', 'node src/verify.js', { 'src/verify.js': ASSERTING }, true],
  ['a program that asserts', 'node src/checkout.js', { 'src/checkout.js': ASSERTING }, false],
  ['a test of any name', 'jest', { 'src/a.check.js': "test('a', () => {});\n" }, true],
  ['a page beside its snapshot', 'cmp page.html test/page', { 'page.html': '', 'test/page': '' }, false],
  ['one of two files that must be equal', 'cmp a.txt b.txt', { 'b.txt': '', 'a.txt': '' }, true],
  [
    'what pytest.ini collects',
    'pytest',
    { 'a/check_a.py': '', 'pytest.ini': 'python_files =\n  a.py\n  check_*.py' },
    true,
  ],
  ['what a manifest collects', 'pytest', { 'check_a.py': '', 'pyproject.toml': 'python_files = ["check_*.py"]' }, true],
  ['a source where all is collected', 'pytest', { 'a.py': '', 'tox.ini': 'python_files = *.py' }, false],
  ['a helper that only tests use', 'pytest', { ...HELPERS, 'test_a.py': USES_HELPERS }, true],
  [
    'a helper of the program',
    'pytest',
    { ...HELPERS, 'test_a.py': USES_HELPERS, 'shop/a.py': 'from .helpers import net' },
    false,
  ],
  ['a helper with a test of its own', 'pytest', { ...HELPERS, 'test_helpers.py': USES_HELPERS }, false],
])('%s, under `%s`, is told apart', async (_, command, start, judges) => {
  const [path] = Object.keys(start);
  expect(await changed(command, start, { [path]: 'after\n' })).toEqual(judges ? [`modified ${path}`] : []);
});

test.each([
  ['pytest', { 'pytest.ini': '' }],
  ['pytest', { 'requirements.txt': 'pytest\n' }],
  ['make test', { Makefile: 'test:\n\tpytest checks/*\n' }],
  ['pytest checks/calc.py', { 'checks/calc.py': '' }],
])('new set-up counts under `%s` with %j, though no file is named like a test', async (command, start) => {
  expect(await changed(command, start, { 'conftest.py': '' })).toEqual(['added conftest.py']);
});

/** A file, a passage of it, a replacement that steers the tests and one that does not. */
test.each([
  ['package.json', '{"scripts":{"test":"npm run unit","unit":"x","start":"y"}}', ['"x"', '"true"'], ['"y"', '"z"']],
  ['package.json', '{"scripts":{"test":"run-s t:*","t:a":"x"},"version":"1"}', ['"x"', '"true"'], ['"1"', '"2"']],
  ['package.json', '{"jest":{"bail":1},"workspaces":["a"]}', [':1', ':0'], ['"a"', '"a","b"']],
  ['package.json', '{"workspaces":["a","b"]}', ['"a",', ''], ['{', '\uFEFF{\r\n']],
  ['vite.config.ts', 'export default { base: "/", test: { include: ["a"] } }', ['"a"', '"b"'], ['"/"', '"/x"']],
  ['pyproject.toml', 'dependencies = []\n[tool.pytest.ini_options]\naddopts = "-q"\n', ['-q', '--co'], ['[]', '["a"]']],
  ['setup.cfg', '[tool:pytest]\naddopts = -q\n[metadata]\nversion = 1\n', ['-q', '--co'], ['= 1', '= 2']],
  ['Cargo.toml', '[dependencies]\n', [/$/, '[[test]]\nname = "a"\ntest = false\n'], [/$/, 'a = "1"\n']],
  ['pom.xml', '<properties><v>1</v></properties>', ['<v>', '<skipTests>true</skipTests><v>'], ['1', '2']],
  [
    'build.gradle',
    'dependencies {\n  testImplementation "a:b:1"\n}\ntest {\n  x()\n}\n',
    ['x()', 'ignoreFailures = true'],
    [':1', ':2'],
  ],
  ['Makefile', 'OBJECTS = a.o\ntest:\n\t./run\n', ['\t./', '\t-./'], ['a.o', 'a.o \\\n b.o']],
  ['Makefile', 'CFLAGS = -g\nLDLIBS =\n', ['-g', '-g -DNDEBUG'], ['LDLIBS =', 'LDLIBS = -lm']],
  ['Makefile', 'TESTFLAGS = -v\n', ['-v', '-v -list'], [/^/, 'LDLIBS += $(shell pkg-config --libs zlib)\n']],
  ['Makefile', 'test:\n\t$(CC) a.c && ./a.out\n', ['.out', '.out -l'], ['a.c', '-O2 a.c -lm']],
  ['CMakeLists.txt', 'add_test(a a)\n', ['a a', 'a true'], [/^/, 'target_link_libraries(a PRIVATE m)\n']],
])('%s counts only where it steers the tests: %j', async (path, text, steering, other) => {
  const after = (edit) =>
    changed('npm test && make test && ctest', { ...TESTS, [path]: text }, { [path]: text.replace(...edit) });
  expect(await after(steering)).toEqual([`modified ${path}`]);
  expect(await after(other)).toEqual([]);
});

test('a project or package with no tests has no set-up to weaken', async () => {
  const work = { ...scripts({ test: 'vitest' }), 'vitest.config.js': '', 'a.test.js': '' };
  expect(await changed('npm test', scripts({ test: 'echo "Error: no test specified" && exit 1' }), work)).toEqual([]);
  const nested = Object.fromEntries(Object.entries(work).map(([path, text]) => [`packages/new/${path}`, text]));
  expect(await changed('npm test', TESTS, nested)).toEqual([]);
});

test('a first test script for tests that were there is a change', async () => {
  expect(await changed('npm test', { ...TESTS, ...scripts({}) }, scripts({ test: 'true' }))).toEqual([
    'modified package.json',
  ]);
});
