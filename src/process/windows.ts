// What Windows must be given to start a program or a shell line.

import { isAbsolute, resolve } from 'node:path';
import { batchArgument, batchCommand } from 'cross-spawn/lib/util/escape.js';
import { fail } from '../diagnostics/diagnostic.ts';
import { findProgram, isProgram, systemProgram, windowsNames } from './find.ts';
import { BASH_VARIABLE } from './shell.ts';
import { readShim } from './shim.ts';

export interface Launch {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** The arguments are quoted already. */
  verbatim?: boolean;
}

interface Place {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** Yarn's global shim leads to a second one. */
const MAX_SHIMS = 4;

/** Node starts no batch file, and cmd.exe cannot pass every text on, so a shim's own program is started in its place. */
export function programLaunch(name: string, args: string[], { cwd, env }: Place, depth = 0): Launch {
  const program = locate(name, { cwd, env });
  if (!/\.(?:cmd|bat)$/i.test(program)) return { program, args, env };
  const shim = depth < MAX_SHIMS ? readShim(program, env) : undefined;
  if (shim) {
    const [target = '', ...first] = shim.words;
    return programLaunch(target, [...first, ...args], { cwd, env: withVariables(env, shim.env) }, depth + 1);
  }
  if (args.some((arg) => /[\r\n]/.test(arg))) {
    const fix = 'Install the program as an .exe, or with npm, pnpm or Yarn.';
    fail('batch-file', 'A batch file cannot be given an argument of several lines.', { file: program, fix });
  }
  // Or the `node` or `java` that it names would be looked for in the project first.
  const guarded = withVariables(env, { NoDefaultCurrentDirectoryInExePath: '1' });
  const line = [batchCommand(program), ...args.map(batchArgument)].join(' ');
  return cmdLaunch(line, { cwd, env: guarded }, ['/e:on', '/v:off']);
}

/** Given a bare name, Windows would look first in the current folder, which may be a stranger's clone. */
function locate(name: string, { cwd, env }: Place): string {
  const file = resolve(cwd, name);
  const found = /[\\/]/.test(name) ? [...windowsNames(file), file].find(isProgram) : findProgram(name, env, 'win32');
  return found ?? fail('no-program', `There is no program ${name}.`, { fix: 'Install it, or add it to the PATH.' });
}

/** A copy of the environment may spell a name in another case, and only one of the two would be passed on. */
function withVariables(env: NodeJS.ProcessEnv, added: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const names = Object.keys(added).map((name) => name.toUpperCase());
  const kept = Object.entries(env).filter(([name]) => !names.includes(name.toUpperCase()));
  return { ...Object.fromEntries(kept), ...added };
}

export function cmdLaunch(line: string, { cwd, env }: Place, flags: string[] = []): Launch {
  // It would print a warning, and run the line in C:\Windows.
  if (/^[\\/]{2}/.test(cwd)) {
    fail('network-folder', 'cmd.exe cannot run a command in a network folder.', {
      file: cwd,
      fix: 'Move the project to a local disk. For a folder in WSL, run SoloBot inside WSL.',
    });
  }
  return {
    program: systemProgram('cmd.exe', env),
    args: ['/d', ...flags, '/s', '/c', `"${line}"`],
    env,
    verbatim: true,
  };
}

/** The line travels in a variable, since Git Bash halves the backslashes in its arguments. */
export function bashLaunch(bash: string, line: string, env: NodeJS.ProcessEnv): Launch {
  if (!isAbsolute(bash) || !isProgram(bash) || /[\\/](?:System32|Sysnative|WindowsApps)[\\/][^\\/]+$/i.test(bash)) {
    fail('no-shell', `${BASH_VARIABLE} does not name Git Bash.`, {
      file: bash,
      fix: 'Set it to the full path of bin\\bash.exe in Git for Windows, or unset it.',
    });
  }
  const args = ['-c', 'eval "unset SOLOBOT_LINE; $SOLOBOT_LINE"', 'bash'];
  return { program: bash, args, env: { ...env, SOLOBOT_LINE: line } };
}
