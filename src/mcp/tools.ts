import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { modelTools } from '../commands/table.ts';
import { diagnose, fail, formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { printable } from '../diagnostics/text.ts';
import type { Caller } from '../workspace/caller.ts';

const TOOLS = modelTools();

/**
 * Left open, because Gemini CLI checks a call against it after our hook has added the caller.
 * The tool itself refuses a parameter that it does not know.
 */
function schemaOf(parameters: z.ZodType): Tool['inputSchema'] {
  const { additionalProperties: _, ...schema } = z.toJSONSchema(parameters, { io: 'input' });
  return schema as Tool['inputSchema'];
}

export const listTools = (): Tool[] =>
  TOOLS.map(({ name, description, parameters, readOnly }) => ({
    name,
    description,
    inputSchema: schemaOf(parameters),
    annotations: { readOnlyHint: readOnly, destructiveHint: false, openWorldHint: false },
  }));

/** A failure is a result that the model can read and act on. */
export async function callTool(caller: () => Caller, name: string, given: unknown): Promise<CallToolResult> {
  try {
    const tool =
      TOOLS.find((each) => each.name === name) ??
      fail('usage', `There is no tool "${name}".`, { fix: `Use one of ${TOOLS.map((each) => each.name).join(', ')}.` });
    return textResult(printable(await tool.call(caller(), given)));
  } catch (thrown) {
    return { ...textResult(printable(formatDiagnostics(diagnose(thrown)))), isError: true };
  }
}

export const textResult = (text: string): CallToolResult => ({ content: [{ type: 'text', text }] });
