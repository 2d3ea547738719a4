import type { Command, Flag } from '../commands/command.ts';
import { capMeant, DASH, DASHES, flagMeant, flagNamed, flagUsage, isCap, looksLikePattern } from '../commands/flags.ts';
import { trailingCap } from '../commands/typed-input.ts';
import { fail } from '../diagnostics/diagnostic.ts';

/** Put before text that commander would take for a flag. No real argument can hold it. */
const TEXT = '\0';

export const unmarked = (arg: string): string => (arg.startsWith(TEXT) ? arg.slice(1) : arg);

const GLOBAL_FLAGS: Flag[] = ['json', 'help', 'version'].map((name) => ({ name, summary: '' }));
const FLAG = new RegExp(`^(?<dashes>${DASHES}|${DASH})(?<name>[A-Za-z][\\w-]*)(?<rest>.*)$`, 's');
const STARTS_WITH_DASH = new RegExp(`^(?:${DASHES}|${DASH})`);

/** A flag that was given a value, and how many texts came before it. */
interface Valued {
  flag: Flag;
  value: string;
  textsBefore: number;
  /** Where the value is among the arguments, if it is one of its own. */
  at?: number;
}

/** The index of the command's name, which comes after any of the flags that every command has. */
export const commandIndex = (argv: string[]): number =>
  argv.findIndex((arg, at) => !arg.startsWith('-') && argv[at - 1] !== '-C');

/**
 * The arguments after a command's name, as commander needs them: every flag in its plain spelling, and text that starts
 * with a dash marked as text. Throws for a mistyped flag.
 */
export function plainArguments({ argument, flags: own = [] }: Command, given: string[]): string[] {
  const flags = [...own, ...GLOBAL_FLAGS];
  const plain: string[] = [];
  const texts: string[] = [];
  const valued: Valued[] = [];
  const left = [...given];
  while (left.length > 0 && left[0] !== '--') {
    const arg = left.shift() ?? '';
    const { dashes = '', name = '', rest = '' } = FLAG.exec(arg)?.groups ?? {};
    const isOneWord = name !== '' && /^(?:[=＝:]\S*)?$/.test(rest);
    const short = dashes === '-' && (name[0] === 'C' || flags.some(({ short }) => short === name[0]));
    const flag = dashes === '-' ? undefined : flagNamed(flags, name);
    if (flag && /^(?:$|[=＝])/.test(rest)) {
      plain.push(`--${flag.name}${rest.replace(/^＝/, '=')}`);
      const takesNext = !rest && flag.value && !(flag.value.optional && STARTS_WITH_DASH.test(left[0] ?? ''));
      const next = takesNext ? left.splice(0, 1) : [];
      plain.push(...next);
      const value = next[0] ?? rest.slice(1);
      if (flag.value && value)
        valued.push({ flag, value, textsBefore: texts.length, at: takesNext ? plain.length - 1 : undefined });
    } else if (short && !(argument && /\s/.test(arg))) {
      plain.push(arg, ...left.splice(0, arg.length === 2 ? 1 : 0));
    } else if (isOneWord) {
      const meant = flagMeant(flags, name) ?? capMeant(flags, name);
      if (meant && !meant.hidden) refuse(dashes + name, meant);
      // Commander refuses an unknown flag only if it starts with a plain hyphen.
      if (!arg.startsWith('-') && flags.some(isCap)) refuse(dashes + name, undefined);
      plain.push(arg);
    } else {
      texts.push(arg);
      plain.push(argument && arg.startsWith('-') ? TEXT + arg : arg);
    }
  }
  const hasStandIn = texts.length === 0 && valued.some(({ flag }) => flag.name === argument?.unless);
  if (argument?.required && left.length === 0 && !hasStandIn) giveBackText(plain, texts, valued);
  if (texts.length > 1) for (const text of texts) refuseQuotedFlag(flags, text);
  if (argument?.kind === 'text') refuseSplitValue(valued, texts);
  for (const text of texts) refuseQuotedCap(flags, text);
  return [...plain, ...left];
}

