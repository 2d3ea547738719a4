import type { Finding } from '../../checks/finding.ts';
import type { Capture } from '../../checks/fingerprints.ts';
import type { Plan } from '../../plan/plan.ts';
import type { CommandRun, LoopDeps, ProofResult } from '../commands.ts';
import type { Start } from '../failures.ts';
import type { OpenList } from './open-tasks.ts';

/** What the gates found out about a promise. The journal stores it. */
export interface Proof {
  /** The commands that must pass. With none, there can be no evidence. */
  required: string[];
  /** The detected command, if only prose changed. */
  skipped: string | null;
  /** Criteria without a command or a test that are not ticked. */
  unticked: string[];
  /** The `run:` checks of memory and rule files that were due, and failed. */
  failedRules: Finding[];
  /** One for each `test:` check of the plan. */
  namedTests: NamedTest[];
  /** The lines that the agent drafted and has taken back. */
  withdrawn: string[];
  /** The spec's required tasks that are not ticked; the first few of them. */
  openTasks: string[];
  /** The lists that the user named, and the agent's own, that have open boxes. */
  openLists: OpenList[];
  /** `change` is `none` because only a task list and the agent's working notes differ. */
  onlyTicks: boolean;
  /** Broken checks of criteria. They refuse a promise, and are never drift. */
  unmet: Finding[];
  /** Null when the original tests are untouched, or another gate has already refused the promise. */
  replay: Replay | null;
  /** What differs from the baseline. Null in a promise that the first release judged. */
  change: 'none' | 'prose' | 'code' | null;
  /** `change` is measured from where the user reopened the loop, and not from the baseline. */
  reopened: boolean;
  /** A `<decision>` came with the promise. */
  explained: boolean;
  /** The first fifty tests that ran at the start, and no longer do or, with `fails`, fail under a command that passes. */
  missing: { test: string; file: string | null; fails: boolean }[];
  /** Null if another gate has refused the promise, or there is nothing to look for. */
  redToGreen: RedToGreen | null;
  /** The reviewer's. Null if there is none, or the promise did not get that far. */
  opinion: Opinion | null;
}

/** Something that fails without the agent's change and passes with it. */
export interface Evidence {
  /** The test's name or, with `wholeCommand`, the command. */
  test: string;
  wholeCommand: boolean;
  file: string | null;
  command: string;
  /** Where it was seen to fail: at the start, or laid over the source of the start in a scratch copy. */
  redIn: 'baseline' | 'copy';
}

export interface RedToGreen {
  /** The first hundred, of `total`. */
  evidence: Evidence[];
  total: number;
  /** The first ten of the new and changed tests that are no evidence. */
  rejected: { test: string; why: 'skipped' | 'flaky' | 'asserts-nothing' | 'passes-without-change' }[];
  /** Why the tests could not be tried in a scratch copy. */
  problem: string | null;
}

export interface NamedTest {
  /** What the check looks for. */
  name: string;
  /** The first test whose name contains that, and which passed. */
  test: string | null;
}

/** What came of asking the reviewer about a promise. */
export interface Opinion {
  reviewer: string;
  objections: string[];
  /** Why no review took place. Any objections are then those of an earlier review of the same work. */
  problem: string | null;
  /** Fingerprints: of the changes, and of the user's words with the reviewer's name. */
  work: string;
  request: string;
  /** Fingerprints of the `<decision>`s that have come with this work. Repeating one earns no new review. */
  claims: string[];
}

export interface Replay {
  outcome: 'passed' | 'failed' | 'unavailable';
  command: string | null;
  output: string;
  changed: string[];
  /** One of the changes is a comment that silences a linter or type checker. */
  silenced: boolean;
}

/** The files that the promise is about. `plan` is the sealed one, with its boxes as they are ticked now. */
export interface PromisedFiles {
  deps: LoopDeps;
  plan: Plan;
  baseline: Capture;
  current: Capture;
  /** The paths that the commands write. */
  generated: Set<string>;
  /** Where this loop keeps its records. */
  runFolder: string;
  /** The agent's own task list, now and as the loop found it. */
  readTodo(): { file: string; now: string; atStart: string };
}

/** Each test's result, now and on the baseline. */
export interface Tested {
  runs: CommandRun[];
  start: Start;
  /** In a reopened loop, the files on which evidence must fail, and the results there. */
  reopened?: { tree: string; runs: Start['runs'] };
}

/** All that a gate decides from. The journal has all of it, so the decision can be explained later. */
export interface Facts {
  findings: Finding[];
  /** The results of the commands. */
  evidence: ProofResult[];
  proof: Proof;
}

/** What a loop remembers of what its agent has been told. */
export interface AlreadyReported {
  /** As of the iteration before. */
  findings: Finding[];
  /** The reason of each time that it was sent back. */
  told: ReviewReason[];
}

export const isFirstTime =
  (reason: ReviewReason) =>
  ({ told }: AlreadyReported): boolean =>
    !told.includes(reason);

export type ReviewReason =
  | 'old-failures'
  | 'tests-changed'
  | 'user-work'
  | 'no-change'
  | 'open-tasks'
  | 'plan-shrunk'
  | 'no-evidence'
  | 'reviewer';

export interface Objection {
  /** For the agent: the facts, and the way out. Absent if another part of the prompt has them. */
  forAgent?: string;
  /** For the user, a line each. Absent if the iteration's notice has them anyway. */
  forUser?: string[];
  /** Present if only a person can settle it: the agent is sent back once, and then the loop ends in `review`. */
  review?: Review;
}

export interface Review {
  reason: ReviewReason;
  /** One sentence on what to look at. */
  summary: string;
  /** Whether sending the agent back would tell it something new that it can act on. */
  isWorthSendingBack(reported: AlreadyReported): boolean;
  /** The agent's `<decision>` settles it, once the agent has been told. */
  isExplained?: boolean;
}

export interface Gate {
  /** Looks at the files. It runs on every promise, and again if the commands changed any. */
  gather?(work: PromisedFiles): Promise<Partial<Proof>> | Partial<Proof>;
  /** For what takes as long as a test run. It runs last, and only if no gate refuses. */
  gatherSlowly?(work: PromisedFiles, proof: Proof, tested: Tested): Promise<Partial<Proof>>;
  /** Pure. Undefined lets the promise through. */
  object(facts: Facts): Objection | undefined;
}
