import { parse as parseToml } from 'smol-toml';
import { parsed, stringsAt, tablesAt } from './data.ts';
import type { Ecosystem, Folder } from './ecosystem.ts';
import { isTestFile } from './test-files.ts';

const MARKERS = [
  /^\.?pytest\.(ini|toml)$/,
  /^pyproject\.toml$/,
  /^(setup\.cfg|setup\.py|tox\.ini|Pipfile)$/,
  /^requirements.*\.txt$/,
  /^(conftest|manage)\.py$/,
];

const MANAGERS = [
  { name: 'uv', lock: 'uv.lock', install: 'uv sync', build: 'uv build' },
  { name: 'poetry', lock: 'poetry.lock', install: 'poetry install', build: 'poetry build' },
  { name: 'pdm', lock: 'pdm.lock', install: 'pdm install', build: 'pdm build' },
  { name: 'pipenv', lock: 'Pipfile.lock', install: 'pipenv install --dev' },
];

const managerOf = (folder: Folder) => MANAGERS.find(({ lock }) => (folder.workspace?.folder ?? folder).has(lock));
const projectOf = (folder: Folder): unknown => parsed(parseToml, folder.read('pyproject.toml'));

function interpreter(folder: Folder): string {
  const manager = managerOf(folder);
  if (manager) return `${manager.name} run python`;
  const venv = ['.venv', 'venv'].find((name) => folder.has(`${name}/pyvenv.cfg`));
  if (folder.windows) return venv ? [venv, 'Scripts', 'python'].join(folder.usesCmd() ? '\\' : '/') : 'python';
  return venv ? `${venv}/bin/python` : 'python3';
}

function test(folder: Folder, marker: string): string | undefined {
  const settings = folder.list('.').filter((name) => MARKERS.some((pattern) => pattern.test(name)));
  const named = /pytest|conftest/.test(marker) || settings.some((name) => /\bpytest\b/.test(folder.read(name)));
  if (!named && folder.has('manage.py')) return `${interpreter(folder)} manage.py test`;
  const files = ['.', 'test', 'tests'].flatMap(folder.list);
  if (!named && !files.some((name) => name.endsWith('.py') && isTestFile(name))) return undefined;
  const manager = managerOf(folder);
  return manager ? `${manager.name} run pytest` : `${interpreter(folder)} -m pytest`;
}

function pipInstall(folder: Folder): string | false {
  const lists = ['requirements.txt', 'requirements-dev.txt', 'requirements-test.txt'].filter(folder.has);
  const isPackage = folder.has('setup.py') || tablesAt(projectOf(folder), 'project', 'build-system').length > 0;
  const what = lists.map((name) => `-r ${name}`).join(' ') || (isPackage && '-e .');
  return what && `${interpreter(folder)} -m pip install ${what}`;
}

export const PYTHON: Ecosystem = {
  name: 'Python',
  markers: MARKERS,
  test,
  commands: (folder, _, all) => ({
    install: !folder.workspace && (managerOf(folder)?.install ?? pipInstall(folder)),
    build: tablesAt(projectOf(folder), 'build-system').length > 0 && managerOf(folder)?.build,
    single: `${all} ${all?.endsWith('pytest') ? 'path/to/test_file.py::test_name' : 'app.tests.ClassName.test_name'}`,
  }),
  version: (folder) => stringsAt(projectOf(folder), 'project.requires-python', 'tool.poetry.dependencies.python')[0],
  members: (folder) => [
    ...stringsAt(projectOf(folder), 'tool.uv.workspace.members.*'),
    ...stringsAt(projectOf(folder), 'tool.uv.workspace.exclude.*').map((pattern) => `!${pattern}`),
  ],
};
