// Finds a project's folder under `~/.solobot/state/`, also after the project was moved, copied or replaced.
// A state folder is never renamed, so a running process can go on using it.

import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { fail } from '../diagnostics/diagnostic.ts';
import { removeFile, removeTree } from './files.ts';
import {
  gitDirOf,
  hasFetchedHistory,
  ifAllowed,
  isClone,
  isSame,
  type Mark,
  readMark,
  type Stamp,
  stampOf,
  stampSchema,
  writeMark,
} from './identity.ts';
import { hasRunningLoop, journalOfLoop, lastJournal, loopNamedIn, namesIn, wasRunning } from './last-loop.ts';
import { PROJECT_FILES, resolveLinks, STATE_FILES } from './paths.ts';
import { cachedByFile, digest, statOf } from './read.ts';
import { codec, object } from './stored.ts';
import type { Workspace } from './workspace.ts';
import { createFile } from './write.ts';

/** The project that a state folder belongs to. */
interface Owner {
  id: string;
  /** Where the project was last seen. */
  root: string;
  folder: Stamp;
  /** Its earlier folders, oldest first. If one turns up again, it was only moved, and the current one is a copy. */
  originals?: Stamp[];
  /** Its own `.git`, if it ever had one. */
  git: Stamp | null;
  /** Whether it carries a mark with this id. */
  marked: boolean;
  /** Its parent folders, past and present, by the paths that they had then. */
  parents: Record<string, Stamp>;
}

// Both records are written again from what is on disk, so a damaged one counts as missing.
const ownerCodec = codec({
  ifDamaged: 'reset',
  schema() {
    const [string, stamp] = [z.string(), stampSchema()];
    return object<Owner>({
      id: string,
      root: string,
      folder: stamp,
      originals: z.array(stamp).optional(),
      git: stamp.nullable(),
      marked: z.boolean(),
      parents: z.record(string, stamp),
    });
  },
});
const indexCodec = codec({ ifDamaged: 'reset', schema: () => object<Pick<Mark, 'state'>>({ state: z.string() }) });

/** Every hook reads both, several times. */
const [readOwner, readIndex] = [cachedByFile(ownerCodec.read), cachedByFile(indexCodec.read)];

/** What is at a path now. */
interface Project {
  root: string;
  home: string;
  folder: Stamp;
  git: Stamp | null;
  mark: Mark | undefined;
}

function projectAt(root: string, home: string): Project | undefined {
  const folder = stampOf(root);
  const git = (gitDirOf(root) && stampOf(join(root, '.git'))) || null;
  return folder && { root, home, folder, git, mark: readMark(root, home) };
}

const allState = (home: string) => join(home, '.solobot', 'state');
const ownerFile = (stateDir: string) => join(stateDir, STATE_FILES.owner);
const ownerOf = (stateDir: string) => ifAllowed(() => readOwner(ownerFile(stateDir)));
/** Leads from a project's folder to its state when the mark is gone, or could not be written. */
const indexFile = (home: string, { inode, born }: Stamp) =>
  join(allState(home), 'folders', `${digest(`${inode}:${born}`)}.json`);
const indexed = (home: string, folder: Stamp) => ifAllowed(() => readIndex(indexFile(home, folder)))?.state;

export const lastRootOf = (stateDir: string): string | undefined => ownerOf(stateDir)?.root;

/** The project's state folder, which may not exist yet. If it does, the project's present place is recorded in it. */
export function findStateFolder(root: string, home: string): string {
  const project = projectAt(root, home) ?? failMoved(root);
  const stateDir = knownFolder(project) ?? folderByLoop(project) ?? folderByPath(project);
  // The next lock tries again, and reports the error.
  if (existsSync(stateDir)) ifAllowed(() => recordOwner(stateDir, project, false));
  return stateDir;
}

function knownFolder(project: Project): string | undefined {
  return [indexed(project.home, project.folder), project.mark?.state]
    .flatMap((name) => (name && /^[\p{L}\p{N}_-]+$/u.test(name) ? [join(allState(project.home), name)] : []))
    .find((stateDir) => {
      const owner = ownerOf(stateDir);
      return owner && owns(project, owner, stateDir);
    });
}

