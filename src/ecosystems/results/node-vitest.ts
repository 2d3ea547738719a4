import type { Listener } from './node-preload.ts';

interface TaskError {
  message?: string;
  diff?: string;
  stack?: string;
  /** The stack after source maps, once a reporter has printed it. */
  stacks?: { file: string; line: number }[];
  VITEST_TEST_PATH?: string;
}

interface Task {
  name: string;
  mode: string;
  fails?: boolean;
  tasks?: Task[];
  location?: { line: number };
  result?: { state: string; errors?: TaskError[]; retryCount?: number };
}

/** A list before Vitest 3. */
type Specification = { moduleId?: string; 1: string };
type Sequencer = { prototype: { sort(files: Specification[]): Promise<Specification[]> } };

interface Vitest {
  config: { sequence: { sequencer: Sequencer } };
  state: { getFiles(): (Task & { filepath: string; projectName?: string })[]; getUnhandledErrors(): TaskError[] };
}

/** Adds a silent reporter to those that Vitest has chosen, and reads Vitest's own state when it exits. */
export const listenToVitest: Listener = ({ require: load, start, report, select, safely }) => {
  const program = process.argv[1] ?? '';
  if (!program.includes('vitest')) return;
  const { existsSync, realpathSync } = load('node:fs') as typeof import('node:fs');
  const isVitest = existsSync(program) && /[\\/]vitest[\\/](vitest\.mjs|dist[\\/]cli\.js)$/.test(realpathSync(program));
  if (!isVitest || !start('vitest')) return;

  const failure = (errors: TaskError[] = []) => ({
    message: errors.map((error) => [error.message ?? String(error), error.diff].filter(Boolean).join('\n')).join('\n'),
    stack: errors[0]?.stacks?.map(({ file, line }) => `at ${file}:${line}`).join('\n') || errors[0]?.stack,
  });

  function hear(task: Task, file: string, suites: string[]): void {
    const { state, errors, retryCount = 0 } = task.result ?? { state: task.mode };
    const path = [...suites, task.name];
    const about = { name: path.join(' > '), file, line: task.location?.line };
    for (const inner of task.tasks ?? []) hear(inner, file, path);
    if (state === 'fail' && (!task.tasks || errors?.length)) report({ ...about, status: 'failed', ...failure(errors) });
    else if (task.tasks) return;
    else if (state === 'pass' && !task.fails) report({ ...about, status: 'passed', flaky: retryCount > 0 });
    else if (['pass', 'skip', 'todo'].includes(state)) report({ ...about, status: 'skipped' });
  }

  function hearAll({ state }: Vitest): void {
    const files = state.getFiles();
    const runs = new Map<string, number>();
    for (const { filepath } of files) runs.set(filepath, (runs.get(filepath) ?? 0) + 1);
    for (const { filepath: file, projectName, tasks = [], result } of files) {
      for (const task of tasks) hear(task, file, projectName && runs.get(file) !== 1 ? [projectName] : []);
      if (result?.errors?.length) report({ file, isUnit: true, status: 'failed', ...failure(result.errors) });
    }
    for (const error of state.getUnhandledErrors()) {
      report({ name: 'Unhandled error', file: error?.VITEST_TEST_PATH, status: 'failed', ...failure([error]) });
    }
  }

  const reporter = {
    onInit: (vitest: Vitest) =>
      safely(() => {
        process.on('exit', () => safely(() => hearAll(vitest)));
        const { prototype } = vitest.config.sequence.sequencer;
        const { sort } = prototype;
        prototype.sort = function (files) {
          return sort.call(this, safely(() => select(files, (file) => file.moduleId ?? file[1])) ?? files);
        };
      }),
  };

  // Vitest cannot add a reporter from outside, only replace the user's. It awaits their list with `Promise.all`.
  const { all } = Promise;
  const isReporter = (value: unknown) =>
    typeof value === 'object' && value !== null && ['onInit', 'onTestRunEnd', 'onFinished'].some((key) => key in value);
  let added = false;
  function add(values: unknown[]): void {
    if (added || !values.some(isReporter)) return;
    added = true;
    values.push(reporter);
    Promise.all = all;
  }
  Promise.all = function (this: PromiseConstructor, promises: Iterable<unknown>) {
    const result = all.call(this, promises as unknown[]) as Promise<unknown[]>;
    // A rejection is the caller's to handle.
    result.then(
      (values) => safely(() => add(values)),
      () => {},
    );
    return result;
  } as typeof all;
};
