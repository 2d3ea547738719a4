// Captures the project as a tree in the store. With no change this starts three git processes, and with edits five.

import type { Stats } from 'node:fs';
import { Failure } from '../diagnostics/diagnostic.ts';
import { removeFile } from '../workspace/files.ts';
import { writeLog } from '../workspace/log.ts';
import { stateFile } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { fileFinder, isReadable, MAX_FILE_BYTES, sortedUnique } from './disk.ts';
import { firstLine, fromZ, storeGit, toZ } from './git.ts';
import { newlyHidden, selfHidden, type Watch } from './hidden.ts';
import { listProject } from './listing.ts';
import { hasModes, noteModes } from './modes.ts';
import { compareLists, includesSorted, readLastSnapshot, saveLastSnapshot, type TreePaths } from './path-lists.ts';
import { mayHoldObject } from './repository.ts';
import { spellAll } from './spelling.ts';

export interface Snapshot {
  tree: string;
  /** Left out for their size. */
  oversized: string[];
  /** Where the ignored, oversized and unreadable files are. A folder ends in a slash, and may hold captured files. */
  uncaptured: string[];
}

/** Gives the earlier tree whose files stay captured, if there is one. It is called while git lists the project. */
type Earlier = () => Promise<TreePaths | undefined>;

/**
 * Captures the project. The caller holds the store's lock, since the store's index remembers what is unchanged.
 * `previous` is the tree of the snapshot before this one, if that is known.
 */
export async function takeSnapshot(
  workspace: Workspace,
  earlier: Earlier,
  watch?: Watch,
): Promise<Snapshot & { previous?: string }> {
  const index = stateFile(workspace, 'checkpoints', 'index');
  // Left by a process that was killed.
  removeFile(`${index}.lock`);
  try {
    return await attemptSnapshot(workspace, earlier, watch);
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    // A file changed while git read it, or the index is damaged.
    writeLog(workspace, `took a snapshot again from the start: ${thrown.message}`);
    removeFile(index);
    return attemptSnapshot(workspace, earlier, watch);
  }
}

async function attemptSnapshot(workspace: Workspace, earlier: Earlier, watch?: Watch) {
  // Git tells which files were touched far faster than Node. It takes longest, so it starts first.
  const [touched, { wanted, ignored }, last] = await Promise.all([
    touchedFiles(workspace),
    wantedFiles(workspace, earlier, watch),
    indexedFiles(workspace),
  ]);
  const { added, removed } = compareLists(last.paths, wanted);
  const unwanted = new Set(removed);
  // An older store has no modes.json, so every file is looked at once.
  const suspects =
    touched && hasModes(workspace) ? added.concat(touched.filter((path) => !unwanted.has(path))) : wanted;
  const { capturable, oversized, unreadable, gone } = classify(workspace, suspects);

  const skipped = new Set([...gone, ...oversized, ...unreadable]);
  const paths = skipped.size > 0 ? wanted.filter((path) => !skipped.has(path)) : wanted;
  noteModes(workspace, capturable, paths);

  const isNew = new Set(added);
  const dropped = removed.concat([...skipped].filter((path) => !isNew.has(path)));
  let tree = last.tree;
  if (!tree || dropped.length + capturable.size > 0 || !mayHoldObject(workspace, tree)) {
    tree = await updateIndex(workspace, dropped, [...capturable.keys()]);
    saveLastSnapshot(workspace, { tree, paths });
  }
  return {
    tree,
    previous: last.tree,
    oversized: oversized.sort(),
    uncaptured: [...ignored.filter((path) => !includesSorted(paths, path)), ...oversized, ...unreadable],
  };
}

/** The paths to capture, sorted, and what git ignores. Some of the paths may no longer exist. */
async function wantedFiles(workspace: Workspace, earlier: Earlier, watch?: Watch) {
  const [listed, since] = await Promise.all([listProject(workspace), earlier()]);
  const { ignored } = listed;
  const noLongerListed = since ? compareLists(since.paths, listed.paths).removed : [];
  const paths = listed.paths.concat(watch ? selfHidden(listed, watch) : [], noLongerListed);
  const hidden = since && watch ? await newlyHidden(workspace, { paths, ignored }, since.ignoreFiles, watch) : [];
  const spelled = spellAll(workspace.root, paths.concat(hidden));
  const isAsListed = spelled.length === listed.paths.length && spelled.every((path, at) => path === listed.paths[at]);
  return { wanted: isAsListed ? spelled : sortedUnique(spelled), ignored };
}

async function indexedFiles(workspace: Workspace): Promise<{ paths: string[]; tree?: string }> {
  return readLastSnapshot(workspace) ?? { paths: fromZ(await storeGit(workspace, ['ls-files', '-z'])) };
}

/**
 * The indexed files whose size, times or mode have changed. Undefined if git could not reach one, of which it only
 * warns. `ls-files -m` would not do: it passes over a file whose permissions alone have changed.
 */
async function touchedFiles(workspace: Workspace): Promise<string[] | undefined> {
  try {
    return fromZ(await storeGit(workspace, ['diff-files', '--name-only', '-z'], { strict: true }));
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    writeLog(workspace, `looked at every file for a snapshot: ${thrown.message}`);
    return undefined;
  }
}

/** Gives the tree of the updated index. */
async function updateIndex(workspace: Workspace, dropped: string[], changed: string[]): Promise<string> {
  const update = (flags: string[], paths: string[]) =>
    paths.length > 0 && storeGit(workspace, ['update-index', ...flags, '-z', '--stdin'], { input: toZ(paths) });
  await update(['--force-remove'], dropped);
  // In order, each new path goes to the end of the index.
  await update(['--add', '--remove', '--replace'], changed.sort());
  return firstLine(await storeGit(workspace, ['write-tree']));
}

/** Sorts paths by whether the file can be captured, and if not, why. */
function classify({ root }: Workspace, paths: string[]) {
  const find = fileFinder(root);
  const user = process.getuid?.();
  const capturable = new Map<string, Stats>();
  const [oversized, unreadable, gone]: [string[], string[], string[]] = [[], [], []];
  for (const path of paths) {
    const stats = find(path);
    const surelyReadable = stats && (stats.isSymbolicLink() || (stats.uid === user && stats.mode & 0o400));
    if (!stats) gone.push(path);
    else if (stats.size > MAX_FILE_BYTES) oversized.push(path);
    else if (surelyReadable || isReadable(`${root}/${path}`)) capturable.set(path, stats);
    else unreadable.push(path);
  }
  return { capturable, oversized, unreadable, gone };
}
