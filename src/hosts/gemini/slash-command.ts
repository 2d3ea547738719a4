import type { Command } from '../../commands/command.ts';
import { COMMANDS } from '../../commands/table.ts';
import { lines, paragraphs } from '../../diagnostics/text.ts';
import type { Reply } from '../../engine/events.ts';
import type { Caller } from '../../workspace/caller.ts';
import { commandIn, runTyped } from '../shared/commands.ts';
import { commandBody, commandHeading, LOOP_STARTED } from './text.ts';

/**
 * A command's TOML file. Its prompt has no `{{args}}`, which would lose the user's line breaks and spacing:
 * without it, the client appends the whole line as it was typed.
 */
export const commandFile = ({ name, summary, drives = false }: Command): string =>
  `description = ${JSON.stringify(summary)}\nprompt = ${JSON.stringify(`${commandHeading(name)}\n${commandBody(drives)}`)}\n`;

/** The client's screen presents whatever a hook answers as a failure, and takes no command during a turn. */
const ANSWERED = 'SoloBot has answered this command, so no model was called.';
const WHILE_LOOPING =
  'To type a command while the agent works, press Esc first. Gemini CLI calls the end of an iteration "blocked" and "failed"; the loop goes on.';

/** The client renames a command whose name is taken, so the heading says which one this is. */
const TYPED = /\n\n\s*\/\S+(.*)$/s;

function expandedFrom(prompt: string): ReturnType<typeof commandIn> {
  const command = COMMANDS.find(({ name }) => prompt.startsWith(commandHeading(name)));
  return command && { name: command.name, rest: TYPED.exec(prompt)?.[1] ?? '' };
}

/** Runs the SoloBot command that this prompt stands for, if any. Only one that sets a loop going reaches the model. */
export async function runSlashCommand(caller: Caller, given: string): Promise<Reply | undefined> {
  // With both scopes installed, the client renames both copies of a command, and passes on `/solobot` unexpanded.
  const typed = expandedFrom(given) ?? commandIn(given);
  if (!typed) return undefined;
  const { shown, prompt } = await runTyped(caller, typed.name, typed.rest.trim());
  return prompt === undefined
    ? { deny: lines(ANSWERED, shown) }
    : { context: paragraphs(LOOP_STARTED, prompt), notice: paragraphs(shown, WHILE_LOOPING) };
}
