import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { diagnose, fail } from '../diagnostics/failure.ts';

/** How much of one diff is held in memory. */
export const MAX_DIFF_BYTES = 32 * 1024 * 1024;
export const MAX_DIFF_LINES = 500_000;

export const refuseLargeDiff = (): never =>
  fail(
    'too-large',
    `The changes are too large to check: over ${MAX_DIFF_BYTES / 2 ** 20} MiB or ${MAX_DIFF_LINES} lines.`,
    {
      fix: 'Remove generated files and data, or keep them out of the patterns of the check.',
    },
  );

/** Gives the refusal of a large diff in place of throwing it. */
export function ifTooLarge(thrown: unknown): Diagnostic {
  const [cause] = diagnose(thrown);
  if (cause?.code !== 'too-large') throw thrown;
  return cause;
}
