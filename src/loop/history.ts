// What is worked out from the whole journal: checkpoints, drift, and the points that a rewind can go to.

import { type Finding, keyOf } from '../checks/finding.ts';
import type { Capture } from '../checks/fingerprints.ts';
import { attempt, type Diagnostic, isError } from '../diagnostics/diagnostic.ts';
import { isAccepted } from '../proof/commands.ts';
import type { Proof } from '../proof/gates/gate.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readJournal, readRun } from './journal.ts';
import { runNumbers } from './runs.ts';
import type { JournalEntry, UserEdits } from './state.ts';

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
  /** Those that passed, or failed in nothing but what `--allow-failing` waives. */
  accepted: string[];
  /** The proof, if the agent promised at this checkpoint. */
  proof: Proof | null;
  baseline: Capture;
  run: number;
  seal: number;
  /** Its line in the journal. */
  step: number;
}

export function checkpointsOf(entries: JournalEntry[]): Checkpoint[] {
  const byNumber = new Map<number, Checkpoint>();
  for (const [step, { event, loop }] of entries.entries()) {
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
      accepted: evidence.filter(isAccepted).map((each) => each.command),
      proof,
      baseline: loop.baseline,
      run: loop.run,
      seal: loop.seal,
      step,
    });
  }
  return [...byNumber.values()];
}

/** `stale` says whether the journal knows of a later change to the files. It does not look at them. */
export function latestResult(entries: JournalEntry[], command: string) {
  let disturbed = false;
  for (const { event, loop } of entries.toReversed()) {
    const found =
      'evidence' in event ? event.evidence.find((each) => each.command === command && !each.cached) : undefined;
    if (!found) {
      disturbed ||= ['rewound', 'waited'].includes(event.type) || (event.type === 'resumed' && event.joined.length > 0);
      continue;
    }
    const { passed, exitCode, timedOut, flaky, counts, failing, flakyTests } = found;
    // The start's checkpoint is from before the commands; what they wrote is in the baseline.
    const tree = event.type === 'ready' ? loop.baseline.tree : loop.tree;
    const stale = disturbed || loop.work.at(-1) !== entries.at(-1)?.loop.work.at(-1);
    const waived = !passed && isAccepted(found);
    return {
      passed,
      waived,
      exitCode,
      timedOut,
      flaky,
      counts,
      failing,
      flakyTests,
      iteration: loop.iteration,
      tree,
      stale,
    };
  }
  return undefined;
}

/** The last promise, with the iteration and the tree in which it was made. */
export function latestPromise(entries: JournalEntry[]) {
  for (const { event, loop } of entries.toReversed()) {
    if (event.type === 'iteration' && event.proof)
      return { proof: event.proof, iteration: loop.iteration, tree: loop.tree };
  }
  return undefined;
}

/** Why a promise's tests could not be run in a scratch copy. */
export const scratchProblemOf = (proof: Proof | null | undefined): string | null =>
  (proof?.replay?.outcome === 'unavailable' && proof.replay.output) || proof?.redToGreen?.problem || null;

export interface DriftEpisode extends Finding {
  iteration: number;
  /** A warning is only `warned`. `accepted` is by the user: an amendment, or their edit during a pause. */
  outcome: 'open' | 'repaired' | 'accepted' | 'rewound' | 'warned';
  endedIn: number | null;
}

