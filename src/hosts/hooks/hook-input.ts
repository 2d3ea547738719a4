import * as z from 'zod';
import { fail } from '../../diagnostics/diagnostic.ts';

/** A field that only some events have. */
export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');

/** Reads what a hook was given. `expected` completes "This is not …". */
export function parseInput<T>(schema: z.ZodType<T>, json: string, expected: string, fix: string): T {
  try {
    return schema.parse(JSON.parse(json));
  } catch (thrown) {
    const cause = thrown instanceof z.ZodError ? z.prettifyError(thrown) : (thrown as Error).message;
    fail('hook-input', `This is not ${expected}. ${cause}`, { fix });
  }
}
