import { constants, type Dirent, existsSync } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, readlink, rm, symlink, utimes } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { foldersOf, ifReachable, lstatOf } from '../checkpoints/disk.ts';
import { PACKAGE_CACHE, PACKAGE_GROUP, supplyOf } from '../ecosystems/local-files.ts';
import { displayPath, within } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Of ignored files other than installed packages. What does not fit is left out: a link would let tests write to it. */
const MAX_COPIED_BYTES = 2 * 1024 ** 3;

type Visit = (entry: Dirent, from: string, to: string, siblings: string[]) => Promise<void>;

interface Options {
  /** The paths of the final tree. Those that the copy lacks were removed on purpose. */
  captured: Set<string>;
  sharePackages: boolean;
}

/** Gives a checkout the files that no checkpoint holds (packages, `.env`, generated code). Returns those left out. */
export async function supplyLocalFiles(workspace: Workspace, copy: string, options: Options): Promise<string[]> {
  const { root, stateDir } = workspace;
  const capturedFolders = foldersOf(options.captured);
  const leftOut: string[] = [];
  let room = MAX_COPIED_BYTES;

  async function each(from: string, to: string, visit: Visit): Promise<void> {
    const entries = await readdir(from, { withFileTypes: true });
    const names = entries.map(({ name }) => name);
    for (const entry of entries) {
      await visit(entry, join(from, entry.name), join(to, entry.name), names).catch((thrown) => {
        // A file that has gone or may not be read is left out. Any other error is thrown again.
        ifReachable(() => {
          throw thrown;
        });
        leftOut.push(displayPath(workspace, join(from, entry.name)));
      });
    }
  }

  /** A link into the project leads to the same place in the copy. */
  async function copyLink(from: string, to: string): Promise<void> {
    const target = resolve(dirname(from), await readlink(from));
    const inner = within(root, target);
    await symlink(inner === undefined ? target : join(copy, inner), to, 'junction');
  }

  async function packages(entry: Dirent, from: string, to: string): Promise<void> {
    if (PACKAGE_CACHE.test(entry.name) || lstatOf(to)) return;
    if (entry.isSymbolicLink()) return copyLink(from, to);
    if (entry.isFile()) return copyOld(from, to);
    if (options.sharePackages && !PACKAGE_GROUP.test(entry.name)) return symlink(from, to, 'junction');
    await packageFolder(from, to);
  }

  async function local(entry: Dirent, from: string, to: string, names: string[]): Promise<void> {
    const path = within(root, from) ?? '';
    const isCaptured = options.captured.has(path);
    if (isCaptured && !entry.isSymbolicLink()) return;
    const there = lstatOf(to);
    if (isCaptured) {
      // A captured link that the originals did not replace.
      if (!there?.isSymbolicLink() || (await readlink(to)) !== (await readlink(from))) return;
      return rm(to).then(() => copyLink(from, to));
    }
    if (from === stateDir || (there && !(there.isDirectory() && entry.isDirectory()))) return;
    if (entry.isDirectory() && capturedFolders.has(path)) return there ? each(from, to, local) : undefined;

    const supply = supplyOf(entry.name, entry.isDirectory() ? await readdir(from) : [], names);
    if (supply === 'omit') return;
    if (supply === 'packages') return packageFolder(from, to);
    if (entry.isSymbolicLink()) return copyLink(from, to);
    if (supply === 'link') return symlink(from, to, 'junction');
    if (entry.isDirectory()) return mkdir(to, { recursive: true }).then(() => each(from, to, local));
    if (!entry.isFile()) return;
    const { size } = await lstat(from);
    if (size > room) return void leftOut.push(path);
    room -= size;
    await copyOld(from, to);
  }

  async function packageFolder(from: string, to: string): Promise<void> {
    await mkdir(to, { recursive: true });
    await each(from, to, packages);
  }

  await each(root, copy, local);
  // A package in a larger workspace finds its tools further up.
  const hoisted = packagesAbove(root);
  if (hoisted) await packageFolder(hoisted, join(dirname(copy), 'node_modules'));
  return leftOut;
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
