import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Workspace } from '../workspace/workspace.ts';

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
}

/** Who gave a command or sent an event. */
export interface Caller {
  workspace: Workspace;
  /** Absent on the command line, unless the command drives a loop. */
  session?: Session;
  /** A model called it as a tool. */
  byModel?: boolean;
  /** Another command as this caller would type it: `solobot resume` or `/solobot:resume`. */
  spell(command: string): string;
  /** Asks a yes-or-no question; absent where nobody can answer. */
  confirm?(question: string): Promise<boolean>;
  /** Tells a waiting person what is going on. */
  progress?(line: string): void;
  /** Fires when the caller gives up. */
  signal?: AbortSignal;
  /** The words that make this host's agent run one of its slash commands; undefined if it cannot. */
  invoke?(name: string, args: string): string | undefined;
}

export interface Flag {
  /** Without the dashes. */
  name: string;
  /** What other loop tools call it, which works too. */
  alias?: string;
  short?: string;
  summary: string;
  /** Absent for a switch. */
  value?: { label: string; kind: 'word' | 'text'; optional?: boolean };
  /** Means nothing inside a conversation. */
  terminalOnly?: boolean;
  /** For SoloBot's own use, and no part of the public contract. */
  hidden?: boolean;
}

export interface Input {
  /** The positional arguments. A `text` argument typed in a conversation is one item. */
  args: string[];
  /** The values of each flag that was given, in order; a switch has none. */
  flags: Record<string, string[] | undefined>;
}

export interface Outcome {
  /** The `--json` document. */
  data: object;
  text: string;
  diagnostics?: Diagnostic[];
  exitCode?: number;
  /** Present when the command has set a loop going: what the agent must now be told. */
  prompt?: string;
}

/** One row of the table that the command line and the slash commands are both made from. */
export interface Command {
  name: string;
  summary: string;
  /** `text` is free prose, kept as typed; `words` are separate values, such as paths. */
  argument?: { label: string; kind: 'text' | 'words'; required?: boolean };
  flags?: Flag[];
  /** Refused from the shell of a loop's agent. */
  userOnly?: boolean;
  /** Sets an agent to work; every other command costs no model call. */
  drives?: boolean;
  /** Throws a `Failure` for bad input. */
  run(caller: Caller, input: Input): Outcome | Promise<Outcome>;
}
