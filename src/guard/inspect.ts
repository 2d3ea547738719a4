import type { Capture } from '../checks/capture.ts';
import type { Finding } from '../checks/finding.ts';
import { changedMemory } from '../checks/inspect.ts';
import { breachesOf, checkChanges } from '../checks/kinds.ts';
import { compareSpec } from '../checks/plan-changes.ts';
import { weakenedTests } from '../checks/weakened-tests.ts';
import { constraintsOf, type Plan } from '../plan/plan.ts';
import type { Seal } from '../plan/seal.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { comparePlan } from './plan-changes.ts';

/** What the agent's work is measured against. */
export interface Ground {
  baseline: Capture;
  /** Files that SoloBot's own commands have written. When the agent runs the same commands, they change again. */
  generated: ReadonlySet<string>;
}

/** Everything that the guard can see without running a command, and the sealed plan as it is ticked now. */
export async function inspect(
  workspace: Workspace,
  seal: Seal,
  { baseline, generated }: Ground,
  current: Capture,
): Promise<{ findings: Finding[]; plan: Plan }> {
  const { findings: edits, ticked, added } = comparePlan(workspace, seal.plan);
  const [sealed, unsealed, weakened] = await Promise.all([
    breachesOf(workspace, constraintsOf(seal.plan), baseline, current, seal.allowed),
    checkChanges(workspace, added, baseline, current),
    weakenedTests(workspace, baseline.tree, current.tree),
  ]);
  const findings = [
    // The seal guards a spec's task list, whose boxes the agent has to tick.
    ...sealed.map(({ finding }) => finding).filter(({ file }) => file !== seal.spec?.tasksFile),
    ...compareSpec(workspace, seal.spec),
    ...edits,
    ...unsealed.map((finding): Finding => ({ ...finding, severity: 'warning' })),
    ...weakened,
    ...changedMemory(workspace, seal),
  ];
  const isOurs = ({ code, file }: Finding) => code === 'only' && generated.has(file ?? '');
  return { findings: findings.filter((finding) => !isOurs(finding)), plan: ticked };
}
