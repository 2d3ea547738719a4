import { parse } from 'jsonc-parser';
import type * as z from 'zod';
import { attempt } from '../../diagnostics/diagnostic.ts';
import { readText } from '../../workspace/read.ts';

/** Another program's file, JSON unless `decode` says otherwise. If it is broken, that program says so. */
export const readHostFile = <T>(
  file: string,
  schema: z.ZodType<T>,
  decode: (text: string) => unknown = parse,
): T | undefined => attempt([], () => schema.parse(decode(readText(file) ?? '')));
