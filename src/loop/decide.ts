// The next state of a loop at the end of an iteration. Nothing here reads a file or the clock.

import { type Finding, keyOf } from '../checks/finding.ts';
import type { Settings } from '../config/schema.ts';
import { isError, located, warning } from '../diagnostics/diagnostic.ts';
import { code, count, listUpTo, oneLine } from '../diagnostics/text.ts';
import { failureHash } from '../proof/baseline.ts';
import { isAccepted, type ProofResult } from '../proof/commands.ts';
import type { AlreadyReported, Proof, RedToGreen, Review } from '../proof/gates/gate.ts';
import { isProven, isRefused, objectionsTo } from '../proof/gates.ts';
import { markDelivered, undelivered } from './messages.ts';
import {
  anchored,
  type IterationEnd,
  isLoss,
  type JournalEntry,
  type Loop,
  moveTo,
  type OpenFinding,
  type Reason,
} from './state.ts';
import { capReached } from './usage.ts';

/** What SoloBot saw at the end of an iteration. */
export interface Observation {
  /** The tree on which the commands ran. */
  tested: string;
  changed: number;
  ticks: IterationEnd['ticks'];
  /** A hash of the agent's changes. */
  work: string;
  /** A hash of the goal, decisions, tasks and notes. */
  notes: string;
  findings: Finding[];
  evidence: ProofResult[];
  /** Null unless the agent promised. */
  proof: Proof | null;
  blocked: string | null;
  broke: string[];
  /** What the judge made of this iteration's diff, and a task that takes too long. Each warns once, and is not kept open. */
  opinions: Finding[];
  /** Why the agent crashed. */
  failure: string | null;
  /** It called no tool and changed no file. */
  silent: boolean;
  drafted: IterationEnd['drafted'];
  message: IterationEnd['message'];
}

/** An error that is open at this many iteration ends in a row pauses the loop. */
const DRIFT_AFTER = 3;
export const MAX_FINDINGS = 40;
const MAX_TOLD = 40;
/** Claude Code ignores a hook after eight stops with no tool call, which would leave the loop running with no agent. */
const MAX_SILENT = 8;
const NO_DIARY = 'Adding to a notes or log file does not count.';

