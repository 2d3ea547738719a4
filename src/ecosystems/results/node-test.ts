import type { Listener } from './node-preload.ts';

interface TestEvent {
  type: string;
  data: {
    name: string;
    nesting: number;
    file?: string;
    line?: number;
    skip?: boolean | string;
    todo?: boolean | string;
    expectFailure?: unknown;
    message?: string;
    details?: { type?: string; error?: Error & { failureType?: string } };
  };
}

/** Reads the events of `node:test` on their way into the stream that feeds its reporters. */
export const listenToNodeTest: Listener = ({ require: load, start, report, select, safely }) => {
  const { Readable } = load('node:stream') as typeof import('node:stream');
  const { readdirSync } = load('node:fs') as typeof import('node:fs');
  const { dirname, resolve } = load('node:path') as typeof import('node:path');
  const cwd = process.cwd();
  const titles: string[] = [];
  /** The files that `--test` is known to run so far. It starts the first ones before it names the others. */
  const queued = new Set<string>();
  const stderr = new Map<string, string>();
  const files = new Set<string>();
  const leftOut = new Set<string>();
  const pathOf = (file: string) =>
    file.startsWith('file:') ? load('node:url').fileURLToPath(file) : resolve(cwd, file);

  function hear({ type, data }: TestEvent): void {
    if (type === 'test:enqueue' && data.nesting === 0) queued.add(resolve(cwd, data.name));
    if (type === 'test:start') titles.splice(data.nesting, titles.length, data.name);
    if (type === 'test:stderr' && data.file) {
      const file = pathOf(data.file);
      stderr.set(file, `${stderr.get(file) ?? ''}${data.message?.trimEnd()}\n`.slice(-8000));
    }
    if (type !== 'test:pass' && type !== 'test:fail') return;
    const { error, type: kind } = data.details ?? {};
    const cause = (error?.cause ?? error) as Partial<Error> | undefined;
    const failure = error && { message: String(cause?.message ?? cause), stack: cause?.stack };
    const status =
      data.skip || data.todo || (data.expectFailure && !error) ? 'skipped' : type === 'test:pass' ? 'passed' : 'failed';
    const file = data.file ? pathOf(data.file) : process.argv[1];
    const named = resolve(cwd, data.name);
    if (data.nesting === 0 && (named === file || files.has(named))) {
      const said = stderr.get(named);
      const why = error && said ? { message: said, stack: said } : failure;
      if (!leftOut.has(named)) report({ file: named, isUnit: true, status, ...why });
    } else if (kind !== 'suite' || (status === 'failed' && error?.failureType !== 'subtestsFailed')) {
      const name = [...titles.slice(0, data.nesting), data.name].join(' > ');
      report({ name, file, line: data.line, status, ...failure });
    }
  }

  if (process.execArgv.includes('--test') && start('node')) {
    for (const argument of process.argv.slice(1)) queued.add(resolve(cwd, argument));
    const { prototype } = load('node:child_process').ChildProcess;
    const { spawn } = prototype;
    // Each file gets a process. That of a file of no interest is given nothing to run.
    prototype.spawn = function (options: { args: string[]; envPairs?: string[] }) {
      safely(() => {
        if (!options.envPairs?.some((pair) => pair.startsWith('NODE_TEST_CONTEXT='))) return;
        const file = resolve(cwd, options.args.at(-1) ?? '');
        files.add(file);
        // A search that found this file by its ending also finds those beside it.
        const ending = process.argv.length === 1 && /\.test\.\w+$/.exec(file)?.[0];
        for (const name of ending ? readdirSync(dirname(file)) : []) {
          if (ending && name.endsWith(ending)) queued.add(resolve(file, '..', name));
        }
        if (!queued.has(file) || select([...queued], (path) => path).includes(file)) return;
        leftOut.add(file);
        options.args = [process.execPath, '--version'];
      });
      return spawn.call(this, options);
    };
  }

  const { push } = Readable.prototype;
  /** While it is open, any other stream of tests belongs to a test. */
  let current: unknown;
  Readable.prototype.push = function (chunk, encoding) {
    if (this.constructor?.name === 'TestsStream' && start('node')) {
      current ??= this;
      if (current === this && chunk === null) current = undefined;
      else if (current === this) safely(() => hear(chunk));
    }
    return push.call(this, chunk, encoding);
  };
  // A file may exit before it has declared a test.
  process.on('exit', () => {
    if ((process as { moduleLoadList?: string[] }).moduleLoadList?.includes('NativeModule test')) start('node');
  });
};
