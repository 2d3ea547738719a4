// Which shell reads a command line on Windows. Every other system has /bin/sh.

import { basename, dirname, join } from 'node:path';
import { findProgram, isProgram, type Machine, windowsVariable } from './find.ts';

export const BASH_VARIABLE = 'CLAUDE_CODE_GIT_BASH_PATH';

/**
 * Git Bash, looked for where Claude Code looks, so that a command means the same to the agent and as proof.
 * The PATH is not searched for it: the bash.exe there is usually WSL's, which runs in another system.
 */
export function gitBash({ env, platform }: Machine): string | undefined {
  if (platform !== 'win32' || /^cmd(?:\.exe)?$/i.test(env.SOLOBOT_SHELL?.trim() ?? '')) return undefined;
  const named = env[BASH_VARIABLE]?.trim().replace(/^"(.*)"$/, '$1');
  if (named) return named;
  const usual = ['ProgramFiles', 'ProgramFiles(x86)'].flatMap((name) => windowsVariable(env, name) || []);
  const bashIn = (folder: string) => join(folder, 'bin', 'bash.exe');
  const installed = usual.map((folder) => bashIn(join(folder, 'Git'))).find(isProgram);
  if (installed) return installed;
  const git = findProgram('git.exe', env, platform);
  if (!git) return undefined;
  // It is Git\cmd\git.exe, but Git\mingw64\bin\git.exe on the PATH of Git Bash itself.
  const above = dirname(dirname(git));
  return [bashIn(/^(?:mingw|clang|ucrt)\w+$/i.test(basename(above)) ? dirname(above) : above)].find(isProgram);
}

/** Whether command lines are read by cmd.exe, and not by a POSIX shell. */
export const usesCmd = (machine: Machine): boolean => machine.platform === 'win32' && !gitBash(machine);
