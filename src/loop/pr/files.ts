// The agent's change, as a tree of the user's repository. It is made from checkpoints, so later edits stay out.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathsOf } from '../../checkpoints/diff.ts';
import { foldersOf } from '../../checkpoints/disk.ts';
import { toZ, userGit } from '../../checkpoints/git.ts';
import { openStore } from '../../checkpoints/store.ts';
import { entriesOf, pick, writeFiles } from '../../checkpoints/trees.ts';
import { capture } from '../../checks/capture.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { listUpTo } from '../../diagnostics/text.ts';
import { isRepository, type Workspace } from '../../workspace/workspace.ts';
import { agentTrees, isSolobotFile, type Trees } from '../agent-changes.ts';
import { keptOut } from '../kept-out.ts';
import { readExemptPaths, readSeal } from '../runs.ts';
import type { Loop } from '../state.ts';
import { readUserWork } from '../user-work.ts';
import { writtenBySetup } from '../worktree-files.ts';
import { differences, type Git, treeWith } from './git.ts';

export interface Job {
  workspace: Workspace;
  loop: Loop;
  git: Git;
  scratch: string;
  /** The commit that the work was begun on. */
  start: string;
  /** The project's folder in the repository, with a slash at the end, or ''. */
  prefix: string;
}

export interface Work {
  /** `start` with the agent's change. */
  tree: string;
  /** `needed` if the change is incomplete without the file. */
  leftOut: { path: string; why: string; needed: boolean }[];
  /** The other files that differ from those that the checks saw. */
  lacks: string[];
  /** Those left out that no commit may hold either. The others are only beyond a checkpoint's reach. */
  barred: string[];
  /** The files that the worktree's setup wrote. */
  bySetup: Set<string>;
  /** The checkpoint with the user's work and none of the agent's. */
  from: string;
}

/** Such as a list of tasks, in which the agent ticks boxes. */
const NOTES = /\.(md|markdown|txt)$/i;

/** With `includeMine`, the user's edits come along where they cannot be parted from the agent's. */
export async function agentWork(job: Job, includeMine: boolean): Promise<Work> {
  const { workspace, loop, scratch, start, prefix } = job;
  const store = openStore(workspace);
  const trees = await agentTrees(workspace, loop);
  const committed = await store.importCommit(start);
  const changes = await store.changes(trees.from, trees.to);
  const changed = [...new Set(changes.flatMap(pathsOf))];
  const [inStart, before, after] = [
    await entriesOf(workspace, committed),
    await entriesOf(workspace, trees.from),
    await entriesOf(workspace, trees.to),
  ];
  const uncommitted = readUserWork(workspace, loop.run).uncommitted.filter(({ path }) => changed.includes(path));
  const theirs = new Set(
    uncommitted.map(({ path }) => path).filter((path) => inStart.get(path)?.blob !== before.get(path)?.blob),
  );

  const rules = await keptOut(workspace, loop, {
    from: trees.from,
    to: trees.to,
    paths: changed,
    uncommitted: uncommitted.filter(({ path }) => theirs.has(path)),
    includeMine,
  });
  const { generated, oversized } = readExemptPaths(workspace, loop.run);
  const now = await capture(workspace, readSeal(workspace, loop).plan, loop.baseline);
  const large = now.oversized.filter((path) => !oversized.includes(path));
  const leftOut = [...new Set([...changed, ...large])].flatMap((path): Work['leftOut'] => {
    const isNew = !inStart.has(path);
    const because = (why: string, needed = false) => [{ path, why, needed }];
    if (large.includes(path)) return because('it is too large for a checkpoint', true);
    if (isNew && !after.has(path)) return [];
    if ([...foldersOf([path])].some((folder) => isRepository(join(workspace.root, folder))))
      return because('it is in a repository of its own', true);
    const reason = rules.whyNot(path, isNew);
    if (reason) return [{ path, ...reason }];
    return isNew && theirs.has(path) && NOTES.test(path) && !includeMine ? because('it was never committed') : [];
  });
  const isLeftOut = Set.prototype.has.bind(new Set(leftOut.map(({ path }) => path)));
  const paths = changed.filter((path) => !isLeftOut(path) && (inStart.has(path) || after.has(path)));

  const mixed = new Set(rules.moved);
  const folder = join(scratch, 'files');
  const files = pick(after, Set.prototype.has.bind(new Set(paths)));
  for (const [path, { mode, blob }] of files) {
    const kept = before.get(path)?.mode === mode && inStart.get(path);
    if (kept && kept.mode !== '120000' && mode !== '120000') files.set(path, { mode: kept.mode, blob });
  }
  await writeFiles(workspace, files, join(folder, prefix));
  const parted = new Set<string>();
  for (const path of paths.filter((each) => theirs.has(each) && !mixed.has(each))) {
    const isFile = [inStart, before, after].every((entries) => entries.get(path)?.mode.startsWith('100'));
    const merged = isFile && (await withoutUsersLines(job, committed, trees, path));
    if (merged) writeFileSync(join(folder, prefix, path), merged);
    (merged ? parted : mixed).add(path);
  }
  const refused = paths.filter((path) => mixed.has(path));
  const bySetup = writtenBySetup(workspace);
  if (refused.length > 0 && !includeMine) {
    const whose = refused.every((path) => bySetup.has(path)) ? "The setup's change" : 'Your uncommitted work';
    fail('mixed-work', `${whose} cannot be parted from the agent's in ${listUpTo(refused, 5)}.`, {
      fix: 'To push those files whole, run `pr --include-mine`.',
    });
  }

  const tested = loop.left?.capture.tree ?? loop.tree;
  const whole = paths.filter((path) => !parted.has(path));
  const differing = (await store.changes(await store.replacePaths(committed, trees.to, whole), tested)).flatMap(
    pathsOf,
  );
  const lacks = differing.filter((path) => !isSolobotFile(path) && !isLeftOut(path) && !generated.includes(path));
  const barred = leftOut
    .filter(({ path, needed }) => !needed || rules.whyNot(path, !inStart.has(path)))
    .map(({ path }) => path);
  const [kept, removed] = [paths.filter((path) => after.has(path)), paths.filter((path) => !after.has(path))];
  return { tree: await addFiles(job, folder, kept, removed), leftOut, lacks, barred, bySetup, from: trees.from };
}

