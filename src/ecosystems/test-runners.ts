// What is known of each test runner. A replay uses it to put the runner's set-up back as it was at the start.
import { cargoResults } from './results/cargo.ts';
import { goResults } from './results/go.ts';
import { junitResults } from './results/junit.ts';
import { nodeResults } from './results/node.ts';
import { pytestResults } from './results/pytest.ts';
import type { Collector } from './results/results.ts';

interface TestRunner {
  /** Names of its tests, besides those that `test-files.ts` knows for the language. */
  tests?: RegExp[];
  /** Names of files that do nothing but configure it. They are put back whole. */
  setup?: RegExp[];
  /** Its settings in `package.json` and in `pyproject.toml`, as dotted keys. Only those keys are put back. */
  packageJson?: string[];
  pyproject?: string[];
  /** A source file that imports it is a helper of the tests. */
  imports?: RegExp;
  /** The word in a command after which the files that it names are run as tests. */
  runsFilesAfter?: string;
  /** How a Node script starts it, if a file can be added to run only that one. It must capture no group. */
  takesFile?: RegExp;
  /** How each test's result is had from it. */
  results?: Collector;
}

const configOf = (name: string) => new RegExp(`^${name}([.-].+)?\\.(config|conf|workspace|projects)\\.\\w+$`);
const jestStyle = (name: string) => [configOf(name), new RegExp(`^${name}[.-](config|setup|workspace|preset)[.-].+$`)];
const rcOf = (name: string) => new RegExp(`^\\.${name}rc(\\..+)?$`);
const nodeImport = (module: string) => new RegExp(`\\b(from|import|require)[\\s(]*["']${module}["']`);
const pythonImport = (module: string) => new RegExp(`^(import|from) ${module}\\b`, 'm');

/** Coverage tools and assertion libraries have rows too, since they can also pass or fail a run. */
const RUNNERS: Record<string, TestRunner> = {
  node: {
    setup: [/^node\.config\.json$/],
    imports: nodeImport('node:test'),
    runsFilesAfter: '--test',
    takesFile: /(?:node|tsx)(?: [\w@./=-]+)*? --test/,
    results: nodeResults,
  },
  vitest: {
    setup: jestStyle('vitest'),
    imports: nodeImport('vitest'),
    takesFile: /vitest(?: run)?/,
    results: nodeResults,
  },
  jest: {
    setup: [...jestStyle('jest'), /^(setup-?tests?|tests?[.-]setup)\.[cm]?[jt]sx?$/i],
    packageJson: ['jest'],
    imports: nodeImport('@jest/globals'),
    takesFile: /jest/,
    results: nodeResults,
  },
  mocha: {
    setup: [rcOf('mocha'), /^mocha\.opts$/],
    packageJson: ['mocha'],
    runsFilesAfter: 'mocha',
    takesFile: /mocha/,
    results: nodeResults,
  },
  ava: { setup: [configOf('ava')], packageJson: ['ava'], runsFilesAfter: 'ava', takesFile: /ava/ },
  tap: { setup: [rcOf('tap')], packageJson: ['tap'], runsFilesAfter: 'tap' },
  tape: { runsFilesAfter: 'tape' },
  bun: { imports: nodeImport('bun:test'), takesFile: /bun test/ },
  playwright: {
    setup: [configOf('playwright')],
    imports: nodeImport('@playwright/test'),
    takesFile: /playwright test/,
  },
  cypress: { tests: [/\.cy\.[cm]?[jt]sx?$/], setup: [configOf('cypress')] },
  karma: { setup: [configOf('karma')] },
  webdriverio: { setup: [configOf('wdio')] },
  'web-test-runner': { setup: [configOf('web-test-runner')] },
  jasmine: { setup: [/^jasmine\.json$/] },
  chai: { imports: nodeImport('chai') },
  'testing-library': { imports: nodeImport('@testing-library/[\\w/-]+') },
  c8: { setup: [rcOf('c8')], packageJson: ['c8'] },
  nyc: { setup: [rcOf('nyc')], packageJson: ['nyc'] },

  pytest: {
    setup: [/^(conftest|sitecustomize|usercustomize|pytest)\.py$/, /^\.?pytest\.(ini|toml)$/],
    pyproject: ['tool.pytest', 'project.entry-points.pytest11'],
    imports: pythonImport('pytest'),
    runsFilesAfter: 'pytest',
    results: pytestResults,
  },
  unittest: { imports: pythonImport('unittest') },
  coverage: { setup: [/^\.coveragerc$/], pyproject: ['tool.coverage'] },
  tox: { pyproject: ['tool.tox'] },
  nox: { setup: [/^noxfile\.py$/] },

  go: { results: goResults },
  cargo: { results: cargoResults },
  nextest: { setup: [/^nextest\.toml$/] },
  junit: { setup: [/^junit-platform\.properties$/], results: junitResults },
  testng: { setup: [/^testng\.xml$/] },
  vstest: { setup: [/\.runsettings$/] },
  xunit: { setup: [/^xunit\.runner\.json$/] },
  phpunit: { setup: [/^phpunit(\.dist)?\.xml(\.dist)?$/] },
  codeception: { tests: [/\wCest\.php$/], setup: [/^codeception\.yml$/] },
  rspec: { tests: [/_spec\.rb$/], setup: [/^\.rspec$/] },
  dart: { setup: [/^(dart_test\.yaml|flutter_test_config\.dart)$/] },
  bats: { tests: [/\.bats$/] },
};

/** One field of every runner, as one list. */
export const ofAllRunners = <Field extends keyof TestRunner>(field: Field) =>
  Object.values(RUNNERS).flatMap((runner): unknown => runner[field] ?? []) as ItemOf<Required<TestRunner>[Field]>[];

type ItemOf<T> = T extends (infer Item)[] ? Item : T;
