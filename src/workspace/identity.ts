// What tells one project from another, apart from its path. No git process: every hook comes through here.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { errorCode } from '../diagnostics/diagnostic.ts';
import { PROJECT_FILES, resolveLinks } from './paths.ts';
import { statOf } from './read.ts';
import { codec, object } from './stored.ts';
import { createFile } from './write.ts';

/** Names a file or folder through every rename. An inode is given out again at once, so its time of birth counts too. */
export interface Stamp {
  inode: string;
  /** In milliseconds; null where the system does not tell. */
  born: number | null;
}

export const stampSchema = () => object<Stamp>({ inode: z.string(), born: z.number().nullable() });

export function stampOf(path: string): Stamp | undefined {
  const stats = ifAllowed(() => statSync(path, { bigint: true, throwIfNoEntry: false }));
  if (!stats) return undefined;
  // Without `statx`, Node gives the time of the last change as the time of birth, for every file.
  const tells = (at: string): boolean => {
    const { birthtimeMs, ctimeMs } = statSync(at);
    return (birthtimeMs > 0 && birthtimeMs !== ctimeMs) || (dirname(at) !== at && tells(dirname(at)));
  };
  const isKnown = stats.birthtimeNs > 0 && (stats.birthtimeNs !== stats.ctimeNs || tells(dirname(path)));
  return { inode: String(stats.ino), born: isKnown ? Number(stats.birthtimeNs / 1000n) / 1000 : null };
}

export const isSame = (a: Stamp | null | undefined, b: Stamp | null | undefined): boolean =>
  !!a && !!b && a.inode === b.inode && a.born === b.born;

/** Undefined where the file system refuses, as a sandbox or a read-only mount does. */
export function ifAllowed<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch (thrown) {
    if (/^E[A-Z]+$/.test(errorCode(thrown) ?? '')) return undefined;
    throw thrown;
  }
}

/** The git folder of a repository or linked worktree that has its top at `folder`. It may be gone. */
export function gitDirOf(folder: string): string | undefined {
  const git = join(folder, '.git');
  if (existsSync(join(git, 'HEAD'))) return git;
  const target = ifAllowed(() => statOf(git)?.isFile() && /^gitdir: (.+)/.exec(readFileSync(git, 'utf8'))?.[1]);
  return target ? resolve(folder, target.trim()) : undefined;
}

function gitDirAbove(folder: string, home: string): string | undefined {
  const parent = dirname(folder);
  return parent === folder || parent === home ? undefined : (gitDirOf(parent) ?? gitDirAbove(parent, home));
}

const firstMoveOfHead = (root: string): string | undefined =>
  /^[^\n]*?\t([^\n]*)/.exec(ifAllowed(() => readFileSync(join(root, '.git', 'logs', 'HEAD'), 'utf8')) ?? '')?.[1];

/** Git clones only into an empty folder, so nothing that was there before is left. */
export const isClone = (root: string): boolean => firstMoveOfHead(root)?.startsWith('clone: ') ?? false;

/** Whether its history began elsewhere: by a clone, a pull or a fetch, and not by a first commit here. */
export const hasFetchedHistory = (root: string): boolean =>
  isClone(root) ||
  (existsSync(join(root, '.git', 'FETCH_HEAD')) && !firstMoveOfHead(root)?.startsWith('commit (initial)'));

/** What a project carries along when it moves: the name of its state folder, and a random id that proves the claim. */
export interface Mark {
  state: string;
  id: string;
}

const markCodec = codec({ ifDamaged: 'reset', schema: () => object<Mark>({ state: z.string(), id: z.string() }) });

/** In the git folder, no commit can bring it and no `git clean` takes it. */
const IN_GIT = 'solobot.json';
/** For a project that is not the top of a repository. Git ignores this folder, and no checkpoint holds it. */
const IN_PROJECT = join(dirname(PROJECT_FILES.log), 'project.json');
/** Below a repository's top, a commit could bring the mark, so the git folder must vouch for it. */
const voucher = (gitDir: string, { id }: Mark) => join(gitDir, `solobot-${id}`);

export function readMark(root: string, home: string): Mark | undefined {
  const own = gitDirOf(root);
  const mark = ifAllowed(() => markCodec.read(own ? join(own, IN_GIT) : join(root, IN_PROJECT)));
  if (!mark) return undefined;
  const outer = own ? undefined : gitDirAbove(root, home);
  return !outer || existsSync(voucher(outer, mark)) ? mark : undefined;
}

/** Returns whether the project took it. One that has neither git nor a `.solobot/` gets no file. */
export function writeMark(root: string, home: string, mark: Mark): boolean {
  const own = gitDirOf(root);
  const gitDir = own ?? gitDirAbove(root, home);
  if (gitDir && !existsSync(join(gitDir, 'HEAD'))) return false;
  if (!own && (root === home || !existsSync(join(root, PROJECT_FILES.folder)))) return false;
  const file = own ? join(resolveLinks(own), IN_GIT) : join(root, IN_PROJECT);
  const written = ifAllowed(() => {
    // A project from elsewhere could make it a link to a file of the user's.
    if (resolveLinks(file) !== file) return false;
    if (!own && gitDir) createFile(voucher(gitDir, mark), '');
    if (!own) createFile(join(dirname(file), '.gitignore'), '*\n');
    markCodec.write(file, mark);
    return true;
  });
  return written ?? false;
}
