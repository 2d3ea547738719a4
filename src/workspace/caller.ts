import type { Workspace } from './workspace.ts';

/** Set for a reviewer and its children. Hooks are silent there, and no loop starts. */
export const REVIEW_VARIABLE = 'SOLOBOT_REVIEW';

/** A conversation in a host. */
export interface Session {
  id: string;
  /** Such as `claude`. */
  host?: string;
  /** The subagent that gave a command. */
  agent?: string;
  /** The host's process, if known. A loop whose host has died reads as interrupted. */
  pid?: number;
  /** It is `solobot run`, whose agent starts every iteration with a fresh context. */
  runner?: boolean;
  /** The model that is answering now, if the host tells. */
  model?(): string | undefined;
}

/** Who gave a command or sent an event. */
export interface Caller {
  workspace: Workspace;
  /** Absent on the command line, unless the command runs a loop. */
  session?: Session;
  /** The command was turned to a worktree's loop from another folder. */
  fromElsewhere?: boolean;
  /** A model called it as a tool. */
  byModel?: boolean;
  /** Another command as this caller would type it: `solobot resume` or `/solobot:resume`. */
  commandName(command: string): string;
  /** Asks a yes-or-no question; absent where nobody can answer. */
  confirm?(question: string): Promise<boolean>;
  /** Tells a waiting person what is going on. */
  progress?(line: string): void;
  /** Only for a command that `writesBytes`, on the command line and without `--json`. */
  stdout?: NodeJS.WriteStream;
  /** Fires when the caller gives up. */
  signal?: AbortSignal;
  /** The words that make this host's agent run one of its slash commands; undefined if it cannot. */
  invoke?(name: string, args: string): string | undefined;
}
