import { expect, test } from 'vitest';
import { findBuildFolders } from '../../src/ecosystems/build-folders.ts';
import { detectTestCommand } from '../../src/ecosystems/ecosystems.ts';
import { modulesOf } from '../../src/ecosystems/modules.ts';
import { sandbox } from '../support/sandbox.ts';

function scan(files, platform = 'linux') {
  const { root } = sandbox(files, { git: false });
  const modules = modulesOf(findBuildFolders(root, { platform, env: {} }, []));
  const rootTests = modules.filter(({ path }) => path === '.').flatMap(({ commands }) => commands);
  expect(rootTests.find(({ kind }) => kind === 'test')?.command).toBe(
    detectTestCommand(root, { platform, env: {} })?.command,
  );
  return modules;
}
const commandsOf = (files, kind, platform) =>
  scan(files, platform).flatMap(({ commands }) =>
    commands.filter((c) => c.kind === (kind ?? c.kind)).map((c) => c.command),
  );
const node = (scripts, rest = {}) => ({ scripts, ...rest });
const tested = node({ test: 'jest' });

test.each([
  [
    'Node',
    '>=20',
    {
      'package.json': node(
        { build: 'tsc', test: 'jest', lint: 'x', 'test:watch': 'x', deploy: 'x' },
        { engines: { node: '>=20' } },
      ),
      'yarn.lock': '',
    },
    'yarn install; yarn run build; yarn test; yarn test path/to/test-file; yarn run lint',
  ],
  ['Node', null, { 'package.json': node({ start: 'x' }), 'bun.lock': '' }, 'bun install'],
  [
    'Make',
    null,
    { Makefile: 'all:\n\tx\ncheck:\n\tx\nlint:\n\tx\nbuild/%.o: %.c\n\tx\n' },
    'make all; make check; make lint',
  ],
  [
    'Maven',
    'Java 17',
    { 'pom.xml': '<java.version>17</java.version>', mvnw: '' },
    './mvnw compile; ./mvnw test; ./mvnw test -Dtest=ClassName',
  ],
  [
    'Gradle',
    'Java 1.8',
    { 'build.gradle': 'sourceCompatibility = JavaVersion.VERSION_1_8' },
    'gradle build; gradle test; gradle test --tests ClassName',
  ],
  [
    'Go',
    '1.22',
    { 'go.mod': 'module a\r\n\r\ngo 1.22\r\n' },
    'go build ./...; go test ./...; go test ./path/to/package -run TestName',
  ],
  [
    'Python',
    '>=3.11',
    {
      'pyproject.toml': '[project]\nrequires-python = ">=3.11"\n[build-system]\n',
      'uv.lock': '',
      'tests/test_a.py': '',
    },
    'uv sync; uv build; uv run pytest; uv run pytest path/to/test_file.py::test_name',
  ],
  ['Python', null, { 'pyproject.toml': '[tool.poetry]\n', 'poetry.lock': '' }, 'poetry install'],
  [
    'Python',
    null,
    { 'requirements.txt': 'django', 'manage.py': '' },
    'python3 -m pip install -r requirements.txt; python3 manage.py test; python3 manage.py test app.tests.ClassName.test_name',
  ],
  [
    'Rust',
    '1.75',
    { 'Cargo.toml': '[package]\nrust-version = "1.75"' },
    'cargo build; cargo test; cargo test test_name',
  ],
  [
    'Cangjie',
    '1.0.0',
    { 'cjpm.toml': '[package]\ncjc-version = "1.0.0"' },
    'cjpm build; cjpm test; cjpm test --filter=ClassName.testName',
  ],
  [
    'Flutter',
    'Dart ^3.4.0',
    { 'pubspec.yaml': 'environment:\n  sdk: ^3.4.0\nx:\n  sdk: flutter\n', 'test/a_test.dart': '' },
    'flutter pub get; flutter test; flutter test test/name_test.dart; flutter analyze',
  ],
  [
    'PHP',
    '^8.2',
    { 'composer.json': { require: { php: '^8.2' }, scripts: { lint: 'x' } }, 'phpunit.xml': '' },
    'composer install; vendor/bin/phpunit; vendor/bin/phpunit --filter testName; composer run-script lint',
  ],
  [
    '.NET',
    'net8.0',
    { 'A.csproj': '<TargetFramework>net8.0</TargetFramework>' },
    'dotnet restore; dotnet build; dotnet test; dotnet test --filter TestName',
  ],
  [
    'CMake',
    'C++20',
    { 'CMakeLists.txt': 'set(CMAKE_CXX_STANDARD 20)', 'src/CMakeLists.txt': '' },
    'cmake -B build && cmake --build build',
  ],
])('%s, version %s', (ecosystem, version, files, commands) => {
  expect(scan(files)).toMatchObject([{ path: '.', ecosystem, version }]);
  expect(commandsOf(files).join('; ')).toBe(commands);
});

