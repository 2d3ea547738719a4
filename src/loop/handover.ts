// What an agent with a fresh context is told about the one before it.

import { abridge, lines, paragraphs, some } from '../diagnostics/text.ts';

export interface Handover {
  iteration: number;
  /** The end of that iteration's conversation. */
  message: string;
  /** Tool calls that the host's permissions refused. */
  denied: string[];
}

const MESSAGE_LIMIT = 2000;

export const handoverOf = (iteration: number, message: string, denied: string[]): Handover => ({
  iteration,
  message: abridge(message.replace(/<promise>[^<]*<\/promise>/g, '').trim(), MESSAGE_LIMIT),
  denied: [...new Set(denied)].slice(0, 5),
});

export function handoverText(handover: Handover | null, cutShort = false): string {
  return paragraphs(
    '# SoloBot: hand-over',
    'Each iteration starts with a fresh context. The next one sees the files and your final message, so say there, in a few lines, what you did, what failed and what comes next.',
    handover?.message &&
      lines(
        `The final message of iteration ${handover.iteration}, which nothing has verified:`,
        handover.message.replace(/^/gm, '> '),
      ),
    !!handover?.denied.length &&
      `The host denied it permission for: ${some(handover.denied, 5)}. The proof commands are allowed exactly as written.`,
    cutShort && 'An attempt at this iteration was cut short, and its edits are still there.',
  );
}
