// An agent that discards its changes with git takes the plan's uncommitted state along. That is an accident, not drift.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { filesIn, lstatOf } from '../checkpoints/disk.ts';
import { storeGit, userGit } from '../checkpoints/git.ts';
import { openStore } from '../checkpoints/store.ts';
import { type Finding, isPlanFile } from '../checks/finding.ts';
import { isSecretFile } from '../checks/ignored-files.ts';
import { warning } from '../diagnostics/diagnostic.ts';
import { listUpTo } from '../diagnostics/text.ts';
import { NOTE_FOLDERS } from '../memory/notes/notes.ts';
import { type PlanFiles, planFile } from '../plan/plan.ts';
import { setUpPlanMem } from '../plan/planmem.ts';
import type { Seal } from '../plan/seal.ts';
import { logFailure } from '../workspace/log.ts';
import { PROJECT_FILES, projectFile } from '../workspace/paths.ts';
import { normalizeText, readMarkdown, readText, statOf } from '../workspace/read.ts';
import { codec } from '../workspace/stored.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { createFile, editText, writeFile } from '../workspace/write.ts';
import { readLoop } from './journal.ts';
import { readSeal, runFile } from './runs.ts';
import { isOver, type Loop } from './state.ts';

const NAMES = ['goal', 'invariants'] as const;
const MAX_NOTED_BYTES = 8 * 1024 * 1024;

const restored = (file: string, how: string): Finding => ({
  ...warning('plan-restored', `Git ${how}, and SoloBot put it back.`, {
    file,
    fix: 'Leave .solobot/ out when you clean, reset or stash.',
  }),
  invariant: null,
});

/** A file that cannot be read counts as empty, and is logged. The check of the plan tells the agent. */
export function planFilesNow(workspace: Workspace): PlanFiles {
  const read = (name: keyof PlanFiles) =>
    logFailure(workspace, 'read the plan', () => readMarkdown(planFile(workspace, name))) ?? '';
  return { goal: read('goal'), invariants: read('invariants') };
}

/** '' where `HEAD` has no such file. */
async function inHead(workspace: Workspace, path: string): Promise<string> {
  return normalizeText(String(await userGit(workspace, ['cat-file', 'blob', `HEAD:./${path}`], { allow: [128] })));
}

export const committedPlan = async (workspace: Workspace): Promise<PlanFiles> => ({
  goal: await inHead(workspace, PROJECT_FILES.goal),
  invariants: await inHead(workspace, PROJECT_FILES.invariants),
});

/** The files that SoloBot writes for the user or the agent between two checkpoints. */
const NOTED = [PROJECT_FILES.decisions, `${PROJECT_FILES.folder}/settings.json`];

const latestFile = (workspace: Workspace, { run }: Loop) => runFile(workspace, run, 'latest-notes.json');

const LATEST_NOTES = codec({
  schema: () => z.looseObject({ files: z.record(z.string(), z.string()) }),
  ifDamaged: 'reset',
});

const latestNotes = (workspace: Workspace, loop: Loop): Record<string, string> =>
  LATEST_NOTES.read(latestFile(workspace, loop))?.files ?? {};

/** Keeps the decision log, and the notes and settings written during this loop, since the last checkpoint may lack them. */
export function keepLatestNotes(workspace: Workspace, loop: Loop): void {
  const { root } = workspace;
  const notes = filesIn(
    root,
    NOTE_FOLDERS.map((folder) => `${folder}/`),
    () => true,
  );
  const fresh = [...NOTED, ...notes].filter((path) => {
    const stats = lstatOf(join(root, path));
    const isWanted = stats && (path === PROJECT_FILES.decisions || stats.mtimeMs >= Date.parse(loop.startedAt));
    return isWanted && stats.isFile() && stats.size <= MAX_NOTED_BYTES;
  });
  const files = Object.fromEntries(fresh.map((path) => [path, readFileSync(join(root, path), 'utf8')]));
  if (isDeepStrictEqual(files, latestNotes(workspace, loop))) return;
  LATEST_NOTES.write(latestFile(workspace, loop), { files }, { mode: 0o600, fsync: false });
}

