// Parses the text of a slash command into arguments and flags.
import { fail } from '../diagnostics/diagnostic.ts';
import type { Command, Flag, Input } from './command.ts';
import { endsInProse, startsInProse } from './flag-in-prose.ts';
import { capMeant, DASH, DASHES, flagMeant, flagNamed, flagUsage, isCap, looksLikePattern } from './flags.ts';

/** A mark that follows a letter or digit, or that nothing closes, is an apostrophe or an inch sign. */
const QUOTED = [
  String.raw`(?<![A-Za-z\d])"(?:\\"|[^"])*"`,
  String.raw`(?<![\p{sc=Latin}\d])'.*?'(?![\p{sc=Latin}\d])`,
  String.raw`“[^”]*”|‘.*?’(?![\p{sc=Latin}\d])|「[^」]*」`,
].join('|');
const CODE = String.raw`(?<!\x60)(?<ticks>\x60+)(?!\x60).*?(?<!\x60)\k<ticks>(?!\x60)`;

/** Chinese is typed with no space before a flag. */
const FLAG = String.raw`(?<=^|[\s\p{sc=Han}，。；！？）])${DASHES}(?<name>[a-z][a-z-]*)(?:(?<equals>[=＝])|(?!\S))`;
/** Anything that may have been meant as a flag with a number: `-max 3`, `--maxTurns=3`, `(--max3)`. */
const WITH_NUMBER = String.raw`(?<![\w/=-])(?<typed>(?:${DASHES}|${DASH})(?<name>[A-Za-z][A-Za-z_-]*))[=＝:：]?[^\S\n]*["'“$]?[\d０-９]`;

const FLAGS_OUTSIDE_QUOTES = new RegExp(`${CODE}|${QUOTED}|${FLAG}`, 'gsu');
const NUMBERS_OUTSIDE_QUOTES = new RegExp(`${CODE}|${QUOTED}|${WITH_NUMBER}`, 'gsu');
/** Flags to the end of the text, each with one value at most. */
const ONLY_FLAGS = new RegExp(String.raw`^(?:\s+${DASHES}[A-Za-z]\S*(?:\s+(?!${DASHES})\S+)?)+\s*$`, 'u');
const FIRST_QUOTED = new RegExp(`^(?:${CODE}|${QUOTED})`, 'su');
const WORD = new RegExp(String.raw`(?:${CODE}|${QUOTED})(?!\S)|\S+`, 'gsu');

/** Something that looks like one of the command's flags, with the text between it and the next such thing. */
interface Typed {
  flag: Flag;
  /** As it was spelt. */
  name: string;
  equals: boolean;
  start: number;
  after: string;
}

/** `value` still has its quotes, and is empty if none was typed. `rest` is what the flag leaves of `after`. */
type Taken = Typed & { value: string; rest: string };

/**
 * Reads what follows a slash command. This is not a shell line but prose, with a run of flags before it, after it or
 * both. All that lies between the two runs stays exactly as typed. `isCommand` says whether a shell could run a line.
 */
export function parseTyped(command: Command, text: string, isCommand: (line: string) => boolean): Input {
  const usable = (command.flags ?? []).filter(({ terminalOnly }) => !terminalOnly);
  const hasProse = command.argument !== undefined && !isOnlyFlags(command, text, usable);
  const { taken, inProse, prose } = split(text, hasProse, (name) => flagNamed(usable, name));
  if (command.flags?.some(isCap)) refuseLostFlags(command.flags, text, { taken, inProse }, hasProse);

  const flags: Record<string, string[]> = {};
  for (const each of taken) {
    flags[each.flag.name] = [...(flags[each.flag.name] ?? []), ...valuesOf(each)];
    if (hasProse) refuseProseAsCommand(each, isCommand);
  }
  if (command.argument?.kind === 'text') refuseProseAsFlag(text, taken, prose);
  return { args: readArguments(command, prose), flags };
}

/** `resume --verify npm test` has no text. Where a loop's text is optional, an unquoted value runs to the end of its line. */
function isOnlyFlags({ startsLoop, argument }: Command, text: string, usable: Flag[]): boolean {
  if (!startsLoop || argument?.kind !== 'text' || argument.required) return false;
  const { taken, prose } = split(text, false, (name) => flagNamed(usable, name));
  if (ONLY_FLAGS.test(` ${prose}`) && !prose.includes('\n')) {
    fail('usage', `There is no flag ${prose.split(/[\s=]/)[0]} here.`, {
      fix: 'Leave it out. If it is your text, put it in backticks.',
    });
  }
  return !prose && !taken.some(({ value }) => FIRST_QUOTED.test(value) && !isQuoted(value));
}

