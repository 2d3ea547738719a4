import { openStore } from '../checkpoints/store.ts';
import { isOwnFile } from '../checks/finding.ts';
import { type Diagnostic, diagnose, fail, info, isError, located, warning } from '../diagnostics/diagnostic.ts';
import { count, lines, listUpTo, oneLine, paragraphs } from '../diagnostics/text.ts';
import { updateContext } from '../engine/context.ts';
import { anchoredPrompt } from '../engine/loop.ts';
import { handOverTasks, recordUserEdits } from '../engine/sessions.ts';
import { branchToCommitOn, obstacleToCommit } from '../loop/commit.ts';
import { draftedScopes, dropDrafted } from '../loop/draft.ts';
import { readLoop, record, recordIfUnchanged } from '../loop/journal.ts';
import { keptForResume, withResumeText } from '../loop/messages.ts';
import { ownerFor, owns } from '../loop/owner.ts';
import { baselineWithUserEdits, planHash, recheck, stopSnapshotOf } from '../loop/pause.ts';
import { measureProgress } from '../loop/progress.ts';
import { askedText, changedFilesText, joinedText } from '../loop/prompts.ts';
import { hasVerdict, REOPENED, reopenedAt, taskWith, withoutAccepted } from '../loop/reopening.ts';
import { restoreCleanedPlan } from '../loop/restore-plan.ts';
import { readSeal, writeSeal } from '../loop/runs.ts';
import { anchored, isOver, type Loop, moveTo, NO_STREAKS } from '../loop/state.ts';
import { adoptionWarning, readStateFileLoop, type StateFileLoop } from '../loop/state-file.ts';
import { doneKeys } from '../loop/tasks.ts';
import { capReached } from '../loop/usage.ts';
import { addedText, sealUserWords } from '../loop/user-words.ts';
import { isStale, refuseIfHalfRewound } from '../loop/verdict.ts';
import { showLeftoverPlan } from '../loop/worktree-plan.ts';
import { isReached, markReplaceable } from '../plan/goal.ts';
import type { Item } from '../plan/parse.ts';
import { planFile } from '../plan/plan.ts';
import type { Seal } from '../plan/seal.ts';
import { readSpec } from '../plan/specs/spec.ts';
import { isAlive } from '../process/alive.ts';
import type { Caller } from '../workspace/caller.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { editText } from '../workspace/write.ts';
import { askShellPermission, chooseAgent } from './agent-choice.ts';
import { bansFromFlags, withLaterBans } from './bans.ts';
import type { Command, Input, Outcome } from './command.ts';
import { LOOP_FLAGS, settingsFrom } from './flags.ts';
import { requireReviewer } from './reviewer-choice.ts';
import { redraftSeal, sealDraft } from './seal.ts';
import { startLoop } from './start.ts';
import { statusOutcome } from './status.ts';

export const resume: Command = {
  name: 'resume',
  summary: 'Go on with a loop; text answers its question or adds to its task, even once it is done',
  argument: { label: 'text', kind: 'text' },
  flags: LOOP_FLAGS,
  userOnly: true,
  startsLoop: true,
  async run(caller, input) {
    const loop = readLoop(caller.workspace);
    const stateFileOnly = readStateFileLoop(caller.workspace, loop);
    if (stateFileOnly) return adoptStateFile(caller, input, stateFileOnly);
    // A loop that is done can be resumed with more to do, or if the files have changed since its proof.
    const reopens = loop?.state === 'done' && (textOf(input, loop) !== '' || (await isStale(caller.workspace, loop)));
    if (loop && (!isOver(loop) || reopens)) return resumeLoop(caller, input, loop);
    const why = loop ? `The last loop is ${loop.state}.` : 'There is no loop to resume.';
    const add = loop?.state === 'done' ? ` Or add to its task with ${caller.commandName('resume')} "text".` : '';
    return fail('no-loop', why, { fix: `Start one with ${caller.commandName('run')} <prompt>.${add}` });
  },
};

