import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { capture, changedPaths } from '../checks/capture.ts';
import { redactor } from '../config/redact.ts';
import type { Settings } from '../config/schema.ts';
import { attempt, type Diagnostic, fail, info } from '../diagnostics/diagnostic.ts';
import { oneLine, paragraphs } from '../diagnostics/text.ts';
import { detectTestCommand, inFolder } from '../ecosystems/ecosystems.ts';
import { anchoredPrompt } from '../engine/loop.ts';
import { recordUserEdits } from '../engine/sessions.ts';
import { branchToCommitOn } from '../loop/commit.ts';
import { isUnchanged, readLoop, record, recordIfUnchanged, whileLoop } from '../loop/journal.ts';
import { lostIgnored } from '../loop/losses.ts';
import { ownerFor } from '../loop/owner.ts';
import { interrupt } from '../loop/pause.ts';
import { measureProgress } from '../loop/progress.ts';
import { startedInText, startingPoint } from '../loop/prompts.ts';
import { committedPlan, keepLatestNotes } from '../loop/restore-plan.ts';
import { exempt, keepTasks, nextRun, readSeal, runFile, writeSeal } from '../loop/runs.ts';
import { anchored, FRESH, type Loop } from '../loop/state.ts';
import { excludeStateFile, readStateFileLoop, syncStateFile } from '../loop/state-file.ts';
import { doneKeys } from '../loop/tasks.ts';
import { forgetIgnored, recordUserWork } from '../loop/user-work.ts';
import { readDecisions } from '../plan/decisions.ts';
import type { Seal } from '../plan/seal.ts';
import type { SealedSpec } from '../plan/specs/spec.ts';
import { markProcess } from '../process/alive.ts';
import { keepBaselineRuns } from '../proof/baseline.ts';
import { runProofCommands, summarize } from '../proof/commands.ts';
import { failuresOf } from '../proof/failures.ts';
import { generatedBetween } from '../proof/own-writes.ts';
import type { Caller } from '../workspace/caller.ts';
import { projectPath } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { pruneWorktreeState } from '../workspace/worktree-state.ts';
import { askShellPermission, chooseAgent } from './agent-choice.ts';
import { withFirstBans } from './bans.ts';
import type { Input, Outcome } from './command.ts';
import { settingsFrom } from './flags.ts';
import { proseMasker } from './masking.ts';
import { requireReviewer } from './reviewer-choice.ts';
import { currentPlanFiles, goalFromPrompt, installGoal, isAuthored, sealDraft } from './seal.ts';
import { preview, startMessage } from './start-message.ts';
import { leftOpenByLastLoop, subfolderNote, testsLeftOut, userFileNotes } from './start-notes.ts';
import { statusOutcome } from './status.ts';

type Counters = Pick<Loop, 'iteration' | 'anchors' | 'driftWarnings'>;

export interface Start {
  prompt: string;
  /** What the agent is asked to do, if not the prompt itself. */
  task?: string;
  spec?: SealedSpec;
  notes?: Diagnostic[];
  /** For a loop taken over from a state file that has no journal, such as SoloBot v1's. */
  adopted?: { settings: Partial<Settings>; counters: Counters };
}

/** What `beginRun` needs to make a loop. */
interface Prepared {
  seal: Seal;
  /** The text of `goal.md` before this start. */
  oldGoal: string;
  agent: Loop['agent'];
  branch: Loop['branch'];
  /** The prompt of the paused loop that this one replaces. */
  replaced: string | null;
  counters?: Counters;
}

