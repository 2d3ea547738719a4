// `protect: GLOBS` and `only: GLOBS`. Each puts some paths off limits: those that match, or all the others.

import { pathsOf } from '../../checkpoints/diff.ts';
import { ifTooLarge } from '../../checkpoints/git.ts';
import type { Change } from '../../checkpoints/store.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { BOOKKEEPING_FILES, type Finding, isBookkeeping, isOwnFile } from '../finding.ts';
import {
  type Breach,
  type Diff,
  type Edit,
  findingOf,
  globsIn,
  hashOf,
  type Kind,
  OR_ASK,
  type PlanCheck,
  withTexts,
} from './kind.ts';

type PathCheck = PlanCheck<'protect' | 'only'>;

export const protect: Kind<'protect'> = {
  onDiff: changedFiles,
  onEdit: refuseFile,
  watches: (workspace, { patterns }) => globsIn(workspace, patterns),
  fingerprints: ({ patterns }) => patterns,
  canBeAllowed: true,
};

export const only: Kind<'only'> = {
  onDiff: changedFiles,
  onEdit: refuseFile,
  watches: (workspace, { patterns }) => globsIn(workspace, patterns),
  canBeAllowed: true,
  skipsGenerated: true,
};

function offLimits(workspace: Workspace, { check }: PathCheck): (path: string) => boolean {
  const matches = globsIn(workspace, check.patterns);
  return check.kind === 'protect' ? matches : (path) => !matches(path) && !isOwnFile(path);
}

const howItBreaks = ({ check }: PathCheck) =>
  `${check.kind === 'only' ? 'is outside' : 'is under'} \`${check.source}\``;

async function refuseFile({ workspace, path, openFindings }: Edit, planCheck: PathCheck): Promise<Finding | undefined> {
  // The agent has been told to repair this file, and must be able to.
  const isRepair = openFindings.some(({ code }) => code === 'protect' || code === 'only');
  if (isRepair || !offLimits(workspace, planCheck)(path)) return undefined;
  const fix = `Leave it alone, and find another way. ${OR_ASK}`;
  return findingOf(planCheck, `This file ${howItBreaks(planCheck)}.`, { file: path, fix });
}

async function changedFiles(diff: Diff, planCheck: PathCheck): Promise<Breach[]> {
  const isOffLimits = offLimits(diff.workspace, planCheck);
  const broken = diff.changes.filter((change) => pathsOf(change).some(isOffLimits));
  const planFiles = broken.filter(({ path, blob, oldPath }) => blob && !oldPath && BOOKKEEPING_FILES.includes(path));
  const exempt = (await withTexts(diff, planFiles))
    .filter(({ path, before, after }) => isBookkeeping(path, before, after))
    .map(({ path }) => path);
  const written = broken.flatMap(({ path, blob }) => (blob ? [path] : []));
  // If the diff is too large to read, the findings only lack their line numbers.
  const added = await diff.store.addedLines(diff.from, diff.to, written).catch((thrown) => ifTooLarge(thrown) && []);
  const firstLines = new Map(added.toReversed().map(({ path, line }) => [path, line]));
  return broken.flatMap((change) =>
    pathsOf(change)
      .filter((path) => isOffLimits(path) && !exempt.includes(path))
      .map((path) => ({
        finding: changedFile(planCheck, change, path, firstLines.get(path) ?? null),
        hash: hashOf(planCheck, path, path === change.path ? change.blob : null),
      })),
  );
}

/** `path` is the side of the change that breaks the check. */
function changedFile(planCheck: PathCheck, change: Change, path: string, line: number | null): Finding {
  const [what, undo] = {
    added: ['was added', 'Remove it, or move it to where the plan allows.'],
    modified: ['was changed', 'Undo the change.'],
    deleted: ['was removed', 'Put it back as it was.'],
    renamed: [
      path === change.path ? `was moved here from ${change.oldPath}` : `was moved to ${change.path}`,
      'Move it back.',
    ],
  }[change.status];
  return findingOf(planCheck, `This file ${howItBreaks(planCheck)} and ${what}.`, {
    file: path,
    line,
    fix: `${undo} ${OR_ASK}`,
  });
}
