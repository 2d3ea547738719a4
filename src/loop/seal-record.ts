// The stored format of a seal. As in `records.ts`, never rename a key, and give each new one a default.

import * as z from 'zod';
import { DEFAULTS, type Settings } from '../config/schema.ts';
import type { Progress } from '../markdown/checklist.ts';
import { checkSchema } from '../patterns/check-syntax.ts';
import type { Item, Section } from '../plan/parse.ts';
import type { Plan, PlanFiles } from '../plan/plan.ts';
import type { ProofCommand, Seal } from '../plan/seal.ts';
import type { Bridge } from '../plan/specs/bridges.ts';
import type { Passage } from '../plan/specs/documents.ts';
import type { NamedList } from '../plan/specs/named-lists.ts';
import type { Requirement } from '../plan/specs/requirements.ts';
import type { SealedSpec } from '../plan/specs/spec.ts';
import type { SpecTask } from '../plan/specs/tasks.ts';
import { GATE_NAMES } from '../proof/gates.ts';
import { codec, object, oneOf, orNull } from '../workspace/stored.ts';

const [string, number, boolean] = [z.string(), z.number(), z.boolean()];
const [strings, stringOrNull] = [z.array(string), string.nullable()];

/** The type of a field that may be null, without the null. */
type Field<T, Key extends keyof T> = NonNullable<T[Key]>;

/** Release 0.1.0 would pass over the gates and kinds of check that it lacks, and call the loop verified. */
export const sealCodec = codec<Seal>({ ifDamaged: 'refuse', schema: seal, format: 2 });

function seal() {
  const files = object<PlanFiles>({ goal: string, invariants: string });
  const command = object<ProofCommand>({
    command: string,
    origin: oneOf<ProofCommand['origin']>({ verify: true, criterion: true, invariant: true, detected: true }),
    about: stringOrNull,
  });
  return object<Seal>({
    prompt: string,
    task: string,
    plan: object<Plan>({ summary: string, items: z.array(itemSchema()) }),
    files,
    committed: files,
    authoredGoal: boolean,
    commands: z.array(command),
    settings: settings().transform((stored): Settings => ({ ...DEFAULTS, ...stored })),
    flags: settings(),
    detected: command.nullable(),
    watched: z.record(string, string),
    spec: orNull(spec),
    lists: z.array(z.lazy(namedList)).optional(),
    gates: z.array(z.enum(GATE_NAMES)).optional(),
    withdrawn: z.array(z.lazy(itemSchema)).optional(),
    allowed: strings.optional(),
    earlierDecisions: strings.optional(),
  });
}

/** Only each value's type is checked. A range that a later release narrows must not lock an older loop out. */
function settings(): z.ZodType<Partial<Settings>> {
  const typeOf = (value: unknown) => Object.prototype.toString.call(value);
  return z.record(string, z.unknown()).superRefine((stored, context) => {
    for (const [key, fallback] of Object.entries(DEFAULTS)) {
      if (key in stored && typeOf(stored[key]) !== typeOf(fallback))
        context.addIssue({ code: 'custom', path: [key], message: 'the value has the wrong type' });
    }
  });
}

export function itemSchema() {
  const flag = z.literal(true).optional();
  return object<Item>({
    section: oneOf<Section>({ summary: true, criteria: true, scope: true, invariants: true, other: true }),
    heading: string,
    file: string,
    text: string,
    line: number,
    depth: number,
    bullet: boolean,
    ticked: boolean.nullable(),
    checks: z.array(z.lazy(checkSchema)),
    policy: flag,
    amendment: flag,
    ban: flag,
    inPrompt: flag,
    drafted: flag,
    rule: flag,
    user: flag,
    paths: strings.optional(),
  });
}

function spec() {
  const place = { text: string, file: string, line: number };
  const bridge = object<Bridge>({
    kind: string,
    title: string,
    folder: string,
    skip: strings,
    tasks: string,
    goal: strings,
    requirements: strings,
    background: strings,
  });
  return object<SealedSpec>({
    // The first schema keeps the stored order of the keys, on which the hash in `left.plan` depends.
    bridge: z.looseObject({}).and(bridge),
    name: string,
    goal: object<Field<SealedSpec, 'goal'>>({ text: string }).nullable(),
    tasksFile: string,
    tasks: z.array(task()),
    requirements: z.array(object<Requirement>({ id: string, context: string, ...place })),
    prose: z.array(object<Passage>(place)),
    documents: strings,
    withOptional: boolean,
  });
}

const task = () =>
  object<SpecTask>({
    key: string,
    number: stringOrNull,
    text: string,
    details: strings,
    heading: string,
    status: oneOf<Progress>({ open: true, active: true, done: true }),
    optional: boolean,
    parent: stringOrNull,
    line: number,
    notes: string.optional(),
    file: string.optional(),
  });

const namedList = () =>
  object<NamedList>({ name: string, file: string, watched: boolean, tasks: z.array(task()), untickedHash: string });
