// Finds the files that a new ignore rule would hide from the checks, so that a snapshot captures them all the same.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type { Workspace } from '../workspace/workspace.ts';
import { blobId, cachesIn, filesIn, ifReachable, leftOut, withScratch } from './disk.ts';
import { fromZ, storeGit, toZ } from './git.ts';
import type { Listing } from './listing.ts';
import { type Entries, readFiles } from './trees.ts';

/** Tells which paths the checks look at. */
export type Watch = (path: string) => boolean;
type IgnoreFiles = Map<string, Buffer>;

export const isIgnoreFile = (path: string): boolean => path === '.gitignore' || path.endsWith('/.gitignore');

/** The `.gitignore` files that ignore themselves. One in a folder with no project file is left alone: a tool made it. */
export function selfHidden({ paths, ignored }: Listing, watch: Watch): string[] {
  return ignored.filter((path) => {
    if (!isIgnoreFile(path) || cachesIn(path).length > 0) return false;
    const folder = path.slice(0, -posix.basename(path).length);
    return watch(path) || paths.some((other) => other.startsWith(folder));
  });
}

/** The watched files that the project's ignore files hide now, and did not hide as they were `earlier`. */
export async function newlyHidden(workspace: Workspace, listing: Listing, earlier: Entries, watch: Watch) {
  const now: IgnoreFiles = new Map();
  for (const path of listing.paths.filter(isIgnoreFile)) {
    const bytes = ifReachable(() => readFileSync(join(workspace.root, path)));
    if (bytes) now.set(path, bytes);
  }
  if (now.size === earlier.size && [...now].every(([path, bytes]) => earlier.get(path)?.blob === blobId(bytes))) {
    return [];
  }

  const before = await readFiles(workspace, earlier);
  const isLeftOut = leftOut(workspace);
  const matters = (path: string) => cachesIn(path).length === 0 && !isLeftOut(path);
  // Folders that were always ignored go first, so that nothing walks them.
  const always = await ignoredBy(workspace, before, listing.ignored);
  const fresh = listing.ignored.filter((entry) => !always.has(entry));
  const watched = filesIn(workspace.root, fresh, matters).filter((path) => matters(path) && watch(path));
  const [was, is] = await Promise.all([ignoredBy(workspace, before, watched), ignoredBy(workspace, now, watched)]);
  return watched.filter((path) => is.has(path) && !was.has(path));
}

/** Which of the paths these ignore files, and no other rule, would ignore. */
async function ignoredBy(workspace: Workspace, files: IgnoreFiles, paths: string[]): Promise<Set<string>> {
  if (files.size === 0 || paths.length === 0) return new Set();
  return withScratch(workspace, async (folder) => {
    for (const [path, bytes] of files) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), bytes);
    }
    // Git takes "a/" to match "a/*", so a folder is asked about by its bare name, and has to exist.
    for (const path of paths) if (path.endsWith('/')) mkdirSync(join(folder, path), { recursive: true });
    // "./" keeps a leading colon from reading as pathspec magic.
    const asked = (path: string) => `./${path.replace(/\/$/, '')}`;
    const options = { folder, input: toZ(paths.map(asked)), allow: [1] };
    const ignored = new Set(fromZ(await storeGit(workspace, ['check-ignore', '--no-index', '-z', '--stdin'], options)));
    return new Set(paths.filter((path) => ignored.has(asked(path))));
  });
}
