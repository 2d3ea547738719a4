import { createReadStream } from 'node:fs';
import { text as readStream } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { statOf } from '../../workspace/read.ts';
import type { HookInput } from './input.ts';

const TAIL_BYTES = 256 * 1024;
/** The client writes its transcript about a tenth of a second late. */
const TRIES = 12;
const PAUSE_MS = 25;

interface Entry {
  type?: string;
  message?: { id?: string; content?: { text?: string }[] };
}

/**
 * All the text of the agent's last reply. The Stop event holds only its last block, and a tag may be in an earlier
 * one. The transcript's format is the client's own affair, so whatever does not fit leaves just that last block.
 */
export async function finalMessage({ transcript_path, last_assistant_message: last }: HookInput): Promise<string> {
  for (let tries = 0; last && tries < TRIES; tries++) {
    const blocks = await lastReply(transcript_path).catch(() => []);
    if (blocks.at(-1)?.trim() === last.trim()) return blocks.join('\n\n');
    await sleep(PAUSE_MS);
  }
  return last;
}

async function lastReply(transcript: string): Promise<string[]> {
  const start = Math.max(0, (statOf(transcript)?.size ?? 0) - TAIL_BYTES);
  const tail = await readStream(createReadStream(transcript, { start }));
  const wholeLines = tail.split('\n').slice(start > 0 ? 1 : 0, -1);
  const entries = wholeLines
    .map((line): Entry => JSON.parse(line))
    .filter(({ type }) => type === 'assistant' || type === 'user' || type === 'attachment');
  const final = entries.at(-1);
  if (final?.type !== 'assistant') return [];
  return entries
    .filter(({ message }) => message?.id === final.message?.id)
    .flatMap(({ message }) => message?.content ?? [])
    .flatMap((block) => block.text ?? []);
}
