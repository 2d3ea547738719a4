// What the user reads when an iteration ends or a loop stops.

import { isError, located } from '../diagnostics/diagnostic.ts';
import { code, count, lines, oneLine } from '../diagnostics/text.ts';
import { describeResult } from '../proof/commands.ts';
import { objectionsTo } from '../proof/gates.ts';
import type { Caller } from '../workspace/caller.ts';
import { type IterationEnd, isLoss, type JournalEntry, type Loop, USER_WORK } from './state.ts';

type LoopSummary = Pick<Loop, 'state' | 'reason' | 'verified' | 'iteration' | 'maxIterations'> & { stale?: boolean };

export const STALE = 'Files have changed since then, so that says nothing of them as they are now.';

/** `paused (drift)`, `done (verified)` */
export function stateLabel({
  state,
  reason,
  verified,
  stale,
}: Omit<LoopSummary, 'state' | 'iteration' | 'maxIterations'> & { state: string }): string {
  const verdict = reason ?? (state !== 'done' ? null : verified ? 'verified' : 'not verified');
  const note = [verdict, stale && 'stale'].filter(Boolean).join(', ');
  return note ? `${state} (${note})` : state;
}

export function nextStep(
  { commandName }: Caller,
  { state, reason, iteration, maxIterations, stale }: LoopSummary,
): string | undefined {
  if (state === 'done' && stale) return `To have these files checked, go on with ${commandName('resume')}.`;
  if (reason === USER_WORK) {
    return `Read ${commandName('report')}. What SoloBot has a copy of comes back with ${commandName('rewind')} 0 (add --path for one file). Or ${commandName('accept')} the loss.`;
  }
  if (state === 'review')
    return `Read ${commandName('report')}, then ${commandName('accept')} or ${commandName('resume')}.`;
  const more = iteration < maxIterations ? 'and a higher cap' : `--max ${iteration + 20}`;
  if (state === 'exhausted') return `Go on with ${commandName('resume')} ${more}, or read ${commandName('report')}.`;
  if (state !== 'paused') return undefined;
  if (reason === 'blocked')
    return `Answer it (${commandName('log')} <answer> reaches the agent), then ${commandName('resume')}.`;
  if (reason !== 'drift') return `Go on with ${commandName('resume')}.`;
  return `Undo the change (by hand or with ${commandName('rewind')}) or allow it (${commandName('amend')}, with --path unless it is the plan), then ${commandName('resume')}.`;
}

export function stopNotice(caller: Caller, loop: Loop): string {
  const headline = `SoloBot: ${stateLabel(loop)} after ${count(loop.iteration, 'iteration')}.`;
  return lines(loop.detail ? `${headline} ${loop.detail}` : headline, nextStep(caller, loop));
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
    proof && (verdict ?? 'promise refused'),
  ].filter(Boolean);
  const details = [
    ...loop.findings.filter(isLoss).map((finding) => `warning: ${located(finding)}`),
    ...evidence.map((result) => `${code(result.command)} ${describeResult(result)}`),
    ...(proof ? objectionsTo({ findings: loop.findings, evidence, proof }).flatMap(({ forUser = [] }) => forUser) : []),
    ...(proof?.replay ? [`replay with the original tests: ${proof.replay.outcome}`] : []),
    ...loop.findings.filter(isError).map((finding) => `drift: ${located(finding)}`),
    ...warnings.filter((finding) => !isLoss(finding)).map((finding) => `warning: ${located(finding)}`),
  ];
  return lines(
    `SoloBot: iteration ${loop.iteration} of ${loop.maxIterations} ended: ${facts.join(', ')}.`,
    ...details.slice(0, 8).map((detail) => `  ${oneLine(detail, 200)}`),
    details.length > 8 && `  and ${details.length - 8} more`,
    loop.state !== 'running' && stopNotice(caller, loop),
  );
}
