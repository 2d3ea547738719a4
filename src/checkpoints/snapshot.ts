import { mkdirSync, readFileSync, rmSync, type Stats, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { Failure } from '../diagnostics/diagnostic.ts';
import { stateFile } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import {
  blobId,
  cachesIn,
  fileFinder,
  filesIn,
  ifReachable,
  isReadable,
  leftOut,
  MAX_FILE_BYTES,
  withScratch,
} from './disk.ts';
import { firstLine, fromZ, storeGit, toZ } from './git.ts';
import { type Listing, listProject } from './listing.ts';
import { hasModes, noteModes } from './modes.ts';
import { spellAll } from './spelling.ts';
import { type Entries, pick, readFiles } from './trees.ts';

export type Watch = (path: string) => boolean;
type IgnoreFiles = Map<string, Buffer>;

const isIgnoreFile = (path: string): boolean => path === '.gitignore' || path.endsWith('/.gitignore');

/** The ignore files that hide themselves among the project's files. One in a folder of its own is a tool's. */
function selfHidden({ paths, ignored }: Listing, watch: Watch): string[] {
  return ignored.filter((path) => {
    if (!isIgnoreFile(path) || cachesIn(path).length > 0) return false;
    const folder = path.slice(0, -posix.basename(path).length);
    return watch(path) || paths.some((other) => other.startsWith(folder));
  });
}

/** The watched files that the project's ignore files hide now, and did not hide as they were in `since`. */
async function newlyHidden(workspace: Workspace, listing: Listing, since: Entries, watch: Watch) {
  const now: IgnoreFiles = new Map();
  for (const path of listing.paths.filter(isIgnoreFile)) {
    const bytes = ifReachable(() => readFileSync(join(workspace.root, path)));
    if (bytes) now.set(path, bytes);
  }
  const earlier = pick(since, isIgnoreFile);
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

export interface Snapshot {
  tree: string;
  /** Left out for their size. */
  oversized: string[];
  /** Where the ignored, oversized and unreadable files are. A folder ends in a slash, and may hold captured files. */
  uncaptured: string[];
}

/** Gives the files that stay captured, if any. It is asked while the project is being listed. */
type Earlier = () => Promise<Entries | undefined>;

/** Captures the project. The caller holds the store's lock, since the store's index remembers what is unchanged. */
export async function takeSnapshot(workspace: Workspace, since: Earlier, watch?: Watch): Promise<Snapshot> {
  const index = stateFile(workspace, 'checkpoints', 'index');
  // Left by a process that was killed.
  rmSync(`${index}.lock`, { force: true });
  try {
    return await attemptSnapshot(workspace, since, watch);
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    // A file changed while git read it, or the index is damaged.
    rmSync(index, { force: true });
    return attemptSnapshot(workspace, since, watch);
  }
}

async function attemptSnapshot(workspace: Workspace, earlier: Earlier, watch?: Watch): Promise<Snapshot> {
  const [since, listed, { indexed, isUntouched }] = await Promise.all([
    earlier(),
    listProject(workspace),
    readIndex(workspace),
  ]);
  const paths = listed.paths.concat(watch ? selfHidden(listed, watch) : [], since ? [...since.keys()] : []);
  const hidden = since && watch ? await newlyHidden(workspace, { ...listed, paths }, since, watch) : [];

  const wanted = new Set(spellAll(workspace.root, paths.concat(hidden)));
  // A store from before modes were kept has yet to see those of its untouched files.
  const knowsModes = hasModes(workspace);
  const { fit, oversized, unreadable, gone } = sortOut(
    workspace,
    [...wanted].filter((path) => !knowsModes || !isUntouched(path)),
  );
  for (const path of [...gone, ...oversized, ...unreadable]) wanted.delete(path);
  noteModes(workspace, fit, wanted);

  const update = (flags: string[], list: string[]) =>
    list.length > 0 && storeGit(workspace, ['update-index', ...flags, '-z', '--stdin'], { input: toZ(list) });
  await update(
    ['--force-remove'],
    indexed.filter((path) => !wanted.has(path)),
  );
  // In order, each new path goes to the end of the index.
  await update(['--add', '--remove', '--replace'], [...fit.keys()].sort());
  return {
    tree: firstLine(await storeGit(workspace, ['write-tree'])),
    oversized: oversized.sort(),
    uncaptured: [...listed.ignored.filter((path) => !wanted.has(path)), ...oversized, ...unreadable],
  };
}

/** What the last snapshot captured, and which of those files are as they were. Git tells that far quicker than Node. */
async function readIndex(workspace: Workspace) {
  const [indexed, touched] = await Promise.all([
    storeGit(workspace, ['ls-files', '-z']).then(fromZ),
    // Of a file that it cannot reach, git only warns. Then every file gets a look.
    storeGit(workspace, ['diff-files', '--name-only', '-z'], { strict: true }).then(fromZ, () => undefined),
  ]);
  const untouched = new Set(touched ? indexed : []);
  for (const path of touched ?? []) untouched.delete(path);
  return { indexed, isUntouched: (path: string) => untouched.has(path) };
}

function sortOut({ root }: Workspace, paths: string[]) {
  const find = fileFinder(root);
  const user = process.getuid?.();
  const fit = new Map<string, Stats>();
  const [oversized, unreadable, gone]: [string[], string[], string[]] = [[], [], []];
  for (const path of paths) {
    const stats = find(path);
    const surelyReadable = stats && (stats.isSymbolicLink() || (stats.uid === user && stats.mode & 0o400));
    if (!stats) gone.push(path);
    else if (stats.size > MAX_FILE_BYTES) oversized.push(path);
    else if (surelyReadable || isReadable(`${root}/${path}`)) fit.set(path, stats);
    else unreadable.push(path);
  }
  return { fit, oversized, unreadable, gone };
}
