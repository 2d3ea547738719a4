// Removes, renames and copies. On Windows, Node's `rmSync` (23 to 24.13.0) and `cpSync` (from 22.6) do nothing or crash
// where a path is not ASCII: nodejs/node#61067, #61878. The calls that are used here go through libuv, and work.
import { isUtf8 } from 'node:buffer';
import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  type PathLike,
  readdirSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  statSync,
  symlinkSync,
  unlinkSync,
  utimesSync,
} from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { hasCode, tolerate } from '../diagnostics/diagnostic.ts';

/** How Windows refuses while a virus scanner or an indexer holds a file. Its disks do so under WSL and Docker too. */
export const IN_USE = ['EPERM', 'EBUSY'];
const WAITS_MS = [10, 20, 50, 100, 200, 400, 600, 800];
const ABSENT = ['ENOENT', 'ENOTDIR'];

/** Tries for two seconds, while the system refuses with one of these codes. */
export function retrying<T>(step: () => T, codes = IN_USE): T {
  for (const ms of WAITS_MS) {
    try {
      return step();
    } catch (thrown) {
      if (!hasCode(thrown, codes)) throw thrown;
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  }
  return step();
}

export const renamePath = (from: string, to: string): void =>
  retrying(() => renameSync(from, to), [...IN_USE, 'EACCES']);

/** Removes a file or a link, if it is there. */
export const removeFile = (file: PathLike): void => tolerate(ABSENT, () => retrying(() => unlinkSync(file)));

export const removeEmptyFolder = (folder: string): void => retrying(() => rmdirSync(folder));

/** Removes whatever is there, with all that is in it. Follows no link. */
export function removeTree(path: string): void {
  for (const step of removals(itself(path))) step();
}

/** As `removeTree`, for a large folder: signals and timers are served meanwhile. */
export async function removeLargeTree(path: string): Promise<void> {
  let count = 0;
  for (const step of removals(itself(path))) {
    step();
    if (++count % 200 === 0) await nextTurn();
  }
}

/** Names are read as bytes, since they need not be UTF-8. */
type Path = string | Buffer;

/** With a slash at its end, the path of a link would name the folder behind it. */
const itself = (path: string): string => (path.endsWith('/') ? join(dirname(path), basename(path)) : path);
const below = (folder: Path, name: Buffer): Buffer => Buffer.concat([Buffer.from(folder), Buffer.from(sep), name]);
const namesIn = (folder: Path): Buffer[] => tolerate(ABSENT, () => retrying(() => readdirSync(folder, 'buffer'))) ?? [];
const entryAt = (path: Path) => tolerate(ABSENT, () => lstatSync(path, { throwIfNoEntry: false }));

function* removals(path: Path): Generator<() => void> {
  const stats = entryAt(path);
  if (stats?.isDirectory()) {
    // Go and Bazel leave folders that their owner may not write to.
    if ((stats.mode & 0o600) !== 0o600) tolerate([...ABSENT, 'EPERM'], () => chmodSync(path, stats.mode | 0o700));
    for (const name of namesIn(path)) yield* removals(below(path, name));
    // Windows keeps the name of a deleted file until its last reader has closed it.
    yield () => tolerate(ABSENT, () => retrying(() => rmdirSync(path), [...IN_USE, 'ENOTEMPTY']));
  } else if (stats) yield () => removeFile(path);
}

export const copyFile = (from: Path, to: Path): void =>
  retrying(() => copyFileSync(from, to, constants.COPYFILE_FICLONE));

interface CopyOptions {
  /** Whether to copy this file or folder. */
  filter?: (from: string) => boolean;
  /** Leaves a file that is already there. */
  keepExisting?: boolean;
}

/** Copies a file, a link as it is written, or a folder with all that is in it. Modes and the times of files survive. */
export function copyTree(from: string, to: string, options: CopyOptions = {}): void {
  if (options.filter?.(from) === false) return;
  // A source that is missing from the start is an error.
  lstatSync(from);
  mkdirSync(dirname(to), { recursive: true });
  copyEntry(itself(from), itself(to), options);
}

function copyEntry(from: Path, to: Path, options: CopyOptions): void {
  const [stats, there] = [entryAt(from), entryAt(to)];
  // Links above the two may lead to one folder. To make room for the copy would then remove the original.
  if (!stats || (there && isOneEntry(from, to))) return;
  if (stats.isDirectory()) {
    // What is written through a link would land elsewhere.
    if (there?.isSymbolicLink()) removeFile(to);
    mkdirSync(to, { recursive: true, mode: stats.mode | 0o700 });
    for (const name of namesIn(from)) {
      const inner = below(from, name);
      if (options.filter?.(String(inner)) !== false) copyEntry(inner, below(to, name), options);
    }
    if (!there?.isDirectory()) chmodSync(to, stats.mode);
    return;
  }
  if ((there && options.keepExisting) || !(stats.isFile() || stats.isSymbolicLink())) return;
  removeFile(to);
  try {
    if (stats.isSymbolicLink()) copyLink(from, to);
    else {
      copyFile(from, to);
      utimesSync(to, stats.atime, stats.mtime);
    }
  } catch (thrown) {
    // Another process's draft may go at any moment.
    if (!hasCode(thrown, ABSENT) || entryAt(from)) throw thrown;
  }
}

function isOneEntry(...paths: Path[]): boolean {
  const [one, other] = paths.map((path) => lstatSync(path, { bigint: true, throwIfNoEntry: false }));
  return Boolean(one?.ino) && one?.ino === other?.ino && one?.dev === other?.dev;
}

function copyLink(from: Path, to: Path): void {
  const target = readlinkSync(from, 'buffer');
  // Only from text does Node tell whether Windows needs a link to a folder.
  const asText = (path: Path) => (isUtf8(Buffer.from(path)) ? String(path) : path);
  if (tryLink(asText(target), asText(to))) return;
  if (statSync(from).isDirectory()) symlinkSync(resolve(dirname(String(to)), String(target)), to, 'junction');
  else copyFile(from, to);
}

/** False where no symbolic link can be made, as on Windows without Developer Mode. A junction there leads only to a folder. */
export const tryLink = (target: Path, link: Path): boolean =>
  tolerate(['EPERM'], () => symlinkSync(target, link) ?? true) ?? false;
