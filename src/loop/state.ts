// A loop's state and events as they are in memory. `records.ts` declares how they are stored.

import type { Finding } from '../checks/finding.ts';
import type { Capture } from '../checks/fingerprints.ts';
import type { AgentName } from '../config/schema.ts';
import type { ProcessMark } from '../process/alive.ts';
import type { ProofResult } from '../proof/commands.ts';
import type { Proof, ReviewReason } from '../proof/gates/gate.ts';
import type { Message } from './messages.ts';
import type { Handover } from './prompts.ts';
import type { SpecWork } from './tasks.ts';
import { NO_USAGE, type Usage } from './usage.ts';

export type State = 'running' | 'paused' | 'review' | 'exhausted' | 'done' | 'cancelled';
export type Reason = 'blocked' | 'drift' | 'stall' | 'host-error' | 'interrupted' | 'user' | ReviewReason;

/** The code of a warning that something of the user's is gone, and the reason of the review that follows. */
export const USER_WORK = 'user-work';

export const isLoss = ({ code }: Finding): boolean => code === USER_WORK || code === 'large-loss';

/** The host session or the runner that started or resumed the loop. */
export interface Owner {
  id: string;
  host?: string;
  runner: boolean;
  process: ProcessMark | null;
}

export interface HostAgent {
  name: AgentName;
  /** What came after `--`. */
  args: string[];
  skipPermissions: boolean;
}

/** What a runner starts in each iteration: a host's client, or a shell line. */
export type Agent = HostAgent | { command: string };

export interface OpenFinding extends Finding {
  /** The iteration in which it appeared. */
  iteration: number;
  /** For how many iterations in a row it has been open. */
  ends: number;
}

/** Iterations in a row of each kind. `resume` resets them. */
export interface Streaks {
  idle: number;
  crashed: number;
  silent: number;
  sameFailure: number;
  denied: number;
}

/** The files and the baseline at the moment when the user added to the task of a loop that had ended. */
export interface Reopening {
  files: Capture;
  baseline: Capture;
}

/** A loop at one moment. Every journal line holds one, so nothing here may grow with the run. */
export interface Loop {
  id: string;
  /** The number of its folder under `runs/`, and of the seal in force. */
  run: number;
  seal: number;
  /** Rises with every change that makes a running check out of date, so that its result is dropped. */
  epoch: number;
  state: State;
  reason: Reason | null;
  /** Why it is in this state, for the user. */
  detail: string | null;
  verified: boolean | null;
  owner: Owner;
  /** The runner's agent, for `resume`. */
  agent: Agent | null;
  /** The runner commits each clean iteration. */
  commits: boolean;
  /** Where `--commit` commits, and that branch's commit when it began. Null in a loop of the first release, until it is resumed. */
  branch: { name: string; from: string | null } | null;
  /** What the last try at a commit left out, and why. It names a few files for each cause. */
  uncommitted: string[];
  usage: Usage;
  handover: Handover | null;
  /** The process that is checking the work right now. */
  checking: ProcessMark | null;
  startedAt: string;
  updatedAt: string;

  iteration: number;
  maxIterations: number;
  anchors: number;
  sinceAnchor: number;
  /** The plan was amended, and the agent has not been told yet. */
  anchorDue: boolean;
  driftWarnings: number;
  streaks: Streaks;

  /** What the agent's work is measured against. */
  baseline: Capture;
  /** The tree of the last checkpoint. */
  tree: string;
  /** The snapshot taken when the agent stopped. Later changes are not the agent's. */
  left: {
    capture: Capture;
    /** A fingerprint of the plan and the settings; null if the agent had broken the plan. */
    plan: string | null;
  } | null;
  /** The loop was paused from outside, and its agent is still working. */
  inFlight: boolean;
  findings: OpenFinding[];
  /** The last tree on which each command passed. */
  passes: Record<string, string>;
  /** Fingerprints: of the work at the last few ends, the notes, the last failure and the goal. */
  work: string[];
  notes: string;
  failure: string | null;
  goal: string | null;
  /** Why the agent was sent back from a promise that would have ended in `review`, since the last start or resumption. */
  told: ReviewReason[];
  /** What the agent is told of the last rewind. */
  rewound: string | null;
  /** A rewind has begun to turn the files into this tree, and has not finished. */
  rewinding: string | null;
  spec: SpecWork | null;
  /** What the user said mid-run: all that the agent has yet to read, and the latest of the rest. */
  said: Message[];
  /** What a promise must show a change since and, if not since the baseline, evidence. */
  reopened: { change: Reopening; evidence: Reopening | null } | null;
}

