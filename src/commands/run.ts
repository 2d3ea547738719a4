import { basename, resolve } from 'node:path';
import { type Diagnostic, fail, info } from '../diagnostics/diagnostic.ts';
import { paragraphs } from '../diagnostics/text.ts';
import { namedLists } from '../plan/specs/named-lists.ts';
import { displayPath, fromHome } from '../workspace/paths.ts';
import { readMarkdown, statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Command, Input } from './command.ts';
import { START_FLAGS } from './flags.ts';
import { startLoop } from './start.ts';
import { readTaskFile, TASKS_FLAG } from './task-file.ts';

/** `run src/app.ts` and `run build` are about those files, and do not ask for their text. */
const PROSE_FILE = /\.(?:md|markdown|txt|prompt)$|^PROMPT$/i;
/** Chinese has no spaces, so "更新README.md" is a sentence unless there is such a file. */
const ONLY_A_PATH = /^(?:[A-Za-z]:)?[\w./\\~-]+\.\w+$|^[.~]{1,2}[\\/]\S+$/;
const MAX_NAME_BYTES = 255;

/** The file that a prompt is the name of, if it is nothing else. Throws if that file is missing or has no text. */
export function promptFile({ root, system }: Workspace, typed: string): { file: string; text: string } | undefined {
  // Hosts complete a file's name after an @.
  const name = typed.trim().replace(/^@/, '');
  const fitsPath = name.split(/[\\/]/).every((part) => Buffer.byteLength(part) <= MAX_NAME_BYTES);
  if (!PROSE_FILE.test(basename(name)) || name.includes('\n') || !fitsPath) return undefined;
  const places = [system.cwd, root].map((folder) => resolve(folder, fromHome(name, system.home)));
  const file = places.find((place) => statOf(place));
  if (!file) {
    if (!ONLY_A_PATH.test(name)) return undefined;
    return fail('no-prompt-file', 'The prompt is the name of a file, and there is no such file.', {
      file: places[0],
      fix: `Correct the name, or say what to do, as in "Write ${name}".`,
    });
  }
  const text = readMarkdown(file)?.trim();
  return text ? { file, text } : fail('empty-prompt', 'The file is empty.', { file, fix: 'Write the task in it.' });
}

export const run: Command = {
  name: 'run',
  summary: 'Keep an agent working on a task until it is proven done',
  argument: { label: 'prompt', kind: 'text', required: true, unless: TASKS_FLAG.name },
  flags: [...START_FLAGS, TASKS_FLAG],
  userOnly: true,
  startsLoop: true,
  async run(caller, input) {
    const notes: Diagnostic[] = [];
    const spec = await readTaskFile(caller.workspace, input, notes);
    const typed = input.args.join(' ').trim();
    const found = promptFile(caller.workspace, typed);
    if (!found) return startLoop(caller, input, { prompt: typed || `Work through ${spec?.tasksFile}.`, spec, notes });
    const origin = originOf(caller.workspace, found.file);
    // The text may speak of its own file, as a list of boxes to tick does.
    const task = paragraphs(found.text, `(${origin})`);
    return startLoop(caller, input, { prompt: found.text, task, spec, notes: [...notes, info('prompt-file', origin)] });
  },
};

const originOf = (workspace: Workspace, file: string) => `The prompt is the text of ${displayPath(workspace, file)}.`;

/**
 * A new worktree lacks what is not committed, and starts at its root. Gives the task lists to copy there, and the input
 * that means the same there.
 */
export async function forWorktree(workspace: Workspace, input: Input): Promise<{ input: Input; lists: string[] }> {
  // The start itself gives the warnings.
  const reportedByStart: Diagnostic[] = [];
  const tasks = (await readTaskFile(workspace, input, reportedByStart))?.tasksFile;
  const found = promptFile(workspace, input.args.join(' '));
  const task = found ? paragraphs(found.text, originOf(workspace, found.file)) : input.args.join(' ');
  const named = namedLists(workspace, task, [], reportedByStart).map(({ file }) => file);
  const lists = tasks ? [tasks, ...named] : named;
  const args = found ? [lists.find((file) => file === displayPath(workspace, found.file)) ?? found.file] : input.args;
  return { input: { args, flags: tasks ? { ...input.flags, tasks: [tasks] } : input.flags }, lists };
}

export const wrap: Command = {
  ...run,
  name: 'wrap',
  summary: 'Loop another slash command or skill',
  argument: { label: 'command', kind: 'text', required: true },
  flags: START_FLAGS,
  run(caller, input) {
    const [, name, args = ''] = /^\/?([^\s/]\S*)\s*([\s\S]*)$/.exec(input.args.join(' ').trim()) ?? [];
    if (!name) return fail('usage', 'Name the command to loop, such as /review src/.');
    const prompt = `/${name} ${args}`.trim();
    const task = caller.invoke?.(name, args);
    if (task) return startLoop(caller, input, { prompt, task });
    const note = info('plain-task', `The agent cannot call /${name} itself, so this runs as a plain task.`);
    return startLoop(caller, input, { prompt, task: `${name} ${args}`.trim(), notes: [note] });
  },
};
