import { join } from 'node:path';
import { storeGit, userGit } from '../../checkpoints/git.ts';
import { openStore } from '../../checkpoints/store.ts';
import { warning } from '../../diagnostics/diagnostic.ts';
import { attempt } from '../../diagnostics/failure.ts';
import type { Finding } from '../../guard/finding.ts';
import type { Loop } from '../../loop/state.ts';
import { type PlanFiles, planFile, readPlanFiles } from '../../plan/plan.ts';
import { setUpPlanMem } from '../../plan/planmem.ts';
import type { Seal } from '../../plan/seal.ts';
import { PROJECT_FILES, projectFile } from '../../workspace/locations.ts';
import { normalizeText, readText, statOf } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { createFile, editText } from '../../workspace/write.ts';

// An agent that discards its changes with git takes the plan's uncommitted state along. That is an accident, not drift.

const NAMES = ['goal', 'invariants'] as const;

const restored = (file: string, how: string): Finding => ({
  ...warning('plan-restored', `Git ${how}, and SoloBot put it back.`, {
    file,
    fix: 'Leave .solobot/ out when you clean, reset or stash.',
  }),
  invariant: null,
});

/** '' where `HEAD` has no such file. */
async function inHead(workspace: Workspace, path: string): Promise<string> {
  return normalizeText(String(await userGit(workspace, ['cat-file', 'blob', `HEAD:./${path}`], { allow: [128] })));
}

export const committedPlan = async (workspace: Workspace): Promise<PlanFiles> => ({
  goal: await inHead(workspace, PROJECT_FILES.goal),
  invariants: await inHead(workspace, PROJECT_FILES.invariants),
});

/** `git clean` and `git stash -u` remove the folders that a start made, which no edit of the plan does. */
export async function restoreCleanedPlan(workspace: Workspace, loop: Loop, seal: Seal): Promise<Finding[]> {
  if ((['archivedGoals', 'integrations'] as const).every((name) => statOf(projectFile(workspace, name)))) return [];
  const store = openStore(workspace);
  const paths = (await store.list(loop.tree)).filter((path) => path.startsWith(`${PROJECT_FILES.planmem}/`));
  const lost = NAMES.some((name) => !statOf(projectFile(workspace, name)));
  // The invariants may have been amended since the checkpoint.
  if (seal.files.invariants) createFile(planFile(workspace, 'invariants'), seal.files.invariants);
  for (const [path, bytes] of await store.read(loop.tree, paths))
    createFile(join(workspace.root, path), bytes.toString());
  setUpPlanMem(workspace, seal.files.goal);
  return lost ? [restored(PROJECT_FILES.planmem, 'removed the plan')] : [];
}

/** `git checkout -- .` and `git reset --hard` bring back the plan that was committed before this loop's. */
export async function restoreRevertedPlan(
  workspace: Workspace,
  loop: Loop,
  { files, committed }: Seal,
): Promise<Finding[]> {
  const now = readPlanFiles(workspace, []);
  const reverted = NAMES.filter(
    (name) => committed[name] && now[name] === committed[name] && now[name] !== files[name],
  );
  for (const name of reverted) editText(planFile(workspace, name), () => files[name]);
  const names = (await restoreDecisions(workspace, loop)) ? [...reverted, 'decisions' as const] : reverted;
  return names.map((name) => restored(PROJECT_FILES[name], 'reverted this file to its last commit'));
}

async function restoreDecisions(workspace: Workspace, loop: Loop): Promise<boolean> {
  const path = PROJECT_FILES.decisions;
  const now = attempt([], () => readText(planFile(workspace, 'decisions')));
  // This runs at every end, and the store's `read` would list the whole tree first.
  const then = normalizeText(
    String(await storeGit(workspace, ['cat-file', 'blob', `${loop.tree}:${path}`], { allow: [128] })),
  );
  const cutShort = now && then.length > now.length && then.startsWith(now.trimEnd());
  if (!cutShort || now !== (await inHead(workspace, path))) return false;
  editText(planFile(workspace, 'decisions'), () => then);
  return true;
}
