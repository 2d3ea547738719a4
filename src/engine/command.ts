import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Who gave a command. */
export interface Caller {
  workspace: Workspace;
  /** The host conversation in which it was typed; absent on the command line. */
  session?: string;
  /** Another command as this caller would type it: `solobot resume` or `/solobot:resume`. */
  spell(command: string): string;
  /** Asks a yes-or-no question; absent where nobody can answer. */
  confirm?(question: string): Promise<boolean>;
}

export interface Flag {
  /** Without the dashes. */
  name: string;
  summary: string;
  /** Absent for a switch. */
  value?: { label: string; kind: 'word' | 'text'; optional?: boolean };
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
  run(caller: Caller, input: Input): Outcome | Promise<Outcome>;
}
