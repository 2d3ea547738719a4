import type { HostTask } from '../sessions/tasks.ts';

/** A file that a tool call is about to use. */
export interface Touch {
  /** Absolute. */
  path: string;
  access: 'read' | 'write';
}

/** What a file tool is about to do to one file: write it whole, or replace text in it. */
export type Edit = { path: string } & (
  | { content: string }
  | { replacements: { before: string; after: string; all: boolean }[] }
);

/** A shell line that a tool call is about to run. The files that it plainly names are among the call's touches. */
export interface ShellCall {
  command: string;
  /** Absolute. */
  cwd: string;
}

/** What a host tells the engine. `agent` names a subagent, and is absent for the main conversation. */
export type HostEvent = { agent?: string } & (
  | { type: 'start'; reason: 'new' | 'resume' | 'compact' }
  /** Something that the user typed, other than a SoloBot command. */
  | { type: 'prompt'; text: string }
  /** Before a tool call. With `canAsk`, a person is present and the host can put a question to them. */
  | { type: 'tool'; touches: Touch[]; edits: Edit[]; shell?: ShellCall; canAsk?: boolean }
  /** After all the tool calls of one model reply. With `repeats`, the host gives the model the reply's context twice. */
  | { type: 'tools-done'; calls: number; repeats?: boolean }
  /** After one tool call, in such a host. It takes what must be told only once. */
  | { type: 'tool-result' }
  /** The host's own task tool has changed these tasks or, with `whole`, replaced its list. */
  | { type: 'tasks'; tasks: HostTask[]; whole: boolean }
  /** The main agent has stopped, but only until its subagents have finished. */
  | { type: 'waiting'; message: string }
  /** The main agent has stopped, and no subagent is still at work. With `failure`, it crashed. */
  | { type: 'stop'; message: string; failure?: string }
  /** The conversation is over or, with `error`, cannot go on for now. */
  | { type: 'end'; error?: string }
);

/** What the host must do in return. No text here is cut to a host's limits; that is the adapter's job. */
export interface Reply {
  /** Give this to the model. */
  context?: string;
  /** Refuse the tool call, with this as the reason. */
  deny?: string;
  /** Ask the person whether the tool call may go ahead, with this as the reason. Only for an event with `canAsk`. */
  ask?: string;
  /** Do not stop: give the model this and let it go on. */
  continue?: string;
  /** Show this to the user. */
  notice?: string;
}
