import { createReadStream, type Stats } from 'node:fs';
import { fail } from '../../diagnostics/diagnostic.ts';
import { statOf } from '../../workspace/read.ts';
import type { Spot } from './places.ts';

/** The most that one call of a file tool returns, in characters. */
export const MAX_OUTPUT = 30_000;

/** The rest of a longer line is dropped as it is read, so a file of any size fits in memory. */
const MAX_LINE = 1_000_000;

export const existing = ({ real, shown }: Spot): Stats =>
  statOf(real) ?? fail('no-file', 'There is no such file or folder.', { file: shown, fix: 'Find it with glob or ls.' });

/** Opening a named pipe or a device may wait for ever. */
export function requireRegular(stats: Stats, { shown }: Spot): void {
  if (stats.isDirectory())
    fail('not-a-file', 'This is a folder.', { file: shown, fix: 'List it with ls, and name a file.' });
  if (!stats.isFile())
    fail('not-a-file', 'This is a pipe, socket or device.', { file: shown, fix: 'Name a regular file.' });
}

/** A regular file's lines, a batch at a time, without BOM or line endings. Throws for a binary file. */
export async function* linesIn(
  { real, shown }: Pick<Spot, 'real' | 'shown'>,
  signal: AbortSignal,
): AsyncGenerator<string[]> {
  let open: string | undefined;
  for await (const chunk of createReadStream(real, { encoding: 'utf8', signal }) as AsyncIterable<string>) {
    if (open === undefined && chunk.includes('\0')) {
      fail('binary', 'This is a binary file, or UTF-16.', { file: shown, fix: 'Inspect or convert it with bash.' });
    }
    const batch = (open === undefined ? chunk.replace(/^\uFEFF/, '') : open + chunk).split(/\r?\n/);
    open = batch.pop()?.slice(0, MAX_LINE);
    yield batch;
  }
  if (open) yield [open];
}
