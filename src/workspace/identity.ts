// Tells one project from another without relying on its path. It starts no git process, since every hook runs it.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { errorCode } from '../diagnostics/diagnostic.ts';
import { PROJECT_FILES, resolveLinks } from './paths.ts';
import { cachedByFile, statOf } from './read.ts';
import { codec, object } from './stored.ts';
import { createFile } from './write.ts';

/** Identifies a file or folder across renames. Inodes are reused at once, so the creation time counts too. */
export interface Stamp {
  inode: string;
  /** The creation time in milliseconds; null if the system does not record it. */
  born: number | null;
}

export const stampSchema = () => object<Stamp>({ inode: z.string(), born: z.number().nullable() });

export function stampOf(path: string): Stamp | undefined {
  const stats = ifAllowed(() => statSync(path, { bigint: true, throwIfNoEntry: false }));
  if (!stats) return undefined;
  // Without `statx`, Node gives the time of the last change as the creation time, for every file. So any other
  // answer shows that it has `statx`, even the zero of a container's own folders.
  const hasBirthTimes = (at: string): boolean => {
    const { birthtimeMs, ctimeMs } = statSync(at);
    return birthtimeMs !== ctimeMs || (dirname(at) !== at && hasBirthTimes(dirname(at)));
  };
  const isKnown = stats.birthtimeNs > 0 && (stats.birthtimeNs !== stats.ctimeNs || hasBirthTimes(dirname(path)));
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

export function gitDirAbove(folder: string, home: string): string | undefined {
  const parent = dirname(folder);
  return parent === folder || parent === home ? undefined : (gitDirOf(parent) ?? gitDirAbove(parent, home));
}

const firstReflogMessage = (root: string): string | undefined =>
  /^[^\n]*?\t([^\n]*)/.exec(ifAllowed(() => readFileSync(join(root, '.git', 'logs', 'HEAD'), 'utf8')) ?? '')?.[1];

/** Git clones only into an empty folder, so nothing that was there before is left. */
export const isClone = (root: string): boolean => firstReflogMessage(root)?.startsWith('clone: ') ?? false;

/** Whether its history began elsewhere: by a clone, a pull or a fetch, and not by a first commit here. */
export const hasFetchedHistory = (root: string): boolean =>
  isClone(root) ||
  (existsSync(join(root, '.git', 'FETCH_HEAD')) && !firstReflogMessage(root)?.startsWith('commit (initial)'));

/** A file that moves with the project: the name of its state folder, and a random id that the folder holds too. */
export interface Mark {
  state: string;
  id: string;
}

const markCodec = codec({ ifDamaged: 'reset', schema: () => object<Mark>({ state: z.string(), id: z.string() }) });
/** Every lock asks for it. */
const readMarkFile = cachedByFile(markCodec.read);

/** In the git folder, no commit can add it and `git clean` does not remove it. */
const IN_GIT = 'solobot.json';
/** For a project that is not the top of a repository. Git ignores this folder, and no checkpoint holds it. */
const IN_PROJECT = join(dirname(PROJECT_FILES.log), 'project.json');
/** In a subfolder of a repository, a commit could add a mark. It counts only if this file in the git folder exists. */
const confirmationFile = (gitDir: string, { id }: Mark) => join(gitDir, `solobot-${id}`);

export function readMark(root: string, home: string): Mark | undefined {
  const own = gitDirOf(root);
  const mark = ifAllowed(() => readMarkFile(own ? join(own, IN_GIT) : join(root, IN_PROJECT)));
  if (!mark) return undefined;
  const outer = own ? undefined : gitDirAbove(root, home);
  return !outer || existsSync(confirmationFile(outer, mark)) ? mark : undefined;
}

/** Returns whether it was written. A project that has neither git nor a `.solobot/` gets no file. */
export function writeMark(root: string, home: string, mark: Mark): boolean {
  const own = gitDirOf(root);
  const gitDir = own ?? gitDirAbove(root, home);
  if (gitDir && !existsSync(join(gitDir, 'HEAD'))) return false;
  if (!own && (root === home || !existsSync(join(root, PROJECT_FILES.folder)))) return false;
  const file = own ? join(resolveLinks(own), IN_GIT) : join(root, IN_PROJECT);
  const written = ifAllowed(() => {
    // A project from elsewhere could make it a link to a file of the user's.
    if (resolveLinks(file) !== file) return false;
    if (!own && gitDir) createFile(confirmationFile(gitDir, mark), '');
    if (!own) createFile(join(dirname(file), '.gitignore'), '*\n');
    markCodec.write(file, mark);
    return true;
  });
  return written ?? false;
}
