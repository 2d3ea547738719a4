import { rmSync, type Stats } from 'node:fs';
import { Failure } from '../diagnostics/diagnostic.ts';
import { stateFile } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { fileFinder, isReadable, MAX_FILE_BYTES } from './disk.ts';
import { firstLine, fromZ, storeGit, toZ } from './git.ts';
import { newlyHidden, selfHidden, type Watch } from './hidden.ts';
import { listProject } from './listing.ts';
import { hasModes, noteModes } from './modes.ts';
import { spellAll } from './spelling.ts';
import type { Entries } from './trees.ts';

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
