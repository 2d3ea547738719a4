import { type Mask, maskWithin } from '../config/redact.ts';
import { MASK, maskTokens } from '../config/secrets.ts';
import { type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import type { Command, Input, Outcome } from './command.ts';

/** These mask in their own way, or print what the user asked for: the agent's answer, the page's address. */
const VERBATIM_OUTCOMES = ['config', 'trust', 'cli', 'web'];

/** Flags whose values are kept as prose. Others are commands, paths and numbers, which must stay as typed. */
const PROSE_FLAGS = ['list', 'key'];

/** In an amendment these are executed, so a mask would break them. */
const CHECK_SPAN = /(`\s*(?:run|forbid)\s*[:：][^`]*`)/i;

const USE_A_VARIABLE = 'Put it in an environment variable, and write the name instead, as in $API_KEY.';

/** Masks the user's words, and adds a warning if they held a secret. */
export const proseMasker =
  (mask: Mask, warnings: Diagnostic[]): Mask =>
  (typed) => {
    const masked = mask(typed);
    if (masked === typed) return typed;
    const message = `The text holds a secret, which is now ${MASK} for the agent and in every file: "${around(masked)}".`;
    warnings.push(warning('secret', message, { fix: USE_A_VARIABLE }));
    return masked;
  };

/** `input` as the command may keep it, and a warning if it held a secret. */
export function maskInput(mask: Mask, { name, argument }: Command, input: Input) {
  const warnings: Diagnostic[] = [];
  const maskProse = proseMasker(mask, warnings);
  const keepCheck = (span: string) => {
    const message = `The check ${mask(span)} holds a secret. It is written to the plan as typed, since a mask would break it.`;
    if (mask(span) !== span) warnings.push(warning('secret', message, { fix: USE_A_VARIABLE }));
    return span;
  };
  const maskArgument = (typed: string) =>
    (name === 'amend' ? typed.split(CHECK_SPAN) : [typed])
      .map((part, index) => (index % 2 ? keepCheck(part) : maskProse(part)))
      .join('');

  // A shell splits text that has no quotes, and `Bearer` and its token are one secret.
  const typed = input.args.join(' ');
  const text = argument?.kind === 'text' && name !== 'forget' ? maskArgument(typed) : typed;
  const flags = Object.entries(input.flags).map(([flag, values]) => [
    flag,
    PROSE_FLAGS.includes(flag) ? values?.map(maskProse) : values,
  ]);
  const masked: Input = { ...input, args: text === typed ? input.args : [text], flags: Object.fromEntries(flags) };
  return { input: masked, warnings };
}

/** The words on either side of the first mask. */
function around(masked: string): string {
  const at = masked.indexOf(MASK);
  const [from, to] = [Math.max(0, at - 30), at + MASK.length + 30];
  const excerpt = masked.slice(from, to).replace(/\s+/g, ' ');
  return `${from > 0 ? '…' : ''}${excerpt}${to < masked.length ? '…' : ''}`;
}

/** A project names its own secrets, so by value it could hide a command from someone who is asked to trust it. */
export const maskDiagnostics = (mask: Mask, diagnostics: Diagnostic[]): Diagnostic[] =>
  diagnostics.map((each) => maskWithin(each.code === 'untrusted' ? maskTokens : mask, each));

export function maskOutcome(mask: Mask, { name }: Command, { diagnostics = [], ...outcome }: Outcome): Outcome {
  const shown = VERBATIM_OUTCOMES.includes(name) ? outcome : maskWithin(mask, outcome);
  return { ...shown, diagnostics: maskDiagnostics(mask, diagnostics) };
}