/** In `run --allow-failing "Fix it"`, the flag is bare and what follows it is the prompt. */
function giveBackText(plain: string[], texts: string[], valued: Valued[]): void {
  const doubtful = valued.findLast(
    ({ flag, value, textsBefore, at }) => flag.value?.optional && at && textsBefore === 0 && !looksLikePattern(value),
  );
  if (!doubtful?.at) return;
  const { flag, value, at } = doubtful;
  if (texts.length === 0) {
    plain.splice(at - 1, 2, value, `--${flag.name}`);
    valued.splice(valued.indexOf(doubtful), 1);
    texts.push(value);
  } else if (plain[at + 1] === texts[0] && [value, texts[0]].every((word) => /^[A-Za-z]+$/.test(word ?? ''))) {
    fail('usage', `"${value}" may be the value of --${flag.name}, or the first word of your text.`, {
      fix: `Put quotes around your text. If it is the value, write --${flag.name}=${value}.`,
    });
  }
}

/** In `run "Fix it" --verify sh t.sh`, the proof would be `sh`, which always passes. */
function refuseSplitValue(valued: Valued[], texts: string[]): void {
  for (const [at, { flag, value, textsBefore }] of valued.entries()) {
    const after = texts.slice(textsBefore, valued[at + 1]?.textsBefore);
    const hasTextElsewhere = after.length < texts.length;
    // In `--verify sh t.sh "Fix it"`, the quotes show where the text starts.
    const mayHoldSpaces = flag.value?.kind === 'text' || flag.value?.label === 'TIME';
    const quotedAt = mayHoldSpaces && !/\s/.test(value) ? after.findIndex((text) => /\s/.test(text)) : -1;
    const stray = (hasTextElsewhere ? after : after.slice(0, Math.max(quotedAt, 0))).join(' ');
    if (!stray) continue;
    const whole = `${value} ${stray}`.replace(/["\\$`]/g, '\\$&');
    const asValue =
      flag.value?.kind === 'text'
        ? `Put quotes around the whole value: --${flag.name} "${whole}".`
        : `Give one value, as in ${flag.value?.label === 'TIME' ? `--${flag.name} 90m` : flagUsage(flag)}.`;
    fail('usage', `--${flag.name} would get only "${value}", and "${stray}" would become part of your text.`, {
      fix: `${asValue} Keep your text in one piece, in quotes.`,
    });
  }
}

/** `run "Fix it --max 3"` would run with no such cap. */
function refuseQuotedCap(flags: Flag[], text: string): void {
  const cap = trailingCap(flags, text);
  if (!cap) return;
  fail('usage', 'The quoted text ends in a cap, which would not limit the loop there.', {
    fix: `Write ${flagUsage(cap)} outside the quotes. If it is part of your text, put the text last, after --: [flags] -- "text".`,
  });
}

const refuse = (typed: string, meant: Flag | undefined): never =>
  fail('usage', `There is no flag ${typed}.${meant ? ` Did you mean ${flagUsage(meant)}?` : ''}`, {
    fix: 'If it is part of your text, put quotes around the whole text.',
  });

/** In `run "Fix it" "--max 3"`, as from a shell variable, the second text is no part of the prompt. */
function refuseQuotedFlag(flags: Flag[], text: string): void {
  const { dashes, name = '', rest = '' } = FLAG.exec(text)?.groups ?? {};
  const meant = flagMeant(flags, name);
  if (dashes === '--' && rest.startsWith('=')) refuse(`--${name}`, meant);
  if (!meant || !(isCap(meant) || flagNamed(flags, name))) return;
  fail('usage', `"${text}" came as one argument, so it is not read as a flag.`, {
    fix: `Write ${flagUsage(meant)} outside the quotes.`,
  });
}
