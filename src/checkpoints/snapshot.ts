import { rmSync } from 'node:fs';
import { Failure } from '../diagnostics/failure.ts';
import { stateFile } from '../workspace/locations.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { fileFinder, isReadable } from './disk.ts';
import { firstLine, fromZ, storeGit, toZ } from './git.ts';
import { newlyHidden, selfHidden, type Watch } from './hidden.ts';
import { MAX_FILE_BYTES } from './left-out.ts';
import { listProject } from './listing.ts';
import type { Entries } from './trees.ts';

export interface Snapshot {
  tree: string;
  /** Left out for their size. */
  oversized: string[];
  /** Where the ignored, oversized and unreadable files are. A folder ends in a slash, and may hold captured files. */
  uncaptured: string[];
}

/** Captures the project. The caller holds the store's lock, since the store's index remembers what is unchanged. */
export async function takeSnapshot(workspace: Workspace, since?: Entries, watch?: Watch): Promise<Snapshot> {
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

async function attemptSnapshot(workspace: Workspace, since?: Entries, watch?: Watch): Promise<Snapshot> {
  const [listed, indexed] = await Promise.all([listProject(workspace), storeGit(workspace, ['ls-files', '-z'])]);
  const paths = [...listed.paths, ...(watch ? selfHidden(listed, watch) : []), ...(since?.keys() ?? [])];
  const hidden = since && watch ? await newlyHidden(workspace, { ...listed, paths }, since, watch) : [];

  const find = fileFinder(workspace.root);
  const user = process.getuid?.();
  const captured = new Set<string>();
  const [oversized, unreadable]: [string[], string[]] = [[], []];
  for (const path of new Set([...paths, ...hidden])) {
    const stats = find(path);
    if (!stats) continue;
    const surelyReadable = stats.isSymbolicLink() || (stats.uid === user && stats.mode & 0o400);
    if (stats.size > MAX_FILE_BYTES) oversized.push(path);
    else if (surelyReadable || isReadable(`${workspace.root}/${path}`)) captured.add(path);
    else unreadable.push(path);
  }

  const update = (flags: string[], list: string[]) =>
    list.length > 0 && storeGit(workspace, ['update-index', ...flags, '-z', '--stdin'], { input: toZ(list) });
  await update(
    ['--force-remove'],
    fromZ(indexed).filter((path) => !captured.has(path)),
  );
  // In order, each new path goes to the end of the index.
  await update(['--add', '--remove', '--replace'], [...captured].sort());
  return {
    tree: firstLine(await storeGit(workspace, ['write-tree'])),
    oversized: oversized.sort(),
    uncaptured: [...listed.ignored.filter((path) => !captured.has(path)), ...oversized, ...unreadable],
  };
}
