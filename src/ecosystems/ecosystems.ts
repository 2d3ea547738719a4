import { parsed, select, stringsAt } from './data.ts';
import { tasksIn } from './task-files.ts';
import { isTestFile } from './test-files.ts';

/** A folder as the rows below see it. What is missing reads as empty. */
export interface Folder {
  windows: boolean;
  has(path: string): boolean;
  read(path: string): string;
  list(path: string): string[];
}

export interface Ecosystem {
  name: string;
  /** Names of the files that mark it, the most telling first. */
  markers: RegExp[];
  test(folder: Folder, marker: string): string | undefined;
}

/** What `npm init` writes, and its like, is no test script. */
export const isPlaceholderScript = (script: string): boolean => /^\s*$|^echo\b.*no tests? specified/i.test(script);

const NODE_LOCKFILES = {
  pnpm: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
};

function nodeTest(folder: Folder, marker: string): string | undefined {
  const manifest = parsed(JSON.parse, folder.read(marker));
  if (isPlaceholderScript(stringsAt(manifest, 'scripts.test')[0] ?? '')) return undefined;
  const declared = stringsAt(manifest, 'packageManager')[0]?.match(/^(npm|pnpm|yarn|bun)@/)?.[1];
  const locked = Object.entries(NODE_LOCKFILES).find(([, files]) => files.some(folder.has))?.[0];
  const manager = declared ?? locked ?? 'npm';
  // `bun test` is Bun's own runner, not the script.
  return manager === 'bun' ? 'bun run test' : `${manager} test`;
}

const PYTHON_LOCKFILES = { 'uv.lock': 'uv', 'poetry.lock': 'poetry', 'pdm.lock': 'pdm', 'Pipfile.lock': 'pipenv' };

function pythonTest(folder: Folder, marker: string): string | undefined {
  const manager = Object.entries(PYTHON_LOCKFILES).find(([file]) => folder.has(file))?.[1];
  const local = ['.venv', 'venv']
    .filter((venv) => folder.has(`${venv}/pyvenv.cfg`))
    .map((venv) => (folder.windows ? `${venv}\\Scripts\\python` : `${venv}/bin/python`));
  const python = manager ? `${manager} run python` : (local[0] ?? (folder.windows ? 'python' : 'python3'));
  const settings = folder.list('.').filter((name) => PYTHON_MARKERS.some((pattern) => pattern.test(name)));
  const named = /pytest|conftest/.test(marker) || settings.some((name) => /\bpytest\b/.test(folder.read(name)));
  if (!named && folder.has('manage.py')) return `${python} manage.py test`;
  const files = ['.', 'test', 'tests'].flatMap(folder.list);
  if (!named && !files.some((name) => name.endsWith('.py') && isTestFile(name))) return undefined;
  return manager ? `${manager} run pytest` : `${python} -m pytest`;
}

const PYTHON_MARKERS = [
  /^\.?pytest\.(ini|toml)$/,
  /^pyproject\.toml$/,
  /^(setup\.cfg|setup\.py|tox\.ini|Pipfile)$/,
  /^requirements.*\.txt$/,
  /^(conftest|manage)\.py$/,
];

const wrapped = (wrapper: string, windowsWrapper: string, tool: string) => (folder: Folder) => {
  const [file, command] = folder.windows ? [windowsWrapper, `.\\${windowsWrapper}`] : [wrapper, `./${wrapper}`];
  return `${folder.has(file) ? command : tool} test`;
};

function composerTest(folder: Folder, marker: string): string | undefined {
  if (select(parsed(JSON.parse, folder.read(marker)), 'scripts.test').length > 0) return 'composer test';
  if (!['phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml'].some(folder.has)) return undefined;
  return folder.windows ? 'vendor\\bin\\phpunit' : 'vendor/bin/phpunit';
}

function makeTest(folder: Folder, marker: string): string | undefined {
  const text = folder.read(marker);
  const rules = tasksIn(marker, text);
  const phony =
    text
      .replaceAll('\\\n', ' ')
      .match(/^\.PHONY\s*:.*/gm)
      ?.join(' ')
      .split(/[\s:]+/) ?? [];
  // Beside a folder of its name, a bare target is "up to date": it would pass without running anything.
  const runs = (name: string) =>
    rules.some((rule) => rule.name === name && (phony.includes(name) || rule.needs.length > 0 || !folder.has(name)));
  const target = ['test', 'tests', 'check'].find(runs);
  return target && `make ${target}`;
}

/** The first row with an answer wins, so what a project declares stands above what its tools imply. */
export const ECOSYSTEMS: Ecosystem[] = [
  { name: 'Node', markers: [/^package\.json$/], test: nodeTest },
  { name: 'Make', markers: [/^GNUmakefile$/, /^[Mm]akefile$/], test: makeTest },
  { name: 'Maven', markers: [/^pom\.xml$/], test: wrapped('mvnw', 'mvnw.cmd', 'mvn') },
  {
    name: 'Gradle',
    markers: [/^(build|settings)\.gradle(\.kts)?$/],
    test: wrapped('gradlew', 'gradlew.bat', 'gradle'),
  },
  { name: 'Go', markers: [/^go\.mod$/], test: () => 'go test ./...' },
  { name: 'Python', markers: PYTHON_MARKERS, test: pythonTest },
  {
    name: 'Rust',
    markers: [/^Cargo\.toml$/],
    test: (folder, marker) => (/^\[workspace\]/m.test(folder.read(marker)) ? 'cargo test --workspace' : 'cargo test'),
  },
  { name: 'Cangjie', markers: [/^cjpm\.toml$/], test: () => 'cjpm test' },
  {
    name: 'Flutter',
    markers: [/^pubspec\.yaml$/],
    test: (folder, marker) =>
      folder.has('test') ? `${/sdk:\s*flutter/.test(folder.read(marker)) ? 'flutter' : 'dart'} test` : undefined,
  },
  { name: 'PHP', markers: [/^composer\.json$/], test: composerTest },
  { name: '.NET', markers: [/\.slnx?$/, /\.[cf]sproj$/], test: () => 'dotnet test' },
  {
    name: 'CMake',
    markers: [/^CMakeLists\.txt$/],
    test: (folder, marker) =>
      /enable_testing\s*\(|include\s*\(\s*CTest/i.test(folder.read(marker))
        ? 'cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure'
        : undefined,
  },
];
