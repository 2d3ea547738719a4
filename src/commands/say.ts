import { fail, info } from '../diagnostics/diagnostic.ts';
import { lines } from '../diagnostics/text.ts';
import { readLoop, record } from '../loop/journal.ts';
import { undelivered, withWaiting } from '../loop/messages.ts';
import type { Loop } from '../loop/state.ts';
import { sealUserWords } from '../loop/user-words.ts';
import type { Caller } from '../workspace/caller.ts';
import type { Command } from './command.ts';
import { statusOutcome } from './status.ts';

/** Every journal line holds what waits, and the agent gets all of it at once. */
const MAX_WAITING = 20_000;

export const say: Command = {
  name: 'say',
  summary: 'Tell the agent of a running or paused loop something, once',
  argument: { label: 'text', kind: 'text', required: true },
  userOnly: true,
  async run(caller, { args }) {
    const { workspace, commandName } = caller;
    const text = args.join(' ').trim();
    requireListening(caller, readLoop(workspace));
    let banned: string | undefined;
    const { loop } = await record(workspace, async (found) => {
      const latest = requireListening(caller, found);
      requireRoom(latest, text);
      const sealed = await sealUserWords(workspace, latest, text, commandName);
      banned = sealed.notice;
      // A new epoch would stop a check that is running. The waiting message keeps that check from ending the loop.
      const epoch = latest.checking ? latest.epoch : sealed.loop.epoch;
      return { event: { type: 'said' as const }, loop: withWaiting({ ...sealed.loop, epoch }, 'say', text) };
    });
    const once = `It is told once. For a rule that should last, use ${commandName('amend')} "text".`;
    const diagnostics = banned ? [info('ban', banned)] : [];
    return { data: (await statusOutcome(caller)).data, text: lines(arrival(caller, loop), once), diagnostics };
  },
};

/** For the page, which starts no agent. */
export const keepForResume: Command = {
  name: 'resume',
  summary: 'Keep an answer, or an addition to the task, for the next resume',
  argument: { label: 'text', kind: 'text', required: true },
  userOnly: true,
  async run(caller, { args }) {
    const { workspace, commandName } = caller;
    const text = args.join(' ').trim();
    await record(workspace, (loop) => {
      if (!loop || loop.state === 'cancelled')
        fail('no-loop', 'There is no loop to resume.', { fix: `Start one with ${commandName('run')} <prompt>.` });
      if (loop.state === 'running')
        fail('already-running', 'The loop is running.', { fix: `Use ${commandName('say')} "text".` });
      requireRoom(loop, text);
      return { event: { type: 'said' }, loop: withWaiting(loop, 'resume', text) };
    });
    return { data: (await statusOutcome(caller)).data, text: `Kept for the next ${commandName('resume')}.` };
  },
};

function requireListening({ commandName }: Caller, loop: Loop | undefined): Loop {
  if (loop?.state === 'running' || loop?.state === 'paused') return loop;
  const [resume, run] = [`${commandName('resume')} "text"`, `${commandName('run')} <prompt>`];
  const state = loop?.state === 'review' ? 'in review' : loop?.state;
  return fail('no-loop', `${state ? `The last loop is ${state}` : 'There is no loop'}, so no agent would read this.`, {
    fix:
      !loop || loop.state === 'cancelled'
        ? `Start one with ${run}. Once it has ended, ${resume} adds to its task.`
        : `Add to its task and go on with ${resume}, or start another with ${run}.`,
  });
}

function requireRoom(loop: Loop, text: string): void {
  const length = undelivered(loop).reduce((sum, each) => sum + each.text.length, text.length);
  if (length <= MAX_WAITING) return;
  fail('too-long', `With this, ${length} characters would wait for the agent, and the limit is ${MAX_WAITING}.`, {
    fix: 'Put the text in a file, and name that file.',
  });
}

function arrival({ commandName }: Caller, { state, checking, owner, agent, iteration, maxIterations }: Loop): string {
  if (state === 'paused') return `The loop is paused. The agent gets this when you run ${commandName('resume')}.`;
  const isLast = iteration + 1 >= maxIterations;
  const late = `This is the last iteration, so the agent gets this only if you ${commandName('resume')} with a higher --max.`;
  if (checking) return isLast ? late : 'A check is running. The agent gets this with the prompt that follows it.';
  if (owner.runner && agent && 'command' in agent) return isLast ? late : 'The agent gets this with its next prompt.';
  const hooks = owner.runner ? ", if its client has SoloBot's hooks" : '';
  const otherwise = isLast
    ? 'This is the last iteration, so otherwise it waits until you resume.'
    : 'Otherwise it comes with the next prompt.';
  return `The agent gets this with the result of its next tool call${hooks}. ${otherwise}`;
}
