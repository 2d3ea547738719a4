// Private copies of the ignored files that git cannot bring back, such as `.env` or a local database.

import { chmodSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { cachesIn, filesIn, isReadable, leftOut, lstatOf } from '../checkpoints/disk.ts';
import { copyFile, removeFile } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { isDiscarded, lostSecret } from './discarded.ts';
import { isOwnFile } from './finding.ts';

const SECRET_FILES = [
  /(^|\/)\.(solobot|soloncode|hcode)\/(settings\.json|config\.yml|channels\/.*)$/i,
  /(^|\/)(\.env\.[^/]*|\.(envrc|npmrc|netrc|pypirc|pgpass|htpasswd|git-credentials)|\.?mcp\.json)$/i,
  /(^|\/)(id_(rsa|dsa|ecdsa|ed25519)|credentials(\.json)?|secrets?\.(json|ya?ml|toml)|\.dev\.vars)$/i,
  /\.(env|pem|key|p12|pfx|jks|keystore|tfstate)$/i,
];

/** By its name, a file that is made to hold secrets. */
export const isSecretFile = (path: string): boolean => SECRET_FILES.some((name) => name.test(path));

/** A file as it was when it was last known to be the user's. A path that ends in a slash is a folder too full to list. */
export interface IgnoredFile {
  path: string;
  size: number;
  mode: number;
  modified: number;
  /** There is a copy. */
  kept: boolean;
}

const MIB = 1024 * 1024;
const KEPT_LIMITS = { fileMib: 10, totalMib: 100, files: 1000 };
/** In one ignored folder. Past these it is watched as a whole, since each file costs a `stat` in every iteration. */
const MAX_LISTED = { files: 500, folders: 200 };

/** Only tested on folders that are ignored or lie in one, so a `lib/` of source files is not among them. */
const OUTPUT_FOLDER =
  /^[._]?(dist|build|builds|out|output|target|bin|obj|lib|es|esm|cjs|gen|generated|debug|release|deps|vendor|pods|deriveddata|venv|site|public|coverage|htmlcov|nyc_output|test-results|playwright-report|storybook-static|te?mp|logs?|idea|vs|yarn|angular|astro|docusaurus|vite|dart_tool|husky|cmake-build-.*|bazel-.*|.*\.egg-info|.*cache)$/i;
const OUTPUT_FILE =
  /\.(log|pid|lock|tmp|swp|o|obj|a|so|dylib|dll|exe|class|jar|py[co]|map|d\.[cm]?ts|min\.(js|css)|tsbuildinfo|tgz|out|lcov|prof)$|[.-](journal|shm|\w*cache|coverage)$|~$|[.-](?=[\w-]*\d)[\w-]{6,20}\.(m?js|css|wasm)$/i;
/** People keep a database among the output of such a folder. */
const SCRATCH_FOLDER = /(^|\/)\.?(te?mp|out|output|public|logs?)\/$/i;
/** Tools put these in the folders that they fill, whatever those are called. */
const OUTPUT_MARKS = ['CACHEDIR.TAG', 'pyvenv.cfg', 'CMakeCache.txt'];

const isDatabase = (path: string) => /\.(db|sqlite3?|duckdb)(-wal)?$/i.test(path);
/** SQLite removes this file whenever it has moved the rows into the database. */
const isWriteAheadLog = (path: string) => path.endsWith('-wal');

/** Build output, logs and the like, in a path that git does not track. */
export const isOutput = (path: string): boolean =>
  OUTPUT_FILE.test(path) || cachesIn(path).length > 0 || /(^|\/)(dist|build|target|coverage)\//.test(path);

/** The user's files among those that a snapshot did not capture. Secrets and databases come first, and then the smallest. */
export function listIgnored(workspace: Workspace, uncaptured: string[]): IgnoredFile[] {
  const { root } = workspace;
  const isLeftOut = leftOut(workspace);
  const isUsers = (path: string) => !isLeftOut(path) && !isOwnFile(path) && cachesIn(path).length === 0;
  const isOutputFolder = (folder: string) =>
    OUTPUT_FOLDER.test(posix.basename(folder)) || OUTPUT_MARKS.some((mark) => existsSync(join(root, folder, mark)));
  const isPrecious = (path: string) => isSecretFile(path) || isDatabase(path);

  const paths = uncaptured.filter(isUsers).flatMap((entry) => {
    let folders = 0;
    const enter = (folder: string) => isUsers(folder) && !isOutputFolder(folder) && ++folders <= MAX_LISTED.folders;
    const found = filesIn(root, [entry], enter).filter((path) => isUsers(path) && !OUTPUT_FILE.test(path));
    if (SCRATCH_FOLDER.test(entry)) return filesIn(root, [entry], (folder) => folder === entry).filter(isPrecious);
    const isFull = found.length > MAX_LISTED.files || folders > MAX_LISTED.folders;
    return isFull ? [entry, ...found.filter(isPrecious).slice(0, MAX_LISTED.files)] : found;
  });
  return [...new Set(paths)]
    .flatMap((path) => {
      const stats = lstatOf(join(root, path));
      const isCompiled = /\.[cm]?js$/.test(path) && existsSync(join(root, path.replace(/js$/, 'ts')));
      if (!stats || isCompiled || !(stats.isFile() || path.endsWith('/'))) return [];
      return { path, size: stats.size, mode: stats.mode & 0o777, modified: stats.mtimeMs, kept: false };
    })
    .sort((a, b) => Number(isPrecious(b.path)) - Number(isPrecious(a.path)) || a.size - b.size);
}

/** Copies a file into a folder that only the user can enter. */
export function copyInto(folder: string, root: string, path: string): void {
  mkdirSync(dirname(join(folder, path)), { recursive: true, mode: 0o700 });
  removeFile(join(folder, path));
  copyFile(join(root, path), join(folder, path));
}

/** Copies as many of the files as the limits allow, beside those in `known`. */
export function keepCopies({ root }: Workspace, folder: string, files: IgnoredFile[], known: IgnoredFile[]) {
  const copies = known.filter(({ kept }) => kept);
  let [bytes, number] = [copies.reduce((sum, { size }) => sum + size, 0), copies.length];
  return files.map((file): IgnoredFile => {
    const { path, size } = file;
    const fits = size <= KEPT_LIMITS.fileMib * MIB && bytes + size <= KEPT_LIMITS.totalMib * MIB;
    if (!fits || number >= KEPT_LIMITS.files || path.endsWith('/') || !isReadable(join(root, path))) return file;
    [bytes, number] = [bytes + size, number + 1];
    copyInto(folder, root, path);
    return { ...file, kept: true };
  });
}

export type IgnoredStatus = 'same' | 'changed' | 'removed' | 'emptied' | 'overwritten';

export const isLoss = (status: IgnoredStatus): boolean => status !== 'same' && status !== 'changed';

/** What has become of a file. A database that tests write to, or a `.env` with one more line, has only changed. */
export async function ignoredStatusOf({ root }: Workspace, folder: string, file: IgnoredFile): Promise<IgnoredStatus> {
  const { path, size, modified, kept } = file;
  const stats = lstatOf(join(root, path));
  if (isWriteAheadLog(path)) return 'same';
  if (!stats) return 'removed';
  if (stats.size === size && stats.mtimeMs === modified) return 'same';
  if (path.endsWith('/')) return filesIn(root, [path], () => true).length > 0 ? 'same' : 'emptied';
  if (stats.size === 0 && size > 0) return 'emptied';
  if (isDatabase(path) && stats.size < size / 2) return 'overwritten';
  if (!kept || !stats.isFile() || stats.size > KEPT_LIMITS.fileMib * MIB || !isReadable(join(root, path)))
    return 'changed';
  const [users, now] = [readFileSync(join(folder, path)), readFileSync(join(root, path))];
  if (users.equals(now)) return 'same';
  if (isSecretFile(path) && lostSecret(users, now)) return 'overwritten';
  return (await isDiscarded({ committed: undefined, users, now })) ? 'overwritten' : 'changed';
}

/** With the files that must go back with them: a database is only whole with the log of the same moment. */
export const withCompanions = (paths: string[]): string[] =>
  paths.flatMap((path) => (isDatabase(path) ? [path, `${path}-wal`, `${path}-shm`] : path));

/** Puts a copy back with its mode or, where there is none, removes the file. */
export function putBack({ root }: Workspace, folder: string, path: string): void {
  const [copy, file] = [lstatOf(join(folder, path)), join(root, path)];
  removeFile(file);
  if (!copy) return;
  mkdirSync(dirname(file), { recursive: true });
  copyFile(join(folder, path), file);
  chmodSync(file, copy.mode);
}
