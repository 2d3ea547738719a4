// The end of an iteration, from the agent's stop to the journal entry. `decide.ts` turns what is seen here into the next state.

import { isDeepStrictEqual } from 'node:util';
import { type Change, openStore } from '../checkpoints/store.ts';
import { addToBaseline, capture } from '../checks/capture.ts';
import { type Finding, isOwnFile } from '../checks/finding.ts';
import { inspect } from '../checks/inspect.ts';
import { diagnose, error, isError, located, warning } from '../diagnostics/diagnostic.ts';
import { clip, code, listUpTo } from '../diagnostics/text.ts';
import { commandsOf, constraintsOf, titleOf } from '../plan/plan.ts';
import type { Seal } from '../plan/seal.ts';
import { readSpec, taskFilesOf } from '../plan/specs/spec.ts';
import { markProcess } from '../process/alive.ts';
import { verdictOf } from '../process/run.ts';
import { type CommandRun, isAccepted, type LoopDeps, type ProofResult, runProofCommands } from '../proof/commands.ts';
import { chooseCommands } from '../proof/gates/commands.ts';
import { findNamedTests, hasTestChecks } from '../proof/gates/criteria.ts';
import type { Facts, PromisedFiles } from '../proof/gates/gate.ts';
import { runDueRules } from '../proof/gates/rules.ts';
import { gatherProof, gatherSlowProof, isRefused } from '../proof/gates.ts';
import { askJudge, JUDGE_UNAVAILABLE } from '../proof/judge.ts';
import { exemptCommandWrites } from '../proof/own-writes.ts';
import type { Caller } from '../workspace/caller.ts';
import { decide, type Observation } from './decide.ts';
import { readDraft, withDraft, withdrawnWarnings } from './draft.ts';
import { isUnchanged, readLoop, record, recordIfUnchanged, whileLoop } from './journal.ts';
import { lossesOf, unignoredFiles } from './losses.ts';
import { owns } from './owner.ts';
import { interrupt, saveStopSnapshot } from './pause.ts';
import { logNewDecisions, markReached, updatePlanFiles } from './plan-files.ts';
import { measureProgress } from './progress.ts';
import { changeBase, evidenceBase } from './reopening.ts';
import { resultsOf, startOf } from './results.ts';
import { reviewPromise } from './review.ts';
import { baselineOf, exempt, keepTasks, readExemptPaths, readSeal, runFile, writeSeal } from './runs.ts';
import type { IterationEnd, JournalEntry, Loop } from './state.ts';
import { keptMessage, makesPromise, type Tags } from './tags.ts';
import { advance, todoOf } from './tasks.ts';
import { readUserWork } from './user-work.ts';

export interface Turn {
  /** The agent's final message, and the tags in it. */
  message: string;
  tags: Tags;
  /** Why the agent crashed, if it did. */
  failure: string | null;
  usedTools: boolean;
}

const MESSAGE_LIMIT = 4000;

/** Gives the iteration's journal entry or, if the check was stopped, the paused loop. An error pauses the loop too. */
export async function endIteration(
  caller: Caller,
  before: Loop,
  turn: Turn,
): Promise<{ entry?: JournalEntry<IterationEnd>; stopped?: Loop }> {
  const { workspace } = caller;
  // A pause lets the turn finish, so that turn is checked. A pause during the check stops it.
  const isDue = (loop: Loop) => owns(caller, loop) && (loop.state === 'running' || (before.inFlight && loop.inFlight));
  try {
    // An amendment cancels the check and leaves the loop running, so the check begins again.
    while (!caller.signal?.aborted) {
      const begun = await record(workspace, (loop) =>
        loop && isDue(loop) ? { event: { type: 'checking' }, loop: { ...loop, checking: markProcess() } } : undefined,
      );
      if (!begun) break;
      const entry = await checkAndRecord(caller, begun.loop, turn);
      if (entry) return { entry };
    }
  } catch (thrown) {
    await interrupt(caller, 'interrupted', `SoloBot could not check it. ${diagnose(thrown).map(located).join(' ')}`);
    throw thrown;
  }
  if (readLoop(workspace)?.inFlight) await logNewDecisions(workspace, before, turn.tags.decision);
  return { stopped: await interrupt(caller, 'interrupted', 'A check was stopped before it finished.') };
}

