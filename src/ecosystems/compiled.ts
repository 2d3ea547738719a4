// Relates what a JavaScript build writes to the source that it was made from.

import { baseName } from './data.ts';
import { addTo } from './test-code.ts';

const SCRIPT = /(\.d)?\.[cm]?[jt]sx?$/;
const partsOf = (path: string) => path.replace(SCRIPT, '').split('/');

export const isScript = (path: string): boolean => SCRIPT.test(path);

const BUILDS = /^(tsc|tsgo|tsup|tsdown|babel|swc|esbuild|rollup|rolldown|webpack|unbuild|build|compile)\b/;

export const isBuild = (words: string[]): boolean =>
  words.some((word) => BUILDS.test(baseName(word))) && !words.includes('--noEmit');

function sharedStart(one: string[], other: string[]): number {
  const differs = one.findIndex((part, at) => part !== other[at]);
  return differs < 0 ? one.length : differs;
}

/** A build keeps a file's name and the folders nearest to it: `app/dist/a/b.js` comes from `app/src/a/b.ts`. */
export function sourceFinder(sources: Iterable<string>): (built: string) => string | undefined {
  const byName = new Map<string, string[]>();
  for (const path of sources) if (isScript(path)) addTo(byName, baseName(path).replace(SCRIPT, ''), path);
  return (built) => {
    if (!isScript(built)) return undefined;
    const parts = partsOf(built);
    const ranked = (byName.get(parts.at(-1) ?? '') ?? []).map((path) => {
      const own = partsOf(path);
      const [start, end] = [sharedStart(own, parts), sharedStart(own.toReversed(), parts.toReversed())];
      return { path, start, end, length: own.length };
    });
    return ranked.sort((a, b) => b.start - a.start || b.end - a.end || a.length - b.length)[0]?.path;
  };
}