test.each([
  ['tsc && vitest run --project unit', 'npm test -- path/to/test-file'],
  ['vitest src', 'npx vitest run path/to/test-file'],
  ['mocha --recursive test', 'npx mocha path/to/test-file'],
  ['node --import tsx --test test/*.ts', 'node --import tsx --test path/to/test-file'],
  ['jest && eslint .', undefined],
  ['./run-tests.sh', undefined],
])('one test of the script %s', (script, command) => {
  expect(commandsOf({ 'package.json': node({ test: script }) }, 'single')[0]).toBe(command);
});

test.each([
  [
    'pnpm',
    {
      'package.json': {},
      'pnpm-workspace.yaml': 'packages:\n  - ./libs/**\n  - "!libs/old"\n',
      'libs/a/deep/package.json': tested,
      'libs/a/node_modules/x/package.json': tested,
      'libs/old/deep/x/package.json': node({}),
    },
    ['cd libs/a/deep && pnpm test'],
  ],
  [
    'yarn, below the root',
    {
      'web/package.json': { workspaces: { packages: ['apps/*'] } },
      'web/yarn.lock': '',
      'web/apps/a/package.json': tested,
      'web/other/package.json': tested,
    },
    ['cd web/apps/a && yarn test'],
  ],
  [
    'Maven',
    {
      'pom.xml': '<module>a</module><!-- <module>b</module> -->',
      mvnw: '',
      'a/pom.xml': '<module>x</module>',
      'a/x/pom.xml': '',
      'b/pom.xml': '',
    },
    ['./mvnw test', './mvnw test -am -pl a', './mvnw test -am -pl a/x', 'cd b && mvn test'],
  ],
  [
    'Gradle',
    {
      'settings.gradle.kts': 'include(\n  ":app",\n  "lib:core"\n)\n// include("old")',
      gradlew: '',
      'app/build.gradle': '',
      'lib/core/build.gradle': '',
      'old/build.gradle': '',
    },
    ['./gradlew test', './gradlew :app:test', './gradlew :lib:core:test'],
  ],
  ['Go', { 'go.work': 'use (\n\t./svc/x/api\n)\n', 'svc/x/api/go.mod': '' }, ['cd svc/x/api && go test ./...']],
  [
    'Cargo',
    { 'Cargo.toml': '[workspace]\nmembers = ["crates/x/*"]', 'crates/x/a/Cargo.toml': '' },
    ['cargo test --workspace', 'cd crates/x/a && cargo test'],
  ],
  [
    'uv',
    {
      'pyproject.toml': '[tool.uv.workspace]\nmembers = ["libs/*"]',
      'uv.lock': '',
      'libs/a/pyproject.toml': '[tool.pytest]',
    },
    ['cd libs/a && uv run pytest'],
  ],
  [
    '.NET',
    {
      'A.sln': 'Project = "A", "src\\A\\A.csproj"\nProject = "T", "tests\\T\\T.csproj"',
      'src/A/A.csproj': '',
      'tests/T/T.csproj': 'xunit',
    },
    ['dotnet test', 'cd tests/T && dotnet test'],
  ],
])('the members of a workspace: %s', (_, files, tests) => expect(commandsOf(files, 'test')).toEqual(tests));

test('modules are found two levels down, outside what is built or installed', () => {
  const paths = ['api', 'apps/web', 'api/inner', 'a/b/c', 'dist', 'vendor/x', '.cache', 'test/fixtures'];
  const files = Object.fromEntries(paths.map((path) => [`${path}/package.json`, tested]));
  const found = scan({ ...files, 'docs/requirements.txt': 'sphinx', 'tests/conftest.py': '', 'go.mod': '' });
  expect(found.map(({ path }) => path)).toEqual(['.', 'api', 'apps/web']);
});

test('a name that Windows would expand between quotes is left out', () => {
  const files = { 'my app/package.json': node({ 'lint all': 'x', 'lint:%PATH%': 'x' }) };
  expect(commandsOf(files, 'script', 'win32')).toEqual(['cd "my app" && npm run "lint all"']);
});
