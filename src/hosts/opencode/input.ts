import { resolve } from 'node:path';
import * as z from 'zod';
import type { HostTask } from '../../sessions/tasks.ts';
import type { System } from '../../workspace/workspace.ts';
import { patchUse } from '../shared/apply-patch.ts';
import { editing, listedTask, parseInput, reading, running, type ToolUse } from '../shared/hook-input.ts';

/** An assistant's message, as OpenCode's SDK gives it. */
const Message = z.object({
  info: z.object({
    providerID: z.string().optional(),
    modelID: z.string().optional(),
    finish: z.string().optional(),
    summary: z.boolean().optional(),
    error: z.object({ name: z.string(), data: z.object({ message: z.string().optional() }).optional() }).optional(),
  }),
  parts: z.array(z.object({ type: z.string(), text: z.string().optional() })),
});

/** `session` is the main conversation, also where a subagent, `agent`, is at work. */
const inSession = <Name extends string, Shape extends z.ZodRawShape>(event: Name, shape: Shape) =>
  z.object({
    event: z.literal(event),
    session: z.string().min(1),
    agent: z.string().optional(),
    pid: z.int().optional(),
    ...shape,
  });

/** What `plugin.js` sends. */
const HookInput = z.discriminatedUnion('event', [
  z.object({ event: z.literal('config') }),
  inSession('start', { reason: z.enum(['new', 'compact']) }),
  inSession('prompt', { text: z.string() }),
  inSession('command', { command: z.string(), args: z.string(), headless: z.boolean().optional() }),
  inSession('tool', { tool: z.string(), input: z.unknown() }),
  inSession('todos', { input: z.unknown() }),
  inSession('tools-done', { calls: z.int() }),
  inSession('idle', { last: Message, headless: z.boolean().optional() }),
  inSession('end', {}),
]);

export type HookInput = z.output<typeof HookInput>;
export type Message = z.output<typeof Message>;

export const readHookInput = (json: string): HookInput =>
  parseInput(
    HookInput,
    json,
    "an event from SoloBot's plugin for OpenCode",
    'Run `solobot install opencode` again, and restart OpenCode.',
  );

function toolsAt({ cwd, home }: System): Record<string, z.ZodType<ToolUse>> {
  const path = z.string().transform((name) => resolve(cwd, name));
  return {
    read: z.object({ filePath: path }).transform(({ filePath }) => reading(filePath)),
    grep: z.object({ path }).transform((input) => reading(input.path)),
    write: z
      .object({ filePath: path, content: z.string() })
      .transform(({ filePath, content }) => editing({ path: filePath, content })),
    edit: z
      .object({ filePath: path, oldString: z.string(), newString: z.string(), replaceAll: z.boolean().default(false) })
      .transform(({ filePath, oldString: before, newString: after, replaceAll: all }) =>
        editing({ path: filePath, replacements: [{ before, after, all }] }),
      ),
    // GPT models get this in place of `write` and `edit`.
    apply_patch: z.object({ patchText: z.string() }).transform(({ patchText }) => patchUse(patchText, cwd)),
    bash: z
      .object({ command: z.string(), workdir: path.default(cwd) })
      .transform(({ command, workdir }) => running(command, { cwd: workdir, home })),
  };
}

/** The files that a tool call is about to use. A call with other input is one that OpenCode itself rejects. */
export const toolUse = (name: string, input: unknown, system: System): ToolUse =>
  toolsAt(system)[name]?.safeParse(input).data ?? reading();

/** OpenCode puts a server's name before those of its tools. */
export const isOwnTool = (name: string): boolean => name.startsWith('solobot_');

const STATUSES: Record<string, HostTask['status']> = { in_progress: 'active', completed: 'done', cancelled: 'deleted' };
const Todos = z.object({ todos: z.array(z.object({ content: z.string(), status: z.string() })) });

/** The list that a call of `todowrite` has set. */
export const tasksIn = (input: unknown): HostTask[] | undefined =>
  Todos.safeParse(input).data?.todos.map(({ content, status }) => listedTask(content, STATUSES[status] ?? 'open'));
