import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { diagnose, fail } from '../diagnostics/failure.ts';
import { paragraphs } from '../diagnostics/text.ts';
import type { Caller, Command } from '../engine/command.ts';
import { COMMANDS, perform } from '../engine/commands.ts';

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

const offered = COMMANDS.filter((command) => command.name in OFFERED && !command.userOnly);

export const listTools = (): Tool[] =>
  offered.map((command) => ({
    name: command.name,
    description: command.summary,
    inputSchema: z.toJSONSchema(parameters(command), { io: 'input' }) as Tool['inputSchema'],
    annotations: { readOnlyHint: OFFERED[command.name]?.readOnly, destructiveHint: false, openWorldHint: false },
  }));

/** A tool's parameters are its command's argument and the flags that are offered. */
function parameters({ name, argument, flags = [] }: Command): z.ZodType<Record<string, string | undefined>> {
  const shape: Record<string, z.ZodType<string | undefined>> = {};
  if (argument) shape[argument.label] = argument.required ? z.string() : z.string().optional();
  for (const flag of flags.filter((each) => OFFERED[name]?.flags?.includes(each.name))) {
    shape[flag.name] = (flag.value?.label === 'N' ? z.int().transform(String) : z.string())
      .optional()
      .describe(flag.summary);
  }
  return z.strictObject(shape);
}

/** A failure is a result that the model can read and act on. */
export async function callTool(caller: () => Caller, name: string, given: unknown): Promise<CallToolResult> {
  try {
    const command =
      offered.find((each) => each.name === name) ??
      fail('usage', `There is no tool "${name}".`, { fix: `Use one of ${Object.keys(OFFERED).join(', ')}.` });
    const { data, error } = parameters(command).safeParse(given);
    if (error) fail('usage', z.prettifyError(error), { fix: "Follow the tool's input schema." });
    const { [command.argument?.label ?? '']: argument, ...rest } = data;
    const args = argument === undefined ? [] : [argument];
    const flags = Object.fromEntries(Object.entries(rest).map(([flag, value]) => [flag, [value ?? '']]));
    const { text, diagnostics = [] } = await perform(command, caller(), { args, flags });
    return textResult(paragraphs(text, formatDiagnostics(diagnostics)));
  } catch (thrown) {
    return { ...textResult(formatDiagnostics(diagnose(thrown))), isError: true };
  }
}

export const textResult = (text: string): CallToolResult => ({ content: [{ type: 'text', text }] });
