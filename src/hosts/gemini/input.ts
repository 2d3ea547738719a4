import { resolve } from 'node:path';
import * as z from 'zod';
import type { HostEvent } from '../../engine/events.ts';
import type { System } from '../../workspace/workspace.ts';
import { editing, listedTask, parseInput, reading, running, type ToolUse, text } from '../shared/hook-input.ts';

/** The fields that SoloBot reads, of all events together: https://geminicli.com/docs/hooks/reference/ */
const HookInput = z.object({
  hook_event_name: z.string().min(1),
  session_id: z.string().min(1),
  /** The folder in which the client started. */
  cwd: text,
  transcript_path: text,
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

/** A call with other input than this is one that the client itself rejects. */
function toolsIn({ cwd, home }: System): Record<string, z.ZodType<ToolUse>> {
  const path = z.string().transform((given) => resolve(cwd, given));
  return {
    read_file: z.object({ file_path: path }).transform((input) => reading(input.file_path)),
    read_many_files: z.object({ include: z.array(path) }).transform((input) => reading(...input.include)),
    grep_search: z.object({ dir_path: path }).transform((input) => reading(input.dir_path)),
    write_file: z
      .object({ file_path: path, content: z.string() })
      .transform((input) => editing({ path: input.file_path, content: input.content })),
    replace: z
      .object({
        file_path: path,
        old_string: z.string(),
        new_string: z.string(),
        allow_multiple: z.boolean().nullish(),
      })
      .transform(({ file_path, old_string: before, new_string: after, allow_multiple: all }) =>
        editing({ path: file_path, replacements: [{ before, after, all: all ?? false }] }),
      ),
    run_shell_command: z
      .object({ command: z.string(), dir_path: path.nullish() })
      .transform((input) => running(input.command, { cwd: input.dir_path ?? cwd, home })),
  };
}

/** The files that a call of one of the client's tools is about to use. */
export const toolUse = (name: string, input: unknown, system: System): ToolUse =>
  toolsIn(system)[name]?.safeParse(input).data ?? reading();

const STATUSES = { pending: 'open', blocked: 'open', in_progress: 'active', completed: 'done' } as const;

const Todos = z.object({ todos: z.array(z.object({ description: z.string(), status: z.string() })) });

/** What a finished call of the client's own task tool, which only some models get, says. A cancelled task leaves the list. */
export function tasksEvent(name: string, input: unknown): HostEvent | undefined {
  const todos = name === 'write_todos' ? Todos.safeParse(input).data?.todos : undefined;
  const tasks = todos?.flatMap(({ description: text, status }) =>
    status in STATUSES ? listedTask(text, STATUSES[status as keyof typeof STATUSES]) : [],
  );
  return tasks && { type: 'tasks', tasks, whole: true };
}
