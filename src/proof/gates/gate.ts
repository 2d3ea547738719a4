import type { Finding } from '../../checks/finding.ts';
import type { Capture } from '../../checks/fingerprints.ts';
import type { Plan } from '../../plan/plan.ts';
import type { LoopDeps, ProofResult } from '../commands.ts';

/** What the gates found out about a promise. The journal stores it. */
export interface Proof {
  /** The commands that must pass. With none, `done` is not verified. */
  required: string[];
  /** The detected command, if only prose changed. */
  skipped: string | null;
  /** Criteria without a command that are not ticked. */
  unticked: string[];
  /** The spec's required tasks that are not ticked; the first few of them. */
  openTasks: string[];
  /** Broken checks of criteria. They refuse a promise, and are never drift. */
  unmet: Finding[];
  /** Null when the original tests are untouched, or another gate has already refused the promise. */
  replay: Replay | null;
}

export interface Replay {
  outcome: 'passed' | 'failed' | 'unavailable';
  command: string | null;
  output: string;
  changed: string[];
}

/** The files that the promise is about. `plan` is the sealed one, with its boxes as they are ticked now. */
export interface PromisedFiles {
  deps: LoopDeps;
  plan: Plan;
  baseline: Capture;
  current: Capture;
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
  replayTold: boolean;
}

export interface Objection {
  /** For the agent: the facts, and the way out. Absent if another part of the prompt has them. */
  forAgent?: string;
  /** For the user, a line each. Absent if the iteration's notice has them anyway. */
  forUser?: string[];
  /** Present if only a person can settle it: the agent is sent back once, and then the loop ends in `review`. */
  review?: {
    reason: 'user-work' | null;
    /** One sentence on what to look at. */
    summary: string;
    /** Whether sending the agent back would tell it something new that it can act on. */
    isWorthSendingBack(reported: AlreadyReported): boolean;
    /** What to remember once it has been sent back. */
    remember?: Partial<Omit<AlreadyReported, 'findings'>>;
  };
}

export interface Gate {
  /** Looks at the files. It runs on every promise, and again if the commands changed any. */
  gather?(work: PromisedFiles): Promise<Partial<Proof>> | Partial<Proof>;
  /** For what takes as long as a test run. It runs last, and only if no gate refuses. */
  gatherSlowly?(work: PromisedFiles, proof: Proof): Promise<Partial<Proof>>;
  /** Pure. Undefined lets the promise through. */
  object(facts: Facts): Objection | undefined;
}
