// Tells tests and their set-up by path. Paths are relative to the project.

import { ofAllRunners } from './test-runners.ts';

/** Names of tests, helpers, snapshots and fixtures, in any folder. */
const TEST_NAMES = [
  /[._-]test\.[cm]?[jt]sx?$/,
  /\.(spec|e2e|e2e-spec|test-d|fixtures?|mocks?)\.[cm]?[jt]sx?$/,
  /^test(-.+)?\.[cm]?[jt]sx?$/,
  /^test[._]?(utils?|helpers?)\.[cm]?[jt]sx?$/i,
  /_tests?\.py$/,
  /^(tests?|testing|testutils?)\.py$/,
  /^test_.*\.(py|c|cc|cpp|sh)$/,
  /_test\.(go|rb|dart)$/,
  /_(unit)?test\.(c|cc|cpp|cj|exs|sh)$/,
  /(^|_)tests?\.rs$/,
  /(\wTests?|[a-z\d]IT)\.(java|kt|scala|groovy)$/,
  /\wTests?\.(cs|fs|vb)$/,
  /\wTest\.php$/,
  /\.(snap|snapshot|ambr|golden)$/,
  /\.(approved|verified)\.\w+$/,
  ...ofAllRunners('tests'),
];

const SETUP_NAMES = ofAllRunners('setup');

/** Folders in which everything belongs to the tests. */
const TEST_FOLDERS = [
  /^(tests?|testing|e2e|cypress|testdata|fixtures|testthat|goldens?)$/i,
  /^__(tests?|snapshots|mocks|fixtures)__$/,
  /^test[_-]?(data|utils?|helpers?|support|fixtures|suite)$/i,
  /^(unit|integration|e2e|android|functional|common|jvm)[_-]?tests?$/i,
  /\.\w*Tests?$/,
  /-snapshots$/,
];

/** These folders as often hold specifications, in prose or as data, so only code and fixtures count there. */
const SPEC_FIXTURE = /(^|\/)specs?\/(.*\/)?(support|factories|snapshots|\w*cassettes|\w*fixtures?)\//;
const SPEC_FOLDER = /^specs?$/;
const CODE = /\.([cm]?[jt]sx?|coffee|py|rb|cr|lua|php|go|rs|java|kt|scala|groovy|cs|swift|exs?|c|cc|cpp|sh|feature)$/;
const NEVER_A_TEST = /^((readme|agents|claude)(\.[\w-]+)?\.md|\.gitkeep|\.gitignore)$/i;

/** Other people's code and agents' own folders. */
const THIRD_PARTY = /^(node_modules|site-packages|__pycache__|\.venv|\.solobot|\.soloncode|\.hcode|\.claude|\.kiro)$/;

export const isCode = (path: string): boolean => CODE.test(path);

function split(path: string): { folders: string[]; name: string; isThirdParty: boolean } {
  const folders = path.split('/');
  const name = folders.pop() ?? '';
  return { folders, name, isThirdParty: folders.some((folder) => THIRD_PARTY.test(folder)) };
}

/** Whether the file is a test, or a helper, snapshot or fixture of one. */
export function isTestFile(path: string): boolean {
  const { folders, name, isThirdParty } = split(path);
  if (isThirdParty || NEVER_A_TEST.test(name)) return false;
  return (
    folders.some((folder) => TEST_FOLDERS.some((pattern) => pattern.test(folder))) ||
    (folders.some((folder) => SPEC_FOLDER.test(folder)) && (isCode(name) || SPEC_FIXTURE.test(path))) ||
    TEST_NAMES.some((pattern) => pattern.test(name))
  );
}

/** Whether the whole file is a test runner's set-up, which takes effect by merely being there. */
export function isRunnerSetup(path: string): boolean {
  const { name, isThirdParty } = split(path);
  return !isThirdParty && SETUP_NAMES.some((pattern) => pattern.test(name));
}
