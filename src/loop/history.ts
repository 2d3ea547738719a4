// Questions that only the whole journal answers.

import { isError } from '../diagnostics/diagnostic.ts';
import { attempt } from '../diagnostics/failure.ts';
import type { Capture } from '../guard/capture.ts';
import { type Finding, keyOf } from '../guard/finding.ts';
import type { Proof } from '../guard/proof.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readJournal } from './journal.ts';
import { runNumbers } from './runs.ts';
import type { Step } from './state.ts';

export interface Checkpoint {
  /** The iteration at whose end it was taken; 0 is the start. */
  number: number;
  time: string;
  tree: string;
  changed: number;
  findings: Finding[];
  /** The commands that passed on it, and those that failed. */
  passed: string[];
  failed: string[];
  /** What a promise on it was judged by. */
  proof: Proof | null;
  baseline: Capture;
  run: number;
  seal: number;
}

export function checkpointsOf(steps: Step[]): Checkpoint[] {
  const byNumber = new Map<number, Checkpoint>();
  for (const { event, loop } of steps) {
    if (event.type !== 'started' && event.type !== 'ready' && event.type !== 'iteration') continue;
    const evidence = event.type === 'started' ? [] : event.evidence;
    const commands = (passed: boolean) => evidence.filter((each) => each.passed === passed).map((each) => each.command);
    const proof = event.type === 'iteration' ? event.proof : null;
    byNumber.set(loop.iteration, {
      number: loop.iteration,
      time: loop.updatedAt,
      tree: loop.tree,
      changed: event.type === 'iteration' ? event.changed : 0,
      findings: loop.findings,
      passed: commands(true),
      failed: commands(false),
      proof,
      baseline: loop.baseline,
      run: loop.run,
      seal: loop.seal,
    });
  }
  return [...byNumber.values()];
}

export function latestEvidence(steps: Step[], command: string) {
  for (const { event, loop } of steps.toReversed()) {
    const found =
      'evidence' in event ? event.evidence.find((each) => each.command === command && !each.cached) : undefined;
    if (!found) continue;
    const { passed, exitCode, timedOut, flaky } = found;
    // The start's checkpoint is from before the commands; what they wrote is in the baseline.
    const tree = event.type === 'ready' ? loop.baseline.tree : loop.tree;
    return { passed, exitCode, timedOut, flaky, iteration: loop.iteration, tree };
  }
  return undefined;
}

export interface DriftEpisode extends Finding {
  iteration: number;
  /** `warned` is for what never stands. `accepted` is by the user: an amendment, or their edit during a pause. */
  outcome: 'open' | 'repaired' | 'accepted' | 'rewound' | 'warned';
  endedIn: number | null;
}

/** Every finding and warning of the run, in the order in which they appeared. */
export function driftOf(steps: Step[]): DriftEpisode[] {
  const episodes: DriftEpisode[] = [];
  const open = new Map<string, DriftEpisode>();
  for (const { event, loop } of steps) {
    const errors = loop.findings.filter(isError);
    const standing = new Set(errors.map(keyOf));
    for (const [key, episode] of open) {
      if (standing.has(key)) continue;
      const byUser = event.type === 'restored' ? 'rewound' : 'accepted';
      Object.assign(episode, { outcome: event.type === 'iteration' ? 'repaired' : byUser, endedIn: loop.iteration });
      open.delete(key);
    }
    for (const { ends: _, ...finding } of errors) {
      if (open.has(keyOf(finding))) continue;
      const episode: DriftEpisode = { ...finding, outcome: 'open', endedIn: null };
      open.set(keyOf(finding), episode);
      episodes.push(episode);
    }
    for (const warning of event.type === 'iteration' ? event.warnings : []) {
      episodes.push({ ...warning, iteration: loop.iteration, outcome: 'warned', endedIn: null });
    }
  }
  return episodes;
}

/** What a rewind can go to. */
export type Target = Pick<Checkpoint, 'run' | 'tree' | 'baseline' | 'seal' | 'time'>;

/** The trees that rewinds replaced in all kept runs, oldest first. They are named `undo-1`, `undo-2` and so on. */
export const undoPoints = (workspace: Workspace): Target[] =>
  runNumbers(workspace)
    .flatMap((run) => attempt([], () => readJournal(workspace, run)) ?? [])
    .flatMap(({ event, loop: { run, seal, updatedAt } }) =>
      event.type === 'rewound' ? { ...event.undo, run, seal, time: updatedAt } : [],
    );
