import * as z from 'zod';
import { parseInput, text } from '../hooks/hook-input.ts';

/** The fields that SoloBot reads, of all events together: https://geminicli.com/docs/hooks/reference/ */
const HookInput = z.object({
  hook_event_name: z.string().min(1),
  session_id: z.string().min(1),
  /** The folder in which the client started. */
  cwd: text,
  source: text,
  prompt: text,
  prompt_response: text,
  tool_name: text,
  tool_input: z.unknown().optional(),
  tool_response: z.object({ error: z.unknown().optional() }).default({}),
  llm_request: z
    .object({ messages: z.array(z.looseObject({ role: z.string(), content: z.string() })) })
    .default({ messages: [] }),
});

export type HookInput = z.output<typeof HookInput>;

export interface HookOutput {
  systemMessage?: string;
  decision?: 'deny';
  reason?: string;
  continue?: false;
  stopReason?: string;
  hookSpecificOutput?: { additionalContext?: string; llm_request?: HookInput['llm_request']; tool_input?: object };
}

export const readHookInput = (json: string): HookInput =>
  parseInput(
    HookInput,
    json,
    'the input of a Gemini CLI hook',
    'Let Gemini CLI run this command. If it did, update SoloBot.',
  );
