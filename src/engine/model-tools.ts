import * as z from 'zod';
import type { Command } from '../commands/command.ts';
import { COMMANDS, perform } from '../commands/table.ts';
import { fail, formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { paragraphs } from '../diagnostics/text.ts';
import type { Caller } from '../workspace/caller.ts';

/** The commands that a model may call. They need no permission, so none may change the plan, or run a program that the user has not trusted. */
const OFFERED: Record<string, { readOnly: boolean; flags?: string[] }> = {
  context: { readOnly: true },
  status: { readOnly: true },
  'show-log': { readOnly: true },
  log: { readOnly: false },
  check: { readOnly: false, flags: ['since'] },
  todo: { readOnly: false, flags: ['list'] },
  remember: { readOnly: false, flags: ['scope', 'key', 'importance'] },
  recall: { readOnly: true },
  forget: { readOnly: false, flags: ['scope'] },
};

type Parameters = Record<string, string | undefined>;

export interface ModelTool {
  name: string;
  description: string;
  readOnly: boolean;
  parameters: z.ZodType<Parameters>;
  /** Throws a `Failure` for bad input. */
  call(caller: Caller, given: unknown): Promise<string>;
}

export const modelTools = (): ModelTool[] =>
  COMMANDS.filter((command) => command.name in OFFERED && !command.userOnly).map((command) => ({
    name: command.name,
    description: command.summary,
    readOnly: OFFERED[command.name]?.readOnly ?? false,
    parameters: parametersOf(command),
    call: (caller, given) => call(command, caller, given),
  }));

/** A tool's parameters are its command's argument and the flags that are offered. */
function parametersOf({ name, argument, flags = [] }: Command): z.ZodType<Parameters> {
  const shape: Record<string, z.ZodType<string | undefined>> = {};
  if (argument) shape[argument.label] = argument.required ? z.string() : z.string().optional();
  for (const flag of flags.filter((each) => OFFERED[name]?.flags?.includes(each.name))) {
    shape[flag.name] = (flag.value?.label === 'N' ? z.int().transform(String) : z.string())
      .optional()
      .describe(flag.summary);
  }
  return z.strictObject(shape);
}

async function call(command: Command, caller: Caller, given: unknown): Promise<string> {
  const { data, error } = parametersOf(command).safeParse(given);
  if (error) fail('usage', z.prettifyError(error), { fix: "Follow the tool's input schema." });
  const { [command.argument?.label ?? '']: argument, ...rest } = data;
  const args = argument === undefined ? [] : [argument];
  const flags = Object.fromEntries(Object.entries(rest).map(([flag, value]) => [flag, [value ?? '']]));
  const { text, diagnostics = [] } = await perform(command, { ...caller, byModel: true }, { args, flags });
  return paragraphs(text, formatDiagnostics(diagnostics));
}
