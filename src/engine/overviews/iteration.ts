import { patchOf, pathsOf } from '../../checkpoints/diff.ts';
import { openStore } from '../../checkpoints/store.ts';
import { keyOf } from '../../checks/finding.ts';
import { isSecretFile } from '../../checks/ignored-files.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { printable } from '../../diagnostics/text.ts';
import { readJournal } from '../../loop/journal.ts';
import { readTold } from '../../loop/runs.ts';
import { requireRun } from '../../web/api/run.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const MAX_FILES = 500;

async function endOf(workspace: Workspace, run: number, number: number) {
  const steps = readJournal(workspace, requireRun(workspace, run).run);
  const at = steps.findLastIndex(({ event, loop }) => event.type === 'iteration' && loop.iteration === number);
  const [from, step] = [steps[at - 1]?.loop.tree, steps[at]];
  if (!from || step?.event.type !== 'iteration')
    return fail('no-iteration', `There is no record of iteration ${number}.`);
  return {
    from,
    event: step.event,
    loop: step.loop,
    changes: await openStore(workspace).changes(from, step.loop.tree),
  };
}

export async function iterationOverview(workspace: Workspace, run: number, number: number) {
  const { event, loop, changes } = await endOf(workspace, run, number);
  const standing = new Set(loop.findings.map(keyOf));
  return {
    number,
    time: loop.updatedAt,
    files: changes.slice(0, MAX_FILES).map(({ path, status }) => ({ path, status })),
    fileCount: changes.length,
    findings: [
      ...loop.findings,
      ...event.warnings.filter((found) => !standing.has(keyOf(found))),
      ...(event.proof?.unmet ?? []),
    ],
    commands: event.evidence.map(({ command, passed, output }) => ({
      command,
      passed,
      output: printable(output),
    })),
    promise: event.proof && (loop.state === 'done' || loop.state === 'review' ? loop.state : ('refused' as const)),
    failure: event.failure,
    told: readTold(workspace, run, number) ?? '',
  };
}

/** A file that is made for secrets is `withheld`. */
export async function iterationPatch(workspace: Workspace, run: number, number: number, path: string) {
  const { from, loop, changes } = await endOf(workspace, run, number);
  const change =
    changes.find((each) => each.path === path) ??
    fail('unchanged', 'The iteration did not change this.', { file: path });
  const withheld = pathsOf(change).some(isSecretFile);
  const { lines, cut } = withheld ? { lines: [], cut: false } : await patchOf(workspace, from, loop.tree, change);
  return { lines, cut, withheld };
}
