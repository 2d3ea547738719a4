import { openStore } from '../checkpoints/store.ts';
import { capture, isOwnFile } from '../checks/capture.ts';
import type { Finding } from '../checks/finding.ts';
import { inspect } from '../checks/inspect.ts';
import { programOf } from '../config/programs.ts';
import { BUILTIN } from '../config/schema.ts';
import { attempt, diagnose, error, located, warning } from '../diagnostics/diagnostic.ts';
import { clip, code, listUpTo } from '../diagnostics/text.ts';
import { refreshCode } from '../memory/code.ts';
import { commandsOf, constraintsOf, titleOf } from '../plan/plan.ts';
import type { Seal } from '../plan/seal.ts';
import { readSpec } from '../plan/specs/spec.ts';
import { markProcess } from '../process/alive.ts';
import { verdictOf } from '../process/run.ts';
import { type LoopDeps, type ProofResult, runProofCommands } from '../proof/commands.ts';
import { proofOf, replayIfNeeded } from '../proof/gates.ts';
import { askJudge, JUDGE_UNAVAILABLE } from '../proof/judge.ts';
import { exemptCommandWrites } from '../proof/own-writes.ts';
import type { Caller } from '../workspace/caller.ts';
import { decide, gatesPass, type Observation } from './decide.ts';
import { isUnchanged, readLoop, record, recordIfUnchanged, whileLoop } from './journal.ts';
import { lossesOf, unignoredFiles } from './losses.ts';
import { owns } from './owner.ts';
import { interrupt, saveStopSnapshot } from './pause.ts';
import { logNewDecisions, markReached, unloggedWarning } from './plan-files.ts';
import { measureProgress } from './progress.ts';
import { keepLatestNotes, restoreCleanedPlan, restoreRevertedPlan } from './restore-plan.ts';
import { baselineOf, exempt, keepTasks, readExemptPaths, readSeal } from './runs.ts';
import type { IterationEnd, JournalEntry, Loop } from './state.ts';
import { makesPromise, type Tags } from './tags.ts';
import { advance } from './tasks.ts';
import { readUserWork } from './user-work.ts';

export interface Ending {
  tags: Tags;
  failure: string | null;
  usedTools: boolean;
}

/** Looks at the tree and runs whatever commands are due. Takes no lock and does not touch the journal. */
async function observe(deps: LoopDeps, begun: Loop, { tags, failure, usedTools }: Ending) {
  const { workspace, seal } = deps;
  const restored = [
    ...(await restoreCleanedPlan(workspace, begun, seal)),
    ...(await restoreRevertedPlan(workspace, begun, seal)),
  ];
  const unlogged = await logNewDecisions(workspace, begun, tags.decision).then(() => [], unloggedWarning);
  keepLatestNotes(workspace, begun);
  attempt([], () => refreshCode(workspace));
  const { capture: tested, oversized } = await capture(workspace, seal.plan, begun.baseline);
  const unignored = await unignoredFiles(workspace, begun, tested);
  const loop = { ...begun, baseline: unignored.baseline };
  const ground = baselineOf(workspace, loop);
  const [{ findings, plan }, changes] = await Promise.all([
    inspect(workspace, seal, ground, tested),
    openStore(workspace).changes(loop.tree, tested.tree),
  ]);
  const { oversized: known, rewritten } = readExemptPaths(workspace, loop.run);
  findings.push(
    ...restored,
    ...unlogged,
    ...unignored.warnings,
    ...oversizedWarning(oversized.filter((path) => !known.includes(path))),
  );

  const proof = makesPromise(tags, seal.settings['loop.promise'])
    ? await proofOf(deps, plan, loop.baseline, tested)
    : null;
  const hasPassed = (command: string) => loop.passes[command] === tested.tree;
  let evidence = await runProofCommands(deps, proof?.required ?? dueInvariants(loop, seal), {
    retry: true,
    passed: hasPassed,
  });
  // A tree leaves out installed packages and `.env`, so `done` never rests on an earlier run.
  if (proof && gatesPass({ findings, evidence }, proof)) {
    const again = await runProofCommands(deps, proof.required.filter(hasPassed), { retry: true });
    evidence = evidence.map((result) => again.find(({ command }) => command === result.command) ?? result);
  }
  findings.push(...regressions(loop, seal, evidence));
  const users = readUserWork(workspace, loop.run).uncommitted.map(({ path }) => path);
  const { current, baseline, ...written } = evidence.some(({ cached }) => !cached)
    ? await exemptCommandWrites(deps, { ...ground, rewritten, users }, tested)
    : { current: tested, baseline: loop.baseline, generated: [], findings: [] };
  exempt(workspace, loop.run, 'generated', written.generated);
  findings.push(...written.findings, ...(await lossesOf(workspace, { ...loop, baseline }, current.tree)));
  const isAsTested = current.tree === tested.tree && current.prints === tested.prints;
  if (proof && !isAsTested) proof.unmet = (await proofOf(deps, plan, baseline, current)).unmet;

  if (proof && gatesPass({ findings, evidence }, proof))
    proof.replay = await replayIfNeeded(deps, proof.required, baseline, current);
  const program = programOf(BUILTIN, workspace.system);
  const judged = await askJudge(deps, { from: loop.tree, to: tested.tree, program });
  // A fault stands until the judge is asked again, so that it is news only once.
  findings.push(...(judged?.faults ?? loop.findings.filter((finding) => finding.code === JUDGE_UNAVAILABLE)));
  const through =
    seal.spec && loop.spec && advance(loop.spec, readSpec(workspace, seal.spec), seal.spec.withOptional, tags.blocked);
  const spec = through?.work ?? null;
  const { goal, tasks, ...progress } = await measureProgress(
    workspace,
    { owner: loop.owner.id, spec },
    baseline,
    current,
  );
  const changed = changes.length;
  const bare = changes.every(
    ({ path }) => isOwnFile(path) || (seal.spec && path.startsWith(`${seal.spec.bridge.folder}/`)),
  );
  const asked = tags.blocked.length > 0 ? clip(tags.blocked.join('\n') || 'It gave no reason.', 2000) : null;
  const seen: Observation = {
    ...progress,
    tested: tested.tree,
    changed,
    ticks: through && { keys: through.ticked, bare },
    findings,
    evidence,
    proof,
    failure,
    blocked: through ? through.blocked : asked,
    broke: tags.broke,
    opinions: judged?.opinions ?? [],
    silent: !usedTools && changed === 0,
  };
  return { seen, current, tasks, moved: { baseline, goal, spec, tree: current.tree } };
}

