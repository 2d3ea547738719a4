import * as z from 'zod';
import { fail } from '../../diagnostics/failure.ts';

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');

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

export function readHookInput(json: string): HookInput {
  try {
    return HookInput.parse(JSON.parse(json));
  } catch (thrown) {
    const cause = thrown instanceof z.ZodError ? z.prettifyError(thrown) : (thrown as Error).message;
    fail('hook-input', `This is not the input of a Codex hook. ${cause}`, {
      fix: 'Let Codex run this command. If it did, update SoloBot.',
    });
  }
}