/** Seals the plan, runs the commands on the untouched tree and gives the first prompt. Bad input writes nothing. */
export async function startLoop(caller: Caller, input: Input, start: Start): Promise<Outcome> {
  const { workspace } = caller;
  const dry = input.flags['dry-run'] !== undefined;
  const flags = { ...start.adopted?.settings, ...settingsFrom(input) };
  const last = dry ? readLoop(workspace) : refuseIfRunning(caller, readLoop(workspace));

  const { seal, oldGoal, diagnostics } = await sealNewLoop(caller, input, start, flags, last);
  diagnostics.push(
    ...(await leftOpenByLastLoop(caller, last, dry)),
    ...testsLeftOut(seal),
    ...subfolderNote(workspace),
  );
  // Reports a decision log that cannot be read.
  attempt(diagnostics, () => readDecisions(workspace));
  const replaced = start.adopted ? null : replacedPrompt(workspace, last, diagnostics);
  await requireReviewer(caller, seal.settings);
  if (dry) return preview(caller, input, seal, diagnostics);

  pruneWorktreeState(workspace, diagnostics);
  const branch = input.flags.commit ? await branchToCommitOn(workspace) : null;
  const agent = await askShellPermission(caller, input, chooseAgent(caller, input, seal.settings, null));
  const prepared = { seal, oldGoal, agent, branch, replaced, counters: start.adopted?.counters };
  const { loop: begun } = await record(workspace, (latest) => beginRun(caller, input, prepared, latest, diagnostics));

  const ready = await runCommandsOnBaseline(caller, begun);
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

/** Drafts the seal from the prompt, the plan's files and the flags, and asks for the trust that it needs. */
async function sealNewLoop(
  caller: Caller,
  input: Input,
  start: Start,
  given: Partial<Settings>,
  last: Loop | undefined,
) {
  const { workspace } = caller;
  const { spec = null } = start;
  const notes = [...(start.notes ?? [])];
  // The prompt may come from a file, which `perform` has not masked.
  const mask = redactor(workspace);
  const prompt = proseMasker(mask, notes)(start.prompt);
  const here = projectPath(workspace, '.');
  const { flags, detected } = withTestCommand(workspace, here, given, notes);

  const found = await currentPlanFiles(caller, input);
  const authoredGoal = !input.flags['new-goal'] && isAuthored(workspace, found.goal, last);
  const files = { ...found, goal: authoredGoal ? found.goal : goalFromPrompt(mask(spec?.goal?.text ?? prompt)) };
  // If the user's own goal is kept, the spec's goal becomes part of the task.
  const task = mask(paragraphs(start.task ?? prompt, authoredGoal && spec?.goal?.text, here && startedInText(here)));
  const committed = await committedPlan(workspace);
  const draft = { prompt, task, files, committed, authoredGoal, flags, detected, commands: [], spec };
  const { seal: sealed, diagnostics } = await sealDraft(caller, input, draft);
  const seal = await withFirstBans(workspace, input, sealed, notes);
  return { seal, oldGoal: found.goal, diagnostics: [...diagnostics, ...notes] };
}

/** Detects the project's test command, and makes the `--verify` commands run in the same folder as it. */
function withTestCommand(
  { root, system }: Workspace,
  here: string | undefined,
  given: Partial<Settings>,
  notes: Diagnostic[],
) {
  const test = detectTestCommand(root, system, here, notes);
  if (!test) return { flags: given, detected: null };
  const verify = given['guard.verify']?.map((command) => inFolder(posix.dirname(test.source), command));
  return {
    flags: verify ? { ...given, 'guard.verify': verify } : given,
    detected: { command: test.command, origin: 'detected' as const, about: test.source },
  };
}

/** The prompt of a paused loop that exists only as a state file, which the new loop overwrites. */
function replacedPrompt(workspace: Workspace, last: Loop | undefined, diagnostics: Diagnostic[]): string | null {
  const paused = attempt(diagnostics, () => readStateFileLoop(workspace, last));
  if (paused) diagnostics.push(info('replaced', `This replaces the paused loop "${oneLine(paused.prompt, 200)}".`));
  return paused?.prompt ?? null;
}

/** Runs under the loop's lock: writes the goal, takes the baseline, stores the seal and gives the first journal entry. */
async function beginRun(
  caller: Caller,
  input: Input,
  prepared: Prepared,
  latest: Loop | undefined,
  diagnostics: Diagnostic[],
) {
  const { workspace } = caller;
  const { seal, oldGoal, agent, branch, replaced, counters } = prepared;
  refuseIfRunning(caller, latest);
  const archived = installGoal(workspace, oldGoal, seal.files.goal);
  if (archived) diagnostics.push(info('goal-archived', `The previous goal is now ${archived}.`));
  attempt(diagnostics, () => excludeStateFile(workspace));

  const run = await nextRun(workspace);
  const captured = await capture(workspace, seal.plan);
  const { capture: baseline, oversized } = captured;
  await recordUserEdits(caller, baseline.tree);
  const users = await recordUserWork(workspace, run, captured, latest);
  diagnostics.push(...userFileNotes(users, oversized, branch !== null));

  const owner = ownerFor(caller);
  const spec = seal.spec && { done: doneKeys(seal.spec), parked: [] };
  const { work, tasks, ...progress } = await measureProgress(
    workspace,
    { owner: owner.id, spec, seal },
    baseline,
    baseline,
  );
  const now = workspace.system.now().toISOString();
  const loop: Loop = {
    ...FRESH,
    ...counters,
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
    spec,
  };
  writeSeal(workspace, loop, seal);
  keepLatestNotes(workspace, loop);
  keepTasks(workspace, run, String(loop.iteration), tasks);
  exempt(workspace, run, 'oversized', oversized);
  attempt(diagnostics, () => syncStateFile(workspace, loop, seal));
  return { event: { type: 'started' as const, replaced }, loop };
}

/** Runs every command once on the untouched tree. Undefined if the loop was stopped meanwhile. */
async function runCommandsOnBaseline(caller: Caller, begun: Loop) {
  const { workspace, progress } = caller;
  const seal = readSeal(workspace, begun);
  const commands = seal.commands.map(({ command }) => command);
  const runs = await whileLoop(
    workspace,
    (loop) => isUnchanged(loop, begun),
    caller.signal,
    (signal) => runProofCommands({ workspace, seal, signal, progress }, commands, { retry: false }),
  );
  if (caller.signal?.aborted) return undefined;
  const baseline = commands.length > 0 ? await baselineAfterCommands(workspace, seal, begun) : begun.baseline;
  const start = {
    runs: keepBaselineRuns(runFile(workspace, begun.run), baseline.tree, runs),
    changed: new Set<string>(),
  };
  const evidence = runs.map((run) => summarize(run, failuresOf(run, seal, start)));
  const passes = Object.fromEntries(
    evidence.filter(({ passed }) => passed).map(({ command }) => [command, begun.tree]),
  );
  return recordIfUnchanged(workspace, begun, (loop) => ({
    event: { type: 'ready' as const, evidence },
    loop: anchored({ ...loop, checking: null, baseline, passes }),
  }));
}

/** What the commands wrote or removed is not the agent's work, so it joins the baseline. */
async function baselineAfterCommands(workspace: Workspace, seal: Seal, { run, baseline: before }: Loop) {
  const { capture: after } = await capture(workspace, seal.plan, before);
  exempt(workspace, run, 'generated', await generatedBetween({ workspace, seal }, before, after));
  exempt(workspace, run, 'rewritten', await changedPaths(workspace, before, after));
  const removed = (await lostIgnored(workspace, run)).map(({ path }) => path);
  forgetIgnored(workspace, run, removed);
  return after;
}
