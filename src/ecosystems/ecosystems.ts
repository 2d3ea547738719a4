import { join, posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Machine } from '../process/find.ts';
import { keysAt, parsed, stringsAt } from './data.ts';
import { type Ecosystem, type Folder, openFolder, scriptCommands, testIn } from './ecosystem.ts';
import { GRADLE, MAVEN } from './jvm.ts';
import { MAKE } from './make.ts';
import { NODE } from './node.ts';
import { PYTHON } from './python.ts';

export { isPlaceholderScript } from './node.ts';

const inToml =
  (...paths: string[]) =>
  (folder: Folder, marker: string) =>
    stringsAt(parsed(parseToml, folder.read(marker)), ...paths);

const matched = (pattern: RegExp) => (folder: Folder, marker: string) => pattern.exec(folder.read(marker))?.[1];

const GO: Ecosystem = {
  name: 'Go',
  markers: [/^go\.mod$/, /^go\.work$/],
  // `./...` matches nothing in a folder that only joins modules.
  test: (_, marker) => (marker === 'go.mod' ? 'go test ./...' : undefined),
  commands: (_, marker) => ({
    build: marker === 'go.mod' && 'go build ./...',
    single: 'go test ./path/to/package -run TestName',
  }),
  version: matched(/^go\s+([\d.]+)/m),
  members: (folder) => folder.read('go.work').match(/(?<=^\s*(?:use\s+)?"?)\.\/[^\s")]+/gm) ?? [],
};

const cargo = (folder: Folder, task: string): string =>
  `cargo ${task}${/^\s*\[workspace\]/m.test(folder.read('Cargo.toml')) ? ' --workspace' : ''}`;

const RUST: Ecosystem = {
  name: 'Rust',
  markers: [/^Cargo\.toml$/],
  test: (folder) => cargo(folder, 'test'),
  commands: (folder, _, test) => ({ build: cargo(folder, 'build'), single: `${test} test_name` }),
  version: (...at) => inToml('package.rust-version', 'workspace.package.rust-version')(...at)[0],
  members: (...at) => [
    ...inToml('workspace.members.*')(...at),
    ...inToml('workspace.exclude.*')(...at).map((path) => `!${path}`),
  ],
};

const CANGJIE: Ecosystem = {
  name: 'Cangjie',
  markers: [/^cjpm\.toml$/],
  test: () => 'cjpm test',
  commands: () => ({ build: 'cjpm build', single: 'cjpm test --filter=ClassName.testName' }),
  version: (...at) => inToml('package.cjc-version')(...at)[0],
  members: inToml('workspace.members.*'),
};

const dart = (folder: Folder): string => (/sdk:\s*flutter/.test(folder.read('pubspec.yaml')) ? 'flutter' : 'dart');

