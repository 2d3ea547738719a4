// What each command and test did on the baseline, which tells old failures from new ones and shows what was red.

import { join } from 'node:path';
import * as z from 'zod';
import { pathsOf } from '../checkpoints/diff.ts';
import { openStore } from '../checkpoints/store.ts';
import { isOwnFile } from '../checks/finding.ts';
import type { TestResult } from '../ecosystems/results/results.ts';
import { digest } from '../workspace/read.ts';
import { codec, object } from '../workspace/stored.ts';
import { type LoopDeps, optionsOf } from './commands.ts';
import { findOriginals } from './original-tests.ts';
import type { CommandResult } from './run-command.ts';
import { reasonOf, runInCopy, UNCHANGED } from './run-in-copy.ts';

export interface BaselineTest extends Pick<TestResult, 'name' | 'file' | 'unit' | 'line' | 'status' | 'isUnit'> {
  /** Of a failure: its `failureHash`. */
  failure?: string;
}

export interface BaselineRun extends Pick<CommandResult, 'command' | 'passed' | 'exitCode' | 'timedOut'> {
  /** The baseline at the time. Edits that the user makes in a pause change it. */
  tree: string;
  /** It ran in the project itself, on this very baseline. In a copy, a failure may be the copy's fault. */
  isCertain: boolean;
  /** The `failureHash` of its output. */
  failure: string;
  /** It failed, and spoke of a package or file that it could not find. */
  lackedSomething?: boolean;
  tests: BaselineTest[] | null;
}

/** Timings, clock times and addresses differ from one run of the same failure to the next. */
const VOLATILE = /\d+\.\d+|\d+\s?m?s\b|\d+:\d\d:\d\d|\d{5,}|0x[\da-f]+/gi;

export const failureHash = (text: string): string => digest(text.replace(VOLATILE, ''));

const NOT_FOUND =
  /(can ?not|can't|could ?n.t|unable to|failed to) (find|load|open|resolve|locate)|no module named|not[ _]?(found|installed)|no such file|ENOENT/i;

const baselineRunsCodec = codec<{ runs: BaselineRun[] }>({
  ifDamaged: 'refuse',
  schema() {
    const [string, boolean] = [z.string(), z.boolean()];
    const test = object<BaselineTest>({
      name: string,
      file: string.nullable(),
      unit: string,
      line: z.number().nullable(),
      status: z.enum(['passed', 'failed', 'skipped']),
      isUnit: z.literal(true).optional(),
      failure: string.optional(),
    });
    const run = object<BaselineRun>({
      command: string,
      passed: boolean,
      exitCode: z.number().nullable(),
      timedOut: boolean,
      tree: string,
      isCertain: boolean,
      failure: string,
      lackedSomething: boolean.optional(),
      tests: z.array(test).nullable(),
    });
    return object<{ runs: BaselineRun[] }>({ runs: z.array(run) });
  },
});

const fileIn = (runFolder: string) => join(runFolder, 'baseline-results.json');

/** Keeps what the commands did on the untouched project. */
export function keepBaselineRuns(runFolder: string, tree: string, results: CommandResult[]): BaselineRun[] {
  const runs = results.map((result) => toRun(result, tree, true));
  if (runs.length > 0) baselineRunsCodec.write(fileIn(runFolder), { runs }, { mode: 0o600 });
  return runs;
}

function toRun(
  { command, passed, exitCode, timedOut, output, tests }: CommandResult,
  tree: string,
  isCertain: boolean,
) {
  const kept = tests?.map(
    ({ name, file, unit, line, status, isUnit, message }): BaselineTest => ({
      ...{ name, file, unit, line, status, isUnit },
      failure: status === 'failed' ? failureHash(message ?? '') : undefined,
    }),
  );
  const [failure, lackedSomething] = [failureHash(output), !passed && NOT_FOUND.test(output)];
  return { command, passed, exitCode, timedOut, tree, isCertain, failure, lackedSomething, tests: kept ?? null };
}

/** Where a loop's baseline is, and what its commands are known to write. */
export interface BaselineOfRun {
  runFolder: string;
  tree: string;
  generated: Set<string>;
}

/**
 * The results of these commands on the baseline. Where there are none for the baseline as it is now, the commands run
 * on a copy of it: after the user's own edits, for a command that an amendment added, or in a loop of release 0.1.0.
 */
export async function baselineRuns(
  deps: LoopDeps,
  baseline: BaselineOfRun,
  commands: string[],
): Promise<BaselineRun[]> {
  const file = fileIn(baseline.runFolder);
  const stored = baselineRunsCodec.read(file)?.runs ?? [];
  const outdated: string[] = [];
  for (const command of commands) {
    const run = stored.find((each) => each.command === command);
    if (!run || !(await isSameSource(deps, run.tree, baseline))) outdated.push(command);
  }
  if (outdated.length === 0) return stored;

  const fresh = await measure(deps, baseline.tree, outdated, stored);
  const others = stored.filter(({ command }) => !outdated.includes(command));
  if (fresh) baselineRunsCodec.write(file, { runs: [...others, ...fresh] }, { mode: 0o600 });
  const doubtful = stored.filter((run) => !others.includes(run)).map((run) => ({ ...run, isCertain: false }));
  return [...others, ...(fresh ?? doubtful)];
}

async function isSameSource({ workspace }: LoopDeps, from: string, { tree, generated }: BaselineOfRun) {
  if (from === tree) return true;
  const changed = (await openStore(workspace).changes(from, tree)).flatMap(pathsOf);
  return changed.every((path) => isOwnFile(path) || generated.has(path));
}

/** Undefined if no copy can be made. The replay or the search for evidence then tells the user why. */
async function measure(deps: LoopDeps, tree: string, outdated: string[], earlier: BaselineRun[]) {
  const { workspace, seal } = deps;
  const commands = seal.commands.map(({ command }) => command);
  deps.progress?.('Running the commands on a copy of the baseline');
  const originals = await findOriginals(workspace, tree, tree, { commands, allowed: [] });
  const { tree: now } = await openStore(workspace).snapshot({ since: tree });
  // The copy is given the project's files that no tree holds, and the agent's new files are not among those.
  const finalPaths = new Set([...originals.finalPaths, ...(await openStore(workspace).list(now))]);
  const layout = { ...originals, ...UNCHANGED, baselineTree: tree, tree, finalPaths };
  const upTo = commands.findLast((command) => outdated.includes(command));
  const copy = await runInCopy(workspace, layout, { ...optionsOf(deps), commands, upTo }).catch(reasonOf);
  if (typeof copy === 'string') {
    deps.progress?.(copy);
    return undefined;
  }
  return copy.results
    .filter(({ command }) => outdated.includes(command))
    .map((result) => withUnloadedTests(toRun(result, tree, false), earlier));
}

/** Tests that the copy could not even load are still expected to run. */
function withUnloadedTests(run: BaselineRun, earlier: BaselineRun[]): BaselineRun {
  const before = earlier.find(({ command }) => command === run.command)?.tests;
  if (run.passed || !before) return run;
  if (!run.tests?.length) return { ...run, tests: before };
  const unloaded = new Set(
    run.tests.filter(({ isUnit, status }) => isUnit && status === 'failed').map(({ unit }) => unit),
  );
  return { ...run, tests: [...run.tests, ...before.filter(({ unit, isUnit }) => unloaded.has(unit) && !isUnit)] };
}
