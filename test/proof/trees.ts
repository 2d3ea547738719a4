import { rmSync } from 'node:fs';
import { openStore } from '../../src/checkpoints/store.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';

/** The workspace, with its trees before and after these files are written. A null deletes one. */
export async function treesAround(box, work) {
  const workspace = openWorkspace(box.system);
  const store = openStore(workspace);
  const before = (await store.snapshot()).tree;
  for (const [path, content] of Object.entries(work)) {
    if (content === null) rmSync(box.path(path));
    else box.write({ [path]: content });
  }
  return [workspace, before, (await store.snapshot({ since: before })).tree];
}
