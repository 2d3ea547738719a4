// The entry of dist/library.cjs, which is what importing the package gives.

import { resolve } from 'node:path';
import * as z from 'zod';
import { check as checkCommand } from '../commands/check.ts';
import type { Command, Input } from '../commands/command.ts';
import { context as contextCommand } from '../commands/memory.ts';
import { perform } from '../commands/table.ts';
import { diagnose, Failure, fail } from '../diagnostics/diagnostic.ts';
import type { HostEvent } from '../engine/events.ts';
import { handle as answer } from '../engine/handle.ts';
import { filesNamedIn } from '../process/shell-line.ts';
import type { Caller } from '../workspace/caller.ts';
import { openWorkspace, type System } from '../workspace/workspace.ts';
import type * as Api from './library-api.d.ts';
import { processSystem } from './system.ts';

const Name = z.string().min(1);
const Options = z.strictObject({ cwd: Name.optional() });
const CheckOptions = Options.extend({ since: Name.optional(), trust: z.boolean().optional() });
const HandleOptions = Options.extend({ session: Name });

const Replacement = z.strictObject({ before: z.string(), after: z.string(), all: z.boolean().default(false) });
const Edit = z.union(
  [
    z.strictObject({ path: Name, content: z.string() }),
    z.strictObject({ path: Name, replacements: z.array(Replacement) }),
  ],
  'An edit has a path, and either content or replacements',
);
const AgentEvent = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('start'), reason: z.enum(['new', 'resume', 'compact']).default('new') }),
  z.strictObject({ type: z.literal('prompt'), text: z.string() }),
  z.strictObject({
    type: z.literal('tool'),
    reads: z.array(Name).default([]),
    writes: z.array(Name).default([]),
    edits: z.array(Edit).default([]),
    command: z.string().optional(),
    canAsk: z.boolean().optional(),
  }),
  z.strictObject({ type: z.literal('tools-done'), calls: z.int().nonnegative() }),
  z.strictObject({ type: z.literal('stop'), message: z.string() }),
]);

export const context: typeof Api.context = (paths = [], options = {}) =>
  withDiagnostics(async () => {
    const args = valid('paths', z.array(Name), [paths].flat());
    const { document } = await run(contextCommand, valid('options', Options, options).cwd, { args, flags: {} });
    return document as Api.Context;
  });

export const check: typeof Api.check = (options = {}) =>
  withDiagnostics(async () => {
    const { cwd, since, trust } = valid('options', CheckOptions, options);
    const flags = { since: since ? [since] : undefined, trust: trust ? [] : undefined };
    const { document, exitCode } = await run(checkCommand, cwd, { args: [], flags });
    return { passed: exitCode === 0, ...document } as Api.CheckResult;
  });

export const handle: typeof Api.handle = (event, options) =>
  withDiagnostics(() => {
    const { cwd, session } = valid('options', HandleOptions, options);
    // With the prefix it cannot pass for the owner of a loop, whose iterations it would end.
    const caller = { ...callerIn(cwd), session: { id: `library-${session}` } };
    return answer(caller, hostEvent(valid('event', AgentEvent, event), caller.workspace.system));
  });

function hostEvent(event: z.output<typeof AgentEvent>, { cwd, home }: System): HostEvent {
  if (event.type !== 'tool') return event;
  const { command, canAsk } = event;
  const edits = event.edits.map((edit) => ({ ...edit, path: resolve(cwd, edit.path) }));
  const touches = [
    ...event.reads.map((path) => ({ path: resolve(cwd, path), access: 'read' as const })),
    ...event.writes.map((path) => ({ path: resolve(cwd, path), access: 'write' as const })),
    ...edits.map(({ path }) => ({ path, access: 'write' as const })),
    ...(command ? filesNamedIn(command, { cwd, home }) : []),
  ];
  return { type: 'tool', touches, edits, shell: command ? { command, cwd } : undefined, canAsk };
}

const callerIn = (cwd = '.'): Caller => ({
  workspace: openWorkspace({ ...processSystem(async () => ({})), cwd: resolve(cwd) }),
  commandName: (name) => `solobot ${name}`,
});

/** `document` is what the command prints under `--json`. */
async function run(command: Command, cwd: string | undefined, input: Input) {
  const { data, diagnostics, exitCode = 0 } = await perform(command, callerIn(cwd), input);
  return { document: { ...data, diagnostics }, exitCode };
}

function valid<Schema extends z.ZodType>(name: string, schema: Schema, value: unknown): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => `${[name, ...path].join('.')}: ${message}.`);
  return fail('usage', problems.join(' '), { fix: 'See docs/library.md in the package.' });
}

async function withDiagnostics<T>(call: () => Promise<T>): Promise<T> {
  if (typeof AbortSignal.any !== 'function') {
    const fix = 'Run your program with a newer Node.js.';
    fail('old-node', `SoloBot needs Node.js 20.3 or later, and this is ${process.versions.node}.`, { fix });
  }
  try {
    return await call();
  } catch (thrown) {
    throw thrown instanceof Failure ? thrown : Object.assign(new Failure(diagnose(thrown)), { cause: thrown });
  }
}