/** Checks with no lock held, since commands take minutes, and decides under the lock. Undefined if the loop changed meanwhile. */
async function checkAndRecord(caller: Caller, begun: Loop, turn: Turn) {
  const { workspace, progress } = caller;
  const seal = readSeal(workspace, begun);
  const { seen, current, tasks, draft, updates } = await whileLoop(
    workspace,
    (loop) => isUnchanged(loop, begun),
    caller.signal,
    (signal) => checkIteration(caller, { workspace, seal, signal, progress }, begun, turn),
  );
  if (caller.signal?.aborted) return undefined;
  return recordIfUnchanged(workspace, begun, async (latest) => {
    // A ban that was said during the check may have added the fingerprints of ignored files to the baseline.
    const isResealed = latest.seal !== begun.seal;
    let { baseline } = updates;
    if (isResealed) baseline = await addToBaseline(workspace, baseline, latest.baseline, []);
    // The ignored files under a `protect` that the agent drafted are watched from here on.
    if (draft) baseline = await addToBaseline(workspace, baseline, current, []);
    const next = { ...latest, ...updates, baseline, inFlight: false, seal: latest.seal + (draft ? 1 : 0) };
    if (draft) writeSeal(workspace, next, withDraft(readSeal(workspace, latest), draft));
    const { event, loop } = decide(next, seal.settings, seen);
    keepTasks(workspace, loop.run, String(loop.iteration), tasks);
    if (loop.state === 'done') markReached(workspace);
    return {
      event,
      loop: loop.state === 'running' ? loop : await saveStopSnapshot(workspace, loop, isResealed ? undefined : current),
    };
  });
}

/** Every step of the check, in order. */
async function checkIteration(caller: Caller, given: LoopDeps, loop: Loop, turn: Turn) {
  const { workspace } = given;
  const promised = makesPromise(turn.tags, given.seal.settings['loop.promise']);

  const planWarnings = await updatePlanFiles(given, loop, turn.tags.decision);
  const draft = readDraft(workspace, given.seal);
  const deps = draft ? { ...given, seal: withDraft(given.seal, draft) } : given;
  const checked = await runChecks(deps, loop, [...planWarnings, ...withdrawnWarnings(deps.seal)]);
  const ran = await runCommands(loop, checked, promised, turn.tags);
  const { work, damage, proof: quickProof } = await exemptWrites(loop, checked.work, ran);
  const lost = await lossesOf(workspace, { ...loop, baseline: work.baseline }, work.current.tree);
  const findings = [...ran.findings, ...damage, ...lost];
  const proof =
    quickProof && (await runSlowGates(loop, work, { findings, evidence: ran.evidence, proof: quickProof }, ran.runs));

  const tested = checked.work.current.tree;
  const judged = await askJudge(deps, { from: loop.tree, to: tested });
  // If the judge was not called, keep its last warning, so that it is not reported again.
  findings.push(...(judged?.errors ?? loop.findings.filter((finding) => finding.code === JUDGE_UNAVAILABLE)));

  const { spec, ticks, blocked, warnings } = advanceTasks(deps, loop, turn, checked.changes);
  const { goal, tasks, ...hashes } = await measureProgress(
    workspace,
    // One more attempt is no progress.
    { owner: loop.owner.id, spec: spec && { done: spec.done, parked: spec.parked }, seal: deps.seal },
    work.baseline,
    work.current,
  );
  const seen: Observation = {
    ...hashes,
    tested,
    changed: checked.changes.length,
    ticks,
    findings,
    evidence: ran.evidence,
    proof,
    failure: turn.failure,
    blocked,
    broke: turn.tags.broke,
    opinions: [...(judged?.opinions ?? []), ...warnings],
    silent: !turn.usedTools && checked.changes.length === 0,
    drafted: draft?.added.map(({ text }) => clip(text, 300)) ?? [],
    message: keptMessage(turn.message, MESSAGE_LIMIT),
  };
  // A review costs tokens and minutes, so only work that would now be accepted gets one.
  if (proof && decide(loop, deps.seal.settings, seen).loop.state === 'done') {
    const opinion = await reviewPromise(caller, loop, work, { ...seen, proof }, turn.tags.decision);
    seen.proof = { ...proof, opinion };
  }
  return {
    seen,
    current: work.current,
    tasks,
    draft,
    updates: { baseline: work.baseline, goal, spec, tree: work.current.tree },
  };
}

