import type { Capture } from '../../checks/capture.ts';
import { isError } from '../../diagnostics/diagnostic.ts';
import { inspect } from '../../guard/inspect.ts';
import { carryOver } from '../../loop/decide.ts';
import { groundOf } from '../../loop/runs.ts';
import { isLoss, type Loop, type Standing } from '../../loop/state.ts';
import { lossesOf } from '../../loop/user-work.ts';
import { constraintsOf, titleOf } from '../../plan/plan.ts';
import type { Seal } from '../../plan/seal.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** The errors and losses that stand after the plan or the baseline has moved. No command runs, so a broken one stays broken. */
export async function recheck(workspace: Workspace, loop: Loop, seal: Seal, current: Capture): Promise<Standing[]> {
  const { findings } = await inspect(workspace, seal, groundOf(workspace, loop), current);
  const lost = await lossesOf(workspace, loop, current.tree);
  const sealed = constraintsOf(seal.plan).map(titleOf);
  const kept = loop.findings.filter(
    (finding) =>
      (!isError(finding) && !isLoss(finding)) || (finding.code === 'run' && sealed.includes(finding.invariant ?? '')),
  );
  return carryOver(loop.findings, [...findings.filter(isError), ...lost, ...kept], loop.iteration + 1, 0);
}
