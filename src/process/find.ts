import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { attempt } from '../diagnostics/failure.ts';

function canRun(file: string): boolean {
  accessSync(file, constants.X_OK);
  return statSync(file).isFile();
}

/** Where a program is on the PATH. Relative entries are passed over, since they would lead into the project. */
export function findProgram(name: string, env: NodeJS.ProcessEnv, platform: NodeJS.Platform): string | undefined {
  return (env.PATH ?? env.Path ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, platform === 'win32' ? `${name}.exe` : name))
    .find((file) => attempt([], () => canRun(file)));
}
