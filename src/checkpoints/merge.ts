import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Workspace } from '../workspace/workspace.ts';
import { withScratch } from './disk.ts';
import { firstLine, storeGit } from './git.ts';
import { type Entry, readFiles } from './trees.ts';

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
