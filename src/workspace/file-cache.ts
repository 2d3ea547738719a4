import { statOf } from './read.ts';

/** File times are coarse, so a file this fresh could change again and look the same. */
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
