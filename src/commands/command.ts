import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Caller } from '../workspace/caller.ts';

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
  /** Present when the command has started or resumed a loop: the prompt for the agent. */
  prompt?: string;
}

/** One row of the table that the command line and the slash commands are both made from. */
export interface Command {
  name: string;
  summary: string;
  /** `text` is free prose, kept as typed; `words` are separate values, such as paths. The flag `unless` can stand in for it. */
  argument?: { label: string; kind: 'text' | 'words'; required?: boolean; unless?: string };
  flags?: Flag[];
  /** Refused from the shell of a loop's agent. */
  userOnly?: boolean;
  /** Starts or resumes a loop; every other command costs no model call. */
  startsLoop?: boolean;
  /** On the command line, it prints to `caller.stdout` by itself. */
  writesBytes?: boolean;
  /** Throws a `Failure` for bad input. */
  run(caller: Caller, input: Input): Outcome | Promise<Outcome>;
}
