import { randomUUID } from 'node:crypto';
import type { Settings } from '../../config/schema.ts';
import { type Diagnostic, info, isError, located, warning } from '../../diagnostics/diagnostic.ts';
import { attempt, fail } from '../../diagnostics/failure.ts';
import { code, oneLine, paragraphs, some } from '../../diagnostics/text.ts';
import { detectTestCommand } from '../../ecosystems/test-command.ts';
import { capture } from '../../guard/capture.ts';
import { gatherEvidence } from '../../guard/evidence.ts';
import { generatedBetween } from '../../guard/own-writes.ts';
import { startingPoint } from '../../loop/continuation.ts';
import { isUnchanged, readLoop, record, recordIfUnchanged, whileLoop } from '../../loop/journal.ts';
import { excuse, nextRun, readSeal, writeSeal } from '../../loop/runs.ts';
import { doneKeys } from '../../loop/spec-work.ts';
import { anchored, FRESH, type Loop } from '../../loop/state.ts';
import { excludeStateFile, readForeignLoop, syncStateFile } from '../../loop/state-file.ts';
import { readDecisions } from '../../plan/decisions.ts';
import type { Seal } from '../../plan/seal.ts';
import type { SealedSpec } from '../../plan/specs/spec.ts';
import { markProcess } from '../../process/alive.ts';
import type { Caller, Input, Outcome } from '../command.ts';
import { anchoredPrompt } from '../context/briefing.ts';
import { settingsFrom } from '../flags.ts';
import { ownerFor } from '../ownership.ts';
import { startMessage } from '../views/start-message.ts';
import { statusOutcome } from '../views/status.ts';
import { chooseAgent } from './agent-choice.ts';
import { settleBuiltin } from './builtin-agent.ts';
import { goalFromPrompt, installGoal, isAuthored } from './goal-choice.ts';
import { committedPlan } from './lost-plan.ts';
import { interrupt } from './pausing.ts';
import { preview } from './preview.ts';
import { measureProgress } from './progress.ts';
import { currentPlanFiles, sealDraft } from './sealing.ts';

export interface Start {
  prompt: string;
  /** What the agent is asked to do, if not the prompt itself. */
  task?: string;
  spec?: SealedSpec;
  notes?: Diagnostic[];
  /** From a state file that no journal backs. */
  adopted?: { settings: Partial<Settings>; counters: Pick<Loop, 'iteration' | 'anchors' | 'driftWarnings'> };
}

/** Seals the plan, runs the commands on the untouched tree and gives the first prompt. Bad input writes nothing. */
export async function startLoop(caller: Caller, input: Input, start: Start): Promise<Outcome> {
  const { workspace } = caller;
  const { prompt, spec = null, adopted } = start;
  const flags = { ...adopted?.settings, ...settingsFrom(input) };
  const dry = input.flags['dry-run'] !== undefined;
  const last = dry ? readLoop(workspace) : refuseIfRunning(caller, readLoop(workspace));
  const foreign = adopted ? undefined : attempt([], () => readForeignLoop(workspace, last));

  const found = await currentPlanFiles(caller, input);
  const authoredGoal = !input.flags['new-goal'] && isAuthored(workspace, found.goal, last);
  const files = { ...found, goal: authoredGoal ? found.goal : goalFromPrompt(spec?.goal?.text ?? prompt) };
  // Where a person's goal stays, the spec's own is the task within it.
  const task = paragraphs(start.task ?? prompt, authoredGoal && spec?.goal?.text);
  const test = detectTestCommand(workspace.root, workspace.system.platform);
  const detected = test ? { command: test.command, origin: 'detected' as const, about: test.source } : null;
  const committed = await committedPlan(workspace);
  const draft = { prompt, task, files, committed, authoredGoal, flags, detected, commands: [], spec };
  const { seal, diagnostics } = await sealDraft(caller, input, draft);
  diagnostics.push(...(start.notes ?? []), ...leftovers(caller, last), ...testsLeftOut(seal));
  attempt(diagnostics, () => readDecisions(workspace));
  if (foreign) diagnostics.push(info('replaced', `This replaces the paused loop "${oneLine(foreign.prompt, 200)}".`));
  if (dry) return preview(caller, input, seal, diagnostics);
  const agent = await settleBuiltin(caller, input, chooseAgent(caller, input, seal.settings, null));

  const { loop: begun } = await record(workspace, async (latest) => {
    refuseIfRunning(caller, latest);
    const archived = installGoal(workspace, found.goal, files.goal);
    if (archived) diagnostics.push(info('goal-archived', `The previous goal is now ${archived}.`));
    attempt(diagnostics, () => excludeStateFile(workspace));
    const run = await nextRun(workspace);
    const { capture: baseline, oversized } = await capture(workspace, seal.plan);
    if (oversized.length > 0)
      diagnostics.push(warning('oversized', `Too large for checkpoints: ${some(oversized, 5)}.`));
    const owner = ownerFor(caller);
    const through = spec && { done: doneKeys(spec), parked: [] };
    const { work, ...progress } = await measureProgress(
      workspace,
      { owner: owner.id, spec: through },
      baseline,
      baseline,
    );
    const now = workspace.system.now().toISOString();
    const loop: Loop = {
      ...FRESH,
      ...adopted?.counters,
      ...progress,
      id: randomUUID(),
      run,
      owner,
      agent,
      commits: input.flags.commit !== undefined,
      checking: markProcess(),
      startedAt: now,
      updatedAt: now,
      maxIterations: seal.settings['loop.maxIterations'],
      baseline,
      tree: baseline.tree,
      work: [work],
      spec: through,
    };
    writeSeal(workspace, loop, seal);
    excuse(workspace, run, 'oversized', oversized);
    attempt(diagnostics, () => syncStateFile(workspace, loop, seal));
    return { event: { type: 'started' as const, replaced: foreign?.prompt ?? null }, loop };
  });

  const ready = await tryCommands(caller, begun);
  if (!ready) {
    await interrupt(caller, 'interrupted', 'It was stopped before the first iteration.');
    return { ...statusOutcome(caller), exitCode: 1 };
  }
  const { loop, event } = ready;
  return {
    data: statusOutcome(caller).data,
    text: startMessage(caller, seal, event.evidence, agent),
    diagnostics,
    prompt: anchoredPrompt(workspace, loop, startingPoint(event.evidence)),
  };
}

