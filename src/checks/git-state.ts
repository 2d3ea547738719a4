// What the user's own repository says of itself. Nothing here writes to it.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { firstLine, fromZ, userGit } from '../checkpoints/git.ts';
import { tolerate } from '../diagnostics/diagnostic.ts';
import { isRepository, type Workspace } from '../workspace/workspace.ts';

export interface Head {
  /** Null on a detached head. */
  branch: string | null;
  /** Null before the first commit. */
  commit: string | null;
}

/** A file that differs from the last commit. */
export interface Uncommitted {
  path: string;
  /** Its contents in that commit; null if it is new. */
  blob: string | null;
  /** The submodule or nested repository that holds it, with a slash at the end; '' for the project's own. */
  repository: string;
}

/** What git exits with where it finds no repository, commit or object. */
const NOT_THERE = { allow: [1, 128] };

/** A repository further up that ignores the whole project, as one of dot-files in the home does, is not its own. */
export async function hasRepository(workspace: Workspace): Promise<boolean> {
  if (firstLine(await userGit(workspace, ['rev-parse', '--is-inside-work-tree'], NOT_THERE)) !== 'true') return false;
  if (isRepository(workspace.root)) return true;
  return (await userGit(workspace, ['check-ignore', workspace.root], NOT_THERE)).length === 0;
}