interface Split {
  /** The flags before the prose and after it. */
  taken: Taken[];
  /** Those within it, which are text. */
  inProse: Taken[];
}

function split(
  text: string,
  hasProse: boolean,
  flagFor: (name: string) => Flag | undefined,
): Split & { prose: string } {
  const found = [...text.matchAll(FLAGS_OUTSIDE_QUOTES)].flatMap(
    ({ 0: source, index, groups: { name, equals } = {} }) => {
      const flag = name && flagFor(name);
      return flag ? { flag, name, equals: equals !== undefined, start: index, end: index + source.length } : [];
    },
  );
  const typed = found.map(({ end, ...each }, at): Typed => ({ ...each, after: text.slice(end, found[at + 1]?.start) }));

  const leading: Taken[] = [];
  let from = 0;
  for (const each of typed) {
    if (text.slice(from, each.start).trim()) break;
    const taken = takeValue(each, hasProse);
    leading.push(taken);
    from = (typed[leading.length]?.start ?? text.length) - taken.rest.length;
  }
  const later = typed.slice(leading.length).map((each) => takeValue(each, false));
  const within = later.findLastIndex(({ rest }) => rest.trim()) + 1;
  return {
    taken: [...leading, ...later.slice(within)],
    inProse: later.slice(0, within),
    prose: text.slice(from, later[within]?.start).trim(),
  };
}

/** A loop runs for hours unwatched, so what was probably meant as one of its flags must not pass as text. */
function refuseLostFlags(flags: Flag[], text: string, { taken, inProse }: Split, hasProse: boolean): void {
  for (const { index, groups: { typed, name } = {} } of text.matchAll(NUMBERS_OUTSIDE_QUOTES)) {
    const flag = name && flagMeant(flags, name);
    const isSpeltRight = [...taken, ...inProse].some(({ start }) => start === index);
    if (typed && flag && isCap(flag) && !isSpeltRight) refuseFlag(typed, flag);
  }

  // A cap counts only with its number, and short names are too like other words to be guessed at.
  const meant = (name: string) => {
    const flag = flagMeant(flags, name);
    const isOwn = flag && flagNamed([flag], name);
    if (!flag || isCap(flag)) return isOwn && !flag.terminalOnly ? flag : undefined;
    return isOwn || (!flag.terminalOnly && flag.name.length > 5) ? flag : undefined;
  };
  for (const { flag, name } of split(text, hasProse, meant).taken) {
    if (flag.terminalOnly || !flagNamed([flag], name)) refuseFlag(`--${name}`, flag);
  }

  // After an unquoted command, `--timeout 60` is that command's.
  const timed = split(text, hasProse, (name) => flagNamed(flags, name) ?? capMeant(flags, name)).taken;
  const timeout = timed.find((each) => each.name === 'timeout' && isCapWithNumber(each));
  const isInCommand = taken.some(({ flag, value }) => flag.value?.label === 'CMD' && value.includes('timeout'));
  if (timeout && !isInCommand) refuseFlag('--timeout', timeout.flag);

  // A command has flags of its own, and a promise has none.
  const promises = taken.filter(({ flag, value }) => flag.name === 'promise' && !isQuoted(value));
  const [unknown] = [inProse.at(-1)?.rest ?? '', ...promises.map(({ value }) => value.replace(/^.*?(?=\s--|$)/, ''))]
    .filter((rest) => ONLY_FLAGS.test(rest))
    .map((rest) => rest.trim().split(/[\s=]/)[0]);
  if (unknown) {
    fail('usage', `There is no flag ${unknown}, and the flags before it would be lost.`, {
      fix: 'Leave it out. If the flags are part of your text, put them in backticks.',
    });
  }

  const cap = inProse.find(isCapWithNumber);
  if (cap) {
    fail('usage', `--${cap.name} has more of the text after it, so it would not limit the loop.`, {
      fix: `Put ${flagUsage(cap.flag)} before the text or at its end. ${asText(cap.name)}`,
    });
  }
}

const isCapWithNumber = ({ flag, value }: Taken): boolean =>
  isCap(flag) && /^\$?\d/.test(unquote(value).normalize('NFKC'));

/** The cap among the flags that `text` ends in, if there is one with a number. */
export function trailingCap(flags: Flag[], text: string): Flag | undefined {
  const { taken, prose } = split(text, true, (name) => flagNamed(flags, name) ?? capMeant(flags, name));
  return taken.find((each) => isCapWithNumber(each) && (!prose || each.start > text.lastIndexOf(prose)))?.flag;
}

