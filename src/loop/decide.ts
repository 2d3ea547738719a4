import { type Finding, keyOf } from '../checks/finding.ts';
import type { Settings } from '../config/schema.ts';
import { isError, located, warning } from '../diagnostics/diagnostic.ts';
import { code, count, listUpTo, oneLine } from '../diagnostics/text.ts';
import type { ProofResult } from '../proof/commands.ts';
import type { Proof, Replay } from '../proof/gates.ts';
import { digest } from '../workspace/read.ts';
import {
  anchored,
  type IterationEnd,
  isLoss,
  type JournalEntry,
  type Loop,
  moveTo,
  type OpenFinding,
  type Reason,
  USER_WORK,
} from './state.ts';
import { capReached } from './usage.ts';

const REPEATS = 3;

/** Timings and clock times differ from one run of the same failure to the next. */
const VOLATILE = /\d+\.\d+|\d+\s?m?s\b|\d+:\d\d:\d\d|\d{5,}|0x[\da-f]+/gi;

function failureOf(evidence: ProofResult[]): string | null {
  const failed = evidence.filter(({ passed }) => !passed);
  const outputs = failed.map(({ command, output }) => command + output.replace(VOLATILE, ''));
  return failed.length > 0 ? digest(outputs.join('\0')) : null;
}

/** What shows only across iterations, or in the agent's own words. These never pull the brake. */
function patternWarnings({ streaks, work }: Loop, settings: Settings, broke: string[]): Finding[] {
  const found: Finding[] = [];
  const warn = (code: string, message: string, fix: string) =>
    found.push({ ...warning(code, message, { fix }), invariant: null });

  for (const text of broke.slice(0, 5)) {
    warn('broke', `The agent reported a broken invariant: ${oneLine(text, 300)}`, 'Make it hold again.');
  }
  if (streaks.idle >= settings['loop.stagnationThreshold']) {
    const fix = `Take a concrete step, or say what you need in <blocked>. The loop pauses at ${settings['loop.stallAfter']}.`;
    warn('no-progress', `No file, task or decision has changed in ${count(streaks.idle, 'iteration')}.`, fix);
  }
  if (work.length === 4 && work[0] !== work[1] && work[0] === work[2] && work[1] === work[3]) {
    const fix = 'Neither one settles it. Find out what each breaks before you edit again.';
    warn('oscillation', 'The files are going back and forth between two states.', fix);
  }
  if (streaks.sameFailure > 0 && streaks.sameFailure % REPEATS === 0) {
    const fix = 'Reproduce it, question your diagnosis, and try another approach.';
    warn('same-failure', `The commands have failed in the same way ${streaks.sameFailure} times.`, fix);
  }
  return found;
}

/** What SoloBot saw at the end of an iteration. */
export interface Observation {
  /** The tree on which the commands ran. */
  tested: string;
  changed: number;
  ticks: IterationEnd['ticks'];
  /** Fingerprints of the agent's changes, and of the goal, decisions, tasks and notes. */
  work: string;
  notes: string;
  findings: Finding[];
  evidence: ProofResult[];
  /** Null unless the agent promised. */
  proof: Proof | null;
  blocked: string | null;
  broke: string[];
  /** What the judge made of this iteration's diff. They warn once, and never stand. */
  opinions: Finding[];
  /** Why the agent crashed. */
  failure: string | null;
  /** It called no tool. */
  silent: boolean;
}

const BRAKE_AFTER = 3;
const MAX_FINDINGS = 40;
/** Claude Code ignores a hook after eight stops with no tool call, which would leave the loop running with no agent. */
const MAX_SILENT = 8;

/** Whether nothing but the replay can still refuse a promise. */
export function gatesPass({ findings, evidence }: Pick<Observation, 'findings' | 'evidence'>, proof: Proof): boolean {
  const passed = (command: string) => evidence.some((result) => result.command === command && result.passed);
  return (
    !findings.some(isError) &&
    proof.unticked.length + proof.openTasks.length + proof.unmet.length === 0 &&
    proof.required.every(passed)
  );
}

/** The decision at an iteration's end. Pure: all that it knows of the world is in `seen`. */
export function decide(before: Loop, settings: Settings, seen: Observation): JournalEntry<IterationEnd> {
  const counted = tally(before, seen);
  const isNew = (finding: Finding) => !before.findings.some((known) => keyOf(known) === keyOf(finding));
  const warnings = [
    ...counted.findings.filter((finding) => !isError(finding) && isNew(finding)),
    ...patternWarnings(counted, settings, seen.broke),
    ...seen.opinions,
  ];
  const warned = warnings.length > 0 || seen.findings.some(isError);
  const judged = nextState(
    { ...counted, driftWarnings: before.driftWarnings + Number(warned) },
    settings,
    seen,
    warnings,
  );
  const due = warned || judged.anchorDue || judged.sinceAnchor >= settings['loop.anchorInterval'];
  const anchor = judged.state === 'running' && (due || judged.owner.runner);
  const { changed, ticks, evidence, proof, failure } = seen;
  return {
    loop: anchor ? anchored(judged) : judged,
    event: { type: 'iteration', changed, ticks, evidence, proof, warnings, failure, anchor },
  };
}

