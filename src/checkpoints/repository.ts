// The store as a git repository. Callers hold its lock.
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { errorCode } from '../diagnostics/diagnostic.ts';
import { removeFile, removeTree, renamePath } from '../workspace/files.ts';
import { stateFile } from '../workspace/paths.ts';
import { codec } from '../workspace/stored.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { filesIn, ifReachable } from './disk.ts';
import { storeGit, userGit } from './git.ts';

const inStore = (workspace: Workspace, ...path: string[]) => stateFile(workspace, 'checkpoints', ...path);

/** Files go in byte for byte, and only a file's contents decide whether it is text. */
const ATTRIBUTES = '* -text -filter -ident -working-tree-encoding !diff\n';
/** How long a tree that nobody has kept is safe from `dropRefs`. */
const PIN_MS = 24 * 60 * 60 * 1000;

/** Holds only the format's number. */
const formatRecord = codec({ schema: () => z.looseObject({}), ifDamaged: 'reset' });
/** Without this list, a restore could delete a file that was there all along. */
const uncapturedRecord = codec({ schema: () => z.looseObject({ paths: z.array(z.string()) }), ifDamaged: 'refuse' });

/** Throws if a newer release laid the store out. */
export function storeExists(workspace: Workspace): boolean {
  formatRecord.read(inStore(workspace, 'format.json'));
  return existsSync(inStore(workspace, 'HEAD'));
}

/** Laid out by hand, so that no git release or setting changes its hash or how it keeps refs. */
export async function createStore(workspace: Workspace): Promise<void> {
  for (const folder of ['objects', 'refs', 'info']) {
    mkdirSync(inStore(workspace, folder), { recursive: true, mode: 0o700 });
  }
  const posix = workspace.system.platform !== 'win32';
  writeFileSync(inStore(workspace, 'config'), `[core]\nbare = true\nfileMode = ${posix}\nsymlinks = ${posix}\n`);
  writeFileSync(inStore(workspace, 'info', 'attributes'), ATTRIBUTES);
  formatRecord.write(inStore(workspace, 'format.json'), {});
  await linkObjects(workspace);
  put(workspace, 'HEAD', 'ref: refs/heads/unused\n');
}

/** Hard links spare the first snapshot from compressing every file and, unlike alternates, outlive the user's gc. */
async function linkObjects(workspace: Workspace): Promise<void> {
  const answer = await userGit(workspace, ['rev-parse', '--show-object-format', '--git-path', 'objects'], {
    allow: [128],
  });
  const [format, objects = ''] = answer.toString().split('\n');
  if (format !== 'sha1') return;
  const source = resolve(workspace.root, objects);
  const folders = (ifReachable(() => readdirSync(source)) ?? []).filter((name) => /^([\da-f]{2}|pack)$/.test(name));
  try {
    for (const folder of folders) {
      mkdirSync(inStore(workspace, 'objects', folder), { recursive: true });
      for (const name of readdirSync(join(source, folder))) {
        if (!/^([\da-f]{38}|pack-\w+\.(pack|idx))$/.test(name)) continue;
        linkSync(join(source, folder, name), inStore(workspace, 'objects', folder, name));
      }
    }
  } catch (thrown) {
    // File systems refuse links with many codes, and a gc may be at work. Git writes whatever is not linked.
    if (!errorCode(thrown)) throw thrown;
  }
}

/** False if the object is surely lost. It starts no git, and so cannot look inside a pack. */
export const mayHoldObject = (workspace: Workspace, id: string): boolean =>
  existsSync(inStore(workspace, 'objects', id.slice(0, 2), id.slice(2))) ||
  (ifReachable(() => readdirSync(inStore(workspace, 'objects', 'pack'))) ?? []).length > 0;

function put(workspace: Workspace, path: string, text: string): void {
  mkdirSync(dirname(inStore(workspace, path)), { recursive: true });
  writeFileSync(inStore(workspace, 'draft'), text);
  renamePath(inStore(workspace, 'draft'), inStore(workspace, path));
}

/** Protects a new tree from `dropRefs` for a day, or until it is kept by name. */
export function pin(workspace: Workspace, tree: string): string {
  put(workspace, `refs/pins/${tree}`, `${tree}\n`);
  return tree;
}

export function keepRef(workspace: Workspace, name: string, tree: string): void {
  put(workspace, refOf(name), `${tree}\n`);
  removeFile(inStore(workspace, 'refs/pins', tree));
}

export async function dropRefs(workspace: Workspace, prefix: string): Promise<void> {
  const remove = (path: string) => removeTree(inStore(workspace, path));
  const below = (folder: string) => filesIn(inStore(workspace), [folder], () => true);
  remove(refOf(prefix));
  for (const ref of below('refs/pins/')) {
    if (workspace.system.now().getTime() - statSync(inStore(workspace, ref)).mtimeMs > PIN_MS) remove(ref);
  }
  const held = new Set(below('refs/').map((ref) => readFileSync(inStore(workspace, ref), 'utf8').trim()));
  for (const note of below('beside/')) if (!held.has(basename(dirname(note)))) remove(dirname(note));
  await storeGit(workspace, ['prune', '--expire=now']);
}

export const hasRefs = (workspace: Workspace, prefix: string): boolean => existsSync(inStore(workspace, refOf(prefix)));

function refOf(name: string): string {
  if (!/^[\w-]+(\/[\w-]+)*\/?$/.test(name)) throw new Error(`"${name}" cannot name a checkpoint`);
  return `refs/kept/${name.replace(/\/$/, '')}`;
}

/** The path for a record about a tree. The record is deleted with the tree. */
export const fileBeside = (workspace: Workspace, tree: string, name: string): string =>
  inStore(workspace, 'beside', tree, name);

const fileOf = (workspace: Workspace, tree: string) => fileBeside(workspace, tree, 'uncaptured.json');

const readList = (workspace: Workspace, tree: string) => uncapturedRecord.read(fileOf(workspace, tree))?.paths ?? [];

/** Notes what was on disk but not in the tree, so that a restore can tell "was not captured" from "did not exist". */
export function noteUncaptured(workspace: Workspace, tree: string, uncaptured: string[]): void {
  if (uncaptured.length === 0) return;
  const known = readList(workspace, tree);
  const paths = [...new Set([...known, ...uncaptured])];
  if (paths.length > known.length) uncapturedRecord.write(fileOf(workspace, tree), { paths });
}

export function wasUncaptured(workspace: Workspace, tree: string): (path: string) => boolean {
  const entries = new Set(readList(workspace, tree));
  return (path) =>
    entries.has(path) || [...path.matchAll(/\//g)].some(({ index }) => entries.has(path.slice(0, index + 1)));
}
