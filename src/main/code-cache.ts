// Compiling a bundle takes longer than most of SoloBot's work, so V8's bytecode is kept between starts.
// Node does this by itself only from 22.8.
import { createHash, type Hash } from 'node:crypto';
// biome-ignore lint/style/noRestrictedImports: every start parses this file, and a cache file may stay.
import { mkdirSync, readdirSync, readFileSync, statSync, unlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { cachedDataVersionTag, getHeapCodeStatistics } from 'node:v8';
import { Script } from 'node:vm';

/** A cache file is a checksum, then how many bytes of bytecode its writer had, then V8's data. */
const [SUM_BYTES, SIZE_BYTES] = [20, 4];
/** V8 keeps only the functions that have run. A start that ran this much more adds them to the cache. */
const WORTH_RENEWING = 1.03;
/** Measuring what has run takes a garbage collection, so only some starts do it. */
const SHARE_MEASURED = 0.25;
const KEPT_FILES = 12;
/** The state that `install` alone makes, and `uninstall` takes away. */
const MADE_BY_INSTALL = ['installed', 'locks'];
const [OPENING, CLOSING] = [Buffer.from('(function (require, __filename, __dirname) {'), Buffer.from('\n})')];
/** Identifies V8's version and flags. V8 refuses a cache that was made with others. */
const TAG = cachedDataVersionTag();

/** Runs a bundle beside this one. A missing or damaged cache only slows it down. */
export function loadBundle(name: string): void {
  const filename = join(__dirname, name);
  const { ino, size, ctimeMs } = statSync(filename);
  const source = readFileSync(filename);
  const sourceHash = createHash('sha1').update([ino, size, ctimeMs].join());
  const file = unlessFileError(() => cacheFileOf(filename));
  const cache = file ? unlessFileError(() => readCache(file, sourceHash)) : undefined;
  // The build writes these bundles in ASCII, which takes no decoding.
  const wrapped = Buffer.concat([OPENING, source, CLOSING]).toString('latin1');
  const script = new Script(wrapped, { filename, cachedData: cache?.data });
  const cachedSize = cache && !script.cachedDataRejected ? cache.size : 0;
  const isDue = cachedSize === 0 || Math.random() < SHARE_MEASURED;
  if (file && isDue)
    process.once('exit', () => unlessFileError(() => renewCache(file, sourceHash, script, cachedSize)));
  script.runInThisContext()(require, filename, __dirname);
}

/**
 * Undefined until SoloBot has stored something, so that read-only commands leave no files behind.
 * Undefined in another user's folder too, since the cache is code.
 */
function cacheFileOf(bundle: string): string | undefined {
  const state = join(homedir(), '.solobot', 'state');
  const { uid } = statSync(state);
  if (uid !== (process.getuid?.() ?? uid) || readdirSync(state).every((name) => MADE_BY_INSTALL.includes(name)))
    return undefined;
  const key = createHash('sha1').update([bundle, process.version, process.arch, TAG].join('\0'));
  return join(state, 'code-cache', `${basename(bundle, '.cjs')}-${key.digest('hex').slice(0, 16)}`);
}

/** V8 would run the cache of another source of the same length, and can crash on a torn one. */
const checksum = (sourceHash: Hash, body: Buffer): Buffer => sourceHash.copy().update(body).digest();

function readCache(file: string, sourceHash: Hash) {
  const bytes = readFileSync(file);
  const body = bytes.subarray(SUM_BYTES);
  if (!checksum(sourceHash, body).equals(bytes.subarray(0, SUM_BYTES))) return undefined;
  return { size: body.readUInt32LE(), data: body.subarray(SIZE_BYTES) };
}

function renewCache(file: string, sourceHash: Hash, script: Script, cachedSize: number): void {
  const size = getHeapCodeStatistics().bytecode_and_metadata_size;
  if (size < cachedSize * WORTH_RENEWING || cachedDataVersionTag() !== TAG) return;
  const folder = dirname(file);
  unlessFileError(() => mkdirSync(folder, { mode: 0o700 }));
  const body = Buffer.concat([Buffer.alloc(SIZE_BYTES), script.createCachedData()]);
  body.writeUInt32LE(size);
  writeFileSync(file, Buffer.concat([checksum(sourceHash, body), body]), { mode: 0o600 });
  // Each upgrade of the plugin or of Node leaves some behind.
  const newestFirst = readdirSync(folder)
    .map((name) => ({ path: join(folder, name), time: statSync(join(folder, name)).mtimeMs }))
    .sort((a, b) => b.time - a.time);
  for (const { path } of newestFirst.slice(KEPT_FILES)) unlinkSync(path);
}

/** The cache only saves time, so a file that is missing or cannot be written is passed over. A bug is still thrown. */
function unlessFileError<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch (thrown) {
    if ((thrown as NodeJS.ErrnoException).code) return undefined;
    throw thrown;
  }
}
