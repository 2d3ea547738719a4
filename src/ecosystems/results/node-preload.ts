// Runs inside every Node process of a proof command, where it listens to the runner that the process may start.
// A reporter given on the command line would replace the user's own, and change what the command prints.
// `preload` and each `Listener` are written out as source text, so they can use nothing from outside themselves.
import type { TestResult } from './results.ts';

/** A result as a runner's process writes it down. Its `file` is absolute, and a unit needs no name. */
export interface Reported extends Partial<Pick<TestResult, 'name' | 'line' | 'isUnit'>> {
  flaky?: boolean;
  file: string | undefined;
  status: TestResult['status'];
  message?: string;
  stack?: string;
  /** If the stack has relative paths, what they start from. */
  cwd?: string;
}

export interface Preloaded {
  require: NodeJS.Require;
  /** Shows `see` each module that is required by such a name. What it returns is given out in the module's place. */
  onRequire<Exports>(name: RegExp, see: (exports: Exports) => unknown): void;
  /**
   * Says that this runner has started, after which no process that it starts is listened to.
   * False if another runner started first, since this one is then part of a test.
   */
  start(runner: string): boolean;
  report(result: Reported): void;
  /** Those of a runner's files that are of interest. All of them if none is, as when one imports the others. */
  select<Item>(items: Item[], pathOf: (item: Item) => string): Item[];
  /** Runs a step whose failure must not reach the runner. The command then has no results from Node. */
  safely<T>(step: () => T): T | undefined;
}

export type Listener = (preloaded: Preloaded) => void;

export interface PreloadSettings {
  folder: string;
  /** What was added to NODE_OPTIONS. */
  option: string;
  /** The names of the files of interest, without their extensions, which a compiler may change. */
  only: string[] | null;
  /** The PATH's entry for a wrapper of `node`, if there is one. The wrapper takes it out, and later steps need it. */
  shim: string;
  /** The name of the variable that each runner takes away from its tests. */
  variable: string;
}

export function preload(load: NodeJS.Require, settings: PreloadSettings, listeners: Listener[]): void {
  const { folder, option, only, shim, variable } = settings;
  const { env } = process;
  if (!env.NODE_OPTIONS?.includes(option) || !load('node:worker_threads').isMainThread) return;
  // Turborepo passes on only the variables that it knows.
  if (!env[variable] && !env.TURBO_HASH) return;
  if (shim && env.PATH && !env.PATH.includes(shim)) env.PATH = shim + env.PATH;
  // Taken now, since tests replace these with mocks.
  const { openSync, writeSync } = load('node:fs') as typeof import('node:fs');
  const { join, parse } = load('node:path') as typeof import('node:path');
  const { stringify } = JSON;
  const file = join(folder, `${process.hrtime.bigint().toString().padStart(24, '0')}-${process.pid}.jsonl`);
  let descriptor: number | undefined;
  let first: string | undefined;

  function write(record?: object): void {
    try {
      descriptor ??= openSync(file, 'a');
      if (record) writeSync(descriptor, `${stringify(record)}\n`);
    } catch {
      // There is nowhere left to say so, and the command must go on.
    }
  }

  function restoreEnv(): void {
    const own = env.NODE_OPTIONS?.replace(option, '').trim();
    if (own) env.NODE_OPTIONS = own;
    else delete env.NODE_OPTIONS;
    if (shim && env.PATH) env.PATH = env.PATH.replace(shim, '');
    delete env[variable];
  }

  const watchers: [RegExp, (exports: never) => unknown][] = [];
  const Module = load('node:module');
  const { _load } = Module;
  Module._load = function (name: string, ...rest: unknown[]) {
    const exports = _load.call(this, name, ...rest);
    const see = exports && watchers.find(([pattern]) => pattern.test(name))?.[1];
    return (see && preloaded.safely(() => see(exports))) || exports;
  };

  const preloaded: Preloaded = {
    require: load,
    onRequire: (name, see) => void watchers.push([name, see]),
    start(runner) {
      if (first) return first === runner;
      first = runner;
      write();
      preloaded.safely(restoreEnv);
      return true;
    },
    report: write,
    select(items, pathOf) {
      const chosen = only ? items.filter((item) => only.includes(parse(pathOf(item)).name)) : [];
      return chosen.length > 0 ? chosen : items;
    },
    safely(step) {
      try {
        return step();
      } catch (error) {
        write({ problem: String((error as Error)?.stack ?? error) });
        return undefined;
      }
    },
  };
  for (const listen of listeners) preloaded.safely(() => listen(preloaded));
}
