import { capture } from '../checks/capture.ts';
import { type Diagnostic, diagnose, fail } from '../diagnostics/diagnostic.ts';
import { code, count, lines, oneLine } from '../diagnostics/text.ts';
import { commitWork } from '../loop/commit.ts';
import { readJournal, readLoop, record, recordIfUnchanged } from '../loop/journal.ts';
import { undeliveredNotice } from '../loop/messages.ts';
import { owns } from '../loop/owner.ts';
import {
  baselineWithUserEdits,
  planHash,
  recheck,
  saveStopSnapshot,
  saveUncheckedStop,
  stopRunning,
} from '../loop/pause.ts';
import { markReached } from '../loop/plan-files.ts';
import { resultsOf } from '../loop/results.ts';
import { readSeal } from '../loop/runs.ts';
import type { Reason } from '../loop/state.ts';
import { isOver, type Loop, moveTo } from '../loop/state.ts';
import { readStateFileLoop, removeStateFile } from '../loop/state-file.ts';
import { isStale, refuseIfHalfRewound } from '../loop/verdict.ts';
import { logDecision } from '../plan/decisions.ts';
import { verdictOf } from '../process/run.ts';
import { failsAsBefore, isAccepted, runProofCommands } from '../proof/commands.ts';
import { excerpt } from '../proof/excerpt.ts';
import { stillPasses } from '../proof/gates/evidence.ts';
import type { Evidence } from '../proof/gates/gate.ts';
import { isProven } from '../proof/gates.ts';
import type { Caller } from '../workspace/caller.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Command } from './command.ts';
import { statusOutcome } from './status.ts';

/** The loop has already ended, whether or not its log can be written. */
const tryToLog = (workspace: Workspace, text: string) => logDecision(workspace, text).then(() => [], diagnose);

export const pause: Command = {
  name: 'pause',
  summary: 'Pause the loop; an agent at work finishes its turn and is not sent on',
  userOnly: true,
  async run(caller) {
    const { workspace, commandName } = caller;
    const state = readLoop(workspace)?.state;
    const step =
      state === 'running' &&
      (await record(workspace, async (loop) => {
        if (loop?.state !== 'running') return undefined;
        const paused = { ...moveTo(loop, 'paused', 'user', 'You paused it.'), inFlight: !owns(caller, loop) };
        return { event: { type: 'paused' }, loop: await stopRunning(workspace, paused) };
      }));
    const text = step
      ? `Paused after ${count(step.loop.iteration, 'iteration')}. Go on with ${commandName('resume')}.`
      : `No loop is running${state ? `; the last one is ${state}` : ''}.`;
    return { data: (await statusOutcome(caller)).data, text };
  },
};

export const cancel: Command = {
  name: 'cancel',
  summary: 'End the loop; the plan and the work stay as they are',
  userOnly: true,
  async run(caller) {
    const { workspace } = caller;
    const known = readLoop(workspace);
    const problems: Diagnostic[] = [];
    const stateFileOnly = readStateFileLoop(workspace, known);
    const step =
      known &&
      (await record(workspace, async (loop) => {
        if (!loop || isOver(loop)) return undefined;
        const cancelled = { ...moveTo(loop, 'cancelled'), inFlight: false };
        const isAtWork = loop.state === 'running' ? !loop.left : loop.inFlight;
        // Cancelling is the way out of a damaged loop, so it must not depend on a snapshot.
        const withoutSnapshot = (thrown: unknown) => {
          problems.push(...diagnose(thrown).map((problem) => ({ ...problem, severity: 'warning' as const })));
          return cancelled;
        };
        return {
          event: { type: 'cancelled' },
          loop: isAtWork ? await saveUncheckedStop(workspace, cancelled).catch(withoutSnapshot) : cancelled,
        };
      }));
    removeStateFile(workspace);
    const ended = step ? { ...step.loop, prompt: readSeal(workspace, step.loop).prompt } : stateFileOnly;
    if (!ended) return { data: (await statusOutcome(caller)).data, text: 'There is no loop to cancel.' };
    const after = `after ${count(ended.iteration, 'iteration')}`;
    const diagnostics = await tryToLog(
      workspace,
      `The user cancelled the loop ${after}: ${step ? oneLine(ended.prompt, 200) : ended.prompt}`,
    );
    return {
      data: (await statusOutcome(caller)).data,
      text: lines(`Cancelled ${after}. The plan and the work stay as they are.`, step && undeliveredNotice(step.loop)),
      diagnostics: [...problems, ...diagnostics],
    };
  },
};

