import { COMMANDS } from '../../commands/table.ts';
import type { Reply } from '../../engine/events.ts';
import type { Caller } from '../../workspace/caller.ts';
import { spell } from '../hooks/names.ts';
import { runTyped } from '../shared/commands.ts';

/**
 * OpenCode runs the !`commands` and attaches the @files that it finds in a filled template, and adds the typed text to
 * a template with no placeholder. This one names a word that is never there, so it stays empty. The plugin gets the text as typed.
 */
const TEMPLATE = '$1000000';

const nameOf = (command: string): string => spell(command).slice(1);

/** The `command` section of OpenCode's configuration. The model can call none of these. */
export const commandTable = (): object =>
  Object.fromEntries(COMMANDS.map(({ name, summary }) => [nameOf(name), { description: summary, template: TEMPLATE }]));

/** Runs a command that the user typed. Only one that sets a loop going has anything for the model. */
export async function runCommand(
  caller: Caller,
  typed: { command: string; args: string; headless?: boolean },
): Promise<Reply> {
  const command = COMMANDS.find(({ name }) => nameOf(name) === typed.command);
  if (command?.drives && typed.headless) {
    const instead = `solobot ${command.name} --agent opencode`;
    return {
      notice: `\`opencode run\` exits when the agent first stops, so it cannot hold a loop. Use \`${instead}\`.`,
    };
  }
  const { shown, prompt } = await runTyped(caller, command?.name ?? typed.command, typed.args);
  return { notice: shown, continue: prompt };
}
