import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, extname, isAbsolute, join } from 'node:path';
import { tolerate } from '../diagnostics/diagnostic.ts';

/** The errors that mean that a path, which may be any text at all, names no file that this user can reach. */
export const NO_SUCH_FILE = ['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG', 'EINVAL', 'UNKNOWN'];

/** The part of `System` that decides how a program is found and started. */
export interface Machine {
  env: NodeJS.ProcessEnv;
  platform: NodeJS.Platform;
}

export const isProgram = (file: string): boolean =>
  tolerate(NO_SUCH_FILE, () => {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  }) ?? false;

/** Windows ignores the case of a variable's name, but a copy of `process.env` does not. */
export const windowsVariable = (env: NodeJS.ProcessEnv, name: string): string | undefined =>
  env[name] ?? Object.entries(env).find(([key]) => key.toUpperCase() === name.toUpperCase())?.[1];

/** Windows spells it `Path`, and allows quotes around an entry. */
export const pathFolders = (env: NodeJS.ProcessEnv): string[] =>
  (env.PATH ?? env.Path ?? '').split(delimiter).map((folder) => folder.replace(/^"(.*)"$/, '$1'));

const ENDINGS = ['.com', '.exe', '.bat', '.cmd'];

/** The files that a program's name may stand for, in Windows' own order. */
export const windowsNames = (name: string): string[] =>
  ENDINGS.includes(extname(name).toLowerCase()) ? [name] : ENDINGS.map((ending) => name + ending);

/** Where a program is on the PATH. Relative entries are passed over, since they would lead into the project. */
export function findProgram(name: string, env: NodeJS.ProcessEnv, platform: NodeJS.Platform): string | undefined {
  const names = platform === 'win32' ? windowsNames(name) : [name];
  return pathFolders(env)
    .filter((folder) => isAbsolute(folder))
    .flatMap((folder) => names.map((each) => join(folder, each)))
    .find(isProgram);
}

/** One of Windows' own programs. */
export const systemProgram = (name: string, env: NodeJS.ProcessEnv): string =>
  join(windowsVariable(env, 'SystemRoot') ?? 'C:\\Windows', 'System32', name);

/** What to start for git. Given a bare name, Windows looks first in the current folder, which may be a stranger's clone. */
export const gitProgram = ({ env, platform }: Machine): string =>
  platform === 'win32' ? (findProgram('git.exe', env, platform) ?? 'C:\\Program Files\\Git\\cmd\\git.exe') : 'git';
