import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { normalizeText, readRaw } from './read.ts';

/** Replaces a file whole or not at all, making its folder if need be. */
export function writeFile(file: string, text: string, options: { mode?: number; fsync?: boolean } = {}): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileAtomic.sync(file, text, options);
}

/** Writes a file unless one is there. Returns whether it did. */
export function createFile(file: string, text: string): boolean {
  if (existsSync(file)) return false;
  writeFile(file, text);
  return true;
}

/** Changes a user's text file. `edit` sees LF text ('' for a new file); the BOM and line endings survive. */
export function editText(file: string, edit: (text: string) => string): void {
  const raw = readRaw(file) ?? '';
  const edited = edit(normalizeText(raw));
  const bom = raw.startsWith('\uFEFF') ? '\uFEFF' : '';
  writeFile(file, bom + (raw.includes('\r\n') ? edited.replaceAll('\n', '\r\n') : edited));
}
