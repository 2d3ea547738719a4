// `--worktree NAME`, by which a command acts on the loop in another worktree. The commands themselves know nothing of it.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Diagnostic, Failure, fail, info } from '../diagnostics/diagnostic.ts';
import { lines } from '../diagnostics/text.ts';
import { readLoop } from '../loop/journal.ts';
import { refuseAgent } from '../loop/owner.ts';
import { isOver } from '../loop/state.ts';
import { type LinkedWorktree, linkedWorktrees } from '../loop/worktrees.ts';
import type { Caller } from '../workspace/caller.ts';
import { fromHome, resolveLinks, within } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Command, Flag, Input } from './command.ts';

const WORKTREE_FLAG: Flag = {
  name: 'worktree',
  summary: "Act on a worktree's loop: its name or the start of it, its branch or its folder",
  value: { label: 'NAME', kind: 'word' },
};

const ACT_ON_A_LOOP = [
  ...['status', 'stats', 'report', 'diff', 'pr', 'checkpoints', 'show-log'],
  ...['resume', 'say', 'pause', 'cancel', 'accept', 'amend', 'rewind', 'log'],
];

export const withWorktreeFlag = (command: Command): Command =>
  ACT_ON_A_LOOP.includes(command.name) ? { ...command, flags: [...(command.flags ?? []), WORKTREE_FLAG] } : command;

/** `text` as one word of a shell line. */
export function shellWord({ system }: Workspace, text: string): string {
  // Git Bash drops a backslash that is outside quotes.
  if (system.platform === 'win32') return /^[\w./:-]+$/.test(text) ? text : `"${text}"`;
  return /^[\p{L}\p{N}_./:-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Commands for a worktree's loop, as the caller would type them where they are. */
export function commandNameFor(caller: Caller, { name, folder }: { name: string; folder: string }) {
  const word = (text: string) => shellWord(caller.workspace, text);
  const inHost = caller.session && !caller.session.runner;
  return (command: string): string => {
    if (!ACT_ON_A_LOOP.includes(command)) return `solobot -C ${word(folder)} ${command}`;
    return `${inHost && command === 'resume' ? 'solobot resume' : caller.commandName(command)} --worktree ${word(name)}`;
  };
}

/** After `-C` into a worktree that has a loop, the next steps need that `-C` too. */
export function afterChangeOfFolder(caller: Caller): Caller {
  const { workspace } = caller;
  if (!linkedWorktrees(workspace).some(({ folder }) => folder === workspace.root)) return caller;
  const commandName = (name: string) => `solobot -C ${shellWord(workspace, workspace.root)} ${name}`;
  return { ...caller, commandName, fromElsewhere: true };
}

/** The worktree that `typed` names. Throws, with the choices, unless there is just one. */
export function worktreeNamed({ workspace, commandName }: Caller, typed: string): LinkedWorktree {
  const all = linkedWorktrees(workspace);
  const path = resolveLinks(resolve(workspace.system.cwd, fromHome(typed, workspace.system.home)));
  const tests: ((each: LinkedWorktree) => boolean)[] = [
    ({ name, branch }) => name === typed || branch === typed,
    ({ folder }) =>
      folder === path ||
      (existsSync(join(path, '.git')) &&
        within(path, folder) !== undefined &&
        within(path, workspace.root) === undefined),
    ({ name, branch }) => [name, branch].some((each) => each?.startsWith(typed)),
  ];
  const matches = (typed.trim() && tests.map((test) => all.filter(test)).find((found) => found.length > 0)) || [];
  if (matches[0] && matches.length === 1) return matches[0];
  const names = (matches.length > 0 ? matches : all).map(({ name }) => name).join(', ');
  if (matches.length > 1)
    return fail('ambiguous-worktree', `"${typed}" fits more than one worktree.`, { fix: `Name one of: ${names}.` });
  return fail('no-worktree', `No worktree with a loop is called "${typed}".`, {
    fix: names ? `Name one of: ${names}.` : `There is none. Start one with ${commandName('run')} <prompt> --worktree.`,
  });
}

/** The caller in the worktree that the flag names, and the input without the flag. Both as they were if there is none. */
export function atNamedWorktree(command: Command, caller: Caller, input: Input): { caller: Caller; input: Input } {
  const { worktree: names, ...flags } = input.flags;
  if (!names || !ACT_ON_A_LOOP.includes(command.name)) return { caller, input };
  if (names.length !== 1) fail('usage', '--worktree takes one name.', { fix: 'Give the command once for each.' });
  if (command.userOnly) refuseAgent(caller, command.name);
  const found = worktreeNamed(caller, names[0] ?? '');
  const { name, folder, workspace, problem } = found;
  const commandName = commandNameFor(caller, found);
  if (!workspace) {
    return fail('worktree-missing', problem ?? `The folder of the worktree ${name} is gone.`, {
      file: folder,
      fix: `If you moved it, run \`git worktree repair\` in its new place. If you deleted it, run ${caller.commandName('remove-worktree')} ${name}.`,
    });
  }
  if (command.startsLoop && !caller.session?.runner && folder !== caller.workspace.root) {
    fail('other-folder', `This conversation's agent works here, and that loop is in ${folder}.`, {
      fix: `Run ${commandName(command.name)} in a terminal, or open a conversation in that folder and resume it there.`,
    });
  }
  // A path that was typed in a subfolder means the same there.
  const inner = join(folder, within(caller.workspace.root, caller.workspace.system.cwd) ?? '');
  const system = { ...workspace.system, cwd: existsSync(inner) ? inner : folder };
  return {
    caller: { ...caller, workspace: { ...workspace, system }, commandName, fromElsewhere: true },
    input: { ...input, flags },
  };
}

/** The command for each worktree's loop, if the user is more likely to have meant one of those than the loop here. */
function loopsElsewhere(command: Command, caller: Caller, typed: Input): string | undefined {
  if (typed.flags.worktree || caller.byModel || command.name === 'status' || !ACT_ON_A_LOOP.includes(command.name))
    return undefined;
  const others = linkedWorktrees(caller.workspace);
  if (others.length === 0 || others.some(({ folder }) => folder === caller.workspace.root)) return undefined;
  const here = readLoop(caller.workspace);
  if (here && !isOver(here)) return undefined;
  return lines(...others.map((each) => `  ${commandNameFor(caller, each)(command.name)}`));
}

/** For a command that has acted on this checkout. */
export function worktreesNote(command: Command, caller: Caller, typed: Input): Diagnostic[] {
  const choices = loopsElsewhere(command, caller, typed);
  return choices ? [info('loops-in-worktrees', `That was for this checkout. For a worktree's loop:\n${choices}`)] : [];
}

/** Turns "there is no loop" into the way to those in worktrees. */
export function leadingToWorktrees(command: Command, caller: Caller, typed: Input, failure: Failure): Failure {
  const [problem] = failure.diagnostics;
  if (!problem || !['no-loop', 'not-in-review'].includes(problem.code)) return failure;
  const choices = loopsElsewhere(command, caller, typed);
  if (!choices) return failure;
  const message = readLoop(caller.workspace) ? problem.message : 'This checkout has no loop, but its worktrees do.';
  return new Failure([{ ...problem, message, fix: `Name a worktree's loop:\n${choices}` }]);
}
