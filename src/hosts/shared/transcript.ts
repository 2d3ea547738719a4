// Reads the end of a host's transcript, which has a JSON record on each line.

import { closeSync, openSync, readSync } from 'node:fs';
import * as z from 'zod';
import { parseJson } from '../../diagnostics/diagnostic.ts';
import { logFailure } from '../../workspace/log.ts';
import { statOfFile } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const TAIL_BYTES = 256 * 1024;

export function lastRecords(transcript: string): unknown[] {
  const size = statOfFile(transcript)?.size;
  if (!size) return [];
  const start = Math.max(0, size - TAIL_BYTES);
  return readPart(transcript, start, size)
    .split('\n')
    .slice(start > 0 ? 1 : 0, -1)
    .map((line) => parseJson(line));
}

/** The model of the latest reply. The formats are not documented, so this may find none. */
export function lastModel(workspace: Workspace, transcript: string): string | undefined {
  // Claude Code gives its own messages the model `<synthetic>`.
  const named = z.object({ model: z.string().regex(/^\w/) });
  const reply = z.union([named, z.object({ message: named }).transform(({ message }) => message)]);
  const records = logFailure(workspace, 'read the transcript', () => lastRecords(transcript)) ?? [];
  return records.flatMap((record) => reply.safeParse(record).data?.model ?? []).at(-1);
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
