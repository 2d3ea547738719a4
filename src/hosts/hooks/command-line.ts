import { resolve } from 'node:path';
import { attempt } from '../../diagnostics/diagnostic.ts';
import { pathFolders } from '../../process/find.ts';
import { statOf } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** The shell's own words that a proof may start with. */
const BUILTINS = new Set(
  `! . : [ [[ { case cd command echo eval exec exit export false for if printf pwd set source test time trap true
  type ulimit umask unset until while`.split(/\s+/),
);

const PATH_ASSIGNMENT_OR_VARIABLE = /[/\\]|^\w+=|^\$/;

/** Whether a line starts as a shell command does. Nothing is run to find out. */
export function isCommandLine(workspace: Workspace, line: string): boolean {
  const [, quoted, bare = ''] = /^[(\s]*(?:["']([^"']+)["']|([^\s;&|<>()]*))/.exec(line) ?? [];
  const word = quoted ?? bare;
  return BUILTINS.has(word) || PATH_ASSIGNMENT_OR_VARIABLE.test(word) || isOnPath(workspace, word);
}

function isOnPath({ system: { cwd, env, platform } }: Workspace, name: string): boolean {
  const windows = platform === 'win32';
  const endings = windows ? ['', ...(env.PATHEXT ?? '').split(';')] : [''];
  return pathFolders(env)
    .flatMap((folder) => endings.map((ending) => attempt([], () => statOf(resolve(cwd, folder, name + ending)))))
    .some((found) => found?.isFile() && (windows || found.mode & 0o111));
}
