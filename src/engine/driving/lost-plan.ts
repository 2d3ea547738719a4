import { join } from 'node:path';
import { openStore } from '../../checkpoints/store.ts';
import { warning } from '../../diagnostics/diagnostic.ts';
import type { Finding } from '../../guard/finding.ts';
import type { Loop } from '../../loop/state.ts';
import { setUpPlanMem } from '../../plan/planmem.ts';
import type { Seal } from '../../plan/seal.ts';
import { PROJECT_FILES, projectFile } from '../../workspace/locations.ts';
import { statOf } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { createFile } from '../../workspace/write.ts';

/** `git clean` and `git stash -u` take an uncommitted PlanMem away whole. That is an accident, so it is put back. */
export async function restorePlanMem(workspace: Workspace, loop: Loop, seal: Seal): Promise<Finding[]> {
  if (statOf(projectFile(workspace, 'planmem'))) return [];
  const store = openStore(workspace);
  const paths = (await store.list(loop.tree)).filter((path) => path.startsWith(`${PROJECT_FILES.planmem}/`));
  // The invariants may have been amended since the checkpoint.
  if (seal.files.invariants) createFile(projectFile(workspace, 'invariants'), seal.files.invariants);
  for (const [path, bytes] of await store.read(loop.tree, paths))
    createFile(join(workspace.root, path), bytes.toString());
  setUpPlanMem(workspace, seal.files.goal);
  const details = { file: PROJECT_FILES.planmem, fix: 'Leave .solobot/ out when you clean or stash.' };
  return [{ ...warning('plan-restored', 'The plan was removed, and SoloBot put it back.', details), invariant: null }];
}
