import { expect, test } from 'vitest';
import { testChanges } from '../../src/guard/test-changes.ts';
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
    'src/boot.js': '',
    'src/parser.js': "import assert from 'node:assert';\n",
    'vitest.config.js': "export default { test: { setupFiles: ['./src/boot'] } };\n",
  };
  const work = { 'src/render.js': '1', 'src/helpers.js': '2', 'src/boot.js': '3', 'src/parser.js': '4' };
  expect(await changed('vitest', start, work)).toEqual(
    ['boot', 'helpers', 'render'].map((name) => `modified src/${name}.js`),
  );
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
])('%s counts only where it steers the tests: %j', async (path, text, steering, other) => {
  const after = (edit) =>
    changed('npm test && make test', { ...TESTS, [path]: text }, { [path]: text.replace(...edit) });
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
