import { printable } from '../../diagnostics/text.ts';

/** What a hook of Claude Code or Codex prints. Codex ignores the whole answer if it holds any key that it does not know. */
export interface HookOutput {
  /** For the user. */
  systemMessage?: string;
  continue?: false;
  stopReason?: string;
  decision?: 'block';
  reason?: string;
  /** The client also wants the event's name in here, which `encodeOutput` adds. */
  specific?: {
    additionalContext?: string;
    permissionDecision?: 'allow' | 'deny';
    permissionDecisionReason?: string;
    updatedInput?: object;
  };
}

export const forUser = (text: string | undefined): HookOutput => (text ? { systemMessage: printable(text) } : {});

export const forModel = (text: string | undefined): HookOutput =>
  text ? { specific: { additionalContext: text } } : {};

/** Shows `text` and ends the turn before any request goes to the model. */
export const answerOnly = (text: string): HookOutput => ({ continue: false, stopReason: printable(text) });

export const encodeOutput = (hookEventName: string, { specific, ...common }: HookOutput): string =>
  JSON.stringify({ ...common, hookSpecificOutput: specific && { hookEventName, ...specific } });
