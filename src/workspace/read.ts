import { isUtf8 } from 'node:buffer';
import { readFileSync, type Stats, statSync } from 'node:fs';
import { errorCode, fail } from '../diagnostics/failure.ts';

const MAX_TEXT_BYTES = 8 * 1024 * 1024;

/** Undefined when nothing is there. Follows links. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (thrown) {
    if (errorCode(thrown) === 'ENOTDIR') return undefined;
    throw thrown;
  }
}

/** A user's text file exactly as saved, BOM and line endings included. Undefined when it does not exist. */
export function readRaw(file: string): string | undefined {
  const stats = statOf(file);
  if (!stats) return undefined;
  // Opening a named pipe would wait for ever.
  if (!stats.isFile()) fail('not-a-file', 'This is not a regular file.', { file, fix: 'Replace it with a text file.' });
  if (stats.size > MAX_TEXT_BYTES) {
    fail('too-large', 'The file is larger than 8 MiB.', { file, fix: 'Shorten it or split it.' });
  }
  const bytes = readFileSync(file);
  // UTF-16 without a BOM is valid UTF-8 full of NULs.
  if (!isUtf8(bytes) || bytes.includes(0)) {
    fail('encoding', 'The file is not UTF-8 text (it may be GBK, UTF-16 or binary).', {
      file,
      fix: 'Save it as UTF-8.',
    });
  }
  return bytes.toString('utf8');
}

export const normalizeText = (raw: string): string => raw.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

/** A user's text file with no BOM and with LF line endings. Undefined when it does not exist. */
export function readText(file: string): string | undefined {
  const raw = readRaw(file);
  return raw === undefined ? undefined : normalizeText(raw);
}