/** Runs every command once on the untouched tree. Whatever they write is part of the baseline. */
async function tryCommands(caller: Caller, begun: Loop) {
  const { workspace, progress } = caller;
  const seal = readSeal(workspace, begun);
  const commands = seal.commands.map(({ command }) => command);
  const evidence = await whileLoop(
    workspace,
    (loop) => isUnchanged(loop, begun),
    caller.signal,
    (signal) => gatherEvidence({ workspace, seal, signal, progress }, commands, { retry: false }),
  );
  if (caller.signal?.aborted) return undefined;
  const baseline = commands.length > 0 ? (await capture(workspace, seal.plan, begun.baseline)).capture : begun.baseline;
  excuse(workspace, begun.run, 'generated', await generatedBetween({ workspace, seal }, begun.baseline, baseline));
  const passes = Object.fromEntries(
    evidence.filter(({ passed }) => passed).map(({ command }) => [command, begun.tree]),
  );
  return recordIfUnchanged(workspace, begun, (loop) => ({
    event: { type: 'ready' as const, evidence },
    loop: anchored({ ...loop, checking: null, baseline, passes }),
  }));
}

function refuseIfRunning({ workspace, spell }: Caller, loop: Loop | undefined): Loop | undefined {
  if (loop?.state !== 'running') return loop;
  const task = oneLine(readSeal(workspace, loop).prompt, 80);
  return fail(
    'already-running',
    `A loop is already running here: "${task}" (${loop.iteration} of ${loop.maxIterations}).`,
    {
      fix: `End it with ${spell('cancel')}, or go on with it by ${spell('resume')}.`,
    },
  );
}

/** An invariant's command displaces the detected one, which is easy to miss when the task is about the tests. */
function testsLeftOut({ detected, commands, settings }: Seal): Diagnostic[] {
  const displaced = commands.every(({ origin, command }) => origin === 'invariant' && command !== detected?.command);
  if (!detected || !settings['guard.detectTests'] || !displaced) return [];
  const message = `The plan has commands of its own, so ${code(detected.command)} is not part of the proof.`;
  return [warning('tests-not-run', message, { fix: `To add it, use --verify "${detected.command}".` })];
}

/** What the last loop did not settle is about to become part of the baseline, where no check can see it. */
function leftovers({ spell }: Caller, last: Loop | undefined): Diagnostic[] {
  if (!last || last.state === 'done') return [];
  const open = last.findings.filter((finding) => isError(finding) || /^(test|assertions)-/.test(finding.code));
  const unsettled = [
    ...(last.state === 'review' ? [`nobody reviewed its tests. ${last.detail}`] : []),
    ...open.map(located),
  ];
  const fix = `It is part of the new baseline. If it is unwanted, ${spell('cancel')}, undo it and start again.`;
  return unsettled.slice(0, 5).map((text) => warning('left-open', `The last loop left this open: ${text}`, { fix }));
}
