import type { Edit, Touch } from '../../engine/events.ts';
import { filesNamedIn } from '../../process/shell-line.ts';
import type { HostTask } from '../../sessions/tasks.ts';
import { digest } from '../../workspace/read.ts';

/** The files that a tool call is about to use. */
export interface ToolUse {
  touches: Touch[];
  edits: Edit[];
}

export const reading = (...paths: string[]): ToolUse => ({
  touches: paths.map((path) => ({ path, access: 'read' })),
  edits: [],
});

export const editing = (...edits: Edit[]): ToolUse => ({
  touches: edits.map(({ path }) => ({ path, access: 'write' })),
  edits,
});

export const running = (command: string, place: { cwd: string; home: string }): ToolUse => ({
  touches: filesNamedIn(command, place),
  edits: [],
});

/** A task of a host whose list has no ids. */
export const listedTask = (text: string, status: HostTask['status']): HostTask => ({
  id: digest(text).slice(0, 6),
  text,
  status,
});
