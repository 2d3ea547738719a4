// What a path in a shell line stands for in the project. It may be a folder, or hold wildcards.

import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { cachesIn, filesIn, ifReachable, leftOut, lstatOf } from '../checkpoints/disk.ts';
import { compileGlobs } from '../patterns/globs.ts';
import { resolveEntry, resolveLinks, within } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';

interface Place {
  /** Relative to the project. A folder's ends in a slash. */
  path: string;
  exists: boolean;
  /** Its wildcards match nothing yet, as with the target of `cp *.js gen/`. */
  isPattern: boolean;
}

/** No file has a name this long, and the system refuses to look one up. */
const TOO_LONG = /[^/\\]{256}|.{1024}/s;
const WILDCARD = /[*?[]/;

/** Nothing for a path outside the project. The project itself, or a folder around it, gives all that is at its top. */
export function placesOf({ root }: Workspace, absolute: string): Place[] {
  if (TOO_LONG.test(absolute)) return [];
  const matches = expand(absolute);
  return (matches.length > 0 ? matches : [absolute]).flatMap((match) => {
    // A write goes through a link to a file. `rm` and `mv` take a link to a folder, and leave the folder.
    const real = resolveLinks(match);
    const file = lstatOf(real)?.isDirectory() ? resolveEntry(match) : real;
    const files = within(file, root) === undefined ? [file] : namesIn(root).map((name) => join(root, name));
    return files.flatMap((each) => {
      const [path, stats] = [within(root, each), lstatOf(each)];
      if (!path || (/^\.git(?:\/|$)/.test(path) && each !== file)) return [];
      return {
        path: stats?.isDirectory() ? `${path}/` : path,
        exists: !!stats,
        isPattern: !stats && /[*?]/.test(path),
      };
    });
  });
}

const namesIn = (folder: string): string[] => ifReachable(() => readdirSync(folder)) ?? [];

/** The paths on disk that a shell would put in its place. */
function expand(path: string): string[] {
  if (lstatOf(path)) return [path];
  if (!WILDCARD.test(path)) return [];
  const name = basename(path);
  if (!WILDCARD.test(name))
    return expand(dirname(path))
      .map((folder) => join(folder, name))
      .filter(lstatOf);
  // These are plain characters to a shell, and not to our globs. Any one character will do for them.
  const glob = name.replace(/[{}()\\＊／｛｝]|\[(?![^\]]*\])/g, '?');
  const matches = compileGlobs([`./${glob}`]);
  const fits = (each: string) => each === name || (matches(each) && (name[0] === '.' || each[0] !== '.'));
  return expand(dirname(path)).flatMap((folder) =>
    namesIn(folder)
      .filter(fits)
      .map((each) => join(folder, each)),
  );
}

/** The files in a folder of the project, without those in caches. */
export function filesUnder(workspace: Workspace, folder: string): string[] {
  const isLeftOut = leftOut(workspace);
  const counts = (path: string) => !isLeftOut(path) && cachesIn(path).length === 0;
  return filesIn(workspace.root, [folder], counts).filter(counts);
}
