import { randomBytes } from 'node:crypto';
import {
  appendFileSync,
  closeSync,
  existsSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { tolerate } from '../diagnostics/diagnostic.ts';
import { isAbandoned, ownerPrefix } from '../process/alive.ts';
import { removeFile, renamePath } from './files.ts';
import { normalizeText, readRaw, statOf, statOfFile } from './read.ts';

/** Starts the name of a file that is still being written, or whose writer was killed. */
export const DRAFT = '.solobot-draft-';

/** How a file system says that it has no hard links, owners or modes, or that this user may not use them. */
const UNSUPPORTED = ['EPERM', 'EACCES', 'EINVAL', 'ENOSYS', 'ENOTSUP', 'EOPNOTSUPP'];
/** For a link, also: the name is taken, or the answer of a network, union or (with `EISDIR`) Windows FAT file system. */
const NO_LINK = [...UNSUPPORTED, 'EEXIST', 'EXDEV', 'EMLINK', 'EIO', 'EISDIR', 'UNKNOWN'];
/** The draft is in use, or not ours to remove. */
const NOT_REMOVABLE = ['EACCES', 'EPERM', 'EROFS', 'EBUSY', 'EISDIR'];

interface Options {
  mode?: number;
  fsync?: boolean;
}

/**
 * Replaces a file whole or not at all, making its folder if need be. A link, the mode and the owner survive.
 * write-file-atomic overlooks a short write, so on a full disk it puts half a file in the old one's place.
 */
export function writeFile(file: string, text: string, options: Options = {}): void {
  viaDraft(file, text, options, renamePath);
}

/** Writes a file unless one is there. Returns whether it did. */
export function createFile(file: string, text: string): boolean {
  if (existsSync(file)) return false;
  return viaDraft(file, text, {}, (draft, target) => {
    // Unlike a rename, a link keeps what another process has written meanwhile. Not every file system has them.
    const linked = tolerate(NO_LINK, () => linkSync(draft, target) ?? true);
    if (linked || existsSync(target)) return linked ?? false;
    renamePath(draft, target);
    return true;
  });
}

function viaDraft<T>(file: string, text: string, options: Options, place: (draft: string, target: string) => T): T {
  const old = statOf(file);
  const target = old ? realpathSync.native(file) : file;
  const mode = options.mode ?? old?.mode;
  const draft = join(dirname(target), DRAFT + ownerPrefix() + randomBytes(4).toString('hex'));
  return writing(file, () => {
    sweep(dirname(target));
    const handle = openSync(draft, 'wx', mode);
    try {
      try {
        // Only root may give a file away, and some file systems have no modes.
        if (old) tolerate(UNSUPPORTED, () => fchownSync(handle, old.uid, old.gid));
        if (mode !== undefined) tolerate(UNSUPPORTED, () => fchmodSync(handle, mode));
        writeFileSync(handle, text);
        if (options.fsync !== false) fsyncSync(handle);
      } finally {
        closeSync(handle);
      }
      return place(draft, target);
    } finally {
      if (existsSync(draft)) tolerate(NOT_REMOVABLE, () => removeFile(draft));
    }
  });
}

/** Adds to a private file, making it and its folder if need be. A failure may leave a part of `text` behind. */
export function appendFile(file: string, text: string): void {
  statOfFile(file);
  writing(file, () => appendFileSync(file, text, { mode: 0o600 }));
}

/** As `appendFile`, but a last line that was cut short is ended first, so that the new line stays readable. */
export function appendLine(file: string, line: string): void {
  const size = statOfFile(file)?.size ?? 0;
  const last = Buffer.from('\n');
  if (size > 0) {
    const handle = openSync(file, 'r');
    try {
      readSync(handle, last, 0, 1, size - 1);
    } finally {
      closeSync(handle);
    }
  }
  appendFile(file, `${last.includes('\n') ? '' : '\n'}${line}\n`);
}

function writing<T>(file: string, write: () => T): T {
  mkdirSync(dirname(file), { recursive: true });
  try {
    return write();
  } catch (thrown) {
    // The system's error names the draft, or no file at all.
    throw Object.assign(thrown as Error, { path: file });
  }
}

const swept = new Set<string>();

/** Removes the drafts of killed processes. Once is enough, and spares a server the listing at every write. */
function sweep(folder: string): void {
  if (swept.has(folder)) return;
  swept.add(folder);
  for (const name of tolerate(['ENOENT', 'EACCES', 'EPERM'], () => readdirSync(folder)) ?? []) {
    if (name.startsWith(DRAFT) && isAbandoned(name)) tolerate(NOT_REMOVABLE, () => removeFile(join(folder, name)));
  }
}

/** Changes a user's text file. `edit` sees LF text ('' for a new file); the BOM and line endings survive. */
export function editText(file: string, edit: (text: string) => string): void {
  const raw = readRaw(file) ?? '';
  const edited = edit(normalizeText(raw));
  const bom = raw.startsWith('\uFEFF') ? '\uFEFF' : '';
  writeFile(file, bom + (raw.includes('\r\n') ? edited.replaceAll('\n', '\r\n') : edited));
}