const typedText = ({ args }: Input): string => args.join(' ').trim();

/** What the page has kept for this moment, and then what was typed. */
const textOf = (input: Input, loop: Loop): string =>
  paragraphs(...keptForResume(loop).map(({ text }) => text), typedText(input));

/** What a resumed loop goes on with. */
type Terms = Pick<Loop, 'agent' | 'commits' | 'branch'> & { seal: Seal; bans: Item[]; text: string };

async function resumeLoop(caller: Caller, input: Input, paused: Loop): Promise<Outcome> {
  const { workspace, commandName } = caller;
  const text = textOf(input, paused);
  refuseIfRunningElsewhere(caller, paused);
  refuseIfHalfRewound(paused);
  await restoreCleanedPlan(workspace, paused, readSeal(workspace, paused));

  const { seal, diagnostics } = await sealToResume(caller, input, paused, text);
  refuseIfOverLimits(caller, paused, seal);
  await requireReviewer(caller, seal.settings);
  const bans = bansFromFlags(workspace, input, diagnostics);
  const { commits, branch } = await commitTarget(workspace, input, paused, diagnostics);
  const agent = await askShellPermission(caller, input, chooseAgent(caller, input, seal.settings, paused.agent));

  const terms = { seal, bans, text, agent, commits, branch };
  let banned: string | undefined;
  const entry = await recordIfUnchanged(workspace, paused, async (latest) => {
    const { event, loop } = await reopenRun(caller, latest, terms, diagnostics);
    if (!text) return { event, loop };
    const sealed = await sealUserWords(workspace, withResumeText(loop, text), text, commandName);
    banned = sealed.notice;
    // The prompt below is an anchor.
    return { event, loop: { ...sealed.loop, anchorDue: false } };
  });
  if (!entry)
    return fail('loop-changed', 'The loop changed meanwhile.', { fix: `See ${commandName('status')} and try again.` });

  const { loop, event } = entry;
  const { joined } = event;
  const changes = await openStore(workspace).changes(loop.baseline.tree, loop.tree);
  return {
    data: { ...(await statusOutcome(caller)).data, joined },
    text: lines(
      `SoloBot resumes at iteration ${loop.iteration + 1} of ${loop.maxIterations}: ${oneLine(seal.prompt, 200)}`,
      text && `Now part of the task: ${oneLine(text, 200)}`,
      banned,
      ...bans.map((ban) => addedText(commandName, ban)),
      joined.length > 0 && `Changed during the pause, and now part of the baseline: ${listUpTo(joined, 20)}`,
    ),
    diagnostics: [...diagnostics, ...stillOpen(caller, loop)],
    prompt: anchoredPrompt(workspace, loop, [
      ...(paused.reason === 'blocked' && !text ? [askedText(paused.detail)] : []),
      ...(text && hasVerdict(paused) ? [REOPENED] : []),
      ...changedFilesText(changes.filter(({ path }) => !joined.includes(path))),
      ...joinedText(joined),
    ]),
  };
}

function refuseIfRunningElsewhere(caller: Caller, loop: Loop): void {
  const { process, runner } = loop.owner;
  if (owns(caller, loop) || !process || !isAlive(process)) return;
  const holder = `${runner ? 'a runner' : 'another session'} (process ${process.pid})`;
  if (loop.state === 'running') {
    const fix = `To tell its agent something, use ${caller.commandName('say')} "text". To take it over, run ${caller.commandName('pause')} first.`;
    fail('already-running', `The loop is running in ${holder}.`, { fix });
  }
  if (loop.inFlight && runner) {
    const fix = 'Wait for it, or stop it with Ctrl+C in its terminal.';
    fail('already-running', `The agent is still finishing its work in ${holder}.`, { fix });
  }
}

