import * as z from 'zod';
import { parseInput } from '../hooks/hook-input.ts';

/** An assistant's message, as OpenCode's SDK gives it. */
const Message = z.object({
  info: z.object({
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
  inSession('idle', { last: Message }),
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
