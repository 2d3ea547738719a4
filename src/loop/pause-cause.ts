// A loop's `detail` is written once, when it stops. This tells whether its cause still stands.

import { openStore } from '../checkpoints/store.ts';
import { capture } from '../checks/capture.ts';
import { keyOf } from '../checks/finding.ts';
import { isError, located } from '../diagnostics/diagnostic.ts';
import { readDecisions } from '../plan/decisions.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import { normalizeText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readJournal, readLoop } from './journal.ts';
import { undelivered } from './messages.ts';
import { recheck } from './pause.ts';
import { readSeal } from './runs.ts';
import { isLoss, type Loop, USER_WORK } from './state.ts';

/** Begins the decision that `amend` logs, which answers no question. */
export const AMENDED = 'The user amended the plan.';

type Cause = Pick<Loop, 'detail' | 'findings'> & { settled: boolean };

/** By the loop's own record, after an amendment or a rewind. */
export function storedCause({ reason, detail, findings }: Loop): Cause {
  const errors = findings.filter(isError);
  if (reason !== 'drift' || errors.some((found) => detail?.endsWith(located(found)))) {
    return { detail, findings, settled: false };
  }
  const [next] = errors;
  const now = next ? `This is still open: ${located(next)}` : 'The drift has been dealt with, and no finding is open.';
  return { detail: now, findings, settled: !next };
}

/** Also sees a change that was undone by hand, and an answer. */
export async function causeNow(workspace: Workspace, loop: Loop): Promise<Cause> {
  const stored = storedCause(loop);
  const { reason } = loop;
  const canSettle = reason === 'drift' || reason === 'blocked' || reason === USER_WORK;
  // The files and the log now are no evidence about an earlier run.
  if (!canSettle || stored.settled || loop.inFlight || readLoop(workspace)?.run !== loop.run) return stored;
  if (reason === 'drift') return storedCause({ ...loop, findings: await stillOpen(workspace, loop) });

  const stop = readJournal(workspace, loop.run).findLast(({ event }) => event.type === 'iteration')?.loop ?? loop;
  if (reason === USER_WORK) {
    const isBack = stop.findings.some(isLoss) && !loop.findings.some(isLoss);
    return isBack ? { ...stored, detail: 'What was lost of your work is no longer missing.', settled: true } : stored;
  }
  if (!(await isAnswered(workspace, loop, stop))) return stored;
  const question = loop.detail?.replace(/^The agent needs you: /, '');
  return { ...stored, detail: `You have replied since the agent asked: ${question}`, settled: true };
}

/** It only drops findings, since a new one would be about the user's own edits. */
async function stillOpen(workspace: Workspace, loop: Loop): Promise<Loop['findings']> {
  const seal = readSeal(workspace, loop);
  const { capture: now } = await capture(workspace, seal.plan, loop.baseline);
  const open = new Set((await recheck(workspace, loop, seal, now)).map(keyOf));
  return loop.findings.filter((found) => open.has(keyOf(found)));
}

/** Whether the user has left a message, or logged a decision, since the loop was as in `stop`. */
async function isAnswered(workspace: Workspace, loop: Loop, stop: Loop): Promise<boolean> {
  if (undelivered(loop).length > undelivered(stop).length) return true;
  // Stamps are only to the second. Within that second, the checkpoint's copy of the log tells what came after it.
  const second = Math.floor(Date.parse(stop.updatedAt) / 1000) * 1000;
  const recent = readDecisions(workspace).filter(
    ({ time, text }) => Date.parse(time) >= second && !text.startsWith(AMENDED),
  );
  if (recent.length === 0) return false;
  const then = (await openStore(workspace).read(stop.tree, [PROJECT_FILES.decisions])).get(PROJECT_FILES.decisions);
  return recent.some(
    ({ time, text }) => Date.parse(time) > second || (then && !normalizeText(then.toString()).includes(text)),
  );
}
