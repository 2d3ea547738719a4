// `resume "text"`: how the text joins the task, and what a reopened loop's promise is measured against.

import { isDeepStrictEqual } from 'node:util';
import { addEditsToBaseline } from '../checks/capture.ts';
import type { Capture } from '../checks/fingerprints.ts';
import { lines, paragraphs } from '../diagnostics/text.ts';
import type { Seal } from '../plan/seal.ts';
import { baselineRuns } from '../proof/baseline.ts';
import type { PromisedFiles, Proof, Tested } from '../proof/gates/gate.ts';
import { isProven } from '../proof/gates.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { latestPromise, type Target } from './history.ts';
import { readJournal } from './journal.ts';
import { runFile } from './runs.ts';
import type { Loop, Reopening } from './state.ts';

export const hasVerdict = ({ state }: Loop): boolean => state === 'done' || state === 'review';

const quoted = (text: string) => text.trim().replace(/^/gm, '> ');

/** The task with the user's text at its end, beside the questions or the review that it answers. */
export function taskWith(task: string, { state, reason, detail, spec, iteration }: Loop, text: string): string {
  const after = `After iteration ${iteration},`;
  const parked = spec?.parked.map(({ task: about, question }) => `${about}: ${question}`) ?? [];
  const asked = reason === 'blocked' ? detail?.replace(/^The agent needs you: /, '') : lines(...parked);
  const context =
    state === 'review'
      ? detail && lines(`${after} SoloBot stopped for a review:`, quoted(detail))
      : asked && lines(`${after} the agent asked:`, quoted(asked));
  const lead = context ? 'The user answered' : `${after} the user added to the task`;
  return paragraphs(task, context, lines(`${lead} (this counts over what is above):`, text));
}

const NOT_THE_USERS = /^After iteration \d+, (?:SoloBot stopped for a review|the agent asked):(?:\n> .*)+/gm;

/** A file that only a question or a review names is no task list of the user's. */
export const usersPartOf = (task: string): string => task.replace(NOT_THE_USERS, '');

export const REOPENED =
  'The loop had ended, and the user has reopened it with the words at the end of the task. Keep the work so far. It does not prove what they ask for now.';

/** Evidence that a promise has shown does not count again. Without any, a test of the earlier work still does. */
export function reopenedAt(workspace: Workspace, loop: Loop, now: Reopening): Loop['reopened'] {
  const wasProven = isProven(latestPromise(readJournal(workspace, loop.run))?.proof);
  return { change: now, evidence: wasProven ? now : (loop.reopened?.evidence ?? null) };
}

/** After a rewind to before the reopening, the agent must change the files as they are `now`. The rewind is no work of its own. */
export function reopenedAfterRewind(
  workspace: Workspace,
  loop: Loop,
  target: Target,
  now: Reopening,
): Loop['reopened'] {
  const reopening = readJournal(workspace, loop.run).findLast(
    (entry, at, all) =>
      entry.event.type === 'resumed' && !isDeepStrictEqual(entry.loop.reopened, all[at - 1]?.loop.reopened),
  )?.loop;
  if (!reopening?.reopened) return loop.reopened;
  const isEarlier = target.run !== loop.run || target.seal < reopening.seal;
  return isEarlier ? { ...reopening.reopened, change: now } : reopening.reopened;
}

/** The files as they were then, with all that has joined the baseline since, since that is not the agent's work. */
const filesAt = ({ deps, baseline }: PromisedFiles, then: Reopening): Promise<Capture> =>
  addEditsToBaseline(deps.workspace, then.files, then.baseline, baseline);

/** What the agent must have changed something in, if not the baseline. */
export const changeBase = async ({ reopened }: Loop, work: PromisedFiles): Promise<Capture | undefined> =>
  reopened ? filesAt(work, reopened.change) : undefined;

/** What a test must fail on, if not the baseline. */
export async function evidenceBase(loop: Loop, work: PromisedFiles, proof: Proof): Promise<Tested['reopened']> {
  const then = loop.reopened?.evidence;
  if (!then || proof.change === 'none') return undefined;
  const { deps, generated } = work;
  const { tree } = await filesAt(work, then);
  const runFolder = runFile(deps.workspace, loop.run, 'reopened');
  return { tree, runs: await baselineRuns(deps, { runFolder, tree, generated }, proof.required) };
}

/** For a loop that was done: what the user accepted then is not raised again, unless their text names that list. */
export const withoutAccepted = (seal: Seal, text: string): Seal => ({
  ...seal,
  withdrawn: [],
  lists: seal.lists?.map((list) => ({ ...list, watched: list.watched && text.includes(list.name) })),
});
