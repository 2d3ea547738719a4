import { capture } from '../checks/capture.ts';
import { type Diagnostic, info, isError, located, warning } from '../diagnostics/diagnostic.ts';
import { code, listUpTo } from '../diagnostics/text.ts';
import { recheck, stopSnapshotOf } from '../loop/pause.ts';
import { readSeal } from '../loop/runs.ts';
import { isLoss, type Loop } from '../loop/state.ts';
import type { UserWork } from '../loop/user-work.ts';
import type { Seal } from '../plan/seal.ts';
import type { Caller } from '../workspace/caller.ts';
import { projectPath } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** An invariant's command replaces the detected one, which is easy to miss when the task is about the tests. */
export function testsLeftOut({ detected, commands, settings }: Seal): Diagnostic[] {
  const isReplaced = commands.every(({ origin, command }) => origin === 'invariant' && command !== detected?.command);
  if (!detected || !settings['guard.detectTests'] || !isReplaced) return [];
  const message = `The plan has commands of its own, so ${code(detected.command)} is not part of the proof.`;
  return [warning('tests-not-run', message, { fix: `To add it, use --verify "${detected.command}".` })];
}

/** What the user should know of their own files before they walk away. */
export function userFileNotes({ ignored, uncommitted }: UserWork, oversized: string[], commits: boolean): Diagnostic[] {
  const unkept = ignored.filter(({ path, kept }) => !kept && !oversized.includes(path)).map(({ path }) => path);
  const theirs = commits ? uncommitted.map(({ path }) => path) : [];
  return [
    ...(unkept.length > 0
      ? [info('not-kept', `Ignored by git and too large to keep a copy of: ${listUpTo(unkept, 5)}.`)]
      : []),
    ...(theirs.length > 0
      ? [info('uncommitted', `--commit leaves out your own uncommitted changes: ${listUpTo(theirs, 5)}.`)]
      : []),
    ...(oversized.length > 0 ? [warning('oversized', `Too large for checkpoints: ${listUpTo(oversized, 5)}.`)] : []),
  ];
}

/** The last loop's open findings are about to become part of the baseline, where no check can see it. */
export async function leftOpenByLastLoop(
  { workspace, commandName }: Caller,
  last: Loop | undefined,
  dry: boolean,
): Promise<Diagnostic[]> {
  if (!last || last.state === 'done') return [];
  const seal = readSeal(workspace, last);
  const isUnchecked = !dry && last.state !== 'cancelled' && !stopSnapshotOf(last);
  const findings = isUnchecked
    ? await recheck(workspace, last, seal, (await capture(workspace, seal.plan, last.baseline)).capture)
    : last.findings;
  const open = findings.filter(
    (finding) => isError(finding) || isLoss(finding) || /^(test|assertions)-/.test(finding.code),
  );
  const unsettled = [...(last.state === 'review' ? [`nobody reviewed it. ${last.detail}`] : []), ...open.map(located)];
  const fix = `It is part of the new baseline. If it is unwanted, ${commandName('cancel')}, ${commandName('rewind')} ${last.run}:0 and start again.`;
  return unsettled.slice(0, 5).map((text) => warning('left-open', `The last loop left this open: ${text}`, { fix }));
}

export function subfolderNote(workspace: Workspace): Diagnostic[] {
  const here = projectPath(workspace, '.');
  if (!here) return [];
  return [info('project', `The project is all of ${workspace.root}. The agent is told that you are in ${here}/.`)];
}
