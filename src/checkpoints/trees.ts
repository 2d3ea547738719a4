// Reads, writes and merges the trees in the store.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Workspace } from '../workspace/workspace.ts';
import { withScratch } from './disk.ts';
import { firstLine, fromZ, MAX_DIFF_BYTES, storeGit, toZ } from './git.ts';

export interface Entry {
  mode: string;
  blob: string;
}

/** A tree's files, by path. */
export type Entries = Map<string, Entry>;

/** Git knows this tree without storing it. */
export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

/** All of a tree's files or, if there are `paths`, those at or below them. */
export async function entriesOf(workspace: Workspace, tree: string, paths: string[] = []): Promise<Entries> {
  const entries: Entries = new Map();
  for (const line of fromZ(
    await storeGit(workspace, ['--literal-pathspecs', 'ls-tree', '-rz', tree, '--', ...paths]),
  )) {
    // "100644 blob <40 digits><tab>path"
    entries.set(line.slice(53), { mode: line.slice(0, 6), blob: line.slice(12, 52) });
  }
  return entries;
}

export function pick(entries: Entries, keep: (path: string) => boolean): Entries {
  const kept: Entries = new Map();
  for (const [path, entry] of entries) if (keep(path)) kept.set(path, entry);
  return kept;
}

export const indexInfo = (entries: Entries): string =>
  toZ([...entries].map(([path, { mode, blob }]) => `${mode} ${blob}\t${path}`));

/** Runs `work` on a scratch index of these entries. Of a file and a folder with one name, the later wins. */
function withIndex<T>(workspace: Workspace, entries: Entries, work: (index: string) => Promise<T>): Promise<T> {
  return withScratch(workspace, async (scratch) => {
    const index = join(scratch, 'index');
    await storeGit(workspace, ['update-index', '-z', '--index-info'], { index, input: indexInfo(entries) });
    return work(index);
  });
}

export const writeTree = (workspace: Workspace, entries: Entries): Promise<string> =>
  withIndex(workspace, entries, async (index) => firstLine(await storeGit(workspace, ['write-tree'], { index })));

/** Writes the files into a folder, over whatever is in their way. */
export async function writeFiles(workspace: Workspace, entries: Entries, folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  if (entries.size === 0) return;
  await withIndex(workspace, entries, (index) => storeGit(workspace, ['checkout-index', '-af'], { index, folder }));
}

export async function readFiles(
  workspace: Workspace,
  entries: Entries,
  maxBytes?: number,
): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  if (entries.size === 0) return files;
  const input = [...entries.values()].map(({ blob }) => `${blob}\n`).join('');
  const output = await storeGit(workspace, ['cat-file', '--batch=%(objectsize)'], { input, maxBytes });
  let at = 0;
  for (const path of entries.keys()) {
    const start = output.indexOf('\n', at) + 1;
    const end = start + Number(output.toString('latin1', at, start));
    if (Number.isNaN(end)) throw new Error(`the checkpoint store has lost the contents of ${path}`);
    files.set(path, output.subarray(start, end));
    at = end + 1;
  }
  return files;
}

export interface Versions {
  base: Entry | undefined;
  from: Entry | undefined;
  to: Entry | undefined;
}

/** `base` with the edit that turned `from` into `to`. Where the two clash, `keepBase` says which stays. */
export async function applyEdit(
  workspace: Workspace,
  { base, from, to }: Versions,
  keepBase: boolean,
): Promise<Entry | undefined> {
  if (base?.blob === from?.blob || !base) return to;
  if (!from || !to) return keepBase ? base : to;
  const files = await readFiles(workspace, new Map(Object.entries({ base, from, to })));
  if ([...files.values()].some((bytes) => bytes.includes(0))) return keepBase ? base : to;
  return withScratch(workspace, async (folder) => {
    for (const [name, bytes] of files) writeFileSync(join(folder, name), bytes);
    await storeGit(workspace, ['merge-file', keepBase ? '--ours' : '--theirs', 'base', 'from', 'to'], { folder });
    return { ...to, blob: firstLine(await storeGit(workspace, ['hash-object', '-w', 'base'], { folder })) };
  });
}

/** The size of each blob. With `readBlobs`, it lets a caller that has a list of changes read them and list no tree. */
export async function blobSizes(workspace: Workspace, blobs: string[]): Promise<Map<string, number>> {
  if (blobs.length === 0) return new Map();
  const input = blobs.map((blob) => `${blob}\n`).join('');
  const sizes = (await storeGit(workspace, ['cat-file', '--batch-check=%(objectsize)'], { input }))
    .toString()
    .split('\n');
  return new Map(
    blobs.map((blob, at) => {
      if (!/^\d+$/.test(sizes[at] ?? '')) throw new Error(`the checkpoint store has lost the contents ${blob}`);
      return [blob, Number(sizes[at])];
    }),
  );
}

/** Gives each blob with its contents, in the order of `sizes`, and holds only a bounded part of them in memory. */
export async function* readBlobs(workspace: Workspace, sizes: Map<string, number>): AsyncGenerator<[string, Buffer]> {
  let batch: Entries = new Map();
  let bytes = 0;
  for (const [blob, size] of sizes) {
    if (bytes + size > MAX_DIFF_BYTES) {
      yield* await readFiles(workspace, batch);
      [batch, bytes] = [new Map(), 0];
    }
    batch.set(blob, { mode: '100644', blob });
    bytes += size;
  }
  yield* await readFiles(workspace, batch);
}
