// The library's public contract, shipped as it stands. It names no type of the engine, which is free to change.

export interface Diagnostic {
  severity: 'error' | 'warning' | 'info';
  code: string;
  message: string;
  file: string | null;
  line: number | null;
  fix: string | null;
}

/** What a call rejects with. */
export interface SoloBotError extends Error {
  diagnostics: Diagnostic[];
}

export interface Options {
  /** A folder of the project; the process's own by default. Relative paths start from it. */
  cwd?: string;
}

export interface Context {
  /** For the model. */
  text: string;
  sources: { path: string; tier: string }[];
  /** What did not fit the budget. */
  leftOut: { path: string; tier: string }[];
  diagnostics: Diagnostic[];
}

/** The memory that an agent gets, with the rules for these files. */
export function context(paths?: string | readonly string[], options?: Options): Promise<Context>;

export interface CheckOptions extends Options {
  /** Compare with this commit and use its plan. By default, `HEAD` and the plan on disk. */
  since?: string;
  /** Trust the plan's `run:` commands, from now on. */
  trust?: boolean;
}

export interface Finding extends Diagnostic {
  /** The plan's bullet that was broken; null for the built-in warnings. */
  invariant: string | null;
}

export interface CheckResult {
  /** No finding is an error. */
  passed: boolean;
  since: string;
  /** How many checks of the plan and of memory and rule files were applied. */
  checks: number;
  findings: Finding[];
  diagnostics: Diagnostic[];
}

/** Checks the project's changes against the plan's constraints, and the checks of memory and rule files. */
export function check(options?: CheckOptions): Promise<CheckResult>;

/** What a tool is about to do to one file: write it whole, or replace text in it. */
export type Edit =
  | { path: string; content: string }
  | { path: string; replacements: { before: string; after: string; all?: boolean }[] };

export type AgentEvent =
  /** A context begins, is reopened, or has just been compacted. */
  | { type: 'start'; reason?: 'new' | 'resume' | 'compact' }
  /** The user has typed this. */
  | { type: 'prompt'; text: string }
  /** Before a tool call. */
  | {
      type: 'tool';
      reads?: string[];
      /** Files that it deletes, moves, or changes in a way that is no `Edit`. */
      writes?: string[];
      edits?: Edit[];
      /** The shell line that it runs, in `cwd`. */
      command?: string;
      /** A person is present, and your program can put a question to them. */
      canAsk?: boolean;
    }
  /** After all the tool calls of one model reply. */
  | { type: 'tools-done'; calls: number }
  /** The agent has given its final message. */
  | { type: 'stop'; message: string };

export interface HandleOptions extends Options {
  /** Names the conversation, so that it is sent nothing twice. */
  session: string;
}

export interface Reply {
  /** Give this to the model. */
  context?: string;
  /** Refuse the tool call, with this as the reason. */
  deny?: string;
  /** Show the person this, and make the call only if they agree. Only for an event with `canAsk`. */
  ask?: string;
  /** Do not stop: give the model this, which is no `prompt`, and let it go on. */
  continue?: string;
  /** Show this to the user. */
  notice?: string;
}

/** Tells SoloBot what your agent is doing. A fault in the project's files is a `notice`, and does not reject. */
export function handle(event: AgentEvent, options: HandleOptions): Promise<Reply>;
