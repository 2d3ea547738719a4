import { openStore } from '../checkpoints/store.ts';
import { isOwnFile } from '../checks/finding.ts';
import type { Capture } from '../checks/fingerprints.ts';
import { readDecisions } from '../plan/decisions.ts';
import { goalFingerprint } from '../plan/goal.ts';
import type { Seal } from '../plan/seal.ts';
import { folderOf } from '../sessions/folders.ts';
import { taskList } from '../sessions/tasks.ts';
import { logFailure } from '../workspace/log.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import { digest } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { diariesAmong } from './diary.ts';
import { planFilesNow } from './restore-plan.ts';
import type { SpecWork } from './tasks.ts';

/** Hashes that tell progress from a stall. The plan is read from disk, since git may ignore it. */
export async function measureProgress(
  workspace: Workspace,
  { owner, spec, seal }: { owner: string; seal: Seal; spec: SpecWork | null },
  baseline: Capture,
  current: Capture,
) {
  const store = openStore(workspace);
  const changes = await store.changes(baseline.tree, current.tree);
  const theirs = changes.filter(({ path }) => !isOwnFile(path));
  // The checks have asked for the same lines, so this starts no git process.
  const diaries = await diariesAmong(theirs, () => store.changedLines(baseline.tree, current.tree), seal);
  const listed = (wanted: (path: string) => boolean) =>
    changes
      .filter(({ path }) => wanted(path))
      .flatMap(({ path, blob }) => (diaries.get(path) ?? [blob]).map((part) => `${path}:${part}`));
  const { goal } = planFilesNow(workspace);
  const decisions = logFailure(workspace, 'read the decision log', () => readDecisions(workspace).length);
  const tasks = logFailure(workspace, 'read the task list', () => taskList(folderOf(workspace, owner)).read());
  const notes = listed((path) => isOwnFile(path) && !path.startsWith(PROJECT_FILES.planmem));
  return {
    work: digest(listed((path) => !isOwnFile(path)).join('\0')),
    notes: digest([goal, decisions, tasks, JSON.stringify(spec), ...notes].join('\0')),
    goal: goalFingerprint(goal),
    tasks: tasks ?? '',
  };
}
