import { type Diagnostic, formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import { lines, printable } from '../../diagnostics/text.ts';
import type { Setup } from '../host.ts';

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
    permissionDecision?: 'allow' | 'deny' | 'ask';
    permissionDecisionReason?: string;
    updatedInput?: object;
  };
}

export const forUser = (text: string | undefined): HookOutput => (text ? { systemMessage: printable(text) } : {});

/** Adds problems to what the user is shown. The rest of the answer, such as a refusal, stays. */
export const withProblems = <T extends { systemMessage?: string }>(output: T, problems: Diagnostic[]): T =>
  problems.length === 0
    ? output
    : { ...output, ...forUser(lines(output.systemMessage, `SoloBot: ${formatDiagnostics(problems)}`)) };

export const forModel = (text: string | undefined): HookOutput =>
  text ? { specific: { additionalContext: text } } : {};

/** Shows `text` and ends the turn before any request goes to the model. */
export const answerOnly = (text: string): HookOutput => ({ continue: false, stopReason: printable(text) });

/** The keys, of any host's answer, whose text its client shows to the user. Some go to the model as well. */
const SHOWN = [
  'systemMessage',
  'stopReason',
  'reason',
  'permissionDecisionReason',
  'additionalContext',
  'notice',
  'deny',
  'continue',
];

/** A hook's answer as JSON. What a tool's input holds under the same names is not ours to change. */
export function encodeAnswer(answer: object): string {
  const cleaned = (part: object): object =>
    Object.fromEntries(
      Object.entries(part).map(([key, value]) => {
        if (key === 'hookSpecificOutput' && value) return [key, cleaned(value)];
        return [key, SHOWN.includes(key) && typeof value === 'string' ? printable(value) : value];
      }),
    );
  return JSON.stringify(cleaned(answer));
}

export const encodeOutput = (hookEventName: string, { specific, ...common }: HookOutput): string =>
  encodeAnswer({ ...common, hookSpecificOutput: specific && { hookEventName, ...specific } });

const ESCAPED_TAG = /&lt;(\/?(?:promise|blocked|decision|broke))&gt;/g;

/** Some hosts show the model our text with its angle brackets escaped, and the model may copy a tag from there. */
export const withRealTags = (message: string): string => message.replace(ESCAPED_TAG, '<$1>');

/** The parameter in which our own hook tells our tools who is calling. The server outlives a `/clear`, and serves subagents too. */
export const CALLER_PARAMETER = '_caller';

/** A command as the user types it in a host with slash commands. */
export const commandName = (command: string): string =>
  /^run\b/.test(command) ? command.replace('run', '/solobot') : `/solobot:${command}`;

/** The line that starts this SoloBot: for PowerShell on Windows, and for a POSIX shell elsewhere. */
export function launchLine({ workspace, launcher }: Setup): string {
  const quoted = (quote: string) => launcher.map((word) => `'${word.replaceAll("'", quote)}'`).join(' ');
  return workspace.system.platform === 'win32' ? `& ${quoted("''")}` : quoted("'\\''");
}