/** The decision at an iteration's end. All that it knows of the world is in `seen`. */
export function decide(before: Loop, settings: Settings, seen: Observation): JournalEntry<IterationEnd> {
  const counted = tally(before, seen);
  const isNew = (finding: Finding) => !before.findings.some((known) => keyOf(known) === keyOf(finding));
  const warnings = [
    ...counted.findings.filter((finding) => !isError(finding) && isNew(finding)),
    ...patternWarnings(counted, settings, seen.broke),
    ...seen.opinions,
  ];
  const warned = warnings.length > 0 || seen.findings.some(isError);
  const next = nextState({ ...counted, driftWarnings: before.driftWarnings + Number(warned) }, settings, seen, before);
  const due = warned || next.anchorDue || next.sinceAnchor >= settings['loop.anchorInterval'];
  const anchor = next.state === 'running' && (due || next.owner.runner);
  const { changed, ticks, evidence, proof, failure, drafted, message } = seen;
  return {
    loop: anchor ? anchored(next) : next,
    event: { type: 'iteration', changed, ticks, evidence, proof, warnings, failure, anchor, drafted, message },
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
    said: seen.failure === null ? markDelivered(loop) : loop.said,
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

/** The open findings, each with its age. Errors first, then losses, then the oldest, so that the limit never drops one that would stop the loop. */
export function ageFindings(known: OpenFinding[], found: Finding[], iteration: number, ageBy: number): OpenFinding[] {
  const ages = new Map(known.map((finding) => [keyOf(finding), finding]));
  return found
    .map((finding) => {
      const old = ages.get(keyOf(finding));
      return { ...finding, iteration: old?.iteration ?? iteration, ends: (old?.ends ?? 0) + ageBy };
    })
    .sort((a, b) => Number(isError(b)) - Number(isError(a)) || Number(isLoss(b)) - Number(isLoss(a)) || b.ends - a.ends)
    .slice(0, MAX_FINDINGS);
}

function nextState(loop: Loop, settings: Settings, seen: Observation, reported: AlreadyReported): Loop {
  const { proof } = seen;
  const cap = loop.owner.runner ? capReached(loop.usage, settings) : undefined;
  const isLast = loop.iteration >= loop.maxIterations || cap !== undefined;
  const pause = pauseFor(loop, settings, seen);
  // The user may have paused the loop while this turn was under way.
  const goOn = loop.state === 'paused' ? moveTo(loop, 'paused', loop.reason, loop.detail) : moveTo(loop, 'running');

  if (proof && !isRefused({ ...seen, proof })) {
    const canTell = !isLast && !pause;
    const isNews = (review: Review) => canTell && review.isWorthSendingBack(reported);
    const all = objectionsTo({ ...seen, proof }).flatMap(({ review }) => review ?? []);
    const reviews = all.filter((review) => !review.isExplained || isNews(review));
    const [first] = reviews;
    // The agent promised without knowing what the user has said since.
    if (undelivered(loop).length > 0 && (!first || (canTell && !isNews(first)))) {
      if (pause) return moveTo(loop, 'paused', ...pause);
      return isLast ? moveTo(loop, 'exhausted', null, cap ?? 'The agent promised before it had your message.') : goOn;
    }
    if (!first) return { ...moveTo(loop, 'done', null, doneDetail(loop, proof, seen)), verified: isProven(proof) };
    if (!isNews(first)) return moveTo(loop, 'review', first.reason, reviews.map(({ summary }) => summary).join(' '));
    // A paused loop's agent gets no message.
    const told = goOn.state === 'running' ? reviews.filter(isNews).map(({ reason }) => reason) : [];
    return { ...goOn, told: [...loop.told, ...told].slice(-MAX_TOLD) };
  }
  if (pause) return moveTo(loop, 'paused', ...pause);
  if (!isLast) return goOn;
  return moveTo(loop, 'exhausted', null, cap ?? `No promise was proven in ${count(loop.iteration, 'iteration')}.`);
}

function doneDetail({ passes }: Loop, proof: Proof, { evidence: results }: Observation): string {
  const { required, skipped, redToGreen, change } = proof;
  if (required.length > 0) {
    const waived = results.some(({ passed }) => !passed) ? ', but for the old failures that you allowed' : '';
    const passed = `${listUpTo(required.map(code), 3)} passed${waived}.`;
    if (redToGreen && redToGreen.total > 0) return `${passed} ${evidenceSentence(redToGreen)}`;
    if (change === 'prose')
      return `${passed} Only prose changed${proof.reopened ? ' after you reopened the loop' : ''}.`;
    return `${passed} No test fails without the change; the agent's decision says why.`;
  }
  if (!skipped) return 'There was no command to run.';
  const red = Object.hasOwn(passes, skipped) ? '' : ' It was failing, and nothing shows that it passes now.';
  return `Only prose changed, so ${code(skipped)} was not run.${red}`;
}

function evidenceSentence({ evidence: [first], total }: RedToGreen): string {
  if (total > 1) return `${total} tests fail without the change and pass with it.`;
  return `${first?.wholeCommand ? code(first.test) : '1 test'} fails without the change and passes with it.`;
}

function pauseFor(
  { findings, streaks, handover }: Loop,
  settings: Settings,
  seen: Observation,
): [Reason, string] | undefined {
  if (seen.blocked !== null) return ['blocked', `The agent needs you: ${seen.blocked}`];
  const stuck = findings.find((finding) => isError(finding) && finding.ends >= DRIFT_AFTER);
  if (stuck) return ['drift', `This stood for ${DRIFT_AFTER} iterations in a row: ${located(stuck)}`];
  if (streaks.crashed >= settings['loop.maxConsecutiveErrors']) {
    return ['host-error', `The agent failed ${count(streaks.crashed, 'time')} in a row: ${seen.failure}`];
  }
  if (streaks.denied >= settings['loop.maxConsecutiveErrors']) {
    const denied = `The host denied the agent permission in ${count(streaks.denied, 'iteration')} in a row`;
    const fix = "Allow it in the host's settings, with the host's flags after --, or with --skip-permissions.";
    return ['host-error', `${denied}, last for: ${listUpTo(handover?.denied ?? [], 3)}. ${fix}`];
  }
  if (streaks.idle >= settings['loop.stallAfter']) {
    return ['stall', `No file, task or decision changed in ${count(streaks.idle, 'iteration')}. ${NO_DIARY}`];
  }
  return streaks.silent >= MAX_SILENT ? ['stall', `The agent used no tool in ${MAX_SILENT} iterations.`] : undefined;
}

const REPEATS = 3;

function failureOf(evidence: ProofResult[]): string | null {
  const failed = evidence.filter((result) => !isAccepted(result));
  const outputs = failed.map(({ command, output }) => command + output);
  return failed.length > 0 ? failureHash(outputs.join('\0')) : null;
}

/** What shows only across iterations, or in the agent's own words. These warn, and never pause the loop. */
function patternWarnings({ streaks, work }: Loop, settings: Settings, broke: string[]): Finding[] {
  const found: Finding[] = [];
  const warn = (code: string, message: string, fix: string) =>
    found.push({ ...warning(code, message, { fix }), invariant: null });

  for (const text of broke.slice(0, 5)) {
    warn('broke', `The agent reported a broken invariant: ${oneLine(text, 300)}`, 'Make it hold again.');
  }
  if (streaks.idle >= settings['loop.stagnationThreshold']) {
    const fix = `Take a concrete step, or say what you need in <blocked>. The loop pauses at ${settings['loop.stallAfter']}.`;
    warn(
      'no-progress',
      `No file, task or decision has changed in ${count(streaks.idle, 'iteration')}. ${NO_DIARY}`,
      fix,
    );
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
