import { resolve } from 'node:path';
import { COMMANDS, perform } from '../../commands/table.ts';
import { parseTyped } from '../../commands/typed-input.ts';
import { diagnose, fail, formatDiagnostics, tolerate } from '../../diagnostics/diagnostic.ts';
import { paragraphs } from '../../diagnostics/text.ts';
import { pathFolders } from '../../process/find.ts';
import type { Caller } from '../../workspace/caller.ts';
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

/** A folder on the PATH may be closed or broken, and the user's word may be no possible file name. */
const NO_PROGRAM_THERE = [
  'EACCES',
  'EPERM',
  'ELOOP',
  'EIO',
  'ESTALE',
  'UNKNOWN',
  'ENAMETOOLONG',
  'EINVAL',
  'ERR_INVALID_ARG_VALUE',
];

function isOnPath({ system: { cwd, env, platform } }: Workspace, name: string): boolean {
  const windows = platform === 'win32';
  const endings = windows ? ['', ...(env.PATHEXT ?? '').split(';')] : [''];
  return pathFolders(env)
    .flatMap((folder) =>
      endings.map((ending) => tolerate(NO_PROGRAM_THERE, () => statOf(resolve(cwd, folder, name + ending)))),
    )
    .some((found) => found?.isFile() && (windows || found.mode & 0o111));
}

export interface Answer {
  /** For the user: the result, or what went wrong. */
  shown: string;
  /** Present when a loop was started or resumed: what the agent must now be told. */
  prompt?: string;
}

/** `$solobot TASK` or `$solobot:NAME ARGUMENTS`, also with a slash, and as a Chinese keyboard types it. */
const COMMAND = /^\s*[$＄￥/]solobot(?:\s?[:：]([a-z][\w-]*)|(?![\w./-]))(.*)$/is;

/** The command that a prompt is, where the host has passed it on as plain text. */
export function commandIn(prompt: string): { name: string; rest: string } | undefined {
  const [typed, name = 'run', rest = ''] = COMMAND.exec(prompt) ?? [];
  return typed ? { name: name.toLowerCase(), rest } : undefined;
}

/** Runs the command `name` with what the user typed after it. Never throws. */
export async function runTyped(caller: Caller, name: string, typed: string): Promise<Answer> {
  try {
    const command =
      COMMANDS.find((each) => each.name === name) ??
      fail('usage', `SoloBot has no command "${name}".`, {
        fix: `Use one of ${COMMANDS.map((each) => each.name).join(', ')}.`,
      });
    const input = parseTyped(command, typed, (line) => isCommandLine(caller.workspace, line));
    const { text, diagnostics = [], prompt } = await perform(command, caller, input);
    return { shown: paragraphs(text, formatDiagnostics(diagnostics)), prompt };
  } catch (thrown) {
    return { shown: formatDiagnostics(diagnose(thrown)) };
  }
}
