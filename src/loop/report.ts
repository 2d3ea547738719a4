import { openStore } from '../checkpoints/store.ts';
import { capture } from '../checks/capture.ts';
import { type Finding, keyOf } from '../checks/finding.ts';
import { checkChanges, readsDiff } from '../checks/kinds.ts';
import { comparePlan } from '../checks/plan-changes.ts';
import { attempt, type Diagnostic, isError } from '../diagnostics/diagnostic.ts';
import { isRunnerSetup, isTestFile } from '../ecosystems/test-files.ts';
import { type Decision, readDecisions } from '../plan/decisions.ts';
import { advisoryOf, commandsOf, criteriaOf, needsTick, testNamesOf, titleOf } from '../plan/plan.ts';
import type { ProofCommand, Seal } from '../plan/seal.ts';
import type { FailingTest, ProofResult } from '../proof/commands.ts';
import type { Evidence, NamedTest, Proof, RedToGreen } from '../proof/gates/gate.ts';
import { testChanges } from '../proof/original-tests.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import { normalizeText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { agentTrees } from './agent-changes.ts';
import { type Checkpoint, checkpointsOf, type DriftEpisode, driftOf, latestPromise, latestResult } from './history.ts';
import { loopAfter, readJournal } from './journal.ts';
import { ignoredChanges } from './losses.ts';
import { decisionsOfLoop } from './own-decisions.ts';
import { causeNow } from './pause-cause.ts';
import { type Summary, summaryOf } from './report-summary.ts';
import { readSeal } from './runs.ts';
import { isLoss, type Loop, USER_WORK } from './state.ts';
import { specNow, type Trace, traceOf } from './tasks.ts';
import { changedSince, isStale as isVerdictStale, judgedLoop } from './verdict.ts';

export interface CommandReport extends ProofCommand {
  /** Null if it has not run in this loop. */
  result:
    | (Pick<ProofResult, 'passed' | 'exitCode' | 'timedOut' | 'flaky' | 'counts'> &
        Provenance & {
          /** It failed in nothing but what `--allow-failing` waives. */
          waived: boolean;
        })
    | null;
}

export const holds = (result: CommandReport['result'] | undefined): boolean =>
  !!result && (result.passed || result.waived);

interface Provenance {
  iteration: number;
  tree: string;
  /** Files have changed since. */
  stale: boolean;
}

export interface CriterionReport {
  text: string;
  met: boolean;
  ticked: boolean;
  commands: string[];
  checksHold: boolean | null;
  /** One for each of its `test:` checks, as of the last promise. `red` means that it fails without the change. */
  tests: (NamedTest & { red: boolean })[];
  /** The agent wrote it. */
  drafted: boolean;
}

/** `stale` marks what was seen on other files than those of now. */
export interface Report extends Summary {
  /** What went from red to green, as of the last promise. The first hundred, of `evidenceTotal`. */
  evidence: (Evidence & { stale: boolean })[];
  evidenceTotal: number;
  /** From each command's latest result: the loop's own failures, then the old ones, then the waived ones. */
  failing: (FailingTest & { command: string; stale: boolean })[];
  /** These passed only on a second try. */
  flaky: { test: string; command: string }[];
  /** As of the last promise: the tests that no longer run, and the new or changed ones that prove nothing. */
  missing: Proof['missing'];
  notEvidence: RedToGreen['rejected'];
  /** Null unless the loop is done and not verified. */
  whyNotVerified: 'no-command' | 'no-change' | 'prose' | 'still-failing' | 'no-evidence' | null;
  /** What is gone: the user's own work, and then gutted files and mass deletions. */
  losses: Finding[];
  /** What `--commit` left out or failed at, and why. */
  uncommitted: string[];
  criteria: CriterionReport[];
  /** Every line of the goal that the agent drafted, with those that it took back. */
  drafted: { text: string; section: string; withdrawn: boolean }[];
  commands: CommandReport[];
  /** The criteria and invariants that no command or check verifies. */
  unverified: string[];
  /** The agent's, as `diff` shows them. Existing tests and runner set-up come first. */
  changes: { path: string; status: string; kind: 'changed-test' | 'new-test' | 'other' }[];
  /** No checkpoint, check or commit holds these, yet the commands may depend on them. */
  ignoredChanges: { path: string; status: string }[];
  /** The lists that had open boxes at the last promise. */
  openLists: Proof['openLists'];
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

  // The user may have undone a finding by hand, of which the journal knows nothing.
  const cause = await causeNow(workspace, loop);
  const undone = loop.findings.filter((found) => !cause.findings.includes(found)).map(keyOf);

