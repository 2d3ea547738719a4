import { resolve } from 'node:path';
import * as z from 'zod';
import type { HostEvent } from '../../engine/events.ts';
import { listedTask, reading, running, type ToolUse } from '../hooks/tool-use.ts';
import { patchUse } from '../shared/hook-input.ts';
import type { HookInput } from './input.ts';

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
