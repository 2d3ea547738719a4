// Reads the .cmd files that npm, pnpm, Yarn and Corepack write for a package's programs.

import { existsSync, readFileSync } from 'node:fs';
import { dirname, normalize, sep } from 'node:path';
import { windowsVariable } from './find.ts';

/** What a shim starts: a program with its first arguments, and the variables that it sets, as pnpm's NODE_PATH. */
export interface Shim {
  words: string[];
  env: NodeJS.ProcessEnv;
}

/** Lines that only keep cmd.exe quiet, or find the shim's own folder. */
const NO_EFFECT =
  /^(?:|::.*|rem\b.*|echo off|setlocal|goto start|:start|:find_dp0|call :find_dp0|set dp0=%~dp0|set PATHEXT=[^&|]*)$/i;
/** What npm puts before the command, against "Terminate batch job?". */
const NPM_PREFIX = /^endLocal & goto #_undefined_# 2>NUL \|\| title %COMSPEC% & (?:set PATHEXT=\S+ & )?/i;
const OWN_FOLDER = /^(?:%~dp0|%dp0%)/i;
const VARIABLE = /%~dp0|%(\w+)%/gi;

/** Undefined for a batch file that does more than a shim does. Only cmd.exe can run that. */
export function readShim(file: string, env: NodeJS.ProcessEnv): Shim | undefined {
  const set: NodeJS.ProcessEnv = {};
  const read = (name = 'dp0') =>
    name.toLowerCase() === 'dp0' ? dirname(file) + sep : (windowsVariable(set, name) ?? windowsVariable(env, name));
  const expand = (word: string) => {
    const fill = (text: string) => text.replace(VARIABLE, (_, name?: string) => read(name) ?? '');
    return OWN_FOLDER.test(word) ? normalize(fill(word.replaceAll('\\', sep))) : fill(word);
  };
  const lines = readFileSync(file, 'utf8')
    .replace(/^(:find_dp0\s+SET dp0=%~dp0)\s+EXIT \/b/im, '$1')
    .split('\n')
    .map((line) => line.trim().replace(/^@/, '').replace(NPM_PREFIX, ''));

  /** For each `IF` that is open, whether this branch of it is taken. */
  const taken: boolean[] = [];
  for (const [at, line] of lines.entries()) {
    if (NO_EFFECT.test(line)) continue;
    if (line.replace(VARIABLE, '').replace(/ %\*$/, '').includes('%')) return undefined;
    if (/[&|<>^]/.test(line.replace(/"[^"]*"/g, ''))) return undefined;
    const [, not, path, variable] = /^if (not )?(?:exist "([^"]+)"|defined (\w+)) \($/i.exec(line) ?? [];
    const [, , name, value = ''] = /^set ("?)(\w+)=(.*)\1$/i.exec(line) ?? [];
    if (path || variable) taken.push(Boolean(path ? existsSync(expand(path)) : read(variable)) === !not);
    else if (/^\) else \($/i.test(line)) taken.push(!taken.pop());
    else if (line === ')') taken.pop();
    else if (taken.includes(false)) continue;
    else if (name) set[name] = expand(value);
    else return isLastCommand(line, lines.slice(at + 1), taken.length > 0) ? shimOf(line) : undefined;
  }
  return undefined;

  function shimOf(line: string): Shim | undefined {
    const words = line.split(/\s+(?=(?:[^"]*"[^"]*")*[^"]*$)/).slice(0, -1);
    // `call`, `start` and their like are cmd.exe's own, and an unquoted variable may hold several words.
    if (!/^(?:"|node$)/i.test(line.split(' ')[0] ?? '') || words.some((word) => /^[^"]*%/.test(word))) return undefined;
    const { _prog, ...passedOn } = set;
    return { words: words.map((word) => expand(word.replaceAll('"', ''))), env: passedOn };
  }
}

/** Whether the line passes all arguments on, and nothing runs after it. */
function isLastCommand(line: string, after: string[], isInBranch: boolean): boolean {
  const rest = isInBranch && /^\) else \($/i.test(after[0] ?? '') ? after.slice(after.indexOf(')')) : after;
  return line.endsWith(' %*') && rest.every((each) => /^(?:|\)|endlocal|exit \/b(?: %errorlevel%)?)$/i.test(each));
}
