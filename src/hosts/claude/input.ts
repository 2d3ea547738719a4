import * as z from 'zod';
import { parseInput, text } from '../shared/hook-input.ts';

/** Through the MCP server every field is a string: an object comes as JSON, and a missing field as "". */
const decoded = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (typeof value === 'string' ? (value ? JSON.parse(value) : undefined) : value), schema);

/** The fields that SoloBot reads, of all events together. */
const HookInput = z.object({
  hook_event_name: z.string().min(1),
  session_id: z.string().min(1),
  agent_id: text,
  cwd: text,
  transcript_path: text,
  permission_mode: text,
  source: text,
  prompt: text,
  command_name: text,
  command_args: text,
  tool_name: text,
  tool_input: decoded(z.unknown().optional()),
  tool_response: decoded(z.unknown().optional()),
  tool_calls: z.array(z.unknown()).default([]),
  'tool_calls.length': decoded(z.int().optional()),
  last_assistant_message: text,
  background_tasks: z.array(z.object({ type: text, status: text })).default([]),
  error: text,
});

export type HookInput = z.output<typeof HookInput>;

export const readHookInput = (json: string): HookInput =>
  parseInput(
    HookInput,
    json,
    'the input of a Claude Code hook',
    'Let Claude Code run this command. If it did, update SoloBot.',
  );
