import { resolve } from 'node:path';
import * as z from 'zod';
import type { Edit, Touch } from '../../engine/events.ts';
import { filesNamedIn } from '../../process/shell-line.ts';
import { fromHome } from '../../workspace/paths.ts';

export interface ToolUse {
  touches: Touch[];
  edits: Edit[];
}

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

const touching = (path: string, access: Touch['access']): ToolUse => ({ touches: [{ path, access }], edits: [] });

const editing = (edit: Edit): ToolUse => ({ ...touching(edit.path, 'write'), edits: [edit] });

const shell = tool({ command: z.string() }, ({ command }, place) => ({
  touches: filesNamedIn(command, place),
  edits: [],
}));

const TOOLS: Record<string, Reader> = {
  Read: tool({ file_path: z.string() }, (input, place) => touching(locate(input.file_path, place), 'read')),
  Write: tool({ file_path: z.string(), content: z.string() }, (input, place) =>
    editing({ path: locate(input.file_path, place), content: input.content }),
  ),
  Edit: tool(
    { file_path: z.string(), old_string: z.string(), new_string: z.string(), replace_all: z.boolean().default(false) },
    ({ file_path, old_string: before, new_string: after, replace_all: all }, place) =>
      editing({ path: locate(file_path, place), replacements: [{ before, after, all }] }),
  ),
  NotebookEdit: tool({ notebook_path: z.string() }, (input, place) =>
    touching(locate(input.notebook_path, place), 'write'),
  ),
  Grep: tool({ path: z.string() }, (input, place) => touching(locate(input.path, place), 'read')),
  Bash: shell,
  Monitor: shell,
};

/** The files that a call of one of the client's tools is about to use. */
export const toolUse = (name: string, input: unknown, place: Place): ToolUse =>
  TOOLS[name]?.(input, place) ?? { touches: [], edits: [] };
