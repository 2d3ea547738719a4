// What the calls of Claude Code's own tools mean to SoloBot.
import { resolve } from 'node:path';
import * as z from 'zod';
import type { HostEvent } from '../../engine/events.ts';
import { fromHome } from '../../workspace/paths.ts';
import { editing, listedTask, reading, running, type ToolUse } from '../shared/hook-input.ts';

interface Place {
  /** The agent's shell folder, which follows its `cd`. */
  cwd: string;
  home: string;
}

type Reader = (input: unknown, place: Place) => ToolUse | undefined;

/** A call with other input than this is one that the client itself rejects. */
function tool<Shape extends z.ZodRawShape>(
  shape: Shape,
  read: (input: z.output<z.ZodObject<Shape>>, place: Place) => ToolUse,
): Reader {
  const schema = z.object(shape);
  return (input, place) => {
    const { data } = schema.safeParse(input);
    return data && read(data, place);
  };
}

const locate = (path: string, { cwd, home }: Place): string => resolve(cwd, fromHome(path, home));

const shell = tool({ command: z.string() }, ({ command }, place) => running(command, place));

const TOOLS: Record<string, Reader> = {
  Read: tool({ file_path: z.string() }, (input, place) => reading(locate(input.file_path, place))),
  Write: tool({ file_path: z.string(), content: z.string() }, (input, place) =>
    editing({ path: locate(input.file_path, place), content: input.content }),
  ),
  Edit: tool(
    { file_path: z.string(), old_string: z.string(), new_string: z.string(), replace_all: z.boolean().default(false) },
    ({ file_path, old_string: before, new_string: after, replace_all: all }, place) =>
      editing({ path: locate(file_path, place), replacements: [{ before, after, all }] }),
  ),
  NotebookEdit: tool({ notebook_path: z.string() }, (input, place) => ({
    touches: [{ path: locate(input.notebook_path, place), access: 'write' }],
    edits: [],
  })),
  Grep: tool({ path: z.string() }, (input, place) => reading(locate(input.path, place))),
  Bash: shell,
  Monitor: shell,
};

/** The files that a call of one of the client's tools is about to use. */
export const toolUse = (name: string, input: unknown, place: Place): ToolUse =>
  TOOLS[name]?.(input, place) ?? reading();

const STATUSES = { pending: 'open', in_progress: 'active', completed: 'done', deleted: 'deleted' } as const;
const status = z.enum(['pending', 'in_progress', 'completed', 'deleted']).transform((name) => STATUSES[name]);

/** The client's own task tools, which only some models get, and what a finished call of each says. */
const TASK_TOOLS = {
  TodoWrite: z
    .object({ input: z.object({ todos: z.array(z.object({ content: z.string(), status })) }) })
    .transform(({ input }) => ({
      whole: true,
      tasks: input.todos.map(({ content, status }) => listedTask(content, status)),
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