const FLUTTER: Ecosystem = {
  name: 'Flutter',
  markers: [/^pubspec\.yaml$/],
  test: (folder) => (folder.has('test') ? `${dart(folder)} test` : undefined),
  // A Flutter build needs a target platform, which the manifest does not name.
  commands: (folder, _, test) => ({
    install: `${dart(folder)} pub get`,
    single: `${test} test/name_test.dart`,
    scripts: [`${dart(folder)} analyze`],
  }),
  version: (...at) => matched(/^\s+sdk:\s*["']?([\^>\d][^"'\n#]*)/m)(...at)?.replace(/^/, 'Dart '),
};

const composerOf = (folder: Folder): unknown => parsed(JSON.parse, folder.read('composer.json'));

function phpRunner(folder: Folder): string | undefined {
  if (!['phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml'].some(folder.has)) return undefined;
  const runner = keysAt(composerOf(folder), 'require-dev').includes('pestphp/pest') ? 'pest' : 'phpunit';
  return ['vendor', 'bin', runner].join(folder.usesCmd() ? '\\' : '/');
}

const PHP: Ecosystem = {
  name: 'PHP',
  markers: [/^composer\.json$/],
  test: (folder) => (keysAt(composerOf(folder), 'scripts').includes('test') ? 'composer test' : phpRunner(folder)),
  commands(folder) {
    const scripts = keysAt(composerOf(folder), 'scripts');
    return {
      install: 'composer install',
      build: scripts.includes('build') && 'composer run-script build',
      single: phpRunner(folder)?.concat(' --filter testName'),
      scripts: scriptCommands(folder, 'composer run-script', scripts, ['build', 'test']),
    };
  },
  version: (folder) => stringsAt(composerOf(folder), 'require.php')[0],
};

const DOTNET: Ecosystem = {
  name: '.NET',
  markers: [/\.slnx?$/, /\.[cf]sproj$/],
  test: (folder, marker) =>
    !folder.workspace || /Test\.Sdk|IsTestProject|xunit|nunit|mstest/i.test(folder.read(marker))
      ? 'dotnet test'
      : undefined,
  commands: (folder) => ({
    install: !folder.workspace && 'dotnet restore',
    build: 'dotnet build',
    single: 'dotnet test --filter TestName',
  }),
  members: (folder, marker) =>
    (/\.slnx?$/.test(marker) ? folder.read(marker) : '')
      .replaceAll('\\', '/')
      .match(/[^"\n]+(?=\/[^"/\n]+\.[cf]sproj")/g) ?? [],
  version: matched(/<TargetFrameworks?>([^<$]+)</),
  ownsSubfolders: true,
};

const CMAKE_BUILD = 'cmake -B build && cmake --build build';

const CMAKE: Ecosystem = {
  name: 'CMake',
  markers: [/^CMakeLists\.txt$/],
  test: (folder, marker) =>
    /enable_testing\s*\(|include\s*\(\s*CTest/i.test(folder.read(marker))
      ? `${CMAKE_BUILD} && ctest --test-dir build --output-on-failure`
      : undefined,
  commands: (_folder, _marker, test) => ({ build: CMAKE_BUILD, single: `${test} -R test_name` }),
  version: (...at) => matched(/CMAKE_CXX_STANDARD\s+(\d+)/)(...at)?.replace(/^/, 'C++'),
  ownsSubfolders: true,
};

/** The first row with an answer wins, so what a project declares comes before what its tools imply. */
export const ECOSYSTEMS = [NODE, MAKE, MAVEN, GRADLE, GO, PYTHON, RUST, CANGJIE, FLUTTER, PHP, DOTNET, CMAKE];

export interface TestCommand {
  command: string;
  /** The file that it was read from, relative to the project. */
  source: string;
}

/** A command line that runs `command` in a folder of the project. */
export function inFolder(folder: string, command: string): string {
  if (folder === '' || folder === '.' || /^\s*cd\s/.test(command)) return command;
  // Of the two kinds of quote, cmd.exe knows only the double one.
  const quoted = /["$`\\!%]/.test(folder) ? `'${folder.replaceAll("'", "'\\''")}'` : `"${folder}"`;
  return `cd ${/^\w[\w./@-]*$/.test(folder) ? folder : quoted.replace(/^(.)-/, '$1./-')} && ${command}`;
}

/**
 * The command that runs the tests of the nearest package at or above `folder`, if its files declare or imply one.
 * Runs nothing. A file that cannot be read is passed over, with a warning in `warnings`.
 */
export function detectTestCommand(
  root: string,
  machine: Machine,
  folder = '',
  warnings?: Diagnostic[],
): TestCommand | undefined {
  const problems: Diagnostic[] = [];
  const opened = openFolder(join(root, folder), machine, problems);
  const found = ECOSYSTEMS.map((ecosystem) => testIn(opened, ecosystem)).find(Boolean);
  for (const problem of new Map(problems.map((each) => [each.file, each])).values()) {
    warnings?.push({ ...problem, severity: 'warning' });
  }
  if (found) return { command: inFolder(folder, found.command), source: posix.join(folder, found.source) };
  return folder ? detectTestCommand(root, machine, folder.replace(/\/?[^/]*$/, ''), warnings) : undefined;
}
