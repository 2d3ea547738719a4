import { openStore } from '../checkpoints/store.ts';
import { capture } from '../checks/capture.ts';
import { type Finding, isOwnFile } from '../checks/finding.ts';
import { checkChanges } from '../checks/kinds.ts';
import { comparePlan } from '../checks/plan-changes.ts';
import { attempt, type Diagnostic, isError } from '../diagnostics/diagnostic.ts';
import { isRunnerSetup, isTestFile } from '../ecosystems/test-files.ts';
import { type Decision, readDecisions } from '../plan/decisions.ts';
import { advisoryOf, commandsOf, criteriaOf, titleOf } from '../plan/plan.ts';
import type { ProofCommand, Seal } from '../plan/seal.ts';
import type { ProofResult } from '../proof/commands.ts';
import { testChanges } from '../proof/original-tests.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import { normalizeText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Checkpoint, checkpointsOf, type DriftEpisode, driftOf, latestResult } from './history.ts';
import { loopAfter, readJournal } from './journal.ts';
import { ignoredChanges } from './losses.ts';
import { decisionsOfLoop } from './own-decisions.ts';
import { readSeal } from './runs.ts';
import { isLoss, type Loop, USER_WORK } from './state.ts';
import { specNow, type Trace, traceOf } from './tasks.ts';
import { changedSince } from './verdict.ts';

export interface CommandReport extends ProofCommand {
  /** Null if it has not run in this loop. */
  result: (Pick<ProofResult, 'passed' | 'exitCode' | 'timedOut' | 'flaky'> & Provenance) | null;
}

interface Provenance {
  iteration: number;
  tree: string;
  /** Files have changed since. */
  stale: boolean;
}

export interface Report {
  /** What is gone: the user's own work, and then gutted files and mass deletions. */
  losses: Finding[];
  /** What `--commit` left out or failed at, and why. */
  uncommitted: string[];
  criteria: { text: string; met: boolean; ticked: boolean; commands: string[]; checksHold: boolean | null }[];
  commands: CommandReport[];
  /** The criteria and invariants that no command or check verifies. */
  unverified: string[];
  /** Against the baseline. Existing tests and runner set-up come first. */
  changes: { path: string; status: string; kind: 'changed-test' | 'new-test' | 'other' }[];
  /** No checkpoint, check or commit holds these, yet the commands may depend on them. */
  ignoredChanges: { path: string; status: string }[];
  /** Null without a spec. */
  trace: Trace | null;
  drift: DriftEpisode[];
  decisions: Decision[];
  /** The last checkpoint at which every check held, commands included; and the last with no finding. */
  lastGoodCheckpoint: number | null;
  lastCleanCheckpoint: number | null;
}

