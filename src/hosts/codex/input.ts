import * as z from 'zod';
import { parseInput, text } from '../hooks/hook-input.ts';

/** The fields that SoloBot reads, of all events together. */
const HookInput = z.object({
  hook_event_name: z.string().min(1),
  session_id: z.string().min(1),
  agent_id: text,
  /** For a tool call, the folder that the call works in, which may be in another project. */
  cwd: text,
  source: text,
  prompt: text,
  tool_name: text,
  tool_input: z.unknown().optional(),
  last_assistant_message: text,
});

export type HookInput = z.output<typeof HookInput>;

export const readHookInput = (json: string): HookInput =>
  parseInput(HookInput, json, 'the input of a Codex hook', 'Let Codex run this command. If it did, update SoloBot.');
