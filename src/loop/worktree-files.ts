// Tells the files that a worktree was given, by SoloBot and its setup, from those that only it has.
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { cachesIn, lstatOf } from '../checkpoints/disk.ts';
import { fromZ, userGit } from '../checkpoints/git.ts';
import { isAlive, markProcess, type ProcessMark } from '../process/alive.ts';
import { gitDirAbove, gitDirOf } from '../workspace/identity.ts';
import { statOf } from '../workspace/read.ts';
import { codec } from '../workspace/stored.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** The time of this record's file is when the setup ended. */
interface Preparation {
  by: ProcessMark;
  /** The tracked files that the setup removed. */
  removed: string[];
  /** The files that the setup made or changed, and git does not ignore, from the project's root. */
  written: string[];
}

const preparationCodec = codec<Preparation>({
  ifDamaged: 'reset',
  schema: () =>
    z.looseObject({
      by: z.looseObject({ pid: z.int(), boot: z.string(), seen: z.number(), started: z.string().optional() }),
      removed: z.array(z.string()),
      written: z.array(z.string()).default([]),
    }),
});

/** In the worktree's git folder, which moves and goes with it. */
const recordIn = (gitDir: string) => join(gitDir, 'solobot-setup.json');

/** Takes the files as they are now as given. */
export async function markPrepared(
  workspace: Workspace,
  top: string,
  gitDir: string,
  written: string[] = [],
): Promise<void> {
  const removed = fromZ(await userGit(workspace, ['ls-files', '-z', '--deleted'], { folder: top }));
  preparationCodec.write(recordIn(gitDir), { by: markProcess(), removed, written });
}

/** Empty outside a worktree that had a setup. */
export function writtenBySetup({ root, system }: Workspace): Set<string> {
  const gitDir = gitDirOf(root) ?? gitDirAbove(root, system.home);
  return new Set(gitDir ? preparationCodec.read(recordIn(gitDir))?.written : []);
}

/** Whether the process that made the worktree is still at work. */
export function isInUse(gitDir: string): boolean {
  const by = preparationCodec.read(recordIn(gitDir))?.by;
  return !!by && isAlive(by);
}

/** Paths from the worktree's top. */
export interface Changed {
  /** Modified, removed or untracked. */
  uncommitted: string[];
  /** The index has a version that is neither the commit's nor the file's. */
  staged: string[];
  ignored: string[];
  /** Ignored folders of packages and caches, which are not looked into. */
  caches: string[];
}

/** What has changed since the setup, and is in no commit of the worktree. */
export async function changedSinceSetup(workspace: Workspace, top: string, gitDir: string): Promise<Changed> {
  const args = ['status', '--porcelain', '-z', '--no-renames', '--ignored=matching', '--untracked-files=all'];
  const entries = fromZ(await userGit(workspace, [...args, '--ignore-submodules=none'], { folder: top }));
  const paths = (codes: RegExp) =>
    entries.filter((entry) => codes.test(entry)).map((entry) => entry.slice(3).replace(/\/$/, ''));

  const record = preparationCodec.read(recordIn(gitDir));
  const [from, to] = [statSync(join(gitDir, 'commondir')).mtimeMs, statOf(recordIn(gitDir))?.mtimeMs ?? 0];
  // No program can set a file's ctime. One from before the worktree came in a folder that was moved here.
  const isChanged = (path: string) => {
    const time = lstatOf(join(top, path))?.ctimeMs;
    return time === undefined ? !record?.removed.includes(path) : time < from || time > to;
  };
  const caches: string[] = [];
  // Unlike a snapshot, this enters a nested `.git`, and fails on a folder that it cannot read.
  const filesAt = (path: string, isIgnored: boolean): string[] => {
    if (!lstatOf(join(top, path))?.isDirectory()) return [path];
    if (!isIgnored || cachesIn(path).length === 0)
      return readdirSync(join(top, path)).flatMap((name) => filesAt(`${path}/${name}`, isIgnored));
    caches.push(`${path}/`);
    return [];
  };
  const ignored = paths(/^!!/).flatMap((path) => filesAt(path, true));
  const uncommitted = paths(/^[^!]/).flatMap((path) => filesAt(path, false));
  return {
    uncommitted: [...new Set(uncommitted)].filter(isChanged),
    staged: paths(/^[MAT][MDT]/),
    ignored: ignored.filter(isChanged),
    caches,
  };
}

/** Also true if neither exists. */
export function isSameFile(one: string, other: string): boolean {
  const [a, b] = [lstatOf(one), lstatOf(other)];
  if (!a || !b) return !a && !b;
  if (a.isSymbolicLink() && b.isSymbolicLink()) return readlinkSync(one) === readlinkSync(other);
  return a.isFile() && b.isFile() && a.size === b.size && readFileSync(one).equals(readFileSync(other));
}

/** Those of the paths that are not, just as they are now, on a branch that grew from the worktree's, as `pr` makes. */
export async function onNoBranch(workspace: Workspace, top: string, paths: string[]): Promise<string[]> {
  const ask = async (args: string[], input: string[] = []) =>
    (await userGit(workspace, args, { folder: top, input: input.map((line) => `${line}\n`).join('') }))
      .toString()
      .split('\n')
      .slice(0, -1);
  const plain = paths.filter((path) => !/^"|[\r\n]/.test(path) && (lstatOf(join(top, path))?.isFile() ?? true));
  if (plain.length === 0) return paths;
  const present = plain.filter((path) => lstatOf(join(top, path)));
  const hashes = await ask(['hash-object', '--stdin-paths'], present);
  const now = new Map(present.map((path, at) => [path, hashes[at]]));
  const [head] = await ask(['rev-parse', 'HEAD']);
  const tips = await ask(['for-each-ref', '--contains=HEAD', '--format=%(objectname)', 'refs/heads', 'refs/remotes']);
  const saved = new Set<string>();
  for (const tip of new Set(tips.filter((each) => each !== head))) {
    const there = await ask(
      ['cat-file', '--batch-check=%(objectname)'],
      plain.map((path) => `${tip}:${path}`),
    );
    for (const [at, path] of plain.entries()) {
      if (now.has(path) ? there[at] === now.get(path) : there[at]?.endsWith(' missing')) saved.add(path);
    }
  }
  return paths.filter((path) => !saved.has(path));
}
