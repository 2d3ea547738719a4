import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { capture, changedPaths } from '../checks/capture.ts';
import { redactor } from '../config/redact.ts';
import type { Settings } from '../config/schema.ts';
import { attempt, type Diagnostic, fail, info, isError, located, warning } from '../diagnostics/diagnostic.ts';
import { code, listUpTo, oneLine, paragraphs } from '../diagnostics/text.ts';
import { detectTestCommand, inFolder } from '../ecosystems/ecosystems.ts';
import { anchoredPrompt } from '../engine/loop.ts';
import { recordUserEdits } from '../engine/sessions.ts';
import { branchToCommitOn } from '../loop/commit.ts';
import { isUnchanged, readLoop, record, recordIfUnchanged, whileLoop } from '../loop/journal.ts';
import { lostIgnored } from '../loop/losses.ts';
import { ownerFor } from '../loop/owner.ts';
import { interrupt, recheck, stopSnapshotOf } from '../loop/pause.ts';
import { measureProgress } from '../loop/progress.ts';
import { startedInText, startingPoint } from '../loop/prompts.ts';
import { committedPlan } from '../loop/restore-plan.ts';
import { exempt, keepTasks, nextRun, readSeal, writeSeal } from '../loop/runs.ts';
import { anchored, FRESH, isLoss, type Loop } from '../loop/state.ts';
import { excludeStateFile, readStateFileLoop, syncStateFile } from '../loop/state-file.ts';
import { doneKeys } from '../loop/tasks.ts';
import { forgetIgnored, recordUserWork, type UserWork } from '../loop/user-work.ts';
import { readDecisions } from '../plan/decisions.ts';
import type { Seal } from '../plan/seal.ts';
import type { SealedSpec } from '../plan/specs/spec.ts';
import { markProcess } from '../process/alive.ts';
import { runProofCommands } from '../proof/commands.ts';
import { generatedBetween } from '../proof/own-writes.ts';
import type { Caller } from '../workspace/caller.ts';
import { projectPath } from '../workspace/paths.ts';
import { pruneWorktreeState } from '../workspace/worktree-state.ts';
import { askShellPermission, chooseAgent } from './agent-choice.ts';
import type { Input, Outcome } from './command.ts';
import { settingsFrom } from './flags.ts';
import { proseMasker } from './masking.ts';
import { currentPlanFiles, goalFromPrompt, installGoal, isAuthored, sealDraft } from './seal.ts';
import { preview, startMessage } from './start-message.ts';
import { statusOutcome } from './status.ts';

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
  const { spec = null, adopted } = start;
  // These may come from a file, which `perform` has not seen.
  const [mask, notes] = [redactor(workspace), [...(start.notes ?? [])]];
  const prompt = proseMasker(mask, notes)(start.prompt);
  const here = projectPath(workspace, '.');
  const test = detectTestCommand(workspace.root, workspace.system.platform, here);
  const flags = { ...adopted?.settings, ...settingsFrom(input) };
  const typed = flags['guard.verify'];
  if (typed && test) flags['guard.verify'] = typed.map((command) => inFolder(posix.dirname(test.source), command));
  const dry = input.flags['dry-run'] !== undefined;
  const last = dry ? readLoop(workspace) : refuseIfRunning(caller, readLoop(workspace));
  const foreign = adopted ? undefined : attempt([], () => readStateFileLoop(workspace, last));

  const found = await currentPlanFiles(caller, input);
  const authoredGoal = !input.flags['new-goal'] && isAuthored(workspace, found.goal, last);
  const files = { ...found, goal: authoredGoal ? found.goal : goalFromPrompt(mask(spec?.goal?.text ?? prompt)) };
  // Where a person's goal stays, the spec's own is the task within it.
  const task = mask(paragraphs(start.task ?? prompt, authoredGoal && spec?.goal?.text, here && startedInText(here)));
  const detected = test ? { command: test.command, origin: 'detected' as const, about: test.source } : null;
  const committed = await committedPlan(workspace);
  const draft = { prompt, task, files, committed, authoredGoal, flags, detected, commands: [], spec };
  const { seal, diagnostics } = await sealDraft(caller, input, draft);
  diagnostics.push(...notes, ...(await leftovers(caller, last, dry)), ...testsLeftOut(seal));
  if (here)
    diagnostics.push(
      info('project', `The project is all of ${workspace.root}. The agent is told that you are in ${here}/.`),
    );
  attempt(diagnostics, () => readDecisions(workspace));
  if (foreign) diagnostics.push(info('replaced', `This replaces the paused loop "${oneLine(foreign.prompt, 200)}".`));
  if (dry) return preview(caller, input, seal, diagnostics);
  pruneWorktreeState(workspace, diagnostics);
  const branch = input.flags.commit ? await branchToCommitOn(workspace) : null;
  const agent = await askShellPermission(caller, input, chooseAgent(caller, input, seal.settings, null));

  const { loop: begun } = await record(workspace, async (latest) => {
    refuseIfRunning(caller, latest);
    const archived = installGoal(workspace, found.goal, files.goal);
    if (archived) diagnostics.push(info('goal-archived', `The previous goal is now ${archived}.`));
    attempt(diagnostics, () => excludeStateFile(workspace));
    const run = await nextRun(workspace);
    const captured = await capture(workspace, seal.plan);
    const { capture: baseline, oversized } = captured;
    await recordUserEdits(caller, baseline.tree);
    const users = await recordUserWork(workspace, run, captured, latest);
    diagnostics.push(...startNotes(users, oversized, branch !== null));
    if (oversized.length > 0)
      diagnostics.push(warning('oversized', `Too large for checkpoints: ${listUpTo(oversized, 5)}.`));
    const owner = ownerFor(caller);
    const through = spec && { done: doneKeys(spec), parked: [] };
    const { work, tasks, ...progress } = await measureProgress(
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
      branch,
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
    keepTasks(workspace, run, String(loop.iteration), tasks);
    exempt(workspace, run, 'oversized', oversized);
    attempt(diagnostics, () => syncStateFile(workspace, loop, seal));
    return { event: { type: 'started' as const, replaced: foreign?.prompt ?? null }, loop };
  });

  const ready = await tryCommands(caller, begun);
  if (!ready) {
    await interrupt(caller, 'interrupted', 'It was stopped before the first iteration.');
    return { ...(await statusOutcome(caller)), exitCode: 1 };
  }
  const { loop, event } = ready;
  return {
    data: (await statusOutcome(caller)).data,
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
    (signal) => runProofCommands({ workspace, seal, signal, progress }, commands, { retry: false }),
  );
  if (caller.signal?.aborted) return undefined;
  const baseline = commands.length > 0 ? (await capture(workspace, seal.plan, begun.baseline)).capture : begun.baseline;
  exempt(workspace, begun.run, 'generated', await generatedBetween({ workspace, seal }, begun.baseline, baseline));
  exempt(workspace, begun.run, 'rewritten', await changedPaths(workspace, begun.baseline, baseline));
  const removed = commands.length > 0 ? await lostIgnored(workspace, begun.run) : [];
  forgetIgnored(
    workspace,
    begun.run,
    removed.map(({ path }) => path),
  );
  const passes = Object.fromEntries(
    evidence.filter(({ passed }) => passed).map(({ command }) => [command, begun.tree]),
  );
  return recordIfUnchanged(workspace, begun, (loop) => ({
    event: { type: 'ready' as const, evidence },
    loop: anchored({ ...loop, checking: null, baseline, passes }),
  }));
}

