/**
 * The interactive client stacks commands: for `/a /b text` it expands `/a text`, then `/b text`. Only UserPromptSubmit,
 * which comes first and in another process, sees the line as it was typed.
 */
import { existsSync, rmSync } from 'node:fs';
import { readStored, writeStored } from '../../workspace/stored.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { HookInput } from './input.ts';
import { PLUGIN } from './names.ts';
import { typedLineFile } from './outbox.ts';

interface TypedLine {
  /** The first command, and all the text after it. */
  name: string;
  args: string;
  /** The first command has been given its text. */
  taken: boolean;
}

const MAY_STACK = new RegExp(String.raw`^\s*/(${PLUGIN}(?::\S+)?)\s+(/.*)$`, 's');

export const fullName = (name: string): string => (name === PLUGIN ? `${PLUGIN}:${PLUGIN}` : name);

/** Keeps a SoloBot command whose text starts with a slash, until the next prompt. */
export function keepTypedLine(workspace: Workspace, input: HookInput): void {
  const file = typedLineFile(workspace, input);
  const [, name, args] = MAY_STACK.exec(input.prompt) ?? [];
  if (name && args) writeStored(file, { name: fullName(name), args: args.trim(), taken: false } satisfies TypedLine);
  else if (existsSync(file)) rmSync(file);
}

/**
 * The text of the command being expanded, with the `stacked` names that the client took from its start put back.
 * Undefined if this command is itself one of those names.
 */
export function unstack(workspace: Workspace, input: HookInput): { args: string; stacked: string[] } | undefined {
  const file = typedLineFile(workspace, input);
  const line = readStored<TypedLine>(file);
  const [name, left] = [fullName(input.command_name), input.command_args];
  const asGiven = { args: left, stacked: [] };
  // If the server has died since, the line is an earlier one.
  if (!line?.args.endsWith(left)) return asGiven;
  const stacked = line.args.slice(0, line.args.length - left.length).match(/\S+/g) ?? [];
  if (!stacked.every((word) => word.startsWith('/'))) return asGiven;
  if (line.taken) return stacked.some((word) => fullName(word.slice(1)) === name) ? undefined : asGiven;
  if (line.name !== name) return asGiven;
  writeStored(file, { ...line, taken: true });
  return { args: line.args, stacked };
}
