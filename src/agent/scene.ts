import type { AgentSettings } from '../config/agent-schema.ts';
import type { Resources } from '../config/resources.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Edit } from '../engine/events.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** What every part of the agent is given. */
export interface Scene {
  workspace: Workspace;
  settings: AgentSettings;
  /** The entries that are enabled and trusted. */
  resources: Resources;
  /** Tells the user of a fault that the agent works on without, such as a server that did not start. */
  report(diagnostic: Diagnostic): void;
}

/** What happens in a conversation, for whoever shows it. `agent` names a subagent. */
export type Happening = { agent?: string } & (
  | { type: 'text' | 'reasoning'; text: string }
  /** A reply of the model is complete. `tokens` is all that went in and came out. */
  | { type: 'reply'; tokens: number }
  | { type: 'call'; tool: string; subject: string }
  /** `remarks` is the part of `text` that language servers have added. */
  | { type: 'result'; tool: string; subject: string; text: string; outcome: Outcome; diff?: string; remarks?: string }
  | { type: 'notice'; text: string }
);

/** `denied` is for want of the user's leave; the engine's refusals are `failed`. */
export type Outcome = 'done' | 'failed' | 'denied';

export interface LeaveRequest {
  tool: string;
  subject: string;
  edits: Edit[];
  agent?: string;
  /** The rule that the call would break. Then leave is for this one call only. */
  reason?: string;
}

export interface Screen {
  show(happening: Happening): void;
  /** Until the agent exits, `again` holds for that subject, and `always` for that tool. Absent where nobody can answer. */
  approve?(request: LeaveRequest): Promise<'once' | 'again' | 'always' | 'no'>;
}
