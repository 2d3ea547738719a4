import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { diagnose, formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import { writeLog } from '../../workspace/log.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { lastRecords } from '../shared/transcript.ts';
import type { HookInput } from './input.ts';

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
  const entries = lastRecords(transcript).flatMap((record) => Entry.safeParse(record).data ?? []);
  const final = entries.at(-1);
  if (final?.type !== 'assistant') return [];
  return entries
    .filter(({ message }) => message?.id === final.message?.id)
    .flatMap(({ message }) => message?.content ?? [])
    .flatMap((block) => block.text ?? []);
}
