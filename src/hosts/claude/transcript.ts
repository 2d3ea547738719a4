import { closeSync, openSync, readSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { diagnose, formatDiagnostics, parseJson } from '../../diagnostics/diagnostic.ts';
import { writeLog } from '../../workspace/log.ts';
import { statOfFile } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { HookInput } from './input.ts';

const TAIL_BYTES = 256 * 1024;
/** The client writes its transcript about a tenth of a second late. */
const TRIES = 12;
const PAUSE_MS = 25;

const Entry = z.object({
  type: z.enum(['assistant', 'user', 'attachment']),
  // A user's message may be plain text, and is not read.
  message: z
    .object({ id: z.string().optional(), content: z.array(z.object({ text: z.string().optional() })) })
    .optional()
    .catch(undefined),
});

/**
 * All the text of the agent's last reply. The Stop event holds only its last block, and a tag may be in an earlier
 * one. The transcript's format is not documented, so if it does not fit, this gives just that last block.
 */
export async function finalMessage(workspace: Workspace, input: HookInput): Promise<string> {
  const last = input.last_assistant_message;
  try {
    for (let tries = 0; last && tries < TRIES; tries++) {
      const blocks = lastReply(input.transcript_path);
      if (blocks.at(-1)?.trim() === last.trim()) return blocks.join('\n\n');
      await sleep(PAUSE_MS);
    }
  } catch (thrown) {
    writeLog(workspace, `could not read the transcript: ${formatDiagnostics(diagnose(thrown))}`);
  }
  return last;
}

function lastReply(transcript: string): string[] {
  const size = statOfFile(transcript)?.size;
  if (!size) return [];
  const start = Math.max(0, size - TAIL_BYTES);
  const wholeLines = readPart(transcript, start, size)
    .split('\n')
    .slice(start > 0 ? 1 : 0, -1);
  const entries = wholeLines.flatMap((line) => Entry.safeParse(parseJson(line)).data ?? []);
  const final = entries.at(-1);
  if (final?.type !== 'assistant') return [];
  return entries
    .filter(({ message }) => message?.id === final.message?.id)
    .flatMap(({ message }) => message?.content ?? [])
    .flatMap((block) => block.text ?? []);
}

function readPart(file: string, start: number, end: number): string {
  const bytes = Buffer.alloc(end - start);
  const handle = openSync(file, 'r');
  try {
    return bytes.toString('utf8', 0, readSync(handle, bytes, { position: start }));
  } finally {
    closeSync(handle);
  }
}