/** The committed file with the agent's edits alone. Undefined if they touch the user's lines. */
async function withoutUsersLines({ workspace, scratch }: Job, committed: string, { from, to }: Trees, path: string) {
  const files: string[] = [];
  for (const tree of [committed, from, to]) {
    const bytes = (await openStore(workspace).read(tree, [path])).get(path);
    if (!bytes || bytes.includes(0)) return undefined;
    const file = join(scratch, `version-${files.length}`);
    writeFileSync(file, bytes);
    files.push(file);
  }
  const merge = (side: string) => userGit(workspace, ['merge-file', '--stdout', side, ...files]);
  const [ours, theirs] = await Promise.all([merge('--ours'), merge('--theirs')]);
  return ours.equals(theirs) ? ours : undefined;
}

/** Does what `git add` would, with the files in `folder` and an index of its own. */
async function addFiles({ git, scratch, start, prefix }: Job, folder: string, kept: string[], removed: string[]) {
  const index = join(scratch, 'index');
  const attributes = await git(['check-attr', '-z', '--stdin', 'filter'], { input: toZ(kept) });
  const filtered = [...attributes.matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)].flatMap(([, path = '', filter]) =>
    filter === 'unspecified' ? [] : path,
  );
  const update = (flags: string[], paths: string[]) =>
    git(['update-index', ...flags, '-z', '--stdin'], { index, folder, input: toZ(paths.map((path) => prefix + path)) });
  await git(['read-tree', start], { index });
  await update(['--force-remove'], removed);
  await update(['--add', '--replace'], kept);
  const tree = await git(['write-tree'], { index });

  // A filter may be a script of the project's, which only runs from the project itself.
  const entries = await differences(git, start, tree);
  const cleaned: [string, string][] = [];
  for (const path of filtered) {
    const mode = entries.get(prefix + path)?.slice(0, 6);
    if (!mode?.startsWith('100')) continue;
    const id = await git(['hash-object', '-w', `--path=${path}`, '--', join(folder, prefix, path)]);
    cleaned.push([prefix + path, `${mode} ${id}`]);
  }
  return cleaned.length > 0 ? treeWith(git, index, tree, cleaned) : tree;
}