/** What happened in one iteration, as the journal keeps it. */
export interface IterationEnd {
  type: 'iteration';
  /** How many files differ from the previous checkpoint. */
  changed: number;
  /** The spec's tasks that were ticked, and whether nothing else changed. Null without a spec. */
  ticks: { keys: string[]; bare: boolean } | null;
  /** The results of the commands that ran. */
  evidence: ProofResult[];
  proof: Proof | null;
  /** The warnings that are new in this iteration. */
  warnings: Finding[];
  failure: string | null;
  /** Whether the next iteration begins with the full anchor. */
  anchor: boolean;
  /** The agent's lines in the goal that were sealed at this end. */
  drafted: string[];
  /** The agent's last message, masked and abridged, without its promise. '' if it crashed, and in older entries. */
  message: string;
}

/** What others changed while no agent was working, as the trees before and after. */
export interface UserEdits {
  from: string;
  to: string;
}

export type LoopEvent =
  | IterationEnd
  /** `ready` follows once the commands have run on the untouched tree. */
  | { type: 'started'; replaced: string | null }
  | { type: 'ready'; evidence: ProofResult[] }
  | { type: 'rewound'; to: string; undo: { tree: string; baseline: Capture }; edits?: UserEdits }
  /** The first release stored no `edits`. */
  | { type: 'resumed'; joined: string[]; edits?: UserEdits }
  | { type: 'waited'; edits: UserEdits }
  /** `accept` found other files than those that were judged, and the commands passed on them. */
  | { type: 'retested'; evidence: ProofResult[]; edits: UserEdits }
  /** The commands ran once more, after the loop had ended at a cap or stalled. */
  | { type: 'measured'; evidence: ProofResult[] }
  /** If a commit was made, `decisions` is how many of the loop's there were by then. */
  | { type: 'committed'; decisions?: number }
  | {
      type:
        | 'checking'
        | 'anchored'
        | 'spent'
        | 'said'
        | 'paused'
        | 'settled'
        | 'restored'
        | 'amended'
        | 'accepted'
        | 'cancelled';
    };

export interface JournalEntry<Event extends LoopEvent = LoopEvent> {
  event: Event;
  loop: Loop;
}

export const NO_STREAKS: Streaks = { idle: 0, crashed: 0, silent: 0, sameFailure: 0, denied: 0 };

export const isOver = ({ state }: Pick<Loop, 'state'>): boolean => state === 'done' || state === 'cancelled';

/** Moves a loop to another state, which drops the result of any running check. */
export function moveTo(loop: Loop, state: State, reason: Reason | null = null, detail: string | null = null): Loop {
  return { ...loop, state, reason, detail, verified: null, checking: null, epoch: loop.epoch + 1 };
}

export const anchored = (loop: Loop): Loop => ({
  ...loop,
  anchors: loop.anchors + 1,
  sinceAnchor: 0,
  anchorDue: false,
});

/** The fields that every loop starts with. */
export const FRESH = {
  seal: 1,
  epoch: 0,
  state: 'running',
  reason: null,
  detail: null,
  verified: null,
  commits: false,
  branch: null,
  uncommitted: [],
  usage: NO_USAGE,
  handover: null,
  iteration: 0,
  anchors: 0,
  sinceAnchor: 0,
  anchorDue: false,
  driftWarnings: 0,
  streaks: NO_STREAKS,
  left: null,
  inFlight: false,
  findings: [],
  passes: {},
  failure: null,
  told: [],
  rewound: null,
  rewinding: null,
  said: [],
  reopened: null,
} satisfies Partial<Loop>;
