// What the user reads when an iteration ends or a loop stops.

import { isError, located } from '../diagnostics/diagnostic.ts';
import { code, count, lines, listUpTo, oneLine } from '../diagnostics/text.ts';
import { describeResult, type ProofResult } from '../proof/commands.ts';
import type { Evidence } from '../proof/gates/gate.ts';
import { opinionText } from '../proof/gates/reviewer.ts';
import { objectionsTo } from '../proof/gates.ts';
import type { Caller } from '../workspace/caller.ts';
import { scratchProblemOf } from './history.ts';
import { undelivered, undeliveredNotice } from './messages.ts';
import { type IterationEnd, isLoss, type JournalEntry, type Loop, type Reason, USER_WORK } from './state.ts';

type LoopSummary = Pick<Loop, 'state' | 'reason' | 'verified' | 'iteration' | 'maxIterations'> & {
  stale?: boolean;
  settled?: boolean;
};

export const STALE = 'Files have changed since then, so that says nothing of them as they are now.';

/** `paused (drift)`, `done (verified)` */
export function stateLabel({
  state,
  reason,
  verified,
  stale,
  settled,
}: Omit<LoopSummary, 'state' | 'iteration' | 'maxIterations'> & { state: string }): string {
  const verdict = reason ?? (state !== 'done' ? null : verified ? 'verified' : 'not verified');
  const note = [verdict, settled && 'settled', stale && 'stale'].filter(Boolean).join(', ');
  return note ? `${state} (${note})` : state;
}

/** A test's name is the agent's text, so it is one line in a code span. */
export const testName = (name: string): string => code(oneLine(name, 120));

export const whenText = (iteration: number): string => (iteration === 0 ? 'at the start' : `in iteration ${iteration}`);

type Result = Pick<ProofResult, 'passed' | 'exitCode' | 'timedOut' | 'flaky' | 'counts'>;

/** `failed with exit code 1 at the start: 41 tests passed, 2 failed` */
export function resultText(result: Result, when?: string): string {
  const verdict = [describeResult(result), when].filter(Boolean).join(' ');
  if (!result.counts) return verdict;
  const { passed, failed, skipped } = result.counts;
  const counts = [
    `${count(passed, 'test')} passed`,
    failed > 0 && `${failed} failed`,
    skipped > 0 && `${skipped} skipped`,
  ];
  return `${verdict}: ${counts.filter(Boolean).join(', ')}`;
}

/** `these 3 tests fail without the change and pass with it` */
export function evidenceText(evidence: Evidence[], total: number): string {
  const commands = evidence.filter(({ wholeCommand }) => wholeCommand).length;
  const tests = total - commands;
  if (total === 1) return `this ${tests ? 'test' : 'command'} fails without the change and passes with it`;
  const what = [tests > 0 && count(tests, 'test'), commands > 0 && count(commands, 'command')].filter(Boolean);
  return `these ${what.join(' and ')} fail without the change and pass with it`;
}

export function nextStep(
  { commandName }: Caller,
  { state, reason, iteration, maxIterations, stale, settled }: LoopSummary,
): string | undefined {
  if (state === 'done' && stale) return `To have these files checked, go on with ${commandName('resume')}.`;
  if (settled) {
    return `Go on with ${commandName('resume')}${iteration < maxIterations ? '' : ` --max ${iteration + 20}`}.`;
  }
  if (reason === USER_WORK) {
    return `Read ${commandName('report')}. What SoloBot has a copy of comes back with ${commandName('rewind')} 0 (add --path for one file). Or ${commandName('accept')} the loss.`;
  }
  const more = iteration < maxIterations ? 'and a higher cap' : `--max ${iteration + 20}`;
  if (state === 'review') {
    const accept = commandName('accept');
    const resume = `${commandName('resume')}${iteration < maxIterations ? '' : ` ${more}`}`;
    const redirect = `tell the agent with ${commandName('resume')} "text".`;
    const choice: Partial<Record<Reason, string>> = {
      'old-failures': `If those tests may go on failing, use ${resume} --allow-failing. To have them mended, ${redirect}`,
      'tests-changed': `If the tests were rightly changed, use ${accept}. If not, ${redirect}`,
      'no-change': `If nothing needed doing, use ${accept}. If something does, ${redirect}`,
      'plan-shrunk': `If you did not ask for that, use ${accept}. If you did, ${redirect}`,
      reviewer: `If the reviewer is wrong, use ${accept}. If it is right, ${redirect}`,
      'open-tasks': `If those tasks may stay open, use ${accept}. To have them done, use ${resume}.`,
      'no-evidence': `If you have checked the change yourself, use ${accept}. If it needs a test, ${redirect}`,
    };
    return `Read ${commandName('report')}. ${(reason && choice[reason]) ?? `Then ${accept} or ${resume}.`}`;
  }
  if (state === 'exhausted') return `Go on with ${commandName('resume')} ${more}, or read ${commandName('report')}.`;
  if (state !== 'paused') return undefined;
  if (reason === 'blocked')
    return `Answer it with ${commandName('resume')} "answer"${iteration < maxIterations ? '' : ` ${more}`}.`;
  if (reason !== 'drift') return `Go on with ${commandName('resume')}.`;
  return `Undo the change (by hand or with ${commandName('rewind')}) or allow it (${commandName('amend')}, with --path unless it is the plan), then ${commandName('resume')}.`;
}

