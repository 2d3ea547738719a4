// Sets a loop's command results against its baseline.

import { changedPaths } from '../checks/capture.ts';
import type { Capture } from '../checks/fingerprints.ts';
import { isFailed } from '../ecosystems/results/results.ts';
import { baselineRuns } from '../proof/baseline.ts';
import { type CommandRun, type LoopDeps, type ProofResult, summarize } from '../proof/commands.ts';
import { failuresOf, type Start } from '../proof/failures.ts';
import { withLaterSteps } from '../proof/later-steps.ts';
import { readExemptPaths, runFile } from './runs.ts';

/** The files that a loop began with, and those on which its commands have just run. */
interface Files {
  run: number;
  baseline: Capture;
  current: Capture;
}

/** What these commands did on the baseline, and what has changed since. */
export async function startOf(deps: LoopDeps, { run, baseline, current }: Files, runs: CommandRun[]): Promise<Start> {
  const { workspace } = deps;
  const { generated, rewritten } = readExemptPaths(workspace, run);
  const where = {
    runFolder: runFile(workspace, run),
    tree: baseline.tree,
    generated: new Set([...generated, ...rewritten]),
  };
  const commands = runs.map(({ command }) => command);
  const mayWaive = deps.seal.settings['guard.allowFailing'].length > 0;
  return {
    cutShort: mayWaive ? await withLaterSteps(workspace, baseline.tree, commands) : undefined,
    runs: await baselineRuns(deps, where, commands),
    changed: new Set(await changedPaths(workspace, baseline, current)),
  };
}

/** The results as the journal keeps them, with each failure marked as old or new. */
export async function resultsOf(deps: LoopDeps, files: Files, runs: CommandRun[]): Promise<ProofResult[]> {
  const failed = runs.filter(({ passed, tests }) => !passed || tests?.some(isFailed));
  const start = failed.length > 0 && !deps.signal?.aborted ? await startOf(deps, files, failed) : undefined;
  return runs.map((run) => summarize(run, start ? failuresOf(run, deps.seal, start) : []));
}