/** The seal to go on with. An edit of the plan or the settings during the pause is the user's, so it counts. */
async function sealToResume(caller: Caller, input: Input, loop: Loop, text: string) {
  const { workspace } = caller;
  const old = readSeal(workspace, loop);
  const flags = { ...old.flags, ...(text ? roomToReopen(workspace, loop) : {}), ...settingsFrom(input) };
  const draft = { ...old, task: text ? taskWith(old.task, loop, text) : old.task, flags };
  if (!loop.left?.plan || loop.left.plan === planHash(workspace, old))
    return sealDraft(caller, input, draft, old.settings);
  const redrafted = await redraftSeal(caller, input, loop, draft);
  // A goal that is marked as reached reads as nobody's.
  const authoredGoal = isReached(redrafted.files.goal) ? old.authoredGoal : redrafted.authoredGoal;
  const { seal, diagnostics } = await sealDraft(caller, input, { ...redrafted, authoredGoal });
  const note = info('amended', 'The plan or the settings were edited during the pause, and are sealed as they stand.');
  return { seal, diagnostics: [...diagnostics, note] };
}

/** A new request to a loop that ended on its last iteration gets as many as the first one had. */
function roomToReopen(workspace: Workspace, loop: Loop): Seal['flags'] {
  if (!hasVerdict(loop) || loop.iteration < loop.maxIterations) return {};
  const first = readSeal(workspace, { ...loop, seal: 1 }).settings['loop.maxIterations'];
  return { 'loop.maxIterations': loop.iteration + first };
}

function refuseIfOverLimits(caller: Caller, { iteration, usage }: Loop, { settings }: Seal): void {
  requireIterationsLeft(caller, iteration, settings['loop.maxIterations']);
  const cap = caller.session?.runner && capReached(usage, settings);
  if (cap) fail('cap-reached', cap, { fix: `Give ${caller.commandName('resume')} a higher cap, or 0 for none.` });
}

function requireIterationsLeft({ commandName }: Caller, iteration: number, max: number): void {
  if (iteration < max) return;
  const fix = `Allow more, such as ${commandName('resume')} --max ${iteration + 20}.`;
  fail('no-iterations-left', `The loop has done ${count(iteration, 'iteration')}, and its maximum is ${max}.`, { fix });
}

/** Whether the loop commits, and on which branch. Warns if git is in a state that allows no commit. */
async function commitTarget(workspace: Workspace, input: Input, paused: Loop, diagnostics: Diagnostic[]) {
  const commits = paused.commits || input.flags.commit !== undefined;
  const branch = commits ? (paused.branch ?? (await branchToCommitOn(workspace))) : null;
  const obstacle = branch && (await obstacleToCommit(workspace, branch.name));
  if (obstacle)
    diagnostics.push(warning('not-committed', `Nothing will be committed for as long as this holds. ${obstacle}`));
  return { commits, branch };
}

/** Runs under the loop's lock: adds the user's edits to the baseline, checks again and gives the journal entry. */
async function reopenRun(
  caller: Caller,
  latest: Loop,
  { seal: given, bans, text, agent, commits, branch }: Terms,
  diagnostics: Diagnostic[],
) {
  const { workspace } = caller;
  const outgrown = text && hasVerdict(latest) ? draftedScopes(given) : [];
  const drafted = dropDrafted(workspace, latest.state === 'done' ? withoutAccepted(given, text) : given, outgrown);
  for (const item of outgrown)
    diagnostics.push(
      info('amended', `The agent's boundary for the earlier task is dropped: ${oneLine(item.text, 200)}`),
    );
  if (latest.state === 'done') {
    editText(planFile(workspace, 'goal'), (goal) => unmarkReached(goal, drafted.authoredGoal));
    await showLeftoverPlan(workspace, latest);
  }
  const { current, joined, edits, baseline: edited } = await baselineWithUserEdits(workspace, latest);
  const { seal, baseline } = await withLaterBans(workspace, { ...latest, baseline: edited }, drafted, bans);
  await recordUserEdits(caller, current.tree);
  const owner = await takeOver(caller, latest, diagnostics);

  const spec = seal.spec && { done: doneKeys(readSpec(workspace, seal.spec, diagnostics)), parked: [] };
  const {
    work,
    tasks: _,
    ...progress
  } = await measureProgress(workspace, { owner: owner.id, spec, seal }, baseline, current);
  const loop: Loop = {
    ...anchored(moveTo(latest, 'running')),
    ...progress,
    seal: latest.seal + 1,
    owner,
    agent,
    commits,
    branch,
    maxIterations: seal.settings['loop.maxIterations'],
    baseline,
    tree: stopSnapshotOf(latest)?.tree === latest.tree ? current.tree : latest.tree,
    work: [work],
    spec,
    reopened:
      text && hasVerdict(latest) ? reopenedAt(workspace, latest, { files: current, baseline }) : latest.reopened,
    streaks: NO_STREAKS,
    told: [],
    left: null,
    inFlight: false,
  };
  const findings = (await recheck(workspace, loop, seal, current)).map((finding) => ({ ...finding, ends: 0 }));
  writeSeal(workspace, loop, seal);
  const event = { type: 'resumed' as const, joined: joined.filter((path) => !isOwnFile(path)), edits };
  return { event, loop: { ...loop, findings } };
}

