import { paragraphs } from '../../diagnostics/text.ts';
import type { Reply } from '../../engine/events.ts';
import { handle } from '../../engine/handle.ts';
import { loopAtWork } from '../../loop/owner.ts';
import type { Caller } from '../../workspace/caller.ts';
import type { Message } from './input.ts';

/** OpenCode goes idle for many reasons. Only an agent that stopped of its own accord ends an iteration. */
export async function answerIdle(caller: Caller, { info, parts }: Message): Promise<Reply> {
  const { error, finish, summary } = info;
  if (error && error.name !== 'MessageAbortedError') {
    return handle(caller, { type: 'end', error: error.data?.message ?? error.name });
  }
  // An abort; a shell command or a compaction of the user's; a tool call that the user did not permit.
  if (error || !finish || summary || finish === 'tool-calls') return waitForUser(caller);
  const message = paragraphs(...parts.map(({ type, text }) => type === 'text' && text));
  return handle(caller, { type: 'stop', message });
}

function waitForUser(caller: Caller): Reply {
  const loop = loopAtWork(caller);
  if (loop?.state !== 'running' || loop.owner.runner) return {};
  return { notice: `SoloBot: the loop goes on after your next message. ${caller.spell('pause')} pauses it.` };
}
