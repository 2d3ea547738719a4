// Compiling a bundle takes longer than most of SoloBot's work, so V8's bytecode is kept between starts.
// Node does this by itself only from 22.8.
import { createHash, type Hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { cachedDataVersionTag, getHeapCodeStatistics } from 'node:v8';
import { Script } from 'node:vm';

/** A cache file is a checksum, then how many bytes of bytecode its writer had, then V8's data. */
const [SUM_BYTES, SIZE_BYTES] = [20, 4];
/** V8 keeps only the functions that have run. A start that ran this much more adds them to the cache. */
const WORTH_RENEWING = 1.03;
/** Weighing what has run takes a garbage collection, so only some starts do it. */
const SHARE_WEIGHED = 0.25;
const KEPT_FILES = 12;
const [OPENING, CLOSING] = [Buffer.from('(function (require, __filename, __dirname) {'), Buffer.from('\n})')];
/** Stands for V8's version and flags. It refuses a cache that was made with others. */
const TAG = cachedDataVersionTag();

/** Runs a bundle beside this one. No fault of the cache does more than slow it down. */
export function loadBundle(name: string): void {
  const filename = join(__dirname, name);
  const { ino, size, ctimeMs } = statSync(filename);
  const source = readFileSync(filename);
  const ofSource = createHash('sha1').update([ino, size, ctimeMs].join());
  const file = quietly(() => cacheFileOf(filename));
  const cache = file ? quietly(() => readCache(file, ofSource)) : undefined;
  // The build writes these bundles in ASCII, which takes no decoding.
  const wrapped = Buffer.concat([OPENING, source, CLOSING]).toString('latin1');
  const script = new Script(wrapped, { filename, cachedData: cache?.data });
  const cachedSize = cache && !script.cachedDataRejected ? cache.size : 0;
  const isDue = cachedSize === 0 || Math.random() < SHARE_WEIGHED;
  if (file && isDue) process.once('exit', () => quietly(() => renewCache(file, ofSource, script, cachedSize)));
  script.runInThisContext()(require, filename, __dirname);
}

/** What `install` alone makes, and `uninstall` takes away. */
const OF_INSTALLING = ['installed', 'locks'];

/** None until SoloBot has been used, since looking leaves no trace; and none in another user's folder, since it is code. */
function cacheFileOf(bundle: string): string | undefined {
  const state = join(homedir(), '.solobot', 'state');
  const { uid } = statSync(state);
  if (uid !== (process.getuid?.() ?? uid) || readdirSync(state).every((name) => OF_INSTALLING.includes(name)))
    return undefined;
  const key = createHash('sha1').update([bundle, process.version, process.arch, TAG].join('\0'));
  return join(state, 'code-cache', `${basename(bundle, '.cjs')}-${key.digest('hex').slice(0, 16)}`);
}

/** V8 would run the cache of another source of the same length, and can crash on a torn one. */
const checksum = (ofSource: Hash, body: Buffer): Buffer => ofSource.copy().update(body).digest();

function readCache(file: string, ofSource: Hash) {
  const bytes = readFileSync(file);
  const body = bytes.subarray(SUM_BYTES);
  if (!checksum(ofSource, body).equals(bytes.subarray(0, SUM_BYTES))) return undefined;
  return { size: body.readUInt32LE(), data: body.subarray(SIZE_BYTES) };
}

function renewCache(file: string, ofSource: Hash, script: Script, cachedSize: number): void {
  const size = getHeapCodeStatistics().bytecode_and_metadata_size;
  if (size < cachedSize * WORTH_RENEWING || cachedDataVersionTag() !== TAG) return;
  const folder = dirname(file);
  quietly(() => mkdirSync(folder, { mode: 0o700 }));
  const body = Buffer.concat([Buffer.alloc(SIZE_BYTES), script.createCachedData()]);
  body.writeUInt32LE(size);
  writeFileSync(file, Buffer.concat([checksum(ofSource, body), body]), { mode: 0o600 });
  // Each upgrade of the plugin or of Node leaves some behind.
  const newestFirst = readdirSync(folder)
    .map((name) => ({ path: join(folder, name), time: statSync(join(folder, name)).mtimeMs }))
    .sort((a, b) => b.time - a.time);
  for (const { path } of newestFirst.slice(KEPT_FILES)) rmSync(path);
}

function quietly<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
