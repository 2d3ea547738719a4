import { resolve } from 'node:path';
import * as z from 'zod';
import type { Edit, Touch } from '../../engine/events.ts';
import { filesNamedIn } from '../../process/shell-line.ts';
import type { HostTask } from '../../sessions/tasks.ts';
import { digest } from '../../workspace/digest.ts';
import type { System } from '../../workspace/system.ts';
import { patchUse } from '../shared/patch.ts';

interface ToolUse {
  touches: Touch[];
  edits: Edit[];
}

const touching = (path: string, access: Touch['access']): ToolUse => ({ touches: [{ path, access }], edits: [] });

const editing = (edit: Edit): ToolUse => ({ ...touching(edit.path, 'write'), edits: [edit] });

function toolsAt({ cwd, home }: System): Record<string, z.ZodType<ToolUse>> {
  const path = z.string().transform((name) => resolve(cwd, name));
  return {
    read: z.object({ filePath: path }).transform(({ filePath }) => touching(filePath, 'read')),
    grep: z.object({ path }).transform((input) => touching(input.path, 'read')),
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
      .transform(({ command, workdir }) => ({ touches: filesNamedIn(command, { cwd: workdir, home }), edits: [] })),
  };
}

/** The files that a tool call is about to use. A call with other input is one that OpenCode itself rejects. */
export const toolUse = (name: string, input: unknown, system: System): ToolUse =>
  toolsAt(system)[name]?.safeParse(input).data ?? { touches: [], edits: [] };

/** OpenCode puts a server's name before those of its tools. */
export const isOwnTool = (name: string): boolean => name.startsWith('solobot_');

const STATUSES: Record<string, HostTask['status']> = { in_progress: 'active', completed: 'done', cancelled: 'deleted' };
const Todos = z.object({ todos: z.array(z.object({ content: z.string(), status: z.string() })) });

/** The list that a call of `todowrite` has set. */
export const tasksIn = (input: unknown): HostTask[] | undefined =>
  Todos.safeParse(input).data?.todos.map(({ content, status }) => ({
    id: digest(content).slice(0, 6),
    text: content,
    status: STATUSES[status] ?? 'open',
  }));
