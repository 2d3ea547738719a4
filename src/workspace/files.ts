// Removes, renames and copies. On Windows, Node's `rmSync` (23 to 24.13.0) and `cpSync` (from 22.6) do nothing or crash
// where a path is not ASCII: nodejs/node#61067, #61878. The calls that are used here go through libuv, and work.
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
import { dirname, join, resolve, sep } from 'node:path';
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
  for (const step of removals(path)) step();
}

/** As `removeTree`, for a large folder: signals and timers are served meanwhile. */
export async function removeLargeTree(path: string): Promise<void> {
  let count = 0;
  for (const step of removals(path)) {
    step();
    if (++count % 200 === 0) await nextTurn();
  }
}

const entryAt = (path: PathLike) => tolerate(ABSENT, () => lstatSync(path, { throwIfNoEntry: false }));

/** Names are read as bytes, since they need not be UTF-8. */
function* removals(path: string | Buffer): Generator<() => void> {
  const stats = entryAt(path);
  if (stats?.isDirectory()) {
    for (const name of tolerate(ABSENT, () => retrying(() => readdirSync(path, 'buffer'))) ?? []) {
      yield* removals(Buffer.concat([Buffer.from(path), Buffer.from(sep), name]));
    }
    // Windows keeps the name of a deleted file until its last reader has closed it.
    yield () => tolerate(ABSENT, () => retrying(() => rmdirSync(path), [...IN_USE, 'ENOTEMPTY']));
  } else if (stats) yield () => removeFile(path);
}

export const copyFile = (from: string, to: string): void =>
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
  const [stats, there] = [lstatSync(from), entryAt(to)];
  if (stats.isDirectory()) {
    // What is written through a link would land elsewhere.
    if (there?.isSymbolicLink()) removeFile(to);
    mkdirSync(to, { recursive: true });
    for (const name of readdirSync(from)) copyTree(join(from, name), join(to, name), options);
    if (!there?.isDirectory()) chmodSync(to, stats.mode);
    return;
  }
  if ((there && options.keepExisting) || !(stats.isFile() || stats.isSymbolicLink())) return;
  mkdirSync(dirname(to), { recursive: true });
  removeFile(to);
  if (!stats.isSymbolicLink()) {
    copyFile(from, to);
    utimesSync(to, stats.atime, stats.mtime);
  } else if (!tryLink(readlinkSync(from), to)) {
    if (statSync(from).isDirectory()) symlinkSync(resolve(dirname(to), readlinkSync(from)), to, 'junction');
    else copyFile(from, to);
  }
}

/** False where no symbolic link can be made, as on Windows without Developer Mode. A junction there leads only to a folder. */
export const tryLink = (target: string, link: string): boolean =>
  tolerate(['EPERM'], () => symlinkSync(target, link) ?? true) ?? false;