function refuseIfRunning({ workspace, commandName }: Caller, loop: Loop | undefined): Loop | undefined {
  if (loop?.state !== 'running') return loop;
  const task = oneLine(readSeal(workspace, loop).prompt, 80);
  return fail(
    'already-running',
    `A loop is already running here: "${task}" (${loop.iteration} of ${loop.maxIterations}).`,
    {
      fix: `End it with ${commandName('cancel')}, or go on with it by ${commandName('resume')}.`,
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

/** What the user should know of their own files before they walk away. */
function startNotes({ ignored, uncommitted }: UserWork, oversized: string[], commits: boolean): Diagnostic[] {
  const unkept = ignored.filter(({ path, kept }) => !kept && !oversized.includes(path)).map(({ path }) => path);
  const theirs = commits ? uncommitted.map(({ path }) => path) : [];
  return [
    ...(unkept.length > 0
      ? [info('not-kept', `Ignored by git and too large to keep a copy of: ${listUpTo(unkept, 5)}.`)]
      : []),
    ...(theirs.length > 0
      ? [info('uncommitted', `--commit leaves out your own uncommitted changes: ${listUpTo(theirs, 5)}.`)]
      : []),
  ];
}

/** What the last loop did not settle is about to become part of the baseline, where no check can see it. */
async function leftovers(
  { workspace, commandName }: Caller,
  last: Loop | undefined,
  dry: boolean,
): Promise<Diagnostic[]> {
  if (!last || last.state === 'done') return [];
  const seal = readSeal(workspace, last);
  const isUnchecked = !dry && last.state !== 'cancelled' && !stopSnapshotOf(last);
  const findings = isUnchecked
    ? await recheck(workspace, last, seal, (await capture(workspace, seal.plan, last.baseline)).capture)
    : last.findings;
  const open = findings.filter(
    (finding) => isError(finding) || isLoss(finding) || /^(test|assertions)-/.test(finding.code),
  );
  const unsettled = [...(last.state === 'review' ? [`nobody reviewed it. ${last.detail}`] : []), ...open.map(located)];
  const fix = `It is part of the new baseline. If it is unwanted, ${commandName('cancel')}, ${commandName('rewind')} ${last.run}:0 and start again.`;
  return unsettled.slice(0, 5).map((text) => warning('left-open', `The last loop left this open: ${text}`, { fix }));
}
