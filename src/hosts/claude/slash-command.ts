import { COMMANDS, perform } from '../../commands/table.ts';
import { parseTyped } from '../../commands/typed-input.ts';
import { diagnose, fail, formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import { lines, paragraphs } from '../../diagnostics/text.ts';
import type { Caller } from '../../workspace/caller.ts';
import { isCommandLine } from '../hooks/command-line.ts';
import { spell } from '../hooks/names.ts';
import { answerOnly, type HookOutput } from '../shared/hook-output.ts';
import { invokeSkill } from './commands.ts';
import { deliver } from './delivery.ts';
import type { HookInput } from './input.ts';
import { PLUGIN, slashName } from './names.ts';
import { fullName, unstack } from './stacking.ts';
import { alsoExpanded, LOOP_STARTED } from './text.ts';

/** Permission modes in which a loop cannot work alone. */
const MODE_NOTES: Record<string, string> = {
  default: 'Claude Code asks before each edit and command that you have not allowed, and the loop waits for you.',
  plan: 'Claude Code is in plan mode, where the agent can change no file. Shift+Tab switches the mode.',
};

const HOW_TO_INTERRUPT = 'While the loop runs, press Esc before you type a command; else it waits for the loop to end.';

/** With the server down, a stacked name is lost without a trace. */
const HOW_TO_WRAP = `Name it, as in ${spell('wrap')} review src. If you did, Claude Code took the name for a second command: leave out its slash.`;

/** Runs a SoloBot command that the user typed. Only one that sets a loop going reaches the model. */
export async function runSlashCommand(host: Caller, input: HookInput): Promise<HookOutput> {
  const command = COMMANDS.find(({ name }) => fullName(input.command_name) === `${PLUGIN}:${slashName(name)}`);
  if (!command) return {};
  const caller: Caller = { ...host, invoke: (name, args) => invokeSkill(host.workspace, name, args) };
  // The client does not echo a command that a hook answers, and starts the first line with words of its own.
  const answer = (text: string) => answerOnly(lines(spell(command.name), text));
  try {
    const typed = unstack(host.workspace, input);
    if (!typed) return answer('Not run: its name is part of the text of the command before it.');
    const given = parseTyped(command, typed.args, (line) => isCommandLine(host.workspace, line));
    if (command.name === 'wrap' && given.args.length === 0)
      fail('usage', 'The command is missing.', { fix: HOW_TO_WRAP });
    const { text, diagnostics = [], prompt } = await perform(command, caller, given);
    const shown = paragraphs(text, formatDiagnostics(diagnostics));
    if (prompt === undefined) return answer(shown);
    const notice = paragraphs(shown, lines(MODE_NOTES[input.permission_mode], HOW_TO_INTERRUPT));
    const context = paragraphs(LOOP_STARTED, typed.stacked.length > 0 && alsoExpanded(typed.stacked), prompt);
    return await deliver(caller, input, { context, notice }, 'first');
  } catch (thrown) {
    return answer(formatDiagnostics(diagnose(thrown)));
  }
}