/** What the user looked at, by the reason for the review. Release 0.1.0 gave none for changed tests. */
const REVIEWED: Partial<Record<Reason, string>> = {
  'old-failures': 'the old failures',
  'tests-changed': 'the changes to the tests',
  'user-work': 'what became of their own work',
};

export const accept: Command = {
  name: 'accept',
  summary: 'Accept what a loop in review has done, which makes it done',
  userOnly: true,
  async run(caller) {
    const { workspace, commandName, signal } = caller;
    const seen = readLoop(workspace);
    if (seen?.state !== 'review') {
      const why = seen ? `The loop is ${seen.state}, and only one in review can be accepted.` : 'There is no loop.';
      return fail('not-in-review', why, { fix: `See ${commandName('status')}.` });
    }
    refuseIfHalfRewound(seen);
    const retested = (await isStale(workspace, seen)) ? await retest(caller, seen) : undefined;
    const proof = readJournal(workspace, seen.run)
      .flatMap(({ event }) => (event.type === 'iteration' ? [event.proof] : []))
      .at(-1);
    const verified = isProven(proof) && (retested?.holds(proof?.redToGreen?.evidence ?? []) ?? true);
    const what = REVIEWED[seen.reason ?? 'tests-changed'] ?? 'the work';
    const detail = `You reviewed ${what.replace('their', 'your')} and accepted it.`;
    const step = await recordIfUnchanged(workspace, seen, async (latest) => {
      const seal = readSeal(workspace, latest);
      const isUnedited = latest.left?.plan === planHash(workspace, seal);
      markReached(workspace);
      // A later `resume` must not take the mark for an edit of the user's.
      const left = latest.left && isUnedited ? { ...latest.left, plan: planHash(workspace, seal) } : latest.left;
      return { event: { type: 'accepted' }, loop: { ...moveTo(latest, 'done', null, detail), verified, left } };
    });
    if (!step) return fail('loop-changed', 'The loop changed meanwhile.', { fix: `See ${commandName('status')}.` });
    const diagnostics = await tryToLog(workspace, `The user reviewed ${what} and accepted the work.`);
    const committed = step.loop.commits && (await commitWork(workspace, step.loop, signal));
    return {
      data: (await statusOutcome(caller)).data,
      text: lines(
        retested?.ran && 'The files had changed, so the commands ran again. They pass.',
        'Accepted. The loop is done.',
        committed,
      ),
      diagnostics,
    };
  },
};

/** Runs the commands on the files as they are now. Throws if one fails, but in the old failures that are under review. */
async function retest({ workspace, commandName, signal, progress }: Caller, seen: Loop) {
  const seal = readSeal(workspace, seen);
  const deps = { workspace, seal, signal, progress };
  const commands = seal.commands.map(({ command }) => command);
  const { capture: now } = await capture(workspace, seal.plan, seen.baseline);
  const runs = await runProofCommands(deps, commands, { retry: true });
  const evidence = await resultsOf(deps, { ...seen, current: now }, runs);
  const failed = evidence.find(
    (result) => !isAccepted(result) && !(seen.reason === 'old-failures' && failsAsBefore(result)),
  );
  if (failed || evidence.length < commands.length) {
    const how = failed
      ? `${code(failed.command)} now ${verdictOf(failed)}.\n${excerpt(failed.output, 1500)}`
      : 'the commands were stopped.';
    fail('stale', `The files have changed since the commands passed, and ${how}`.trim(), {
      fix: `Mend that and accept again, or let the agent go on with ${commandName('resume')}.`,
    });
  }
  await recordIfUnchanged(workspace, seen, async (latest) => {
    const { current, baseline, edits } = await baselineWithUserEdits(workspace, latest);
    const moved = { ...latest, baseline, tree: current.tree };
    const findings = await recheck(workspace, moved, seal, current);
    return {
      event: { type: 'retested', evidence, edits },
      loop: await saveStopSnapshot(workspace, { ...moved, findings }, current),
    };
  });
  return { ran: runs.length > 0, holds: (earlier: Evidence[]) => earlier.some(stillPasses(runs)) };
}
