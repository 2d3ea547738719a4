import * as z from 'zod';
import { diagnose, fail } from '../../diagnostics/diagnostic.ts';
import { paragraphs } from '../../diagnostics/text.ts';
import type { Edit, ShellCall, Touch } from '../../engine/events.ts';
import type { Caller } from '../../workspace/caller.ts';
import type { Scene } from '../scene.ts';

export interface Tool {
  name: string;
  /** Its name in `permission.tools`, if not its own. */
  group?: string;
  description: string;
  /** JSON Schema. */
  schema: Record<string, unknown>;
  /** Validates the model's arguments and says what the call would do. Changes nothing; a `Failure` goes to the model. */
  prepare(input: unknown): Call | Promise<Call>;
}

export interface Call {
  /** What it acts on, in full: a path, a command, an address. */
  subject: string;
  touches?: Touch[];
  edits?: Edit[];
  shell?: ShellCall;
  /** Present if it needs the user's leave: the things that must each match an allow rule. With none, no pattern does. */
  asks?: string[];
  /** A `Failure` goes to the model. */
  run(use: Use): Promise<string | { text: string; diff?: string }>;
}

/** The conversation that makes a call. */
export interface Use {
  caller: Caller;
  signal: AbortSignal;
  /** Runs a subagent to its end, and gives its last message. */
  delegate(errand: Errand): Promise<string>;
}

export interface Errand {
  name: string;
  system: string;
  prompt: string;
  /** As `permission.tools` and `permission.disallowedTools`, which bind it too. */
  tools: string[];
  disallowedTools: string[];
  model?: string;
}

/** Tools that belong together, and what they need to have running. */
export interface Kit {
  tools: Tool[];
  /** Joins the system prompt, so it must be the same at every start. */
  instructions?: string;
  /** What the model should hear about a file that it has just changed. */
  afterEdit?(file: string, signal: AbortSignal): Promise<string | undefined>;
  close?(): Promise<void>;
}

/** When `stop` fires, a kit gives up what is still starting, and comes with the rest. */
export type KitLoader = (scene: Scene, stop: AbortSignal) => Kit | Promise<Kit>;

/** Opens several kits as one. One that fails is reported, and the rest work. */
export async function joinKits({ report }: Scene, opening: Promise<Kit>[]): Promise<Kit> {
  const kits = await Promise.all(
    opening.map((each) =>
      each.catch((thrown): Kit => {
        for (const diagnostic of diagnose(thrown)) report({ ...diagnostic, severity: 'warning' });
        return { tools: [] };
      }),
    ),
  );
  return {
    tools: kits.flatMap(({ tools }) => tools),
    instructions: paragraphs(...kits.map(({ instructions }) => instructions)),
    close: async () => void (await Promise.allSettled(kits.map((kit) => kit.close?.()))),
  };
}

export function schemaOf(input: z.ZodType): Tool['schema'] {
  const { $schema, ...schema } = z.toJSONSchema(input, { io: 'input', override: withoutSafeRange });
  return schema;
}

/** These bounds are in every request, and tell a model nothing. */
function withoutSafeRange({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
}

export function defineTool<Input>(
  tool: Omit<Tool, 'schema' | 'prepare'> & { input: z.ZodType<Input>; prepare(input: Input): Call | Promise<Call> },
): Tool {
  const { input, prepare, ...rest } = tool;
  return {
    ...rest,
    schema: schemaOf(input),
    prepare(given) {
      const parsed = input.safeParse(given);
      if (!parsed.success) fail('usage', z.prettifyError(parsed.error), { fix: "Follow the tool's input schema." });
      return prepare(parsed.data);
    },
  };
}