/** The first name that no other project has. Two processes that start at once come to the same one. */
function folderByPath(project: Project): string {
  const { root, home, folder } = project;
  const name = basename(root)
    .replace(/[^\p{L}\p{N}_-]/gu, '_')
    .slice(0, 40);
  for (let turn = 0; ; turn += 1) {
    const key = turn === 0 ? root : [root, folder.inode, folder.born, turn].join('\0');
    const stateDir = join(allState(home), `${name}-${digest(key)}`);
    const owner = ownerOf(stateDir);
    if (owner ? owns(project, owner, stateDir) : !predatesProject(project, stateDir)) return stateDir;
  }
}

function owns(project: Project, owner: Owner, stateDir: string): boolean {
  const { root, home, git, mark } = project;
  const isSameFolder = isSame(project.folder, owner.folder);
  // A copy carries the mark too. It has moved, as between file systems, only if the original is gone.
  if (mark?.id === owner.id) {
    if (isSameFolder || originalIndex(project, owner) >= 0) return true;
    // Its old path may be another spelling of this one, or now a link to it.
    return root === resolveLinks(owner.root) || !isStillThere(owner, home);
  }
  if (!isSameFolder) return false;
  const isSameRepository = !git || (owner.git ? isSame(git, owner.git) : !wasRefilled(root, stateDir));
  const mayBeReusedInode = owner.folder.born === null && (owner.marked || root !== owner.root);
  if (isSameRepository && !mayBeReusedInode) return true;
  if (hasRunningLoop(stateDir)) return true;
  // After `rm -rf .git && git init`, the checkpoints are all the history that is left.
  // The loop's file alone proves little, since `rm -rf *` leaves it behind.
  if (hasFetchedHistory(root) || !journalOfLoop(stateDir, loopNamedIn(root))) return false;
  return hasKeptOwnFolder(root, stateDir) || wasRunning(stateDir);
}

const originalIndex = ({ folder }: Project, { originals = [] }: Owner): number =>
  folder.born === null ? -1 : originals.findIndex((original) => isSame(original, folder));

/** For a project that had no git: a pull into an emptied folder brings another project, and one beside its files does not. */
const wasRefilled = (root: string, stateDir: string): boolean =>
  isClone(root) || (hasFetchedHistory(root) && !hasKeptOwnFolder(root, stateDir));

/** Whether `.solobot/` was already there when the project last ran a loop or was trusted. */
function hasKeptOwnFolder(root: string, stateDir: string): boolean {
  const own = stampOf(join(root, PROJECT_FILES.folder));
  const uses = [lastJournal(stateDir), join(stateDir, STATE_FILES.trust)];
  return !!own && uses.some((file) => (own.born ?? 0) <= (ifAllowed(() => statOf(file)?.mtimeMs) ?? -1));
}

function isStillThere({ id, root, folder, git }: Owner, home: string): boolean {
  const there = projectAt(root, home);
  return !!there && (there.mark?.id === id || (isSame(there.folder, folder) && isDeepStrictEqual(there.git, git)));
}

/** Before a change of state: makes the folder this project's, and refuses if another project is now at its path. */
export function claimState({ root, stateDir, system }: Workspace): void {
  const project = projectAt(root, system.home) ?? failMoved(root);
  const owner = ownerOf(stateDir);
  if (!owner || owns(project, owner, stateDir)) recordOwner(stateDir, project, true);
  // A conversation in which `.git` was made anew may go on to its end.
  else if (!isSame(project.folder, owner.folder) || hasFetchedHistory(root)) failMoved(root);
}

/** False once a process has outlived the project that it opened. */
export function ownsState({ root, stateDir, system }: Workspace): boolean {
  const [project, owner] = [projectAt(root, system.home), ownerOf(stateDir)];
  return !!project && (!owner || owns(project, owner, stateDir));
}

const failMoved = (root: string): never =>
  fail('project-moved', 'The project was moved or replaced while SoloBot had it open.', {
    file: root,
    fix: 'Start SoloBot again in the folder where the project is now.',
  });

