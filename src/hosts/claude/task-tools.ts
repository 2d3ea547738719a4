import * as z from 'zod';
import type { HostEvent } from '../../engine/events.ts';
import { digest } from '../../workspace/read.ts';

const STATUSES = { pending: 'open', in_progress: 'active', completed: 'done', deleted: 'deleted' } as const;
const status = z.enum(['pending', 'in_progress', 'completed', 'deleted']).transform((name) => STATUSES[name]);

/** The client's own task tools, which only some models get, and what a finished call of each says. */
const TASK_TOOLS = {
  TodoWrite: z
    .object({ input: z.object({ todos: z.array(z.object({ content: z.string(), status })) }) })
    .transform(({ input }) => ({
      whole: true,
      tasks: input.todos.map(({ content, status }) => ({ id: digest(content).slice(0, 6), text: content, status })),
    })),
  TaskCreate: z
    .object({ input: z.object({ subject: z.string() }), response: z.object({ task: z.object({ id: z.string() }) }) })
    .transform(({ input, response }) => ({
      whole: false,
      tasks: [{ id: response.task.id, text: input.subject, status: STATUSES.pending }],
    })),
  TaskUpdate: z
    .object({ input: z.object({ taskId: z.string(), subject: z.string().optional(), status: status.optional() }) })
    .transform(({ input }) => ({
      whole: false,
      tasks: [{ id: input.taskId, text: input.subject, status: input.status }],
    })),
};

export function tasksEvent(tool: string, input: unknown, response: unknown): HostEvent | undefined {
  const { data } =
    Object.entries(TASK_TOOLS)
      .find(([name]) => name === tool)?.[1]
      .safeParse({ input, response }) ?? {};
  return data && { type: 'tasks', ...data };
}
