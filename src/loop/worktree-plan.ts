// A worktree is removed once its branch is merged, so what the loop decided and learnt must be on that branch.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fromZ, userGit } from '../checkpoints/git.ts';
import { openStore } from '../checkpoints/store.ts';
import { isOwnFile, isPlanFile } from '../checks/finding.ts';
import { bullets, lines, paragraphs, slugOf } from '../diagnostics/text.ts';
import { readDecisions } from '../plan/decisions.ts';
import { planFile } from '../plan/plan.ts';
import { GITIGNORE_TEMPLATE } from '../plan/planmem.ts';
import { removeFile } from '../workspace/files.ts';
import { displayPath, PROJECT_FILES } from '../workspace/paths.ts';
import { readText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { writeFile } from '../workspace/write.ts';
import { readJournal } from './journal.ts';
import { decisionsOfLoop } from './own-decisions.ts';
import { readSeal } from './runs.ts';
import type { Loop } from './state.ts';

const HIDE_ALL = '*\n';

const listed = async (workspace: Workspace, ...flags: string[]) =>
  fromZ(await userGit(workspace, ['ls-files', '-z', ...flags, '--exclude-standard', '--', PROJECT_FILES.folder]));

/** Whether `--worktree` made this checkout and its branch. */
export async function isOwnWorktree(workspace: Workspace, branch: string): Promise<boolean> {
  if (!branch.startsWith('solobot/')) return false;
  const [own, common] = (await userGit(workspace, ['rev-parse', '--git-dir', '--git-common-dir']))
    .toString()
    .split('\n');
  return resolve(workspace.root, own ?? '') !== resolve(workspace.root, common ?? '');
}

/**
 * The loop's notes and its plan. Where the project does not commit its plan, the goal and the decisions go into one
 * archived goal: git refuses to merge a `goal.md` over the untracked one in the main checkout.
 */
export async function planFilesToCommit(workspace: Workspace, loop: Loop): Promise<string[]> {
  const start = readJournal(workspace, loop.run)[0]?.loop.tree ?? loop.baseline.tree;
  const written = new Set((await openStore(workspace).changes(start, loop.tree)).map(({ path }) => path));
  const [modified, untracked] = await Promise.all([listed(workspace, '--modified'), listed(workspace, '--others')]);
  const notes = untracked.filter((path) => written.has(path) && path.startsWith(`${PROJECT_FILES.folder}/memory/`));
  const files = [...modified.filter((path) => isPlanFile(path) || (isOwnFile(path) && written.has(path))), ...notes];

  const decisions = decisionsOfLoop(workspace, readDecisions(workspace), loop);
  if (modified.includes(PROJECT_FILES.decisions) || decisions.length === 0) return files;
  const name = `${loop.startedAt.slice(0, 10)}-${slugOf(readSeal(workspace, loop).prompt, 40)}-${loop.id.slice(0, 4)}.md`;
  const file = join(planFile(workspace, 'archivedGoals'), name);
  const goal = readText(planFile(workspace, 'goal'))?.trim();
  writeFile(file, `${paragraphs(goal, lines('## Decisions', '', bullets(decisions.map(({ text }) => text))))}\n`);
  return [...files, displayPath(workspace, file)];
}

/** What is left of `.solobot/` is a copy of the main checkout's, and would make `git worktree remove` refuse. */
export async function hideLeftoverPlan(workspace: Workspace): Promise<void> {
  const untracked = await listed(workspace, '--others');
  const isOwn = untracked.includes(PROJECT_FILES.gitignore);
  const file = join(workspace.root, isOwn ? PROJECT_FILES.gitignore : `${PROJECT_FILES.planmem}/.gitignore`);
  if (untracked.length > 0 && (isOwn || !existsSync(file))) writeFile(file, HIDE_ALL);
}

/** Undoes that for a loop that is reopened, whose new notes must be committed too. */
export async function showLeftoverPlan(workspace: Workspace, { branch }: Loop): Promise<void> {
  if (!branch || !(await isOwnWorktree(workspace, branch.name))) return;
  const own = join(workspace.root, PROJECT_FILES.gitignore);
  const inPlan = join(workspace.root, PROJECT_FILES.planmem, '.gitignore');
  if (readText(own) === HIDE_ALL) writeFile(own, GITIGNORE_TEMPLATE);
  if (readText(inPlan) === HIDE_ALL) removeFile(inPlan);
}
