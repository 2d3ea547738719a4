import { fail, info } from '../diagnostics/diagnostic.ts';
import { paragraphs } from '../diagnostics/text.ts';
import { promptFile } from '../engine/prompt-file.ts';
import { displayPath } from '../workspace/paths.ts';
import type { Command } from './command.ts';
import { START_FLAGS } from './flags.ts';
import { startLoop } from './start.ts';

export const run: Command = {
  name: 'run',
  summary: 'Keep an agent working on a task until it is proven done',
  argument: { label: 'prompt', kind: 'text', required: true },
  flags: START_FLAGS,
  userOnly: true,
  drives: true,
  run(caller, input) {
    const typed = input.args.join(' ').trim();
    const found = promptFile(caller.workspace, typed);
    if (!found) return startLoop(caller, input, { prompt: typed });
    const origin = `The prompt is the text of ${displayPath(caller.workspace, found.file)}.`;
    // The text may speak of its own file, as a list of boxes to tick does.
    const task = paragraphs(found.text, `(${origin})`);
    return startLoop(caller, input, { prompt: found.text, task, notes: [info('prompt-file', origin)] });
  },
};

export const wrap: Command = {
  ...run,
  name: 'wrap',
  summary: 'Loop another slash command or skill',
  argument: { label: 'command', kind: 'text', required: true },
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
