// The stored format of a run: the journal's lines and the smaller records beside them. `seal-record.ts` has the seal.
// The keys below are the keys on disk. Never rename one, and give each new one a default.
// Hooks read the journal, so a part that most records lack is built only when one has it (`z.lazy`).

import * as z from 'zod';
import type { Finding } from '../checks/finding.ts';
import type { Capture } from '../checks/fingerprints.ts';
import { AGENT_NAMES } from '../config/schema.ts';
import type { Severity } from '../diagnostics/diagnostic.ts';
import type { OpenBox } from '../plan/specs/named-lists.ts';
import type { ProcessMark } from '../process/alive.ts';
import type { FailingTest, ProofResult } from '../proof/commands.ts';
import { evidenceSchema, rejectedSchema } from '../proof/gates/evidence.ts';
import type { NamedTest, Proof, RedToGreen, Replay, ReviewReason } from '../proof/gates/gate.ts';
import type { OpenList } from '../proof/gates/open-tasks.ts';
import { opinionSchema } from '../proof/gates/reviewer.ts';
import { codec, object, oneOf, openUnion, orNull, type Shape } from '../workspace/stored.ts';
import type { Attempts } from './attempts.ts';
import type { Message } from './messages.ts';
import type {
  HostAgent,
  JournalEntry,
  Loop,
  LoopEvent,
  OpenFinding,
  Reason,
  Reopening,
  State,
  UserEdits,
} from './state.ts';
import { NO_STREAKS } from './state.ts';
import { NO_USAGE } from './usage.ts';

const [string, number, boolean] = [z.string(), z.number(), z.boolean()];
const [strings, stringOrNull] = [z.array(string), string.nullable()];

/** The type of a field that may be null, without the null. */
type Field<T, Key extends keyof T> = NonNullable<T[Key]>;

export const journalCodec = codec<JournalEntry>({
  ifDamaged: 'refuse',
  schema: () => object<JournalEntry>({ event: event(), loop: loop() }),
});

/** Paths that are not held against the agent. There can be thousands, so they are not part of the loop's state. */
export interface ExemptPaths {
  generated: string[];
  /** Too large for a checkpoint from the start. */
  oversized: string[];
  /** What the commands changed when they ran on the untouched tree. */
  rewritten: string[];
}

export const exemptPathsCodec = codec<ExemptPaths>({
  ifDamaged: 'refuse',
  schema: () => object<ExemptPaths>({ generated: strings, oversized: strings, rewritten: strings.default([]) }),
});

/** The decisions that were logged while no loop was running or paused. The next iteration of any loop gets them. */
interface WaitingDecisions {
  /** The last loop's id and iteration. Once either changes, they have been delivered. */
  after: string | null;
  keys: string[];
}

export const waitingDecisionsCodec = codec<WaitingDecisions>({
  ifDamaged: 'refuse',
  schema: () => object<WaitingDecisions>({ after: stringOrNull, keys: strings }),
});

function loop() {
  const processMark = object<ProcessMark>({ pid: number, boot: string, seen: number, started: string.optional() });
  const snapshot = captureSchema();
  return object<Loop>({
    id: string,
    run: number,
    seal: number,
    epoch: number,
    state: oneOf<State>({ running: true, paused: true, review: true, exhausted: true, done: true, cancelled: true }),
    // A reason only explains the state, so one from a later release is kept.
    reason: stringOrNull as z.ZodType<Reason | null>,
    detail: stringOrNull,
    verified: boolean.nullable(),
    owner: object<Loop['owner']>({
      id: string,
      host: string.optional(),
      runner: boolean,
      process: processMark.nullable(),
    }),
    agent: orNull(() =>
      z.union([
        object<HostAgent>({ name: z.enum(AGENT_NAMES), args: strings, skipPermissions: boolean }),
        object<{ command: string }>({ command: string }),
      ]),
    ),
    commits: boolean.default(false),
    branch: orNull(() => object<Field<Loop, 'branch'>>({ name: string, from: stringOrNull })).default(null),
    uncommitted: strings.default([]),
    usage: object<Loop['usage']>({ tokens: number, cost: number.nullable(), seconds: number }).default(NO_USAGE),
    handover: orNull(() =>
      object<Field<Loop, 'handover'>>({ iteration: number, message: string, denied: strings }),
    ).default(null),
    checking: processMark.nullable(),
    startedAt: string,
    updatedAt: string,
    iteration: number,
    maxIterations: number,
    anchors: number.default(0),
    sinceAnchor: number.default(0),
    anchorDue: boolean.default(false),
    driftWarnings: number.default(0),
    streaks: object<Loop['streaks']>({
      idle: number,
      crashed: number,
      silent: number,
      sameFailure: number,
      denied: number,
    }).default(NO_STREAKS),
    baseline: snapshot,
    tree: string,
    left: orNull(() => object<Field<Loop, 'left'>>({ capture: snapshot, plan: stringOrNull })).default(null),
    inFlight: boolean.default(false),
    findings: z.array(z.lazy(() => object<OpenFinding>({ ...findingShape(), iteration: number, ends: number }))),
    passes: z.record(string, string).default({}),
    work: strings,
    notes: string,
    failure: stringOrNull.default(null),
    goal: stringOrNull,
    told: (strings as z.ZodType<ReviewReason[]>).default([]),
    rewound: stringOrNull.default(null),
    rewinding: stringOrNull.default(null),
    spec: orNull(() =>
      object<Field<Loop, 'spec'>>({
        done: strings,
        parked: z.array(object<Field<Loop, 'spec'>['parked'][number]>({ key: string, task: string, question: string })),
        attempts: z.array(object<Attempts>({ key: string, total: number, repeats: number, files: strings })).optional(),
      }),
    ),
    said: z.array(z.lazy(message)).default([]),
    reopened: orNull(() => {
      const reopening = object<Reopening>({ files: snapshot, baseline: snapshot });
      return object<Field<Loop, 'reopened'>>({ change: reopening, evidence: reopening.nullable() });
    }).default(null),
  }).transform(migrateTold);
}

