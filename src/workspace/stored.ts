import { readFileSync } from 'node:fs';
import { attempt, type Diagnostic, Failure, fail } from '../diagnostics/diagnostic.ts';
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
