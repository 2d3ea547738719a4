import { openStore } from '../../checkpoints/store.ts';
import { error, warning } from '../../diagnostics/diagnostic.ts';
import { clip, code, some, squeeze } from '../../diagnostics/text.ts';
import { capture, changedPaths } from '../../guard/capture.ts';
import { verdictOf } from '../../guard/commands.ts';
import { type Bench, type Evidence, gatherEvidence } from '../../guard/evidence.ts';
import type { Finding } from '../../guard/finding.ts';
import { inspect } from '../../guard/inspect.ts';
import { excuseOwnWrites } from '../../guard/own-writes.ts';
import { checkCriteria, type Proof, replayIfNeeded, requiredCommands } from '../../guard/proof.ts';
import { holdsSoFar, type Observation } from '../../loop/decide.ts';
import { excuse, groundOf, readExcused } from '../../loop/runs.ts';
import type { Loop } from '../../loop/state.ts';
import { makesPromise, type Tags } from '../../loop/tags.ts';
import { logDecision, readDecisions } from '../../plan/decisions.ts';
import { commandsOf, constraintsOf, titleOf } from '../../plan/plan.ts';
import type { Seal } from '../../plan/seal.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { restoreCleanedPlan, restoreRevertedPlan } from './lost-plan.ts';
import { measureProgress } from './progress.ts';

export interface Ending {
  tags: Tags;
  failure: string | null;
  usedTools: boolean;
}

/** Looks at the tree and runs whatever commands are due. Takes no lock and does not touch the journal. */
export async function observe(bench: Bench, loop: Loop, { tags, failure, usedTools }: Ending) {
  const { workspace, seal } = bench;
  const restored = [...(await restoreCleanedPlan(workspace, loop, seal)), ...restoreRevertedPlan(workspace, seal)];
  await logNewDecisions(workspace, tags.decision);
  const { capture: tested, oversized } = await capture(workspace, seal.plan, loop.baseline);
  const ground = groundOf(workspace, loop);
  const { findings, plan } = await inspect(workspace, seal, ground, tested);
  const known = readExcused(workspace, loop.run).oversized;
  findings.push(...restored, ...oversizedWarning(oversized.filter((path) => !known.includes(path))));

  const promised = makesPromise(tags, seal.settings['loop.promise']);
  const required = promised ? requiredCommands(seal, await changedPaths(workspace, loop.baseline, tested)) : [];
  const evidence = await gatherEvidence(bench, promised ? required : dueInvariants(loop, seal), {
    retry: true,
    passed: (command) => loop.passes[command] === tested.tree,
  });
  findings.push(...regressions(loop, seal, evidence));
  const { current, baseline, generated, warnings } = evidence.some(({ cached }) => !cached)
    ? await excuseOwnWrites(bench, ground, tested)
    : { current: tested, baseline: loop.baseline, generated: [], warnings: [] };
  excuse(workspace, loop.run, 'generated', generated);
  findings.push(...warnings);

  let proof: Proof | null = null;
  if (promised) {
    proof = { required, ...(await checkCriteria(bench, plan, loop.baseline, tested)), replay: null };
    if (holdsSoFar({ findings, evidence }, proof))
      proof.replay = await replayIfNeeded(bench, required, baseline, current);
  }
  const { goal, ...progress } = await measureProgress(workspace, loop.owner.id, baseline, current);
  const changed = (await openStore(workspace).changes(loop.tree, tested.tree)).length;
  const seen: Observation = {
    ...progress,
    tested: tested.tree,
    changed,
    findings,
    evidence,
    proof,
    failure,
    blocked: tags.blocked.length > 0 ? clip(tags.blocked.join('\n') || 'It gave no reason.', 2000) : null,
    broke: tags.broke,
    silent: !usedTools && changed === 0,
  };
  return { seen, current, moved: { baseline, goal, tree: current.tree } };
}

/** Saying a decision again is no new decision, and so no progress. */
export async function logNewDecisions(workspace: Workspace, decisions: string[]): Promise<void> {
  if (decisions.length === 0) return;
  const known = new Set(['', ...readDecisions(workspace).map(({ text }) => squeeze(text))]);
  for (const text of decisions) {
    if (!known.has(squeeze(text))) await logDecision(workspace, text);
    known.add(squeeze(text));
  }
}

/** The invariants' commands run once per anchor interval, and at every end while one of them stands broken. */
function dueInvariants(loop: Loop, seal: Seal): string[] {
  const onInterval = (loop.iteration + 1) % seal.settings['loop.anchorInterval'] === 0;
  const due = onInterval || loop.findings.some((finding) => finding.code === 'run');
  return seal.commands.filter(({ origin }) => due && origin === 'invariant').map(({ command }) => command);
}

/** An invariant's command is drift only if it has passed in this loop: what was red at the start is work to do. */
function regressions(loop: Loop, seal: Seal, evidence: Evidence[]): Finding[] {
  const broken = evidence.filter(({ command, passed }) => !passed && Object.hasOwn(loop.passes, command));
  return broken.flatMap((result) => {
    const item = constraintsOf(seal.plan).find((constraint) => commandsOf(constraint).includes(result.command));
    const message = `${code(result.command)} passed earlier in this loop, and now ${verdictOf(result)}.`;
    return item ? { ...error('run', message, { ...item, fix: 'Make it pass again.' }), invariant: titleOf(item) } : [];
  });
}

function oversizedWarning(paths: string[]): Finding[] {
  const message = `Too large for checkpoints, so a rewind cannot bring them back: ${some(paths, 5)}.`;
  return paths.length > 0 ? [{ ...warning('oversized', message), invariant: null }] : [];
}
