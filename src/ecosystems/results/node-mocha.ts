import type { EventEmitter } from 'node:events';
import type { Listener, Reported } from './node-preload.ts';

/** A test or a hook. */
interface Runnable {
  file?: string;
  titlePath(): string[];
  currentRetry?(): number;
}

interface Mocha {
  files: string[];
  options: { parallel?: boolean };
  suite: EventEmitter & { suites: Runnable[]; tests: Runnable[] };
  loadFilesAsync?(...args: unknown[]): Promise<void>;
  run(...args: unknown[]): EventEmitter;
}

interface Pool {
  run(file: string, ...args: unknown[]): Promise<unknown>;
}

/** Listens to the runner that `Mocha#run` returns. */
export const listenToMocha: Listener = ({ require: load, onRequire, start, report, select, safely }) => {
  const { basename, resolve } = load('node:path') as typeof import('node:path');
  const cwd = process.cwd();
  const patched = new Set<unknown>();
  /** Any other Mocha that is used meanwhile belongs to a test. */
  let running = false;
  let unloadable: unknown;

  const failure = (error: Partial<Error> | undefined) => ({
    message: String(error?.message ?? error),
    stack: error?.stack,
    cwd,
  });
  /** Mocha gives up at the first such file. */
  function couldNotLoad(file: string | undefined, error: Error): void {
    if (unloadable) return;
    unloadable = error;
    safely(() => report({ file: file && resolve(cwd, file), isUnit: true, status: 'failed', ...failure(error) }));
  }

  const hear = (status: Reported['status']) => (test: Runnable, error?: Error) =>
    safely(() => {
      // It tells of that again, as an error outside any test.
      if (unloadable && error === unloadable) return;
      const flaky = status === 'passed' && (test.currentRetry?.() ?? 0) > 0;
      const [name, file] = [test.titlePath().join(' > '), test.file && resolve(cwd, test.file)];
      report({ name, file, status, flaky, ...(status === 'failed' && failure(error)) });
    });

  /** In one process, every file is still loaded, since any of them may hold hooks for all. */
  function narrow(mocha: Mocha): void {
    const { suite } = mocha;
    if (mocha.options.parallel) mocha.files = select(mocha.files, (file) => file);
    const wanted = new Set(select([...suite.suites, ...suite.tests], ({ file }) => file ?? ''));
    suite.suites = suite.suites.filter((each) => wanted.has(each));
    suite.tests = suite.tests.filter((each) => wanted.has(each));
  }

  onRequire(/(^|[\\/])mocha(\.c?js)?$/, (exports: { prototype?: Mocha; Runner?: unknown }) => {
    const { prototype } = exports;
    if (!prototype?.run || !exports.Runner || patched.has(prototype)) return;
    patched.add(prototype);
    const { run, loadFilesAsync } = prototype;
    if (loadFilesAsync) {
      prototype.loadFilesAsync = async function (...args) {
        if (running || !start('mocha')) return loadFilesAsync.apply(this, args);
        let loading: string | undefined;
        this.suite.on('pre-require', (_, file) => {
          loading = file;
        });
        try {
          return await loadFilesAsync.apply(this, args);
        } catch (error) {
          couldNotLoad(loading, error as Error);
          throw error;
        }
      };
    }
    prototype.run = function (...args) {
      if (running || !start('mocha')) return run.apply(this, args);
      safely(() => narrow(this));
      const runner = run.apply(this, args);
      running = true;
      runner.on('pass', hear('passed')).on('fail', hear('failed')).on('pending', hear('skipped'));
      return runner.once('end', () => {
        running = false;
      });
    };
  });

  onRequire(
    /buffered-worker-pool(\.c?js)?$/,
    ({ BufferedWorkerPool }: { BufferedWorkerPool?: { prototype: Pool } }) => {
      const prototype = BufferedWorkerPool?.prototype;
      if (!prototype || patched.has(prototype)) return;
      patched.add(prototype);
      const { run } = prototype;
      prototype.run = function (file, ...args) {
        const result = run.call(this, file, ...args);
        // The pool ends its workers after `--bail`, which says nothing of their files.
        result.catch((error) => /terminat/i.test(error?.message) || !start('mocha') || couldNotLoad(file, error));
        return result;
      };
    },
  );

  // A file given with `--require` may exit before any test is loaded.
  process.on('exit', () => {
    if (patched.size > 0 && /^_?mocha\b/.test(basename(process.argv[1] ?? ''))) start('mocha');
  });
};
