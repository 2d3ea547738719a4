import { constants, type Dirent, existsSync, type Stats } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, readFile, readlink, symlink, utimes, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { foldersOf, ifReachable, lstatOf } from '../checkpoints/disk.ts';
import { tolerate, UNREADABLE } from '../diagnostics/diagnostic.ts';
import { HOLDS_PATHS, PACKAGE_CACHE, PACKAGE_GROUP, supplyOf } from '../ecosystems/local-files.ts';
import { removeFile, tryLink } from '../workspace/files.ts';
import { displayPath, resolveLinks, within } from '../workspace/paths.ts';
import { statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { redirectText } from './project-paths.ts';

/** Of ignored files other than installed packages. What does not fit is left out: a link would let tests write to it. */
const MAX_COPIED_BYTES = 2 * 1024 ** 3;

type Visit = (entry: Dirent, from: string, to: string, siblings: string[]) => Promise<void>;

interface Options {
  /** The paths of the final tree. Those that the copy lacks were removed on purpose. */
  captured: Set<string>;
  /** Whether links may stand in for the packages in a `node_modules` or a Python environment. */
  mayShare(folder: string): boolean;
}

/** Gives a checkout the files that no checkpoint holds (packages, `.env`, generated code). Returns those left out. */
export async function supplyLocalFiles(workspace: Workspace, copy: string, options: Options): Promise<string[]> {
  const { root, stateDir } = workspace;
  const capturedFolders = foldersOf(options.captured);
  const leftOut: string[] = [];
  // A package in a larger workspace finds its tools further up.
  const hoisted = packagesAbove(root);
  const hoistedCopy = join(dirname(copy), 'node_modules');
  /** Links to files that the system refused. Each becomes a copy, once its file is there. */
  const unlinked: { file: string; to: string }[] = [];
  let room = MAX_COPIED_BYTES;

  async function each(from: string, to: string, visit: Visit): Promise<void> {
    const entries = await readdir(from, { withFileTypes: true });
    const names = entries.map(({ name }) => name);
    // All must have ended before an error is thrown, or they would write to a copy that is being removed.
    const results = await Promise.allSettled(
      entries.map((entry) => visit(entry, join(from, entry.name), join(to, entry.name), names)),
    );
    for (const [index, result] of results.entries()) {
      if (result.status === 'fulfilled') continue;
      // A file that has gone or may not be read is left out. Any other error is thrown again.
      ifReachable(() => {
        throw result.reason;
      });
      leftOut.push(displayPath(workspace, join(from, names[index] ?? '')));
    }
  }

  /** A link into the project leads to the same place in the copy. */
  async function copyLink(from: string, to: string): Promise<void> {
    const target = resolve(dirname(from), await readlink(from));
    const inCopy = (path: string) => moved(path, root, copy) ?? (hoisted && moved(path, hoisted, hoistedCopy));
    const resolved = () => join(resolveLinks(dirname(target)), basename(target));
    const goal = inCopy(target) ?? inCopy(resolved()) ?? moved(resolveLinks(target), root, copy) ?? target;
    if (!tolerate(UNREADABLE, () => statOf(from))?.isFile()) return symlink(goal, to, 'junction');
    const real = resolveLinks(from);
    if (!tryLink(goal, to)) unlinked.push({ file: inCopy(real) ?? real, to });
  }

  /** On Windows the store writes a link as a file that holds its target. */
  async function targetOf(path: string, stats: Stats): Promise<string | undefined> {
    if (stats.isSymbolicLink()) return (await readlink(path)).replaceAll(sep, '/');
    return workspace.system.platform === 'win32' && stats.isFile() ? readFile(path, 'utf8') : undefined;
  }

  async function local(entry: Dirent, from: string, to: string, names: string[]): Promise<void> {
    const path = within(root, from) ?? '';
    const isCaptured = options.captured.has(path);
    if (isCaptured && !entry.isSymbolicLink()) return;
    const there = lstatOf(to);
    if (isCaptured) {
      // A captured link that the originals did not replace.
      if (!there || (await targetOf(to, there)) !== (await readlink(from)).replaceAll(sep, '/')) return;
      removeFile(to);
      return copyLink(from, to);
    }
    if (from === stateDir || (there && !(there.isDirectory() && entry.isDirectory()))) return;
    if (entry.isDirectory() && capturedFolders.has(path)) return there ? each(from, to, local) : undefined;

    const supply = supplyOf(entry.name, entry.isDirectory() ? await readdir(from) : [], names);
    if (supply === 'omit') return;
    if (supply === 'packages') return packageFolder(from, to, options.mayShare(from));
    if (entry.isSymbolicLink()) return copyLink(from, to);
    if (supply === 'environment') return options.mayShare(from) ? symlink(from, to, 'junction') : environment(from, to);
    if (entry.isDirectory()) return mkdir(to, { recursive: true }).then(() => each(from, to, local));
    if (!entry.isFile()) return;
    const { size } = await lstat(from);
    if (size > room) return void leftOut.push(path);
    room -= size;
    await copyOld(from, to);
  }

  async function packageFolder(folder: string, place: string, isShared: boolean, copyOne = copyOld): Promise<void> {
    await mkdir(place, { recursive: true });
    await each(folder, place, async (entry, from, to) => {
      if (PACKAGE_CACHE.test(entry.name) || lstatOf(to)) return;
      if (entry.isSymbolicLink()) return copyLink(from, to);
      if (entry.isFile()) return copyOne(from, to);
      if (isShared && !PACKAGE_GROUP.test(entry.name)) return symlink(from, to, 'junction');
      if (entry.isDirectory()) await packageFolder(from, to, isShared, copyOne);
    });
  }

  function environment(folder: string, place: string): Promise<void> {
    return packageFolder(folder, place, false, async (from, to) => {
      const bytes = HOLDS_PATHS.test(within(folder, from) ?? '') && (await readFile(from));
      if (!bytes || bytes.includes(0)) return copyOld(from, to);
      await writeFile(to, redirectText(workspace, `${bytes}`, copy), { mode: (await lstat(from)).mode });
    });
  }

  await each(root, copy, local);
  if (hoisted) await packageFolder(hoisted, hoistedCopy, options.mayShare(hoisted));
  for (const { file, to } of unlinked) if (existsSync(file)) await copyOld(file, to);
  return leftOut.sort();
}

function moved(path: string, folder: string, copy: string): string | undefined {
  const inner = within(folder, path);
  return inner === undefined ? undefined : join(copy, inner);
}

/** Keeps the file older than the checkout, so that build tools build it again. */
async function copyOld(from: string, to: string): Promise<void> {
  await copyFile(from, to, constants.COPYFILE_FICLONE);
  const { atime, mtime } = await lstat(from);
  await utimes(to, atime, mtime);
}

function packagesAbove(folder: string): string | undefined {
  const parent = dirname(folder);
  if (parent === folder) return undefined;
  return existsSync(join(parent, 'node_modules')) ? join(parent, 'node_modules') : packagesAbove(parent);
}