/** Release 0.1.0 kept only what was typed in a host, and only its text. */
const message = () =>
  z.union([
    string.transform((text): Message => ({ text, via: 'host', status: 'delivered', iteration: null })),
    object<Message>({
      text: string,
      via: oneOf<Message['via']>({ say: true, host: true, resume: true }),
      status: oneOf<Message['status']>({ waiting: true, sent: true, delivered: true }),
      iteration: number.nullable(),
    }),
  ]);

/** Release 0.1.0 remembered one reason only, as `replayTold`. */
function migrateTold({ replayTold, ...loop }: Loop & { replayTold?: boolean }): Loop {
  return replayTold ? { ...loop, told: ['tests-changed'] } : loop;
}

/** Each line holds the whole loop, so an event from a later release is kept and passed over. */
function event() {
  const evidence = z.lazy(() => z.array(commandResult()));
  const edits = z.lazy(() => object<UserEdits>({ from: string, to: string }));
  const none = () => ({});
  return openUnion<LoopEvent, 'type'>('type', {
    started: () => ({ replaced: stringOrNull }),
    ready: () => ({ evidence }),
    iteration: () => ({
      changed: number,
      ticks: orNull(() => object<{ keys: string[]; bare: boolean }>({ keys: strings, bare: boolean })),
      evidence,
      proof: orNull(proof),
      warnings: z.array(z.lazy(() => object<Finding>(findingShape()))),
      failure: stringOrNull,
      anchor: boolean,
      drafted: strings.default([]),
      message: string.default(''),
    }),
    rewound: () => ({
      to: string,
      undo: object<{ tree: string; baseline: Capture }>({ tree: string, baseline: captureSchema() }),
      edits: edits.optional(),
    }),
    resumed: () => ({ joined: strings, edits: edits.optional() }),
    waited: () => ({ edits }),
    retested: () => ({ evidence, edits }),
    measured: () => ({ evidence }),
    checking: none,
    anchored: none,
    spent: none,
    said: none,
    paused: none,
    settled: none,
    restored: none,
    amended: none,
    accepted: none,
    committed: () => ({ decisions: number.optional() }),
    cancelled: none,
  });
}

/** Unknown keys are refused here: one may be a later release's gate, which this release would take as passed. */
function proof(): z.ZodType<Proof> {
  return z.strictObject({
    required: strings,
    skipped: stringOrNull,
    unticked: strings,
    namedTests: z.array(object<NamedTest>({ name: string, test: stringOrNull })).default([]),
    withdrawn: strings.default([]),
    failedRules: z.array(object<Finding>(findingShape())).default([]),
    openTasks: strings,
    openLists: z.array(z.lazy(openList)).default([]),
    onlyTicks: boolean.default(false),
    unmet: z.array(object<Finding>(findingShape())),
    replay: object<Replay>({
      outcome: oneOf<Replay['outcome']>({ passed: true, failed: true, unavailable: true }),
      command: stringOrNull,
      output: string,
      changed: strings,
      silenced: boolean.default(false),
    }).nullable(),
    change: z.enum(['none', 'prose', 'code']).nullable().default(null),
    reopened: boolean.default(false),
    explained: boolean.default(false),
    missing: z
      .array(object<Proof['missing'][number]>({ test: string, file: stringOrNull, fails: boolean }))
      .default([]),
    redToGreen: orNull(redToGreen).default(null),
    opinion: orNull(opinionSchema).default(null),
  } satisfies Shape<Proof>);
}

const redToGreen = () =>
  object<RedToGreen>({
    evidence: z.array(evidenceSchema()),
    total: number,
    rejected: z.array(rejectedSchema()),
    problem: stringOrNull,
  });

const openList = () =>
  object<OpenList>({
    file: string,
    own: boolean,
    boxes: z.array(object<OpenBox>({ text: string, state: z.enum(['open', 'removed', 'waived']) })),
    total: number,
  });

export const captureSchema = () => object<Capture>({ tree: string, prints: string.optional() });

const commandResult = () =>
  object<ProofResult>({
    command: string,
    passed: boolean,
    exitCode: number.nullable(),
    timedOut: boolean,
    output: string,
    ms: number,
    flaky: boolean,
    cached: boolean,
    counts: object<Field<ProofResult, 'counts'>>({ passed: number, failed: number, skipped: number })
      .nullable()
      .default(null),
    failing: z.array(z.lazy(failingTest)).default([]),
    flakyTests: strings.default([]),
  });

const failingTest = () =>
  object<FailingTest>({
    test: string,
    wholeCommand: boolean,
    file: stringOrNull,
    place: stringOrNull,
    message: string,
    old: boolean,
    waived: boolean,
  });

export const findingShape = (): Shape<Finding> => ({
  severity: oneOf<Severity>({ error: true, warning: true, info: true }),
  code: string,
  message: string,
  file: stringOrNull,
  line: number.nullable(),
  fix: stringOrNull,
  invariant: stringOrNull,
});