interface Checked {
  work: PromisedFiles;
  findings: Finding[];
  /** Since the last checkpoint. */
  changes: Change[];
}

/** Takes the checkpoint, and runs every check that only reads the diff. */
async function runChecks(deps: LoopDeps, loop: Loop, planWarnings: Finding[]): Promise<Checked> {
  const { workspace, seal } = deps;
  const { capture: current, oversized } = await capture(workspace, seal.plan, loop.baseline);
  const { baseline, warnings } = await unignoredFiles(workspace, loop, current);
  const [{ findings, plan }, changes] = await Promise.all([
    inspect(workspace, seal, baselineOf(workspace, { ...loop, baseline }), current),
    openStore(workspace).changes(loop.tree, current.tree),
  ]);
  const { oversized: known, generated } = readExemptPaths(workspace, loop.run);
  const tooLarge = oversizedWarning(oversized.filter((path) => !known.includes(path)));
  return {
    work: {
      deps,
      plan,
      baseline,
      current,
      generated: new Set(generated),
      runFolder: runFile(workspace, loop.run),
      readTodo: () => todoOf(workspace, loop),
    },
    findings: [...findings, ...planWarnings, ...warnings, ...tooLarge],
    changes,
  };
}

/** Runs a promise's commands or, without one, the invariants' that are due. */
async function runCommands(loop: Loop, { work, findings: found }: Checked, promised: boolean, tags: Tags) {
  const { deps } = work;
  const { seal } = deps;
  const files = { ...work, run: loop.run };
  const explained = tags.decision.some(Boolean);
  let proof = promised
    ? await gatherProof(work, { ...(await chooseCommands(work, await changeBase(loop, work))), explained })
    : null;
  // A `test:` check needs each test's result, which an earlier pass does not keep.
  const namesTests = promised && hasTestChecks(seal.plan);
  const hasPassed = (command: string) => !namesTests && loop.passes[command] === work.current.tree;
  let runs = await runProofCommands(deps, proof?.required ?? dueInvariants(loop, seal), {
    retry: true,
    passed: hasPassed,
  });
  let evidence = await resultsOf(deps, files, runs);
  // A tree leaves out installed packages and `.env`, so `done` never rests on an earlier run.
  if (proof?.required.some(hasPassed) && !isRefused({ findings: found, evidence, proof })) {
    const again = await runProofCommands(deps, proof.required.filter(hasPassed), { retry: true });
    runs = runs.map((run) => again.find(({ command }) => command === run.command) ?? run);
    evidence = await resultsOf(deps, files, runs);
  }
  proof &&= { ...proof, namedTests: findNamedTests(seal.plan, runs) };
  const rules = proof ? await runDueRules(work) : { findings: [], ran: false };
  proof &&= { ...proof, failedRules: rules.findings.filter(isError) };
  const warnings = rules.findings.filter((finding) => !isError(finding));
  const hasRun = rules.ran || evidence.some(({ cached }) => !cached);
  return { findings: [...found, ...regressions(loop, seal, evidence), ...warnings], runs, evidence, proof, hasRun };
}

