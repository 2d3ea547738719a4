import { parse } from 'jsonc-parser';
import type * as z from 'zod';
import { attempt, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { readText } from '../../workspace/read.ts';

/** SoloBot as one host has it for this project. */
export interface Installation {
  /** Where the host records it. */
  file: string;
  /** The host's settings that keep the hooks from firing. */
  obstacles: Diagnostic[];
}

/** Another program's file, JSON unless `decode` says otherwise. If it is broken, that program says so. */
export const readHostFile = <T>(
  file: string,
  schema: z.ZodType<T>,
  decode: (text: string) => unknown = parse,
): T | undefined => attempt([], () => schema.parse(decode(readText(file) ?? '')));
