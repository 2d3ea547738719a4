import { resolve } from 'node:path';
import * as z from 'zod';
import type { HostEvent } from '../../engine/events.ts';
import { patchUse } from '../shared/apply-patch.ts';
import { listedTask, parseInput, reading, running, type ToolUse, text } from '../shared/hook-input.ts';

/** The fields that SoloBot reads, of all events together. */
const HookInput = z.object({
  hook_event_name: z.string().min(1),
  session_id: z.string().min(1),
  agent_id: text,
  /** For a tool call, the folder that the call works in, which may be in another project. */
  cwd: text,
  model: text,
  source: text,
  prompt: text,
  tool_name: text,
  tool_input: z.unknown().optional(),
  last_assistant_message: text,
});

export type HookInput = z.output<typeof HookInput>;

export const readHookInput = (json: string): HookInput =>
  parseInput(HookInput, json, 'the input of a Codex hook', 'Let Codex run this command. If it did, update SoloBot.');

const Fields = z.object({ command: z.string().default(''), path: z.string().default('') });

type Reader = (input: z.output<typeof Fields>, place: { cwd: string; home: string }) => ToolUse;

/** Codex has no tool that reads text. A patch in a shell command comes twice, the second time as `apply_patch`. */
const TOOLS: Record<string, Reader> = {
  apply_patch: ({ command }, { cwd }) => patchUse(command, cwd),
  Bash: ({ command }, place) => running(command, place),
  view_image: ({ path }, { cwd }) => reading(resolve(cwd, path)),
};

/** The files that a tool call is about to use. */
export const toolUse = (input: HookInput, place: Parameters<Reader>[1]): ToolUse =>
  TOOLS[input.tool_name]?.(Fields.safeParse(input.tool_input).data ?? Fields.parse({}), place) ?? reading();

const STATUSES = { pending: 'open', in_progress: 'active', completed: 'done' } as const;

const Plan = z.object({
  plan: z.array(z.object({ step: z.string(), status: z.enum(['pending', 'in_progress', 'completed']) })),
});

/** What a finished call of the plan tool says. */
export function tasksEvent({ tool_name, tool_input }: HookInput): HostEvent | undefined {
  const steps = tool_name === 'update_plan' ? Plan.safeParse(tool_input).data?.plan : undefined;
  const tasks = steps?.map(({ step, status }) => listedTask(step, STATUSES[status]));
  return tasks && { type: 'tasks', tasks, whole: true };
}
