import * as z from 'zod';
import { fail } from '../../diagnostics/diagnostic.ts';
import type { Edit, ShellCall, Touch } from '../../engine/events.ts';
import { filesNamedIn } from '../../process/shell-line.ts';
import type { HostTask } from '../../sessions/tasks.ts';
import { digest } from '../../workspace/read.ts';

/** A field that only some events have. */
export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');

/** Reads what a hook was given. `expected` completes "This is not …". */
export function parseInput<T>(schema: z.ZodType<T>, json: string, expected: string, fix: string): T {
  try {
    return schema.parse(JSON.parse(json));
  } catch (thrown) {
    const cause = thrown instanceof z.ZodError ? z.prettifyError(thrown) : (thrown as Error).message;
    fail('hook-input', `This is not ${expected}. ${cause}`, { fix });
  }
}

/** The files that a tool call is about to use. */
export interface ToolUse {
  touches: Touch[];
  edits: Edit[];
  shell?: ShellCall;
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
  shell: { command, cwd: place.cwd },
});

/** A task of a host whose list has no ids. */
export const listedTask = (text: string, status: HostTask['status']): HostTask => ({
  id: digest(text).slice(0, 6),
  text,
  status,
});
