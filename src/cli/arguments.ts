import { fail } from '../diagnostics/failure.ts';
import type { Command, Flag } from '../engine/command.ts';
import { DASHES, flagMeant, flagNamed, flagUsage, isCap } from '../engine/flag-names.ts';

/** Put before text that commander would take for a flag. No real argument can hold it. */
const TEXT = '\0';

export const unmarked = (arg: string): string => (arg.startsWith(TEXT) ? arg.slice(1) : arg);

const GLOBAL_FLAGS: Flag[] = ['json', 'help', 'version'].map((name) => ({ name, summary: '' }));
const FLAG = new RegExp(`^(?<dashes>${DASHES}|[-－])(?<name>[A-Za-z][\\w-]*)(?<rest>.*)$`, 's');

/** Where the command's name stands, after any of the flags that every command has. */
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
  const left = [...given];
  while (left.length > 0 && left[0] !== '--') {
    const arg = left.shift() ?? '';
    const { dashes = '', name = '', rest = '' } = FLAG.exec(arg)?.groups ?? {};
    const isOneWord = name !== '' && /^(?:[=＝:]\S*)?$/.test(rest);
    const short = dashes === '-' && (name[0] === 'C' || flags.some(({ short }) => short === name[0]));
    const flag = dashes === '-' ? undefined : flagNamed(flags, name);
    if (flag && /^(?:$|[=＝])/.test(rest)) {
      plain.push(`--${flag.name}${rest.replace(/^＝/, '=')}`);
      if (!rest && flag.value && !flag.value.optional) plain.push(...left.splice(0, 1));
    } else if (short && !(argument && /\s/.test(arg))) {
      plain.push(arg, ...left.splice(0, arg.length === 2 ? 1 : 0));
    } else if (isOneWord) {
      const meant = flagMeant(flags, name);
      if (meant && !meant.hidden) refuse(dashes + name, meant);
      plain.push(arg);
    } else {
      texts.push(arg);
      plain.push(argument && arg.startsWith('-') ? TEXT + arg : arg);
    }
  }
  if (texts.length > 1) for (const text of texts) refuseQuotedFlag(flags, text);
  return [...plain, ...left];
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