const unmarkReached = (goal: string, authored: boolean): string =>
  authored ? goal.replace(/\n*<!-- Reached\. .*-->/, '') : markReplaceable(goal, 'prompt');

/** Makes the caller the owner. The former owner's task list moves too, and its agent is stopped if it is still working. */
async function takeOver(caller: Caller, latest: Loop, diagnostics: Diagnostic[]): Promise<Loop['owner']> {
  const owner = ownerFor(caller);
  if (latest.inFlight && !owns(caller, latest))
    updateContext({ ...caller, session: { id: latest.owner.id } }, undefined, { displaced: true });
  await handOverTasks(caller.workspace, latest.owner.id, owner.id).catch((thrown) =>
    diagnostics.push(...diagnose(thrown)),
  );
  return owner;
}

function stillOpen({ commandName }: Caller, { findings }: Loop): Diagnostic[] {
  return findings
    .filter(isError)
    .slice(0, 5)
    .map((finding) => {
      const flag = /^(plan|spec)-changed$/.test(finding.code) ? '' : ` --path ${finding.file}`;
      const fix =
        finding.code === 'run' ? null : `If you want this change, accept it with ${commandName('amend')}${flag}.`;
      return warning('still-open', `The agent is told to repair this: ${located(finding)}`, { fix });
    });
}

/** Starts a new loop from a state file that has no journal, such as SoloBot v1's. */
async function adoptStateFile(caller: Caller, input: Input, stateFileOnly: StateFileLoop): Promise<Outcome> {
  const { prompt, iteration, anchors, driftWarnings } = stateFileOnly;
  const file = PROJECT_FILES.loopState;
  if (!prompt)
    fail('no-prompt', 'The state file holds no prompt.', { file, fix: 'Write the task below its front matter.' });
  requireIterationsLeft(caller, iteration, settingsFrom(input)['loop.maxIterations'] ?? stateFileOnly.maxIterations);
  const settings = {
    'loop.promise': stateFileOnly.promise,
    'loop.maxIterations': stateFileOnly.maxIterations,
    'loop.anchorInterval': stateFileOnly.anchorInterval,
  };
  const hasVerify = input.flags.verify !== undefined;
  const notes = [adoptionWarning(caller.workspace, stateFileOnly, { hasVerify, commandName: caller.commandName })];
  const text = typedText(input);
  const started = await startLoop(caller, input, {
    prompt,
    task: paragraphs(prompt, text),
    notes,
    adopted: { settings, counters: { iteration, anchors, driftWarnings } },
  });
  if (!text || started.prompt === undefined) return started;
  let banned: string | undefined;
  await record(caller.workspace, async (loop) => {
    if (!loop) return undefined;
    const sealed = await sealUserWords(caller.workspace, withResumeText(loop, text), text, caller.commandName);
    banned = sealed.notice;
    return { event: { type: 'said' }, loop: sealed.loop };
  });
  return { ...started, text: lines(started.text, banned) };
}
