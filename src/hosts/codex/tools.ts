import { resolve } from 'node:path';
import * as z from 'zod';
import type { Edit, HostEvent, Touch } from '../../engine/events.ts';
import { filesNamedIn } from '../../process/shell-line.ts';
import { digest } from '../../workspace/digest.ts';
import { patchUse } from '../shared/patch.ts';
import type { HookInput } from './input.ts';

const Fields = z.object({ command: z.string().default(''), path: z.string().default('') });

type Reader = (
  input: z.output<typeof Fields>,
  place: { cwd: string; home: string },
) => { touches: Touch[]; edits: Edit[] };

/** Codex has no tool that reads text. A patch in a shell command comes twice, the second time as `apply_patch`. */
const TOOLS: Record<string, Reader> = {
  apply_patch: ({ command }, { cwd }) => patchUse(command, cwd),
  Bash: ({ command }, place) => ({ touches: filesNamedIn(command, place), edits: [] }),
  view_image: ({ path }, { cwd }) => ({ touches: [{ path: resolve(cwd, path), access: 'read' }], edits: [] }),
};

/** The files that a tool call is about to use. */
export const toolUse = (input: HookInput, place: Parameters<Reader>[1]): ReturnType<Reader> =>
  TOOLS[input.tool_name]?.(Fields.safeParse(input.tool_input).data ?? Fields.parse({}), place) ?? {
    touches: [],
    edits: [],
  };

const STATUSES = { pending: 'open', in_progress: 'active', completed: 'done' } as const;

const Plan = z.object({
  plan: z.array(z.object({ step: z.string(), status: z.enum(['pending', 'in_progress', 'completed']) })),
});

/** What a finished call of the plan tool says. */
export function tasksEvent({ tool_name, tool_input }: HookInput): HostEvent | undefined {
  const steps = tool_name === 'update_plan' ? Plan.safeParse(tool_input).data?.plan : undefined;
  const tasks = steps?.map(({ step, status }) => ({
    id: digest(step).slice(0, 6),
    text: step,
    status: STATUSES[status],
  }));
  return tasks && { type: 'tasks', tasks, whole: true };
}
