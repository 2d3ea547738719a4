// A copy is given the project's ignored files, and so also what was built from sources that the copy must not have.

import { readdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { lstatOf } from '../checkpoints/disk.ts';
import { isBuild, isScript, sourceFinder } from '../ecosystems/compiled.ts';
import { removeFile } from '../workspace/files.ts';
import type { Layout } from './scratch.ts';

/** Compilers write over their old output, and leave that of a source which is gone. */
export async function removeStaleBuilds(root: string, copy: string, layout: Layout): Promise<void> {
  // Unless it is built again, what is left would fail for want of these files, whatever the test.
  if (!layout.commands.some(isBuild)) return;
  const tracked = layout.finalPaths;
  const absent = new Set([...tracked].filter((path) => isScript(path) && !lstatOf(join(copy, path))));
  if (absent.size === 0) return;
  const sourceOf = sourceFinder(tracked);
  const changedAt = (path: string) => lstatOf(join(root, path))?.mtimeMs ?? Number.NaN;

  // Links are not followed, since they may lead into the project.
  async function visit(folder: string): Promise<void> {
    for (const entry of await readdir(join(copy, folder), { withFileTypes: true })) {
      const path = posix.join(folder, entry.name);
      if (entry.isDirectory() && !/^(node_modules|\.git)$/.test(entry.name)) await visit(path);
      const source = entry.isFile() && !tracked.has(path) && sourceOf(path);
      // An older file only shares the name.
      if (source && absent.has(source) && changedAt(path) >= changedAt(source)) removeFile(join(copy, path));
    }
  }
  await visit('.');
}