/** Every finding and warning of the run, in the order in which they appeared. */
export function driftOf(entries: JournalEntry[]): DriftEpisode[] {
  const episodes: DriftEpisode[] = [];
  const open = new Map<string, DriftEpisode>();
  for (const { event, loop } of entries) {
    const errors = loop.findings.filter(isError);
    const stillOpen = new Set(errors.map(keyOf));
    for (const [key, episode] of open) {
      if (stillOpen.has(key)) continue;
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
export interface Target extends Pick<Checkpoint, 'run' | 'tree' | 'baseline' | 'seal' | 'time'> {
  /** Within its run: the checkpoint's number, or `undo-1` for what the run's first rewind replaced. */
  name: string;
  isUndo: boolean;
  /** Its line in the run's journal. */
  step: number;
  /** When the rewind that it undoes was over. */
  finishedAt: number;
}

/** The journal of each kept run, oldest first. One that cannot be read is added to `diagnostics` and skipped. */
export const keptJournals = (workspace: Workspace, diagnostics: Diagnostic[]): JournalEntry[][] =>
  runNumbers(workspace)
    .map((run) => attempt(diagnostics, () => (readRun(workspace, run) ? readJournal(workspace, run) : [])) ?? [])
    .filter((entries) => entries.length > 0);

/** The trees that rewinds replaced, oldest first. People name them `undo-1`, `undo-2` and so on, across all runs. */
export const undoPoints = (journals: JournalEntry[][]): Target[] =>
  journals.flatMap((entries) =>
    entries
      .flatMap(({ event, loop: { run, seal, updatedAt: time } }, step) => {
        const finishedAt = Date.parse(entries[step + 1]?.loop.updatedAt ?? time);
        return event.type === 'rewound' ? { ...event.undo, run, seal, time, step, finishedAt, isUndo: true } : [];
      })
      .map((point, index) => ({ ...point, name: `undo-${index + 1}` })),
  );

/** What `rewind undo` takes back: the latest rewind that no undo has. `to` is where that rewind went. */
export function lastRewind(journals: JournalEntry[][]): { to: string; point: number } | undefined {
  const standing: { to: string; point: number }[] = [];
  const entries = journals.flat();
  let point = 0;
  for (const [at, { event }] of entries.entries()) {
    if (event.type !== 'rewound') continue;
    const to = event.to.normalize('NFKC').trim();
    // An undo that was cut short is still to be done, and a rewind that is run again to finish it counts once.
    const finishes = entries[at - 1]?.loop.rewinding && standing.at(-1)?.to === to;
    point++;
    if (to !== 'undo' && !finishes) standing.push({ to, point });
    else if (to === 'undo' && entries[at + 1]?.event.type === 'restored') standing.pop();
  }
  return standing.at(-1);
}

/** `12` is a checkpoint of the latest run, and `3:12` one of run 3. */
export function findTarget(journals: JournalEntry[][], name: string): Target | undefined {
  const undo = /^undo(?:-([1-9]\d*))?$/.exec(name);
  if (undo) return undoPoints(journals)[Number(undo[1] ?? lastRewind(journals)?.point ?? 0) - 1];
  const [, run, number] = /^(?:(\d+):)?(\d+)$/.exec(name) ?? [];
  const entries = run ? journals.find(([first]) => first?.loop.run === Number(run)) : journals.at(-1);
  const found = checkpointsOf(entries ?? []).find((checkpoint) => checkpoint.number === Number(number));
  return found && { ...found, name: String(found.number), isUndo: false, finishedAt: 0 };
}

/** What changed after the target while no agent was working: in pauses, and between one run and the next. */
export function userEditsSince(journals: JournalEntry[][], target: Target): UserEdits[] {
  const later = journals.filter(([first]) => (first?.loop.run ?? 0) >= target.run);
  const entries = later.flatMap((each, index) => (index === 0 ? each.slice(target.step) : each));
  return entries.flatMap(({ event, loop }, at) => {
    const before = entries[at - 1]?.loop;
    if (!before) return [];
    if (event.type === 'started') return { from: before.left?.capture.tree ?? before.tree, to: loop.tree };
    if ('edits' in event && event.edits) return event.edits;
    // The first release kept only what the edits did to the baseline.
    const joinedBaseline = event.type === 'resumed' || event.type === 'rewound';
    return joinedBaseline ? { from: before.baseline.tree, to: loop.baseline.tree } : [];
  });
}
