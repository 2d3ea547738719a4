import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { readFileSync, type Stats, statSync } from 'node:fs';
import { fail, tolerate } from '../diagnostics/diagnostic.ts';

const MAX_TEXT_MIB = 8;
/** Parsed, Markdown takes a few hundred times its size. */
const MAX_MARKDOWN_MIB = 1;
const MAX_MARKDOWN_LINES = 30_000;

/** Undefined when nothing is there. Follows links. */
export const statOf = (path: string): Stats | undefined =>
  tolerate(['ENOTDIR'], () => statSync(path, { throwIfNoEntry: false }));

/** As `statOf`, before a file is opened: opening a named pipe would wait for ever. */
export function statOfFile(file: string): Stats | undefined {
  const stats = statOf(file);
  if (!stats || stats.isFile()) return stats;
  return fail('not-a-file', 'This is not a regular file.', { file, fix: 'Replace it with a text file.' });
}

/** A user's text file exactly as saved, BOM and line endings included. Undefined when it does not exist. */
export function readRaw(file: string, maxMib = MAX_TEXT_MIB): string | undefined {
  const stats = statOfFile(file);
  if (!stats) return undefined;
  if (stats.size > maxMib * 1024 * 1024) tooLarge(file, `is larger than ${maxMib} MiB`);
  const text = readFileSync(file, 'utf8');
  // A bad byte reads as U+FFFD, which a good file may hold too.
  const hasBadBytes = text.includes('\uFFFD') && !isUtf8(readFileSync(file));
  // UTF-16 without a BOM is valid UTF-8 full of NULs.
  if (hasBadBytes || text.includes('\0')) {
    fail('encoding', 'The file is not UTF-8 text (it may be GBK, UTF-16 or binary).', {
      file,
      fix: 'Save it as UTF-8.',
    });
  }
  return text;
}

export const normalizeText = (raw: string): string => raw.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

/** A user's text file with no BOM and with LF line endings. Undefined when it does not exist. */
export function readText(file: string, maxMib?: number): string | undefined {
  const raw = readRaw(file, maxMib);
  return raw === undefined ? undefined : normalizeText(raw);
}

/** As `readText`, for a file that will be parsed as Markdown. */
export function readMarkdown(file: string): string | undefined {
  const text = readText(file, MAX_MARKDOWN_MIB);
  const isLong = text && text.length > MAX_MARKDOWN_LINES && text.trimEnd().split('\n').length > MAX_MARKDOWN_LINES;
  return isLong ? tooLarge(file, `has more than ${MAX_MARKDOWN_LINES} lines`) : text;
}

const tooLarge = (file: string, how: string): never =>
  fail('too-large', `The file ${how}.`, { file, fix: 'Shorten it or split it.' });

/** File times are coarse, so a file that changed this recently could change again and look the same. */
const SETTLE_MS = 50;

/**
 * Remembers what `load` made of a file or folder until it changes on disk, so that a long-lived server
 * pays one `stat` for it. Gives undefined for a path that does not exist. Callers must not change the value.
 */
export function cachedByFile<T>(load: (path: string) => T): (path: string) => T | undefined {
  const cache = new Map<string, { stamp: string; value: T }>();
  return (path) => {
    const stats = statOf(path);
    const stamp = stats && `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`;
    const known = cache.get(path);
    if (known && known.stamp === stamp) return known.value;
    cache.delete(path);
    if (!stats || !stamp) return undefined;
    const settled = Date.now() - stats.ctimeMs > SETTLE_MS;
    const value = load(path);
    if (settled) cache.set(path, { stamp, value });
    return value;
  };
}

/** A short fingerprint that is safe as a file name. */
export const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 24);
