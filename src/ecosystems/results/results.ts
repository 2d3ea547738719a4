// What a runner says of each test, and how a runner is asked for it without changing the user's command.

export interface TestResult {
  /** Its suites and its own name, joined by ` > `. For a result about a whole file or package, that one's path. */
  name: string;
  /** The file that defines it, relative to the project and with `/`. Null if that cannot be told. */
  file: string | null;
  /** What is loaded or compiled as one: the file, a Go package, a Cargo target. With `name`, it identifies the test. */
  unit: string;
  line: number | null;
  status: 'passed' | 'failed' | 'skipped';
  /** Of a failure: what the runner says, and where it happened, as `path:line`. */
  message?: string;
  place?: string;
  /** The result is about the unit, which could not be loaded or compiled, or ran as a script with no tests of its own. */
  isUnit?: true;
  /** The runner tried it again by itself, and only then did it pass. */
  flaky?: true;
}

/** One run of a proof command. */
export interface TestRun {
  command?: string;
  /** The project, or its scratch copy. */
  root: string;
  /** An empty folder for result files, which is removed afterwards. */
  folder: string;
  /** The environment that the command would have had. */
  env: NodeJS.ProcessEnv;
  platform: NodeJS.Platform;
  /** If set, only the tests in these files are of interest, and a runner that can leaves out the others. */
  only?: string[];
  /** Globs of further JUnit XML files. */
  reports: string[];
}

/** Every runner's collector is set up for every command, since `make test` may start any of them. */
export type Collector = (run: TestRun) => {
  /** Added to the command's environment. */
  env?: NodeJS.ProcessEnv;
  /** Gets each line of output, without its end. What it returns is shown in its place: '' drops it, undefined keeps it. */
  onLine?(line: string, stream: 'stdout' | 'stderr'): string | undefined;
  /** Undefined if the runner did not start. Empty if it started and reported nothing, as after an early exit. */
  read(): TestResult[] | undefined;
};

export const keyOfTest = ({ unit, name }: Pick<TestResult, 'unit' | 'name'>): string => `${unit}\0${name}`;

export const isFailed = ({ status }: Pick<TestResult, 'status'>): boolean => status === 'failed';
