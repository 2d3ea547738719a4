import { distance } from 'fastest-levenshtein';
import type { Flag } from '../commands/command.ts';

/** A Chinese keyboard gives a full-width hyphen, and a web page or PDF a typeset one or a minus sign. */
export const DASH = '[-－\u2010\u2011\u2212]';
/** Editors turn `--` into a long dash. */
export const DASHES = `(?:${DASH}{2}|-?[—–\u2012\u2015]{1,2})`;

/** The flags that limit a loop, each with the names under which people and other tools know it. */
const CAP_NAMES: Record<string, RegExp> = {
  max: /^(max(imum)?|(max(imum)?|num)?iter(ation)?s?|max(turn|loop|run|step|round)s?)$/,
  'max-time': /^(max(duration|runtime|minutes|hours)|timelimit)$/,
  'max-tokens': /^token(limit|budget)$/,
  'max-cost': /^((max)?budget(usd)?|max(usd|spend)|costlimit)$/,
  'iteration-timeout': /^itertimeout$/,
};

export const isCap = ({ name }: Flag): boolean => Object.hasOwn(CAP_NAMES, name);

const namesOf = ({ name, alias }: Flag): string[] => (alias ? [name, alias] : [name]);

export const flagNamed = (flags: Flag[], name: string | undefined): Flag | undefined =>
  flags.find((flag) => name !== undefined && namesOf(flag).includes(name));

const lettersOf = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');
const sorted = (letters: string): string => [...letters].sort().join('');

/** Kept tight, since `--max-size` and `--tax` are some other program's flags. */
const isSlip = (typed: string, name: string): boolean =>
  sorted(typed) === sorted(name) || (typed[0] === name[0] && distance(typed, name) <= (name.length > 10 ? 2 : 1));

/** The flag that someone who typed `name` most likely meant. */
export function flagMeant(flags: Flag[], name: string): Flag | undefined {
  const typed = lettersOf(name);
  return (
    flagNamed(flags, name) ??
    flags.find((flag) => isCap(flag) && CAP_NAMES[flag.name]?.test(typed)) ??
    flags.find((flag) => namesOf(flag).some((each) => isSlip(typed, lettersOf(each))))
  );
}

/** As `flagMeant`, for a place where a cap is likely. Elsewhere `--timeout` is some other program's flag. */
export const capMeant = (flags: Flag[], name: string): Flag | undefined =>
  [flagMeant(flags, name === 'timeout' ? 'max-time' : name)].find((flag) => flag && isCap(flag));

/** `--max N` */
export const flagUsage = ({ name, value }: Flag): string => `--${name}${value ? ` ${value.label}` : ''}`;