  const commands: CommandReport[] = [];
  const failing: Report['failing'] = [];
  const flaky: Report['flaky'] = [];
  for (const sealed of seal.commands) {
    const { command } = sealed;
    const latest = latestResult(entries, command);
    if (!latest) {
      commands.push({ ...sealed, result: null });
      continue;
    }
    const { failing: failed, flakyTests, ...result } = latest;
    const stale = await isStale(result.tree);
    commands.push({ ...sealed, result: { ...result, stale } });
    failing.push(...failed.map((test) => ({ ...test, command, stale })));
    flaky.push(...flakyTests.map((test) => ({ test, command })));
  }
  failing.sort((a, b) => Number(a.old) - Number(b.old) || Number(a.waived) - Number(b.waived));
  const promise = latestPromise(entries);
  const { evidence = [], total = 0, rejected = [] } = promise?.proof.redToGreen ?? {};
  const provenBefore = promise !== undefined && total > 0 && (await isStale(promise.tree));

  const plan = comparePlan(workspace, seal.plan, files).ticked;
  const { withdrawn = [] } = seal;
  const criteria: CriterionReport[] = [];
  for (const item of criteriaOf(plan)) {
    const onDiff = item.checks.some(readsDiff);
    const checksHold = onDiff
      ? (await checkChanges(workspace, [item], loop.baseline, now, { atEnd: true })).length === 0
      : null;
    const [own, ticked, drafted] = [commandsOf(item), item.ticked ?? false, item.drafted ?? false];
    const tests = testNamesOf(item).map((name) => namedTest(name, promise?.proof));
    const passes = (command: string) => commands.some((each) => each.command === command && holds(each.result));
    const isShown = needsTick(item) ? ticked : own.every(passes) && tests.every(({ test }) => test !== null);
    criteria.push({
      text: item.text,
      met: isShown && checksHold !== false,
      ticked,
      commands: own,
      checksHold,
      tests,
      drafted,
    });
  }

  const { from, to, uncaptured: outgrown } = await agentTrees(workspace, loop);
  const scope = { commands: seal.commands.map(({ command }) => command), allowed: [] };
  const tests = new Set((await testChanges(workspace, from, to, scope)).map(({ path }) => path));
  const changes = [
    ...(await store.changes(from, to)),
    ...outgrown.map((path) => ({ path, oldPath: path, status: 'oversized' })),
  ]
    .map(({ path, oldPath, status }): Report['changes'][number] => {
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
  const facts: Omit<Report, keyof Summary> = {
    evidence: evidence.map((each) => ({ ...each, stale: provenBefore })),
    evidenceTotal: total,
    failing,
    flaky,
    missing: promise?.proof.missing ?? [],
    openLists: promise?.proof.openLists ?? [],
    notEvidence: rejected,
    whyNotVerified: loop.state === 'done' && !loop.verified ? whyNotVerified(seal, promise?.proof, failing) : null,
    losses: loop.findings.filter(isLoss).map(({ ends: _, iteration: __, ...finding }) => finding),
    uncommitted: loop.uncommitted,
    criteria,
    drafted: [...plan.items.filter(({ drafted }) => drafted), ...withdrawn].map((item) => ({
      text: item.text,
      section: item.section,
      withdrawn: withdrawn.includes(item),
    })),
    commands,
    unverified: [
      ...criteria
        .filter((each) => each.commands.length + each.tests.length === 0 && each.checksHold === null)
        .map(({ text }) => text),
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
    drift: driftOf(entries).map((each) =>
      each.outcome === 'open' && undone.includes(keyOf(each)) ? { ...each, outcome: 'accepted' } : each,
    ),
    decisions: attempt(diagnostics, () => decisionsOfLoop(workspace, readDecisions(workspace), loop)) ?? [],
    lastGoodCheckpoint: await lastGoodCheckpoint(workspace, seal, clean),
    lastCleanCheckpoint: clean.at(-1)?.number ?? null,
  };
  // `now` is the project itself only for the latest loop. A verdict is always about the files that would be merged.
  const judged = judgedLoop(workspace, loop);
  const stale = uncaptured ? !!judged && (await isStale(judged.tree)) : await isVerdictStale(workspace, loop);
  return { ...summaryOf({ ...loop, ...cause }, entries, facts, stale), ...facts };
}

function whyNotVerified(seal: Seal, proof: Proof | undefined, failing: FailingTest[]): Report['whyNotVerified'] {
  if (seal.commands.length === 0) return 'no-command';
  if (proof?.change === 'none') return 'no-change';
  if (proof?.change === 'prose' || proof?.skipped) return 'prose';
  return failing.some(({ waived }) => !waived) ? 'still-failing' : 'no-evidence';
}

function namedTest(name: string, proof: Proof | undefined): CriterionReport['tests'][number] {
  const passed = proof?.namedTests.find((each) => each.name === name)?.test ?? null;
  const red = proof?.redToGreen?.evidence.find(({ test, wholeCommand }) => !wholeCommand && test.includes(name));
  return { name, test: passed && (red?.test ?? passed), red: passed !== null && red !== undefined };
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
  for (const { number, tree, baseline, accepted, proof } of clean.toReversed()) {
    if (proof?.unmet.length || proof?.missing.length || !commands.every((command) => accepted.includes(command)))
      continue;
    if (number === 0 || commands.length === 0 || proof?.replay?.outcome === 'passed') return number;
    if ((await testChanges(workspace, baseline.tree, tree, scope)).length === 0) return number;
  }
  return null;
}
