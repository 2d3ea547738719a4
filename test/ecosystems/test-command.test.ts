import { expect, test } from 'vitest';
import { detectTestCommand } from '../../src/ecosystems/ecosystems.ts';
import { sandbox } from '../support/sandbox.ts';

const node = { 'package.json': { scripts: { test: 'vitest' } } };
const python = { 'pyproject.toml': '[tool.pytest.ini_options]\n' };
const placeholder = { 'package.json': { scripts: { test: 'echo "Error: no test specified" && exit 1' } } };
const detect = (files, platform = 'linux') =>
  detectTestCommand(sandbox(files, { git: false }).root, { platform, env: {} });

test.each([
  ['npm test', 'package.json', node],
  ['npm test', 'package.json', { 'package.json': '\uFEFF{\r\n"scripts": {"test": "测试"}}\r\n' }],
  ['pnpm test', 'package.json', { ...node, 'pnpm-lock.yaml': '' }],
  ['yarn test', 'package.json', { ...node, 'yarn.lock': '' }],
  ['bun run test', 'package.json', { ...node, 'bun.lock': '' }],
  ['yarn test', 'package.json', { 'package.json': { packageManager: 'yarn@4.1.0', scripts: { test: 'x' } } }],
  ['make test', 'Makefile', { ...placeholder, 'go.mod': '', Makefile: 'all:\r\n\tx\r\nlint test: all\r\n\tx\r\n' }],
  ['make check', 'Makefile', { Makefile: 'check:\n\tx\n' }],
  ['go test ./...', 'go.mod', { 'go.mod': '', Makefile: 'test := 1\n.PHONY: test\n# test:\n' }],
  ['python3 -m pytest', 'pyproject.toml', python],
  ['python3 -m pytest', 'requirements.txt', { 'requirements.txt': 'flask\n', 'tests/test_a.py': '' }],
  ['.venv/bin/python -m pytest', 'pyproject.toml', { ...python, '.venv/pyvenv.cfg': '' }],
  ['uv run pytest', 'pyproject.toml', { ...python, 'uv.lock': '' }],
  ['poetry run pytest', 'pyproject.toml', { ...python, 'poetry.lock': '' }],
  ['python3 manage.py test', 'manage.py', { 'manage.py': '' }],
  ['cargo test', 'Cargo.toml', { 'Cargo.toml': '[package]\n' }],
  ['cargo test --workspace', 'Cargo.toml', { 'Cargo.toml': '[workspace]\n' }],
  ['mvn test', 'pom.xml', { 'pom.xml': Buffer.from([0xd6, 0xd0, 0xce, 0xc4]) }],
  ['./mvnw test', 'pom.xml', { 'pom.xml': '', mvnw: '' }],
  ['./gradlew test', 'build.gradle.kts', { 'build.gradle.kts': '', gradlew: '' }],
  ['composer test', 'composer.json', { 'composer.json': { scripts: { test: ['phpunit'] } } }],
  ['vendor/bin/phpunit', 'composer.json', { 'composer.json': {}, 'phpunit.xml': '' }],
  ['dotnet test', 'App.sln', { 'App.sln': '' }],
  ['flutter test', 'pubspec.yaml', { 'pubspec.yaml': '  sdk: flutter\n', 'test/a_test.dart': '' }],
])('%s from %s', (command, source, files) => expect(detect(files)).toEqual({ command, source }));

test('Windows has its own wrappers', () => {
  expect(detect({ 'build.gradle': '', 'gradlew.bat': '' }, 'win32').command).toBe('.\\gradlew.bat test');
  expect(detect(python, 'win32').command).toBe('python -m pytest');
});

test.each([
  ['an empty folder', {}],
  ["npm's placeholder", placeholder],
  ['no test script', { 'package.json': { scripts: { build: 'tsc' } } }],
  ['a target that a folder makes up to date', { Makefile: 'test:\n\tx\n', 'test/a.c': '' }],
  ['a broken manifest', { 'package.json': '{' }],
  ['Python with no tests', { 'requirements.txt': 'flask\n' }],
  ['a manifest in a subfolder', { 'web/package.json': node['package.json'] }],
])('nothing is guessed from %s', (_, files) => expect(detect(files)).toBeUndefined());
