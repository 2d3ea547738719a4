import { readFileSync } from 'node:fs';
import type * as z from 'zod';
import { attempt, type Diagnostic, Failure, fail, parseJson } from '../diagnostics/diagnostic.ts';
import { statOfFile } from './read.ts';
import { writeFile } from './write.ts';

/** The version that every record under `state/` carries, so that a later release can migrate it. */
const FORMAT = 1;

export const encodeRecord = (record: object): string => `${JSON.stringify({ format: FORMAT, ...record })}\n`;

/** Reads a record that SoloBot wrote. Its shape is trusted once its version is known. */
export function decodeRecord<T extends object>(text: string, file: string): T {
  let parsed: { format?: unknown } | null;
  try {
    parsed = JSON.parse(text);
  } catch {
    parsed = null;
  }
  const { format, ...record } = parsed ?? {};
  if (typeof format !== 'number') {
    fail('damaged-state', "One of SoloBot's own files is damaged.", { file, fix: 'Move the file away and try again.' });
  }
  if (format > FORMAT) {
    fail('newer-format', `A newer SoloBot wrote this file (format ${format}).`, { file, fix: 'Upgrade SoloBot.' });
  }
  return record as T;
}

export function readStored<T extends object>(file: string): T | undefined {
  return statOfFile(file) && decodeRecord<T>(readFileSync(file, 'utf8'), file);
}

export const isNewerFormat = ({ code }: Diagnostic): boolean => code === 'newer-format';

/** Throws for a newer record alone, so that a writer may still replace a damaged one. */
export function refuseNewer(file: string): void {
  const faults: Diagnostic[] = [];
  attempt(faults, () => readStored(file));
  if (faults.some(isNewerFormat)) throw new Failure(faults);
}

export const writeStored = (file: string, record: object): void => writeFile(file, encodeRecord(record));

/** How one kind of record is kept on disk. */
interface Declaration<T> {
  /** The stored shape, with a default for each key that an earlier release lacked. It is built at its first use. */
  schema(): z.ZodType<T>;
  /** `reset` is for a record that is safe to begin afresh: damaged, it reads as missing. A newer one is always refused. */
  ifDamaged: 'refuse' | 'reset';
}

export function codec<T extends object>({ schema, ifDamaged }: Declaration<T>) {
  let built: z.ZodType<T> | undefined;
  function decode(text: string, file: string): T | undefined {
    const { format, ...stored } = Object(parseJson(text));
    if (format > FORMAT) {
      fail('newer-format', `A newer SoloBot wrote this file (format ${format}).`, { file, fix: 'Upgrade SoloBot.' });
    }
    built ??= schema();
    const parsed = typeof format === 'number' ? built.safeParse(stored) : undefined;
    if (parsed?.success || ifDamaged === 'reset') return parsed?.data;
    const [issue] = parsed?.error.issues ?? [];
    const cause = issue ? ` At ${issue.path.join('.')}: ${issue.message}.` : '';
    return fail('damaged-state', `One of SoloBot's own files is damaged, or is from a later release.${cause}`, {
      file,
      fix: 'Upgrade SoloBot, or move the file away and try again.',
    });
  }
  const encode = (record: T): string => encodeRecord(record);
  return {
    decode,
    encode,
    /** Undefined if there is no such file. */
    read: (file: string): T | undefined => statOfFile(file) && decode(readFileSync(file, 'utf8'), file),
    write: (file: string, record: T, options?: Parameters<typeof writeFile>[2]): void =>
      writeFile(file, encode(record), options),
  };
}
