import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { tolerate } from '../diagnostics/diagnostic.ts';

/** The errors that mean that a path, which may be any text at all, names no file that this user can reach. */
export const NO_SUCH_FILE = ['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG', 'EINVAL', 'UNKNOWN'];

function canRun(file: string): boolean {
  accessSync(file, constants.X_OK);
  return statSync(file).isFile();
}

/** Windows spells it `Path`, and allows quotes around an entry. */
export const pathFolders = (env: NodeJS.ProcessEnv): string[] =>
  (env.PATH ?? env.Path ?? '').split(delimiter).map((folder) => folder.replace(/^"(.*)"$/, '$1'));

/** Where a program is on the PATH. Relative entries are passed over, since they would lead into the project. */
export function findProgram(name: string, env: NodeJS.ProcessEnv, platform: NodeJS.Platform): string | undefined {
  return pathFolders(env)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, platform === 'win32' ? `${name}.exe` : name))
    .find((file) => tolerate(NO_SUCH_FILE, () => canRun(file)));
}

/** What to start for git. Given a bare name, Windows looks first in the current folder, which may be a stranger's clone. */
export const gitProgram = ({ env, platform }: { env: NodeJS.ProcessEnv; platform: NodeJS.Platform }): string =>
  platform === 'win32' ? (findProgram('git', env, platform) ?? 'C:\\Program Files\\Git\\cmd\\git.exe') : 'git';
