import { openStore } from '../../checkpoints/store.ts';
import { warning } from '../../diagnostics/diagnostic.ts';
import { diagnose, fail } from '../../diagnostics/failure.ts';
import { count, oneLine } from '../../diagnostics/text.ts';
import { capture, isOwnFile } from '../../guard/capture.ts';
import { readLoop, record } from '../../loop/journal.ts';
import { readSeal } from '../../loop/runs.ts';
import { isOver, moveTo } from '../../loop/state.ts';
import { readForeignLoop, removeStateFile } from '../../loop/state-file.ts';
import { logDecision } from '../../plan/decisions.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Command } from '../command.ts';
import { markReached } from '../driving/iteration.ts';
import { leave } from '../driving/pausing.ts';
import { owns } from '../ownership.ts';
import { statusOutcome } from '../views/status.ts';

/** The loop has already ended, whether or not its log can be written. */
const tryToLog = (workspace: Workspace, text: string) => logDecision(workspace, text).then(() => [], diagnose);

export const pause: Command = {
  name: 'pause',
  summary: 'Pause the loop; an agent at work finishes its turn and is not sent on',
  userOnly: true,
  async run(caller) {
    const { workspace, spell } = caller;
    const state = readLoop(workspace)?.state;
    const step =
      state === 'running' &&
      (await record(workspace, async (loop) => {
        if (loop?.state !== 'running') return undefined;
        const paused = { ...moveTo(loop, 'paused', 'user', 'You paused it.'), inFlight: !owns(caller, loop) };
        return { event: { type: 'paused' }, loop: await leave(workspace, paused) };
      }));
    const text = step
      ? `Paused after ${count(step.loop.iteration, 'iteration')}. Go on with ${spell('resume')}.`
      : `No loop is running${state ? `; the last one is ${state}` : ''}.`;
    return { data: statusOutcome(caller).data, text };
  },
};

export const cancel: Command = {
  name: 'cancel',
  summary: 'End the loop; the plan and the work stay as they are',
  userOnly: true,
  async run(caller) {
    const { workspace } = caller;
    const known = readLoop(workspace);
    const foreign = readForeignLoop(workspace, known);
    const step =
      known &&
      (await record(workspace, (loop) =>
        loop && !isOver(loop)
          ? { event: { type: 'cancelled' }, loop: { ...moveTo(loop, 'cancelled'), inFlight: false } }
          : undefined,
      ));
    removeStateFile(workspace);
    const ended = step ? { ...step.loop, prompt: readSeal(workspace, step.loop).prompt } : foreign;
    if (!ended) return { data: statusOutcome(caller).data, text: 'There is no loop to cancel.' };
    const after = `after ${count(ended.iteration, 'iteration')}`;
    const diagnostics = await tryToLog(
      workspace,
      `The user cancelled the loop ${after}: ${step ? oneLine(ended.prompt, 200) : ended.prompt}`,
    );
    return {
      data: statusOutcome(caller).data,
      text: `Cancelled ${after}. The plan and the work stay as they are.`,
      diagnostics,
    };
  },
};

export const accept: Command = {
  name: 'accept',
  summary: 'Accept the changed tests of a loop in review, which makes it done',
  userOnly: true,
  async run(caller) {
    const { workspace, spell } = caller;
    const { loop } = await record(workspace, async (loop) => {
      if (loop?.state !== 'review') {
        const why = loop ? `The loop is ${loop.state}, and only one in review can be accepted.` : 'There is no loop.';
        return fail('not-in-review', why, { fix: `See ${spell('status')}.` });
      }
      const { capture: current } = await capture(workspace, readSeal(workspace, loop).plan, loop.baseline);
      const since = await openStore(workspace).changes(loop.tree, current.tree);
      const done = moveTo(loop, 'done', null, 'You accepted the changes to the tests.');
      return { event: { type: 'accepted' }, loop: { ...done, verified: since.every(({ path }) => isOwnFile(path)) } };
    });
    markReached(workspace);
    const diagnostics = await tryToLog(workspace, 'The user reviewed the changes to the tests and accepted them.');
    const stale = warning('stale', 'Files have changed since the commands passed, so this is done but not verified.');
    return {
      data: statusOutcome(caller).data,
      text: 'Accepted. The loop is done.',
      diagnostics: loop.verified ? diagnostics : [...diagnostics, stale],
    };
  },
};
