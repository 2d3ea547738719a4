// The files of a run beside its journal: seals, exempt paths, prompts and task lists.

import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { openStore } from '../checkpoints/store.ts';
import type { Baseline } from '../checks/inspect.ts';
import { fail } from '../diagnostics/diagnostic.ts';
import type { Seal } from '../plan/seal.ts';
import { GATE_NAMES } from '../proof/gates.ts';
import { removeTree } from '../workspace/files.ts';
import { stateFile } from '../workspace/paths.ts';
import { cachedByFile, statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { appendFile, writeFile } from '../workspace/write.ts';
import { type ExemptPaths, exemptPathsCodec } from './records.ts';
import { sealCodec } from './seal-record.ts';
import type { Loop } from './state.ts';

const KEPT_RUNS = 10;
/** Marks a run whose agent lost some of the user's work. That run may hold the only copy, so it is never pruned. */
export const LOST_FILES = 'lost';

export const runFile = (workspace: Workspace, run: number, ...rest: string[]): string =>
  stateFile(workspace, 'runs', String(run), ...rest);

/** Oldest first. */
export function runNumbers(workspace: Workspace): number[] {
  const folder = stateFile(workspace, 'runs');
  const names = statOf(folder) ? readdirSync(folder) : [];
  return names
    .filter((name) => /^\d+$/.test(name))
    .map(Number)
    .sort((a, b) => a - b);
}

/** Makes room for a new run, and gives its number. */
export async function nextRun(workspace: Workspace): Promise<number> {
  const runs = runNumbers(workspace);
  for (const run of runs.slice(0, 1 - KEPT_RUNS)) {
    if (statOf(runFile(workspace, run, LOST_FILES))) continue;
    await openStore(workspace).drop(`runs/${run}`);
    removeTree(runFile(workspace, run));
  }
  return (runs.at(-1) ?? 0) + 1;
}

/** Keeps trees in the store for as long as the run is kept. */
export async function keepTrees(workspace: Workspace, run: number, trees: string[]): Promise<void> {
  for (const tree of new Set(trees)) await openStore(workspace).keep(`runs/${run}/${tree}`, tree);
}

type SealOf = Pick<Loop, 'run' | 'seal'>;
const sealFile = (workspace: Workspace, { run, seal }: SealOf) => runFile(workspace, run, `seal-${seal}.json`);
const storedSeal = cachedByFile(sealCodec.read);

export function readSeal(workspace: Workspace, loop: SealOf): Seal {
  const file = sealFile(workspace, loop);
  const fix = `Remove the folder ${dirname(file)} and start the loop again.`;
  return storedSeal(file) ?? fail('damaged-state', "The loop's sealed plan is missing.", { file, fix });
}

export const writeSeal = (workspace: Workspace, loop: SealOf, seal: Seal): void =>
  sealCodec.write(sealFile(workspace, loop), { ...seal, gates: GATE_NAMES });

const exemptPathsFile = (workspace: Workspace, run: number) => runFile(workspace, run, 'excused.json');

export const readExemptPaths = (workspace: Workspace, run: number): ExemptPaths =>
  exemptPathsCodec.read(exemptPathsFile(workspace, run)) ?? { generated: [], oversized: [], rewritten: [] };

export function exempt(workspace: Workspace, run: number, kind: keyof ExemptPaths, paths: string[]): void {
  if (paths.length === 0) return;
  const known = readExemptPaths(workspace, run);
  exemptPathsCodec.write(exemptPathsFile(workspace, run), {
    ...known,
    [kind]: [...new Set([...known[kind], ...paths])],
  });
}

export const baselineOf = (workspace: Workspace, { run, baseline }: Loop): Baseline => ({
  baseline,
  generated: new Set(readExemptPaths(workspace, run).generated),
});

const promptLogFile = (workspace: Workspace, run: number, iteration: number) =>
  runFile(workspace, run, 'told', `${iteration}.md`);

/** Keeps what the agent is told during the iteration now under way. */
export function appendPromptLog(workspace: Workspace, { run, iteration }: Loop, text: string): void {
  const file = promptLogFile(workspace, run, iteration + 1);
  appendFile(file, statOf(file) ? `\n\n${text}` : text);
}

export function readPromptLog(workspace: Workspace, run: number, iteration: number): string | undefined {
  const file = promptLogFile(workspace, run, iteration);
  return statOf(file) && readFileSync(file, 'utf8');
}

const tasksFile = (workspace: Workspace, run: number, checkpoint: string) =>
  runFile(workspace, run, 'tasks', `${checkpoint}.md`);

/** Keeps the task list of a checkpoint, which no tree holds. */
export const keepTasks = (workspace: Workspace, run: number, checkpoint: string, markdown: string): void =>
  writeFile(tasksFile(workspace, run, checkpoint), markdown, { mode: 0o600, fsync: false });

/** Undefined for a checkpoint of the first release. */
export function readKeptTasks(workspace: Workspace, run: number, checkpoint: string): string | undefined {
  const file = tasksFile(workspace, run, checkpoint);
  return statOf(file) && readFileSync(file, 'utf8');
}