/** Builds a loop's report from its journal and the files. Runs no command. */
export async function buildReport(workspace: Workspace, loop: Loop, diagnostics: Diagnostic[]): Promise<Report> {
  const seal = readSeal(workspace, loop);
  const entries = readJournal(workspace, loop.run);
  const store = openStore(workspace);
  const { now, oversized, uncaptured, files } = await projectNow(workspace, loop, seal);
  const isStale = async (tree: string) => (await changedSince(workspace, loop.run, tree, now.tree)).length > 0;

  const commands: CommandReport[] = [];
  for (const sealed of seal.commands) {
    const latest = latestResult(entries, sealed.command);
    commands.push({ ...sealed, result: latest ? { ...latest, stale: await isStale(latest.tree) } : null });
  }
  const criteria: Report['criteria'] = [];
  for (const item of criteriaOf(comparePlan(workspace, seal.plan, files).ticked)) {
    const onDiff = item.checks.some(({ kind }) => kind !== 'run');
    const checksHold = onDiff ? (await checkChanges(workspace, [item], loop.baseline, now)).length === 0 : null;
    const [own, ticked] = [commandsOf(item), item.ticked ?? false];
    const passes = (command: string) => commands.some((each) => each.command === command && each.result?.passed);
    const met = (own.length > 0 ? own.every(passes) : ticked) && checksHold !== false;
    criteria.push({ text: item.text, met, ticked, commands: own, checksHold });
  }

  const end = loop.state === 'running' ? now.tree : (loop.left?.capture.tree ?? loop.tree);
  const scope = { commands: seal.commands.map(({ command }) => command), allowed: [] };
  const tests = new Set((await testChanges(workspace, loop.baseline.tree, end, scope)).map(({ path }) => path));
  const changes = (await store.changes(loop.baseline.tree, end))
    .filter(({ path }) => !isOwnFile(path))
    .map(({ path, oldPath, status: inTree }): Report['changes'][number] => {
      const status = oversized.includes(path) ? 'oversized' : inTree;
      if (tests.has(path) || tests.has(oldPath ?? path)) return { path, status, kind: 'changed-test' };
      return {
        path,
        status,
        kind: status === 'added' && isTestFile(path) && !isRunnerSetup(path) ? 'new-test' : 'other',
      };
    })
    .sort((a, b) => a.kind.localeCompare(b.kind));

  // Lost work is only a warning to the agent, but a checkpoint that lacks it is no place to go back to.
  const clean = checkpointsOf(entries).filter(
    ({ findings }) => !findings.some((finding) => isError(finding) || finding.code === USER_WORK),
  );
  return {
    losses: loop.findings.filter(isLoss).map(({ ends: _, iteration: __, ...finding }) => finding),
    uncommitted: loop.uncommitted,
    criteria,
    commands,
    unverified: [
      ...criteria.filter((each) => each.commands.length === 0 && each.checksHold === null).map(({ text }) => text),
      ...advisoryOf(seal.plan).map(titleOf),
    ],
    changes,
    ignoredChanges: uncaptured
      ? await ignoredChanges(
          workspace,
          loop.run,
          uncaptured.filter((path) => !oversized.includes(path)),
        )
      : [],
    trace: seal.spec && traceOf(specNow(workspace, seal.spec, loop, diagnostics), entries),
    drift: driftOf(entries),
    decisions: attempt(diagnostics, () => decisionsOfLoop(workspace, readDecisions(workspace), loop)) ?? [],
    lastGoodCheckpoint: await lastGoodCheckpoint(workspace, seal, clean),
    lastCleanCheckpoint: clean.at(-1)?.number ?? null,
  };
}

/** The project as it is or, for a loop that a later one has replaced, as that loop left it. */
async function projectNow(workspace: Workspace, loop: Loop, seal: Seal) {
  const next = loopAfter(workspace, loop);
  if (!next) {
    const { capture: now, oversized, uncaptured } = await capture(workspace, seal.plan, loop.baseline);
    return { now, oversized, uncaptured, files: undefined };
  }
  const now = loop.left?.capture ?? { tree: loop.tree };
  const goal = (await openStore(workspace).read(now.tree, [PROJECT_FILES.goal])).get(PROJECT_FILES.goal);
  const files = { ...seal.files, ...(goal && { goal: normalizeText(goal.toString()) }) };
  return { now, oversized: [] as string[], uncaptured: undefined, files };
}

/** Commands that passed on changed tests prove nothing until they are replayed. */
async function lastGoodCheckpoint(workspace: Workspace, seal: Seal, clean: Checkpoint[]): Promise<number | null> {
  const commands = seal.commands.map(({ command }) => command);
  const scope = { commands, allowed: seal.settings['guard.allowTestChanges'] };
  for (const { number, tree, baseline, passed, proof } of clean.toReversed()) {
    if (proof?.unmet.length || !commands.every((command) => passed.includes(command))) continue;
    if (number === 0 || commands.length === 0 || proof?.replay?.outcome === 'passed') return number;
    if ((await testChanges(workspace, baseline.tree, tree, scope)).length === 0) return number;
  }
  return null;
}
