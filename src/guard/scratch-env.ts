import { delimiter, dirname, join, resolve } from 'node:path';
import { withoutGitState } from '../checkpoints/git.ts';
import { LEAVE_ENVIRONMENTS, pythonRoots } from '../ecosystems/local-files.ts';
import { runShell } from '../process/run.ts';
import type { Workspace } from '../workspace/workspace.ts';

const folderPattern = (folder: string) =>
  new RegExp(`(?<![\\w./-])${folder.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(?![\\w.-])`, 'g');

export const namesFolder = (text: string, folder: string): boolean => folderPattern(folder).test(text);

/** `text` with the project's absolute path replaced by the copy's. */
export const redirect = (text: string, root: string, copy: string): string =>
  text.replace(folderPattern(root), () => copy);

/** What keeps commands in the copy from loading code from the real project, or writing to it. */
export async function scratchEnv(workspace: Workspace, folder: string, paths: string[]): Promise<NodeJS.ProcessEnv> {
  const { root, system } = workspace;
  const searchPaths = Object.entries(system.env)
    .filter(([name]) => /PATH$|^NODE_OPTIONS$/i.test(name))
    .map(([name, value = '']) => [name, redirect(value, root, folder)]);
  const env: NodeJS.ProcessEnv = { ...Object.fromEntries(searchPaths), ...withoutGitState(system.env) };
  const python = [env.PYTHONPATH ?? [], pythonRoots(paths).map((path) => resolve(folder, path))].flat();
  return {
    ...env,
    ...LEAVE_ENVIRONMENTS,
    ...(python.length > 0 && { PYTHONPATH: python.join(delimiter) }),
    ...(paths.includes('poetry.lock') && (await poetryEnv(workspace))),
    CARGO_TARGET_DIR: join(folder, 'target'),
    GIT_CEILING_DIRECTORIES: dirname(folder),
  };
}

/** Poetry finds its environment by the project's path, and would make an empty one for the copy. */
async function poetryEnv({ root, system }: Workspace): Promise<NodeJS.ProcessEnv> {
  const { exitCode, stdout } = await runShell('poetry env info --path', { ...system, cwd: root, timeoutMs: 60_000 });
  return exitCode === 0 ? { VIRTUAL_ENV: stdout.trim() } : {};
}