/** The invariants' commands run once per anchor interval, and at every end while one of them stands broken. */
function dueInvariants(loop: Loop, seal: Seal): string[] {
  const onInterval = (loop.iteration + 1) % seal.settings['loop.anchorInterval'] === 0;
  const due = onInterval || loop.findings.some((finding) => finding.code === 'run');
  return seal.commands.filter(({ origin }) => due && origin === 'invariant').map(({ command }) => command);
}

/** An invariant's command is drift only if it has passed in this loop: what was red at the start is work to do. */
function regressions(loop: Loop, seal: Seal, evidence: ProofResult[]): Finding[] {
  const broken = evidence.filter(({ command, passed }) => !passed && Object.hasOwn(loop.passes, command));
  return broken.flatMap((result) => {
    const item = constraintsOf(seal.plan).find((constraint) => commandsOf(constraint).includes(result.command));
    const message = `${code(result.command)} passed earlier in this loop, and now ${verdictOf(result)}.`;
    return item ? { ...error('run', message, { ...item, fix: 'Make it pass again.' }), invariant: titleOf(item) } : [];
  });
}

function oversizedWarning(paths: string[]): Finding[] {
  const message = `Too large for checkpoints, so a rewind cannot bring them back: ${listUpTo(paths, 5)}.`;
  return paths.length > 0 ? [{ ...warning('oversized', message), invariant: null }] : [];
}

/** Ends an iteration of the caller's loop. Gives its journal entry or, if the check was stopped, the paused loop. */
export async function endIteration(
  caller: Caller,
  before: Loop,
  ending: Ending,
): Promise<{ step?: JournalEntry<IterationEnd>; stopped?: Loop }> {
  const { workspace } = caller;
  // A pause lets the turn finish, so that turn is checked. A pause during the check stops it.
  const isDue = (loop: Loop) => loop.state === 'running' || (before.inFlight && loop.inFlight);
  try {
    // An amendment during the check voids it and leaves the loop running, so the check begins again.
    while (!caller.signal?.aborted) {
      const begun = await record(workspace, (loop) =>
        loop && isDue(loop) && owns(caller, loop)
          ? { event: { type: 'checking' }, loop: { ...loop, checking: markProcess() } }
          : undefined,
      );
      if (!begun) break;
      const step = await check(caller, begun.loop, ending);
      if (step) return { step };
    }
  } catch (thrown) {
    await interrupt(caller, 'interrupted', `SoloBot could not check it. ${diagnose(thrown).map(located).join(' ')}`);
    throw thrown;
  }
  if (readLoop(workspace)?.inFlight) await logNewDecisions(workspace, before, ending.tags.decision);
  return { stopped: await interrupt(caller, 'interrupted', 'A check was stopped before it finished.') };
}

/** Observes unlocked, and decides under the lock. Undefined if the loop changed meanwhile. */
async function check(caller: Caller, begun: Loop, ending: Ending) {
  const { workspace, progress } = caller;
  const seal = readSeal(workspace, begun);
  const { seen, current, moved, tasks } = await whileLoop(
    workspace,
    (loop) => isUnchanged(loop, begun),
    caller.signal,
    (signal) => observe({ workspace, seal, signal, progress }, begun, ending),
  );
  if (caller.signal?.aborted) return undefined;
  return recordIfUnchanged(workspace, begun, async (latest) => {
    const { event, loop } = decide({ ...latest, ...moved, inFlight: false }, seal.settings, seen);
    keepTasks(workspace, loop.run, String(loop.iteration), tasks);
    if (loop.state === 'done') markReached(workspace);
    return { event, loop: loop.state === 'running' ? loop : await saveStopSnapshot(workspace, loop, current) };
  });
}