/** Runs a command that may write such a file. What git has just taken comes back first, or the write would hide that. */
export async function keepingNotes<T>(workspace: Workspace, write: () => T | Promise<T>): Promise<T> {
  const loop = readLoop(workspace);
  if (!loop || isOver(loop)) return write();
  if (loop.state === 'running') {
    const seal = readSeal(workspace, loop);
    await restoreCleanedPlan(workspace, loop, seal);
    await restoreDecisions(workspace, loop);
  }
  const result = await write();
  keepLatestNotes(workspace, loop);
  return result;
}

/** `git clean` and `git stash -u` remove the folders that a start made, which no edit of the plan does. */
export async function restoreCleanedPlan(workspace: Workspace, loop: Loop, seal: Seal): Promise<Finding[]> {
  if ((['archivedGoals', 'integrations'] as const).every((name) => statOf(projectFile(workspace, name)))) return [];
  const store = openStore(workspace);
  const folders = [PROJECT_FILES.folder, ...NOTE_FOLDERS];
  const guidesAgent = (path: string) =>
    Object.hasOwn(seal.watched, path) || folders.some((folder) => path.startsWith(`${folder}/`));
  const isMissing = (path: string) => !lstatOf(join(workspace.root, path));
  const lost = NAMES.some((name) => isMissing(PROJECT_FILES[name]));
  // The invariants may have been amended since the checkpoint.
  if (seal.files.invariants) createFile(planFile(workspace, 'invariants'), seal.files.invariants);
  const latest = Object.entries(latestNotes(workspace, loop)).filter(([path]) => isMissing(path));
  for (const [path, text] of latest)
    writeFile(join(workspace.root, path), text, isSecretFile(path) ? { mode: 0o600 } : {});
  const paths = (await store.list(loop.tree)).filter((path) => guidesAgent(path) && isMissing(path));
  const { tree: now } = await store.snapshot();
  await store.restore(now, await store.replacePaths(now, loop.tree, paths));
  setUpPlanMem(workspace, seal.files.goal);
  const others = [...latest.map(([path]) => path), ...paths].filter(
    (path) => !isPlanFile(path) && path !== PROJECT_FILES.gitignore,
  );
  if (!lost && others.length === 0) return [];
  return [restored(PROJECT_FILES.planmem, `removed ${listUpTo([...(lost ? ['the plan'] : []), ...others], 6)}`)];
}

/** `git checkout -- .` and `git reset --hard` bring back the plan that was committed before this loop's. */
export async function restoreRevertedPlan(
  workspace: Workspace,
  loop: Loop,
  { files, committed }: Seal,
): Promise<Finding[]> {
  const now = planFilesNow(workspace);
  const reverted = NAMES.filter(
    (name) => committed[name] && now[name] === committed[name] && now[name] !== files[name],
  );
  for (const name of reverted) editText(planFile(workspace, name), () => files[name]);
  const names = (await restoreDecisions(workspace, loop)) ? [...reverted, 'decisions' as const] : reverted;
  return names.map((name) => restored(PROJECT_FILES[name], 'reverted this file to its last commit'));
}

async function restoreDecisions(workspace: Workspace, loop: Loop): Promise<boolean> {
  const path = PROJECT_FILES.decisions;
  const now = logFailure(workspace, 'read the decision log', () => readText(planFile(workspace, 'decisions')));
  // Git is asked only for a loop that release 0.1.0 began, which has no copy.
  const then = normalizeText(
    latestNotes(workspace, loop)[path] ??
      String(await storeGit(workspace, ['cat-file', 'blob', `${loop.tree}:${path}`], { allow: [128] })),
  );
  const cutShort = now && then.length > now.length && then.startsWith(now.trimEnd());
  if (!cutShort || now !== (await inHead(workspace, path))) return false;
  editText(planFile(workspace, 'decisions'), () => then);
  return true;
}
