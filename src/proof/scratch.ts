// Makes the temporary copy of the project in which a replay runs.

import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import { basename, delimiter, dirname, extname, join, relative, resolve, sep } from 'node:path';
import { lstatOf } from '../checkpoints/disk.ts';
import { withoutGitState } from '../checkpoints/git.ts';
import { openStore } from '../checkpoints/store.ts';
import { diagnose, tolerate } from '../diagnostics/diagnostic.ts';
import { INSTALLS_NODE, NO_SYNC_VARIABLES, pythonRoots } from '../ecosystems/local-files.ts';
import { EMPTY_SELECTION, movedModule } from '../ecosystems/python-replay.ts';
import { isAbandoned, ownerPrefix } from '../process/alive.ts';
import { runShell } from '../process/run.ts';
import { copyFile, removeLargeTree, removeTree, tryLink } from '../workspace/files.ts';
import { logProblems } from '../workspace/log.ts';
import { resolveLinks, stateFile, within } from '../workspace/paths.ts';
import { isRepository, type Workspace } from '../workspace/workspace.ts';
import type { Originals } from './original-tests.ts';
import { redirectText } from './project-paths.ts';
import { supplyLocalFiles } from './scratch-files.ts';
import { borrowHistory } from './scratch-git.ts';
import { writtenPackages } from './written-packages.ts';

export interface Layout extends Omit<Originals, 'changes' | 'newTests' | 'extended'> {
  baselineTree: string;
  tree: string;
  /** Whether pytest passes when it finds none of the tests that it is asked for. */
  allowEmptySelection?: boolean;
}

export interface Scratch {
  folder: string;
  /** To be added to the environment of commands that run there. */
  env: NodeJS.ProcessEnv;
  /** Ignored files that the copy had to do without. */
  leftOut: string[];
}

/** A copy that stays, in use by a daemon say, changes no verdict. The next process tries again. */
async function discard(workspace: Workspace, copy: string): Promise<void> {
  await removeLargeTree(copy).catch((thrown) => logProblems(workspace, 'remove a scratch copy', diagnose(thrown)));
}

/** Runs `work` in an empty folder, which is then removed. */
export async function inScratchFolder<T>(
  workspace: Workspace,
  purpose: string,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  mkdirSync(stateFile(workspace, 'scratch'), { recursive: true, mode: 0o700 });
  await removeAbandoned(workspace);
  const folder = realpathSync(mkdtempSync(stateFile(workspace, 'scratch', `${purpose}-${ownerPrefix()}`)));
  try {
    return await work(folder);
  } finally {
    await discard(workspace, folder);
  }
}

/** Runs `work` in a copy of the project, which is then removed. */
export function inScratch<T>(workspace: Workspace, layout: Layout, work: (scratch: Scratch) => Promise<T>): Promise<T> {
  return inScratchFolder(workspace, 'replay', async (base) => {
    // Some tools name things after the project's folder.
    const folder = join(base, basename(workspace.root));
    const leftOut = await fill(workspace, layout, folder);
    const env = await scratchEnv(workspace, folder, [...layout.finalPaths]);
    if (layout.allowEmptySelection) {
      // In the project's root, it is also found by most commands that set their own PYTHONPATH.
      writeFileSync(join(folder, `${EMPTY_SELECTION.module}.py`), EMPTY_SELECTION.text);
      env.PYTHONPATH = [env.PYTHONPATH, folder].filter(Boolean).join(delimiter);
      env.PYTEST_PLUGINS = [workspace.system.env.PYTEST_PLUGINS, EMPTY_SELECTION.module].filter(Boolean).join();
    }
    return work({ folder, leftOut, env });
  });
}

/** What a killed process left behind. */
async function removeAbandoned(workspace: Workspace): Promise<void> {
  const scratch = stateFile(workspace, 'scratch');
  for (const name of readdirSync(scratch)) {
    if (isAbandoned(name)) await discard(workspace, join(scratch, name));
  }
}

