import type { Command } from '../../commands/command.ts';
import { authorOf, guardingNewFolder } from '../../commands/notes.ts';
import { count } from '../../diagnostics/text.ts';
import { writeCode } from '../../memory/code.ts';
import { displayPath } from '../../workspace/paths.ts';

const OUTCOMES = {
  created: 'Wrote',
  updated: 'Updated',
  unchanged: 'Nothing to change in',
  appended: 'Kept all that was there, and added to',
};

export const code: Command = {
  name: 'code',
  summary: "Write the project's build and test commands to CODE.md",
  async run(caller) {
    const { workspace } = caller;
    const { file, change, modules, diagnostics } = await guardingNewFolder(workspace, () =>
      writeCode(workspace, { mayAdopt: authorOf(caller) === 'user' }),
    );
    const path = displayPath(workspace, file);
    const commands = modules.flatMap((module) => module.commands);
    const ecosystems = [...new Set(modules.map(({ ecosystem }) => ecosystem))].join(', ');
    const found = commands.length > 0 ? `${count(commands.length, 'command')} for ${ecosystems}` : 'no commands found';
    return { data: { path, change, modules }, text: `${OUTCOMES[change]} ${path}: ${found}.`, diagnostics };
  },
};
