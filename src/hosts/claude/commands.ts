import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { COMMANDS, perform } from '../../commands/table.ts';
import { parseTyped } from '../../commands/typed-input.ts';
import { diagnose, fail, formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import { lines, paragraphs } from '../../diagnostics/text.ts';
import { parseFrontMatter } from '../../markdown/front-matter.ts';
import type { Caller } from '../../workspace/caller.ts';
import { removeFile } from '../../workspace/files.ts';
import { logFailure } from '../../workspace/log.ts';
import { readText } from '../../workspace/read.ts';
import { codec } from '../../workspace/stored.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { isCommandLine } from '../shared/commands.ts';
import { answerOnly, commandName, type HookOutput } from '../shared/hook-output.ts';
import { deliver, typedLineFile } from './delivery.ts';
import type { HookInput } from './input.ts';
import { claudeHome, installedFolders } from './inspect.ts';
import { alsoExpanded, LOOP_STARTED, PLUGIN, slashName, useSkill } from './wiring.ts';

/** Commands that act on the client itself, or that only the user may start. The Skill tool runs none of them. */
const USER_ONLY = new Set(
  `add-dir agents auto-mode-setup autocompact batch branch btw bug clear color compact config context copy cost
  debug deep-research diff doctor effort exit export fast feedback focus fork goal heapdump help hooks ide
  insights keybindings list-agents login logout mcp memory model output-style permissions plan plugin quit recap
  release-notes reload-plugins reload-skills rename resume rewind run-skill-generator sandbox skills stats status
  statusline tasks team-onboarding terminal-setup theme todos upgrade usage verify vim`.split(/\s+/),
);

/** The words that make the model run a slash command; undefined for one that it is known to be unable to run. */
function invokeSkill(workspace: Workspace, typed: string, args: string): string | undefined {
  const name = typed.replace(/^\//, '');
  if (name.split(':')[0] === PLUGIN) return undefined;
  const definition = definitionFiles(workspace, name)
    .map((file) => logFailure(workspace, 'read a command of Claude Code', () => readText(file)))
    .find((text) => text !== undefined);
  const callable = definition === undefined ? !USER_ONLY.has(name) : !isMarkedUserOnly(definition);
  return callable ? useSkill(name, args) : undefined;
}

const isMarkedUserOnly = (definition: string): boolean =>
  /^(true|yes|on|1)$/i.test(String(parseFrontMatter(definition).data['disable-model-invocation']));

/** Where the client looks for a command, in its order. A colon in the name stands for a plugin or a folder. */
function definitionFiles(workspace: Workspace, name: string): string[] {
  const { system } = workspace;
  const userFolder = claudeHome(system);
  const [first = '', ...rest] = name.split(':');
  const filesIn = (folder: string, parts: string[]) => [
    join(folder, 'skills', ...parts, 'SKILL.md'),
    `${join(folder, 'commands', ...parts)}.md`,
  ];
  return [
    ...[userFolder, join(system.cwd, '.claude')].flatMap((folder) => filesIn(folder, [first, ...rest])),
    ...installedFolders(workspace, first).flatMap((folder) => filesIn(folder, rest.length > 0 ? rest : [first])),
  ];
}

/**
 * The interactive client stacks commands: for `/a /b text` it expands `/a text`, then `/b text`. Only UserPromptSubmit,
 * which comes first and in another process, sees the line as it was typed. So it stores the line.
 */
const typedLines = codec({
  ifDamaged: 'reset',
  schema: () =>
    z.looseObject({
      /** The first command, and all the text after it. */
      name: z.string(),
      args: z.string(),
      /** The first command has been given its text. */
      taken: z.boolean(),
    }),
});

const MAY_STACK = new RegExp(String.raw`^\s*/(${PLUGIN}(?::\S+)?)\s+(/.*)$`, 's');

const fullName = (name: string): string => (name === PLUGIN ? `${PLUGIN}:${PLUGIN}` : name);

/** Keeps a SoloBot command whose text starts with a slash, until the next prompt. */
export function keepTypedLine(workspace: Workspace, input: HookInput): void {
  const file = typedLineFile(workspace, input);
  const [, name, args] = MAY_STACK.exec(input.prompt) ?? [];
  if (name && args) typedLines.write(file, { name: fullName(name), args: args.trim(), taken: false });
  else if (existsSync(file)) removeFile(file);
}

/**
 * The text of the command being expanded, with the `stacked` names that the client took from its start put back.
 * Undefined if this command is itself one of those names.
 */
function unstack(workspace: Workspace, input: HookInput): { args: string; stacked: string[] } | undefined {
  const file = typedLineFile(workspace, input);
  const line = typedLines.read(file);
  const [name, left] = [fullName(input.command_name), input.command_args];
  const asGiven = { args: left, stacked: [] };
  // If the server has died since, the line is an earlier one.
  if (!line?.args.endsWith(left)) return asGiven;
  const stacked = line.args.slice(0, line.args.length - left.length).match(/\S+/g) ?? [];
  if (!stacked.every((word) => word.startsWith('/'))) return asGiven;
  if (line.taken) return stacked.some((word) => fullName(word.slice(1)) === name) ? undefined : asGiven;
  if (line.name !== name) return asGiven;
  typedLines.write(file, { ...line, taken: true });
  return { args: line.args, stacked };
}

/** Permission modes in which a loop cannot work alone. */
const MODE_NOTES: Record<string, string> = {
  default: 'Claude Code asks before each edit and command that you have not allowed, and the loop waits for you.',
  plan: 'Claude Code is in plan mode, where the agent can change no file. Shift+Tab switches the mode.',
};

const HOW_TO_INTERRUPT = 'While the loop runs, press Esc before you type a command; else it waits for the loop to end.';

/** With the server down, a stacked name is lost without a trace. */
const HOW_TO_WRAP = `Name it, as in ${commandName('wrap')} review src. If you did, Claude Code took the name for a second command: leave out its slash.`;

/** Runs a SoloBot command that the user typed. Only one that starts or resumes a loop reaches the model. */
export async function runSlashCommand(host: Caller, input: HookInput): Promise<HookOutput> {
  const command = COMMANDS.find(({ name }) => fullName(input.command_name) === `${PLUGIN}:${slashName(name)}`);
  if (!command) return {};
  const caller: Caller = { ...host, invoke: (name, args) => invokeSkill(host.workspace, name, args) };
  // The client does not echo a command that a hook answers, and starts the first line with words of its own.
  const answer = (text: string) => answerOnly(lines(commandName(command.name), text));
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