async function fill(workspace: Workspace, layout: Layout, folder: string): Promise<string[]> {
  await openStore(workspace).checkout(layout.tree, folder, { from: layout.baselineTree, paths: layout.restored });
  for (const [path, text] of layout.rewritten) {
    const file = join(folder, path);
    const stats = lstatOf(file);
    // A link would carry the write elsewhere. A script stays executable.
    if (!stats?.isFile()) removeTree(file);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
  const installs = layout.commands.some((words) => INSTALLS_NODE.test(words.join(' ')));
  const isWritten = writtenPackages(workspace, layout.baselineTree, layout.tree);
  const mayShare = (packages: string) => !(installs && basename(packages) === 'node_modules') && !isWritten(packages);
  const leftOut = await supplyLocalFiles(workspace, folder, { captured: layout.finalPaths, mayShare });
  // The original tests import a moved file by its old path.
  for (const [from, to] of layout.movedSources) {
    const link = join(folder, from);
    if (!isFree(folder, link)) continue;
    mkdirSync(dirname(link), { recursive: true });
    if (from.endsWith('.py') && to.endsWith('.py')) writeFileSync(link, movedModule(join(folder, to)), { mode: 0o755 });
    else if (!tryLink(relative(resolveLinks(dirname(link)), join(folder, to)), link)) standIn(join(folder, to), link);
  }
  if (isRepository(workspace.root)) await borrowHistory(workspace, folder);
  return leftOut;
}

/** In place of a link. A copy would look for its own imports in the old folder, so a script only leads on to the file. */
function standIn(file: string, place: string): void {
  if (!existsSync(file)) return;
  const text = forwardingScript(file, place);
  if (text === undefined) copyFile(file, place);
  else writeFileSync(place, text);
}

function forwardingScript(file: string, place: string): string | undefined {
  if (!/\.[cm]?jsx?$/.test(file) || extname(file) !== extname(place)) return undefined;
  const source = readFileSync(file, 'utf8');
  // A program that is started by its path has to be whole.
  if (source.startsWith('#!')) return undefined;
  const path = `./${relative(dirname(place), file).replaceAll(sep, '/')}`;
  const from = JSON.stringify(path);
  if (!/^export\b/m.test(source)) {
    return /\b(module\.)?exports\b/.test(source) ? `module.exports = require(${from});\n` : undefined;
  }
  const hasDefault = /^export\s+default\b|\bas\s+default\b/m.test(source);
  return `export * from ${from};\n${hasDefault ? `export { default } from ${from};\n` : ''}`;
}

function isFree(folder: string, path: string): boolean {
  const check = () => !lstatSync(path, { throwIfNoEntry: false }) && within(folder, resolveLinks(path)) !== undefined;
  // A file or a circular link may have taken the place of its folder.
  return tolerate(['ENOTDIR', 'ELOOP'], check) ?? false;
}

/** What keeps commands in the copy from loading code from the real project, or writing to it. */
async function scratchEnv(workspace: Workspace, folder: string, paths: string[]): Promise<NodeJS.ProcessEnv> {
  const { system } = workspace;
  const redirected = Object.entries(system.env)
    .filter(([name]) => !/^(HOME|USERPROFILE)$/i.test(name))
    .map(([name, value = '']) => [name, redirectText(workspace, value, folder)]);
  const env: NodeJS.ProcessEnv = { ...Object.fromEntries(redirected), ...withoutGitState(system.env) };
  const python = [env.PYTHONPATH ?? [], pythonRoots(paths).map((path) => resolve(folder, path))].flat();
  return {
    ...env,
    ...NO_SYNC_VARIABLES,
    ...(python.length > 0 && { PYTHONPATH: python.join(delimiter) }),
    ...(paths.includes('poetry.lock') && (await poetryEnv(workspace, folder))),
    CARGO_TARGET_DIR: join(folder, 'target'),
    GIT_CEILING_DIRECTORIES: dirname(folder),
  };
}

/** Poetry finds its environment by the project's path, and would make an empty one for the copy. */
async function poetryEnv(workspace: Workspace, folder: string): Promise<NodeJS.ProcessEnv> {
  const { root, system } = workspace;
  const { exitCode, stdout } = await runShell('poetry env info --path', { ...system, cwd: root, timeoutMs: 60_000 });
  return exitCode === 0 ? { VIRTUAL_ENV: redirectText(workspace, stdout.trim(), folder) } : {};
}