/** Writes only what has changed. A read keeps the old stamps, so that a copy does not take the original's state. */
function recordOwner(stateDir: string, project: Project, isWriting: boolean): void {
  const { root, home, folder, git, mark } = project;
  const [file, state] = [ownerFile(stateDir), basename(stateDir)];
  const old = ownerOf(stateDir) ?? firstOwner(stateDir, project);
  const back = originalIndex(project, old);
  const isSameFolder = isSame(folder, old.folder);
  const originals = back >= 0 ? old.originals?.slice(0, back) : [...(old.originals ?? []), old.folder];
  const takesOver = isWriting || isSameFolder || back >= 0;
  const stamps = takesOver ? { folder, git: git ?? old.git, ...(!isSameFolder && { originals }) } : {};
  const marked = mark?.id === old.id || (isWorthMarking(stateDir) && writeMark(root, home, { state, id: old.id }));
  const parents = root === old.root ? old.parents : { ...old.parents, ...parentsOf(root) };
  const owner = { ...old, ...stamps, root, marked, parents };
  if (!isDeepStrictEqual(owner, old)) ownerCodec.write(file, owner);
  if (indexed(home, owner.folder) !== state) indexCodec.write(indexFile(home, owner.folder), { state });
}

/** Until there is something to lose, the project is left untouched. */
const isWorthMarking = (stateDir: string): boolean =>
  [STATE_FILES.runs, STATE_FILES.trust, join(STATE_FILES.checkpoints, 'refs/kept/sessions')].some((name) =>
    existsSync(join(stateDir, name)),
  );

function firstOwner(stateDir: string, { root, folder, git }: Project): Owner {
  const file = ownerFile(stateDir);
  const owner = { id: randomUUID(), root, folder, git, marked: false, parents: parentsOf(root) };
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  // Of two processes, the first one's id counts.
  const theirs = createFile(file, ownerCodec.encode(owner)) ? owner : ownerOf(stateDir);
  if (!theirs) ownerCodec.write(file, owner);
  return theirs ?? owner;
}

function parentsOf(path: string): Record<string, Stamp> {
  const parent = dirname(path);
  const stamp = parent !== path && stampOf(parent);
  return stamp ? { [parent]: stamp, ...parentsOf(parent) } : {};
}

/** The folders around the project that have moved with it. */
export function movedParents({ root, stateDir }: Workspace): { from: string; to: string }[] {
  const before = Object.entries(ownerOf(stateDir)?.parents ?? {});
  return Object.entries(parentsOf(root)).flatMap(([to, stamp]) =>
    before.flatMap(([from, old]) => (from !== to && old.born !== null && isSame(old, stamp) ? [{ from, to }] : [])),
  );
}

export function removeStateFolder(stateDir: string, home: string): void {
  const folder = ownerOf(stateDir)?.folder;
  if (folder && indexed(home, folder) === basename(stateDir)) removeFile(indexFile(home, folder));
  removeTree(stateDir);
}

/** Whether a loop is running in this very folder, which is then a project though its agent has removed `.solobot/`. */
export function hasLoopAtWork(root: string, home: string): boolean {
  const folder = stampOf(root);
  const name = folder && indexed(home, folder);
  return !!name && lastRootOf(join(allState(home), name)) === root && hasRunningLoop(join(allState(home), name));
}

// A state folder has no owner record if release 0.1.0 wrote it, or if only hooks have, before the first lock.

const createdAt = ({ folder, git }: Project): number => Math.max(folder.born ?? 0, git?.born ?? 0);

/** Whether the state was last used before this project was created, and the project does not name one of its loops. */
function predatesProject(project: Project, stateDir: string): boolean {
  const times = ['', STATE_FILES.trust, STATE_FILES.checkpoints, STATE_FILES.runs].flatMap(
    (name) => ifAllowed(() => statOf(join(stateDir, name))?.mtimeMs) ?? [],
  );
  // Times that are a tick apart may be rounded differently.
  if (times.length === 0 || Math.max(...times) + 1 >= createdAt(project)) return false;
  return !journalOfLoop(stateDir, loopNamedIn(project.root));
}

/** Finds the state of a project that moved, by the loop that it names. A copy would be younger than that loop. */
function folderByLoop(project: Project): string | undefined {
  const { root, home, folder } = project;
  const id = loopNamedIn(root);
  if (!id) return undefined;
  return namesIn(allState(home))
    .map((name) => join(allState(home), name))
    .find((stateDir) => {
      const journal = !ownerOf(stateDir) && journalOfLoop(stateDir, id);
      const begun = journal && stampOf(dirname(journal))?.born;
      return !!begun && folder.born !== null && createdAt(project) < begun;
    });
}
