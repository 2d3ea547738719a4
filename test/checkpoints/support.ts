import { readdirSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { openStore } from '../../src/checkpoints/store.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { sandbox } from '../support/sandbox.ts';

/** A sandbox with its workspace and store. */
export function stored(files = {}, options = {}) {
  const box = sandbox(files, options);
  const workspace = openWorkspace(box.system);
  const store = openStore(workspace);
  return {
    ...box,
    workspace,
    store,
    snap: async (settings) => (await store.snapshot(settings)).tree,
    captured: async (settings) => store.list((await store.snapshot(settings)).tree),
    remove: (path) => rmSync(box.path(path), { recursive: true }),
    oversize(path, text = '') {
      box.write({ [path]: text });
      truncateSync(box.path(path), 21 * 1024 * 1024);
    },
  };
}

/** Every file below a folder, with its bytes. */
export const contentsOf = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((file) => [file.slice(folder.length + 1), readFileSync(file, 'latin1')]),
  );

export function addSubmodule(box, path, files) {
  const origin = sandbox(files);
  box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', origin.root, path);
  box.commit('Add a submodule');
}
