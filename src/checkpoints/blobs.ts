import type { Workspace } from '../workspace/workspace.ts';
import { MAX_DIFF_BYTES } from './diff-limit.ts';
import { storeGit } from './git.ts';
import { type Entries, readFiles } from './trees.ts';

// Contents by id, for a caller that has a list of changes and so need not list either tree.

/** The bytes in each blob. */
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