/** What the commands wrote is not the agent's work, and joins the baseline. It can still fail a gate, and never passes one. */
async function exemptWrites(
  loop: Loop,
  tested: PromisedFiles,
  { findings, evidence, proof, hasRun }: Awaited<ReturnType<typeof runCommands>>,
) {
  if (!hasRun) return { work: tested, damage: [], proof };
  const { workspace } = tested.deps;
  const known = {
    ...baselineOf(workspace, { ...loop, baseline: tested.baseline }),
    rewritten: readExemptPaths(workspace, loop.run).rewritten,
    userFiles: readUserWork(workspace, loop.run).uncommitted.map(({ path }) => path),
  };
  const {
    current,
    baseline,
    generated,
    findings: damage,
  } = await exemptCommandWrites(tested.deps, known, tested.current);
  exempt(workspace, loop.run, 'generated', generated);
  const work = { ...tested, baseline, current, generated: new Set([...tested.generated, ...generated]) };
  const mayHaveFailed =
    proof && !isRefused({ findings, evidence, proof }) && !isDeepStrictEqual(current, tested.current);
  return { work, damage, proof: mayHaveFailed ? await gatherProof(work, proof) : proof };
}

/** The replay and the search for evidence, each of which runs the tests again. */
async function runSlowGates(loop: Loop, work: PromisedFiles, facts: Facts, runs: CommandRun[]) {
  if (isRefused(facts) || work.deps.signal?.aborted) return facts.proof;
  const start = await startOf(work.deps, { ...work, run: loop.run }, runs);
  return gatherSlowProof(work, facts, { runs, start, reopened: await evidenceBase(loop, work, facts.proof) });
}

/** The invariants' commands run once per anchor interval, and at every end while one of them is broken. */
function dueInvariants(loop: Loop, seal: Seal): string[] {
  const onInterval = (loop.iteration + 1) % seal.settings['loop.anchorInterval'] === 0;
  const due = onInterval || loop.findings.some((finding) => finding.code === 'run');
  return seal.commands.filter(({ origin }) => due && origin === 'invariant').map(({ command }) => command);
}

/** An invariant's command is drift only if it has passed in this loop: what failed at the start is work to do. */
function regressions(loop: Loop, seal: Seal, evidence: ProofResult[]): Finding[] {
  const broken = evidence.filter((result) => !isAccepted(result) && Object.hasOwn(loop.passes, result.command));
  return broken.flatMap((result) => {
    const item = constraintsOf(seal.plan).find((constraint) => commandsOf(constraint).includes(result.command));
    const message = `${code(result.command)} passed earlier in this loop, and now ${verdictOf(result)}.`;
    return item ? { ...error('run', message, { ...item, fix: 'Make it pass again.' }), invariant: titleOf(item) } : [];
  });
}

/** With a spec, a question parks its task and the others go on. Without one, it pauses the loop. */
function advanceTasks({ workspace, seal }: LoopDeps, loop: Loop, { tags }: Turn, changes: Change[]) {
  if (!seal.spec || !loop.spec) {
    const blocked = tags.blocked.length > 0 ? clip(tags.blocked.join('\n') || 'It gave no reason.', 2000) : null;
    return { spec: null, ticks: null, blocked, warnings: [] };
  }
  const { bridge, withOptional } = seal.spec;
  // Work that shows in no file, such as a decision, is known by the stall count that it has kept at zero.
  const changed = changes.length > 0 || loop.streaks.idle === 0 ? changes.map(({ path }) => path) : null;
  const effort = { questions: tags.blocked, changed };
  const { work, ticked, ...rest } = advance(
    loop.spec,
    readSpec(workspace, seal.spec),
    withOptional,
    effort,
    seal.settings,
  );
  const taskFiles = taskFilesOf(seal.spec);
  const bare = changes.every(
    ({ path }) => isOwnFile(path) || taskFiles.includes(path) || path.startsWith(`${bridge.folder}/`),
  );
  return { spec: work, ticks: { keys: ticked, bare }, ...rest };
}

function oversizedWarning(paths: string[]): Finding[] {
  const message = `Too large for checkpoints, so a rewind cannot bring them back: ${listUpTo(paths, 5)}.`;
  return paths.length > 0 ? [{ ...warning('oversized', message), invariant: null }] : [];
}
