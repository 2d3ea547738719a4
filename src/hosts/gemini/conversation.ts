import { attempt } from '../../diagnostics/diagnostic.ts';
import type { Caller } from '../../workspace/caller.ts';
import { withLock } from '../../workspace/lock.ts';
import { stateFile } from '../../workspace/paths.ts';
import { digest } from '../../workspace/read.ts';
import { encodeRecord, readStored } from '../../workspace/stored.ts';
import { writeFile } from '../../workspace/write.ts';

/** What one hook of a session must leave for the next, since the client's events do not say it. */
export interface Conversation {
  /** Text for the model that is not in its history yet. */
  waiting: string[];
  /** Tool calls since the last request to the model. */
  calls: number;
  /** A fingerprint of the latest summary that a compaction left. */
  summary: string | null;
  /** Present while the agent works on a continuation of ours. */
  continued: Continued | null;
}

export interface Continued {
  prompt: string;
  /** All that the agent had said by then, which the client puts before its next answer. */
  said: { length: number; print: string };
  usedTools: boolean;
}

const NEW: Conversation = { waiting: [], calls: 0, summary: null, continued: null };

const nameOf = ({ session }: Caller) => `gemini-${digest(session?.id ?? '')}`;

/** Lets `use` change the session's record. */
export async function withConversation<T>(caller: Caller, use: (conversation: Conversation) => Promise<T>): Promise<T> {
  const file = stateFile(caller.workspace, 'contexts', `${nameOf(caller)}.json`);
  const conversation = { ...structuredClone(NEW), ...attempt([], () => readStored<Conversation>(file)) };
  const before = encodeRecord(conversation);
  const result = await use(conversation);
  const after = encodeRecord(conversation);
  if (after !== before) writeFile(file, after, { fsync: false });
  return result;
}

/** The same under a lock, since the hooks of one reply's calls, and of subagents, run side by side. */
export const withConversationAlone: typeof withConversation = (caller, use) =>
  withLock(caller.workspace, nameOf(caller), () => withConversation(caller, use));