/** Both fields are null where there is no repository. */
export async function readHead(workspace: Workspace): Promise<Head> {
  const answer = await userGit(workspace, ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD', '--'], NOT_THERE);
  const [commit = '', name = ''] = answer.toString().split('\n');
  const born = /^[\da-f]{40,}$/.test(commit);
  const ref = born ? name : firstLine(await userGit(workspace, ['symbolic-ref', '-q', 'HEAD'], NOT_THERE));
  return { branch: /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? null, commit: born ? commit : null };
}

/** Whether `readHead` would give `head` again. It reads git's files and starts no process. False when unsure. */
export function isStillAt({ root }: Workspace, { branch, commit }: Head): boolean {
  let top = root;
  while (!existsSync(join(top, '.git')) && dirname(top) !== top) top = dirname(top);
  // In a linked worktree or a submodule, `.git` is a file that names the real folder.
  const own = resolve(top, /^gitdir: (.+)/.exec(gitFile(top, '.git') ?? '')?.[1] ?? '.git');
  const shared = resolve(own, gitFile(own, 'commondir') ?? '.');
  if (!existsSync(join(shared, 'objects'))) return false;
  if (branch === null) return gitFile(own, 'HEAD') === commit;
  // A repository that keeps its refs in a reftable has a placeholder in HEAD, and so ends here.
  const ref = `refs/heads/${branch}`;
  if (gitFile(own, 'HEAD') !== `ref: ${ref}`) return false;
  if (existsSync(join(shared, ref))) return gitFile(shared, ref) === commit;
  const packed = (gitFile(shared, 'packed-refs') ?? '').split('\n').find((line) => line.endsWith(` ${ref}`));
  return (packed?.split(' ')[0] ?? null) === commit;
}

const gitFile = (folder: string, name: string): string | undefined =>
  tolerate(['ENOENT', 'ENOTDIR', 'EISDIR', 'EACCES'], () => readFileSync(join(folder, name), 'utf8').trim());

export const sameHead = (a: Head, b: Head): boolean => a.branch === b.branch && a.commit === b.commit;

export const describeHead = ({ branch }: Head): string => (branch ? `the branch ${branch}` : 'a detached head');

/** Whether `commit` is `later` or lies in its history. */
export async function isInHistory(workspace: Workspace, commit: string, later: string | null): Promise<boolean> {
  if (later === commit || later === null) return later === commit;
  return firstLine(await userGit(workspace, ['merge-base', commit, later], NOT_THERE)) === commit;
}

/** The commits of the stash's entries. */
export async function readStashes(workspace: Workspace): Promise<string[]> {
  const listed = await userGit(workspace, ['rev-list', '--walk-reflogs', 'refs/stash', '--'], NOT_THERE);
  return listed.toString().split('\n').filter(Boolean);
}

/** The edited, deleted and untracked files, in submodules and nested repositories too. */
export async function uncommittedFiles(workspace: Workspace, repository = ''): Promise<Uncommitted[]> {
  const folder = join(workspace.root, repository);
  const [above, records] = await Promise.all([
    userGit(workspace, ['rev-parse', '--show-prefix'], { folder }).then(firstLine),
    userGit(workspace, ['status', '--porcelain=v2', '-z', '-uall', '--no-renames', '.'], { folder }).then(fromZ),
  ]);
  const files = new Map<string, Uncommitted>();
  for (const record of records) {
    // "? path", "1 XY sub mode mode mode blob blob path", or "u" with a mode and a blob more.
    const fields = record.split(' ');
    const before = { '?': 1, '1': 8, u: 10 }[fields[0] ?? ''];
    if (!before) continue;
    const path = repository + fields.slice(before).join(' ').slice(above.length).replace(/\/$/, '');
    const blob = before === 1 ? undefined : fields[before - 2];
    const found = isRepository(join(workspace.root, path))
      ? await uncommittedFiles(workspace, `${path}/`)
      : [{ path, blob: blob && /[^0]/.test(blob) ? blob : null, repository }];
    // After `git rm --cached`, a file is listed as deleted and again as untracked.
    for (const file of found) if (!files.has(file.path)) files.set(file.path, file);
  }
  return [...files.values()];
}

/** These files of the project's own repository, as differences from an earlier commit. */
export async function againstCommit(workspace: Workspace, files: Uncommitted[], commit: string | null) {
  if (files.length === 0) return files;
  const listed = commit ? fromZ(await userGit(workspace, ['ls-tree', '-rz', commit], NOT_THERE)) : [];
  // "mode blob id<tab>path"
  const blobs = new Map(listed.map((line) => [line.slice(line.indexOf('\t') + 1), line.split(/[ \t]/)[2]]));
  return files.map((file) => (file.repository ? file : { ...file, blob: blobs.get(file.path) ?? null }));
}

/** The committed contents of these files, by path. A file whose commit is gone is absent. */
export async function committedContents(workspace: Workspace, files: Uncommitted[]): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  const tracked = files.filter(({ blob }) => blob);
  for (const repository of new Set(tracked.map((file) => file.repository))) {
    const own = tracked.filter((file) => file.repository === repository);
    const output = await userGit(workspace, ['cat-file', '--batch=%(objectsize)'], {
      ...NOT_THERE,
      folder: join(workspace.root, repository),
      input: own.map(({ blob }) => `${blob}\n`).join(''),
    });
    let at = 0;
    for (const { path } of output.length > 0 ? own : []) {
      const start = output.indexOf('\n', at) + 1;
      // For an object that it lacks, git prints a line that ends in "missing".
      const size = Number(output.toString('latin1', at, start));
      at = Number.isNaN(size) ? start : start + size + 1;
      if (!Number.isNaN(size)) contents.set(path, output.subarray(start, start + size));
    }
  }
  return contents;
}

const OPERATIONS = {
  MERGE_HEAD: 'a merge',
  'rebase-merge': 'a rebase',
  'rebase-apply': 'a rebase',
  CHERRY_PICK_HEAD: 'a cherry-pick',
  REVERT_HEAD: 'a revert',
};

/** What git has begun and not finished, such as "a rebase". */
export async function unfinishedOperation(workspace: Workspace): Promise<string | undefined> {
  const folder = resolve(workspace.root, firstLine(await userGit(workspace, ['rev-parse', '--git-dir'])));
  const marked = Object.entries(OPERATIONS).find(([name]) => existsSync(join(folder, name)))?.[1];
  // `git stash pop` leaves a conflict and no mark.
  return marked ?? ((await userGit(workspace, ['ls-files', '--unmerged', ':/'])).length > 0 ? 'a conflict' : undefined);
}