export function stopNotice(caller: Caller, loop: Loop): string {
  const headline = `SoloBot: ${stateLabel(loop)} after ${count(loop.iteration, 'iteration')}.`;
  return lines(loop.detail ? `${headline} ${loop.detail}` : headline, undeliveredNotice(loop), nextStep(caller, loop));
}

/** For the user, at the end of each iteration. */
export function iterationNotice(caller: Caller, { loop, event }: JournalEntry<IterationEnd>): string {
  const { changed, proof, evidence, warnings, failure } = event;
  const verdict = { done: 'promise accepted', review: 'promise needs your review' }[loop.state as string];
  const facts = [
    `${count(changed, 'file')} changed`,
    event.ticks && `${count(event.ticks.keys.length, 'task')} ticked`,
    loop.spec && loop.spec.parked.length > 0 && `${loop.spec.parked.length} parked`,
    failure !== null && 'the agent failed',
    proof && (verdict ?? (undelivered(loop).length > 0 ? 'promise put off for your message' : 'promise refused')),
  ].filter(Boolean);
  const flaky = evidence.flatMap(({ flakyTests }) => flakyTests);
  const { evidence: proven = [], total = 0 } = proof?.redToGreen ?? {};
  const problem = oneLine(scratchProblemOf(proof) ?? '', 600);
  const objections = proof ? objectionsTo({ findings: loop.findings, evidence, proof }) : [];
  const details = [
    ...loop.findings.filter(isLoss).map((finding) => `warning: ${located(finding)}`),
    ...evidence.map((result) => `${code(result.command)} ${resultText(result)}`),
    ...(flaky.length > 0 ? [`flaky, so no evidence: ${listUpTo(flaky.map(testName), 3)}`] : []),
    // The problem gets a longer line of its own.
    ...objections
      .flatMap(({ forUser = [] }) => forUser)
      .filter((line) => !problem || !line.includes(problem.slice(0, 40))),
    ...(proof?.replay ? [`replay with the original tests: ${proof.replay.outcome}`] : []),
    ...loop.findings.filter(isError).map((finding) => `drift: ${located(finding)}`),
    ...warnings.filter((finding) => !isLoss(finding)).map((finding) => `warning: ${located(finding)}`),
  ];
  return lines(
    `SoloBot: iteration ${loop.iteration} of ${loop.maxIterations} ended: ${facts.join(', ')}.`,
    ...details.slice(0, 8).map((detail) => `  ${oneLine(detail, 200)}`),
    details.length > 8 && `  and ${details.length - 8} more`,
    !loop.detail?.includes(problem) && problem && `  no scratch copy: ${problem}`,
    total > 0 && `  ${evidenceText(proven, total)}:`,
    ...proven.slice(0, 3).map(({ test }) => `    ${testName(test)}`),
    total > 3 && `    and ${total - 3} more`,
    proof?.opinion &&
      (proof.opinion.problem || proof.opinion.objections.length === 0) &&
      `  ${opinionText(proof.opinion)}`,
    event.drafted.length > 0 && `  the agent drafted ${count(event.drafted.length, 'line')} of the goal, now sealed:`,
    ...event.drafted.slice(0, 5).map((text) => `    ${oneLine(text, 160)}`),
    event.drafted.length > 5 && `    and ${event.drafted.length - 5} more`,
    loop.state !== 'running' && stopNotice(caller, loop),
  );
}