/** "Make the CLI accept --trust" must not grant trust. Only a flag that touches the prose can be part of it. */
function refuseProseAsFlag(text: string, taken: Taken[], prose: string): void {
  if (!prose) return;
  const leading = taken.find(({ rest }) => rest.trim());
  const trailing = taken.find(({ start }) => text.slice(0, start).trimEnd().endsWith(prose));
  const doubtful =
    (leading && !leading.value && startsInProse(leading.rest) && leading) ||
    (trailing && endsInProse(text.slice(0, trailing.start), trailing.flag, trailing.value) && trailing);
  if (!doubtful) return;
  fail('usage', `--${doubtful.name} may be part of your sentence, so it was not obeyed and nothing was done.`, {
    fix: `${asText(doubtful.name)} If it is meant for SoloBot, put it on a line of its own.`,
  });
}

function refuseFlag(typed: string, flag: Flag): never {
  const text = `If it is part of your text or of a command, put that in backticks: \`${typed}\`.`;
  if (!flag.terminalOnly) {
    return fail('usage', `${typed} is not read as a flag here.`, { fix: `Did you mean ${flagUsage(flag)}? ${text}` });
  }
  const instead = isCap(flag) ? ' Here, limit the loop with --max N.' : '';
  return fail('usage', `${flagUsage(flag)} works only in a terminal.`, {
    fix: `Start the loop there, with solobot run.${instead} ${text}`,
  });
}

function takeValue(typed: Typed, beforeProse: boolean): Taken {
  const { flag, equals, after } = typed;
  const none = { ...typed, value: '', rest: after };
  if (!flag.value && !equals) return none;
  const text = after.replace(/^[^\S\n]+/, '');
  const word = /^\S/.test(text) ? (text.match(WORD)?.[0] ?? '') : '';
  // A quoted value may hold line breaks.
  const line = word + (text.slice(word.length).split('\n')[0] ?? '');
  const value = flag.value?.kind === 'text' && !beforeProse ? line.trimEnd() : word;
  const rest = text.slice(value.length);
  // A test's name has spaces, so it comes in quotes. With nothing after them, they hold the prompt.
  const isValue =
    isQuoted(value) && /\s/.test(value) && !value.startsWith('`') ? rest.trim() !== '' : looksLikePattern(value);
  const startsPrompt = flag.value?.optional && beforeProse && !equals && !isValue;
  return startsPrompt ? none : { ...typed, value, rest };
}

function valuesOf({ flag: { name, value: wanted }, equals, value }: Taken): string[] {
  if (!wanted && equals) fail('usage', `--${name} takes no value.`, { fix: `Write --${name} alone.` });
  if (value) return [unquote(value)];
  if (!wanted || wanted.optional) return [];
  return fail('usage', `--${name} needs a value.`, { fix: `Write it as --${name} ${wanted.label}. ${asText(name)}` });
}

/** "Add a --verify option to deploy" has the form of a flag and its value, but must not reach a shell. */
function refuseProseAsCommand({ flag, value }: Taken, isCommand: (line: string) => boolean): void {
  if (flag.value?.label !== 'CMD' || isQuoted(value) || isCommand(value)) return;
  fail('usage', `"${value}" follows --${flag.name}, but does not start with a program on the PATH.`, {
    fix: `If it is a command, quote it: --${flag.name} "${value.replaceAll('"', '\\"')}". ${asText(flag.name)}`,
  });
}

const asText = (name: string): string => `If the flag is part of your text, put it in backticks: \`--${name}\`.`;

function readArguments({ name, argument, flags = [] }: Command, prose: string): string[] {
  if (!prose) return [];
  if (!argument) {
    const known = flags.filter((flag) => !flag.terminalOnly).map((flag) => `--${flag.name}`);
    fail('usage', `"${name}" takes no argument, but got: ${prose}`, {
      fix: known.length > 0 ? `Leave it out, or use ${known.join(', ')}.` : 'Leave it out.',
    });
  }
  if (argument.kind === 'words') return wordsOf(prose);
  return [isQuoted(prose) && !prose.startsWith('`') ? prose.slice(1, -1) : prose];
}

/** The words of what a person typed, where quotes of any script join several into one. */
export const wordsOf = (text: string): string[] => (text.match(WORD) ?? []).map(unquote);

const isQuoted = (text: string): boolean => FIRST_QUOTED.exec(text)?.[0] === text;

function unquote(value: string): string {
  if (!isQuoted(value)) return value;
  if (value.startsWith('`')) return value.replace(/^`+|`+$/g, '');
  return value.startsWith('"') ? value.slice(1, -1).replaceAll('\\"', '"') : value.slice(1, -1);
}
