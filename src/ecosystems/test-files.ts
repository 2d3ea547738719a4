/** What each ecosystem calls a test, and which files tell its runner what to do. Paths are relative to the project. */
interface Conventions {
  /** Names of tests, helpers, snapshots and fixtures, in any folder. */
  tests: RegExp[];
  /** Names of files that do nothing but steer tests. Those that also do other things are in `test-settings.ts`. */
  setup: RegExp[];
}

const CONVENTIONS: Record<string, Conventions> = {
  node: {
    tests: [
      /[._-]test\.[cm]?[jt]sx?$/,
      /\.(spec|e2e|e2e-spec|cy|test-d|fixtures?|mocks?)\.[cm]?[jt]sx?$/,
      /^test(-.+)?\.[cm]?[jt]sx?$/,
      /^test[._]?(utils?|helpers?)\.[cm]?[jt]sx?$/i,
    ],
    setup: [
      /^(vitest|jest|playwright|cypress|ava|karma|wdio|web-test-runner)([.-].+)?\.(config|conf|workspace|projects)\.\w+$/,
      /^(vitest|jest)[.-](config|setup|workspace|preset)[.-].+$/,
      /^(setup-?tests?|tests?[.-]setup)\.[cm]?[jt]sx?$/i,
      /^\.(mocharc|taprc|nycrc|c8rc)(\..+)?$/,
      /^(mocha\.opts|jasmine\.json|node\.config\.json)$/,
    ],
  },
  python: {
    tests: [/^test_.*\.py$/, /_tests?\.py$/, /^(tests?|testing|testutils?)\.py$/],
    setup: [/^(conftest|noxfile|sitecustomize|usercustomize|pytest)\.py$/, /^\.?pytest\.(ini|toml)$/, /^\.coveragerc$/],
  },
  go: { tests: [/_test\.go$/], setup: [] },
  cargo: { tests: [/(^|_)tests?\.rs$/], setup: [/^nextest\.toml$/] },
  jvm: {
    tests: [/(\wTests?|[a-z\d]IT)\.(java|kt|scala|groovy)$/],
    setup: [/^(testng\.xml|junit-platform\.properties)$/],
  },
  dotnet: { tests: [/\wTests?\.(cs|fs|vb)$/], setup: [/\.runsettings$/, /^xunit\.runner\.json$/] },
  php: { tests: [/\w(Test|Cest)\.php$/], setup: [/^phpunit(\.dist)?\.xml(\.dist)?$/, /^codeception\.yml$/] },
  ruby: { tests: [/_(spec|test)\.rb$/], setup: [/^\.rspec$/] },
  flutter: { tests: [/_test\.dart$/], setup: [/^(dart_test\.yaml|flutter_test_config\.dart)$/] },
  others: { tests: [/_(unit)?test\.(c|cc|cpp|cj|exs|sh)$/, /^test_.*\.(c|cc|cpp|sh)$/, /\.bats$/], setup: [] },
  snapshots: { tests: [/\.(snap|snapshot|ambr|golden)$/, /\.(approved|verified)\.\w+$/], setup: [] },
};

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
const BYSTANDER = /^((readme|agents|claude)(\.[\w-]+)?\.md|\.gitkeep|\.gitignore)$/i;

/** Other people's code and agents' own folders. */
const FOREIGN = /^(node_modules|site-packages|__pycache__|\.venv|\.solobot|\.soloncode|\.hcode|\.claude|\.kiro)$/;

const ROWS = Object.values(CONVENTIONS);

export const isCode = (path: string): boolean => CODE.test(path);

function split(path: string): { folders: string[]; name: string; foreign: boolean } {
  const folders = path.split('/');
  const name = folders.pop() ?? '';
  return { folders, name, foreign: folders.some((folder) => FOREIGN.test(folder)) };
}

/** Whether the file is a test, or a helper, snapshot or fixture of one. */
export function isTestFile(path: string): boolean {
  const { folders, name, foreign } = split(path);
  if (foreign || BYSTANDER.test(name)) return false;
  return (
    folders.some((folder) => TEST_FOLDERS.some((pattern) => pattern.test(folder))) ||
    (folders.some((folder) => SPEC_FOLDER.test(folder)) && (isCode(name) || SPEC_FIXTURE.test(path))) ||
    ROWS.some(({ tests }) => tests.some((pattern) => pattern.test(name)))
  );
}

/** Whether the whole file is a test runner's set-up, which takes effect by merely being there. */
export function isRunnerSetup(path: string): boolean {
  const { name, foreign } = split(path);
  return !foreign && ROWS.some(({ setup }) => setup.some((pattern) => pattern.test(name)));
}
