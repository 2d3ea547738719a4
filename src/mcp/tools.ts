import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { diagnose, fail } from '../diagnostics/failure.ts';
import { paragraphs } from '../diagnostics/text.ts';
import type { Caller, Command } from '../engine/command.ts';
import { COMMANDS, perform } from '../engine/commands.ts';

/** The commands that a model may call. They need no permission, so none may run a program or change the plan. */
const OFFERED: Record<string, { readOnlyHint: boolean }> = {
  context: { readOnlyHint: true },
  status: { readOnlyHint: true },
  log: { readOnlyHint: false },
};

const offered = COMMANDS.filter((command) => command.name in OFFERED && !command.userOnly);

export const listTools = (): Tool[] =>
  offered.map((command) => ({
    name: command.name,
    description: command.summary,
    inputSchema: z.toJSONSchema(parameters(command)) as Tool['inputSchema'],
    annotations: { ...OFFERED[command.name], destructiveHint: false, openWorldHint: false },
  }));

/** A command's argument is its tool's one parameter. */
function parameters({ argument }: Command): z.ZodType<Record<string, string | undefined>> {
  if (!argument) return z.strictObject({});
  return z.strictObject({ [argument.label]: argument.required ? z.string() : z.string().optional() });
}

/** A failure is a result that the model can read and act on. */
export async function callTool(caller: () => Caller, name: string, given: unknown): Promise<CallToolResult> {
  try {
    const command =
      offered.find((each) => each.name === name) ??
      fail('usage', `There is no tool "${name}".`, { fix: `Use one of ${Object.keys(OFFERED).join(', ')}.` });
    const { data, error } = parameters(command).safeParse(given);
    if (error) fail('usage', z.prettifyError(error), { fix: "Follow the tool's input schema." });
    const args = Object.values(data).filter((value) => value !== undefined);
    const { text, diagnostics = [] } = await perform(command, caller(), { args, flags: {} });
    return textResult(paragraphs(text, formatDiagnostics(diagnostics)));
  } catch (thrown) {
    return { ...textResult(formatDiagnostics(diagnose(thrown))), isError: true };
  }
}

export const textResult = (text: string): CallToolResult => ({ content: [{ type: 'text', text }] });
