import { join, posix } from 'node:path';
import { Failure } from '../diagnostics/diagnostic.ts';
import { writeLog } from '../workspace/log.ts';
import { isRepository, type Workspace } from '../workspace/workspace.ts';
import { CACHES, cachesIn, leftOut, lstatOf, sortedUnique } from './disk.ts';
import { fromZ, looseGit, toZ, userGit } from './git.ts';

export interface Listing {
  /** Tracked or untracked, and not ignored; sorted. Some may no longer exist. */
  paths: string[];
  /** Ignored files, and ignored folders with a slash at the end. */
  ignored: string[];
}

const IGNORES = ['--exclude-standard', ...CACHES.map((name) => `--exclude=${name}`)];

const SUBMODULE_MODE = '160000';

/** Git lists ignored files or the others, never both, so this takes two processes. */
const LISTINGS = [
  ['--cached', '--stage', '-t'],
  ['--ignored', '--directory'],
];

const isItself = (line: string) => line.endsWith('./') && /^\? \.\/$|\t\.\/$/.test(line);

/** What the user's git sees in the project, and in every submodule or repository inside it. */
export async function listProject(workspace: Workspace, prefix = ''): Promise<Listing> {
  const folder = join(workspace.root, prefix);
  const list = (git: typeof userGit) =>
    Promise.all(
      LISTINGS.map(async (flags) =>
        fromZ(await git(workspace, ['ls-files', '-z', '-o', ...flags, ...IGNORES], { folder })),
      ),
    );
  const asked = await askGit(workspace, prefix, list);
  // To a repository further up, the folder itself can be one opaque entry, such as a submodule that is not checked out.
  const [seen = [], ignored = []] = asked[0]?.some(isItself) ? await list(looseGit) : asked;
  const isLeftOut = leftOut(workspace);
  const own: Listing = { paths: [], ignored: ignored.map((path) => prefix + path).filter((path) => !isLeftOut(path)) };
  const nested = new Set<string>();
  for (const line of seen) {
    // "? path", or "H mode blob stage<tab>path"
    const isUntracked = line[0] === '?';
    const path = prefix + line.slice(isUntracked ? 2 : line.indexOf('\t') + 1);
    if (isLeftOut(path) || isItself(line)) continue;
    if (path.endsWith('/')) nested.add(path);
    else if (!isUntracked && line.startsWith(SUBMODULE_MODE, 2) && lstatOf(join(workspace.root, path))?.isDirectory())
      nested.add(`${path}/`);
    else own.paths.push(path);
  }
  let { paths, ignored: allIgnored } = own;
  for (const inner of nested) {
    const part = await listProject(workspace, inner);
    [paths, allIgnored] = [paths.concat(part.paths), allIgnored.concat(part.ignored)];
  }
  // A file with a merge conflict is listed once for each side.
  return { paths: sortedUnique(paths), ignored: allIgnored };
}

/** Whether the project's ignore rules, as they are now, cover a path. It need not exist. */
export async function isIgnored(workspace: Workspace, path: string): Promise<boolean> {
  if (cachesIn(path).length > 0 || leftOut(workspace)(path)) return true;
  let inner = posix.dirname(path);
  while (inner !== '.' && !isRepository(join(workspace.root, inner))) inner = posix.dirname(inner);
  const options = { folder: join(workspace.root, inner), input: toZ([`./${posix.relative(inner, path)}`]), allow: [1] };
  const ignored = await askGit(workspace, inner === '.' ? '' : inner, (git) =>
    git(workspace, ['check-ignore', '-z', '--stdin'], options),
  );
  return ignored.length > 0;
}

/** Asks the folder's repository or, where it has none that git can use, git alone. */
async function askGit<T>(workspace: Workspace, prefix: string, ask: (git: typeof userGit) => Promise<T>): Promise<T> {
  const hasOwn = isRepository(join(workspace.root, prefix));
  try {
    if (hasOwn || (!prefix && (await belongsToOuter(workspace)))) return await ask(userGit);
  } catch (thrown) {
    // Git refuses a repository that is broken or is another user's. The folder is then listed as if it had none.
    if (!(thrown instanceof Failure)) throw thrown;
    if (hasOwn) writeLog(workspace, `listed ${prefix || 'the project'} without its repository: ${thrown.message}`);
  }
  return ask(looseGit);
}

/** A repository further up that ignores the whole project, as one of dot-files in the home does, is not its own. */
async function belongsToOuter(workspace: Workspace): Promise<boolean> {
  return (await userGit(workspace, ['check-ignore', workspace.root], { allow: [1] })).length === 0;
}
