import { openStore } from '../checkpoints/store.ts';
import { type Capture, isOwnFile } from '../checks/capture.ts';
import { attempt } from '../diagnostics/diagnostic.ts';
import { readDecisions } from '../plan/decisions.ts';
import { goalFingerprint } from '../plan/goal.ts';
import { readPlanFiles } from '../plan/plan.ts';
import { folderOf } from '../sessions/folders.ts';
import { taskList } from '../sessions/tasks.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import { digest } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { SpecWork } from './tasks.ts';

/** Fingerprints that tell progress from standing still. PlanMem is read from disk, since git may ignore it. */
export async function measureProgress(
  workspace: Workspace,
  { owner, spec }: { owner: string; spec: SpecWork | null },
  baseline: Capture,
  current: Capture,
) {
  const changes = await openStore(workspace).changes(baseline.tree, current.tree);
  const listed = (wanted: (path: string) => boolean) =>
    changes.filter(({ path }) => wanted(path)).map(({ path, blob }) => `${path}:${blob}`);
  const { goal } = readPlanFiles(workspace, []);
  const decisions = attempt([], () => readDecisions(workspace).length);
  const tasks = attempt([], () => taskList(folderOf(workspace, owner)).read());
  const notes = listed((path) => isOwnFile(path) && !path.startsWith(PROJECT_FILES.planmem));
  return {
    work: digest(listed((path) => !isOwnFile(path)).join('\0')),
    notes: digest([goal, decisions, tasks, JSON.stringify(spec), ...notes].join('\0')),
    goal: goalFingerprint(goal),
    tasks: tasks ?? '',
  };
}