function tally(loop: Loop, seen: Observation): Loop {
  const { streaks } = loop;
  const iteration = loop.iteration + 1;
  const progressed = seen.work !== loop.work.at(-1) || seen.notes !== loop.notes;
  const failure = failureOf(seen.evidence);
  const passes = seen.evidence.filter(({ passed }) => passed).map(({ command }) => [command, seen.tested]);
  return {
    ...loop,
    iteration,
    sinceAnchor: loop.sinceAnchor + 1,
    findings: ageFindings(loop.findings, seen.findings, iteration, 1),
    passes: { ...loop.passes, ...Object.fromEntries(passes) },
    work: [...loop.work, seen.work].slice(-4),
    notes: seen.notes,
    failure,
    streaks: {
      denied: streaks.denied,
      idle: progressed ? 0 : streaks.idle + 1,
      crashed: seen.failure === null ? 0 : streaks.crashed + 1,
      silent: seen.silent ? streaks.silent + 1 : 0,
      sameFailure: failure === null ? 0 : failure === loop.failure ? streaks.sameFailure + 1 : 1,
    },
  };
}

/** The findings that stand now, each with its age. Errors, losses and the oldest come first, so that the cap hides no brake. */
export function ageFindings(known: OpenFinding[], found: Finding[], iteration: number, ends: number): OpenFinding[] {
  const ages = new Map(known.map((finding) => [keyOf(finding), finding]));
  return found
    .map((finding) => {
      const old = ages.get(keyOf(finding));
      return { ...finding, iteration: old?.iteration ?? iteration, ends: (old?.ends ?? 0) + ends };
    })
    .sort((a, b) => Number(isError(b)) - Number(isError(a)) || Number(isLoss(b)) - Number(isLoss(a)) || b.ends - a.ends)
    .slice(0, MAX_FINDINGS);
}

/** `newWarnings` are the warnings that the agent has yet to hear. */
function nextState(loop: Loop, settings: Settings, seen: Observation, newWarnings: Finding[]): Loop {
  const { proof } = seen;
  const cap = loop.owner.runner ? capReached(loop.usage, settings) : undefined;
  const last = loop.iteration >= loop.maxIterations || cap !== undefined;
  const pause = pauseFor(loop, settings, seen);
  // The user may have paused the loop while this turn was under way.
  const goOn = loop.state === 'paused' ? moveTo(loop, 'paused', loop.reason, loop.detail) : moveTo(loop, 'running');
  if (proof && gatesPass(seen, proof)) {
    const { replay, required } = proof;
    const lost = seen.findings.filter(({ code }) => code === USER_WORK);
    const doubt = replay?.outcome === 'passed' ? null : replay;
    if (!doubt && lost.length === 0) {
      return { ...moveTo(loop, 'done', null, doneDetail(loop, proof)), verified: required.length > 0 };
    }
    const replayFailed = doubt?.outcome === 'failed';
    const untold = (replayFailed && !loop.replayTold) || newWarnings.some(({ code }) => code === USER_WORK);
    if (untold && !last && !pause) {
      return { ...goOn, replayTold: loop.replayTold || (replayFailed && goOn.state === 'running') };
    }
    return moveTo(loop, 'review', lost.length > 0 ? USER_WORK : null, reviewDetail(lost, doubt));
  }
  if (pause) return moveTo(loop, 'paused', ...pause);
  if (!last) return goOn;
  return moveTo(loop, 'exhausted', null, cap ?? `No promise was proven in ${count(loop.iteration, 'iteration')}.`);
}

function reviewDetail(lost: Finding[], replay: Replay | null): string {
  const names = lost.map(({ file }) => (file === '.git' ? 'your branch, commits or stash' : (file ?? 'others')));
  const how = replay?.outcome === 'failed' ? 'not with the original tests' : 'the original tests could not be tried';
  return [
    lost.length > 0 && `Work of yours is gone: ${listUpTo(names, 5)}.`,
    replay && `The commands pass, but ${how}. Changed: ${listUpTo(replay.changed, 5)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function doneDetail({ passes }: Loop, { required, skipped }: Proof): string {
  if (required.length > 0) return `${listUpTo(required.map(code), 3)} passed.`;
  if (!skipped) return 'There was no command to run.';
  const red = Object.hasOwn(passes, skipped) ? '' : ' It was failing, and nothing shows that it passes now.';
  return `Only prose changed, so ${code(skipped)} was not run.${red}`;
}

function pauseFor(
  { findings, streaks, handover }: Loop,
  settings: Settings,
  seen: Observation,
): [Reason, string] | undefined {
  if (seen.blocked !== null) return ['blocked', `The agent needs you: ${seen.blocked}`];
  const stuck = findings.find((finding) => isError(finding) && finding.ends >= BRAKE_AFTER);
  if (stuck) return ['drift', `This stood for ${BRAKE_AFTER} iterations in a row: ${located(stuck)}`];
  if (streaks.crashed >= settings['loop.maxConsecutiveErrors']) {
    return ['host-error', `The agent failed ${count(streaks.crashed, 'time')} in a row: ${seen.failure}`];
  }
  if (streaks.denied >= settings['loop.maxConsecutiveErrors']) {
    const denied = `The host denied the agent permission in ${count(streaks.denied, 'iteration')} in a row`;
    const fix = "Allow it in the host's settings, with the host's flags after --, or with --skip-permissions.";
    return ['host-error', `${denied}, last for: ${listUpTo(handover?.denied ?? [], 3)}. ${fix}`];
  }
  if (streaks.idle >= settings['loop.stallAfter']) {
    return ['stall', `No file, task or decision changed in ${count(streaks.idle, 'iteration')}.`];
  }
  return streaks.silent >= MAX_SILENT ? ['stall', `The agent used no tool in ${MAX_SILENT} iterations.`] : undefined;
}
