import { fail } from '../diagnostics/failure.ts';
import type { Command, Flag, Input } from './command.ts';

/** A mark that follows a letter or digit, or that nothing closes, is an apostrophe or an inch sign. */
const QUOTED = [
  String.raw`(?<![A-Za-z\d])"(?:\\"|[^"])*"`,
  String.raw`(?<![\p{sc=Latin}\d])'.*?'(?![\p{sc=Latin}\d])`,
  String.raw`“[^”]*”|‘.*?’(?![\p{sc=Latin}\d])|「[^」]*」`,
].join('|');
const CODE = String.raw`(?<!\x60)(?<ticks>\x60+)(?!\x60).*?(?<!\x60)\k<ticks>(?!\x60)`;

/** Editors turn `--` into a long dash, and Chinese is typed with no space before a flag. */
const FLAG = String.raw`(?<=^|[\s\p{sc=Han}，。；！？）])(?:[-－]{2}|-?[—–]{1,2})(?<name>[a-z][a-z-]*)(?:(?<equals>[=＝])|(?!\S))`;

const FLAGS_OUTSIDE_QUOTES = new RegExp(`${CODE}|${QUOTED}|${FLAG}`, 'gsu');
const FIRST_QUOTED = new RegExp(`^(?:${CODE}|${QUOTED})`, 'su');
const WORD = new RegExp(String.raw`(?:${CODE}|${QUOTED})(?!\S)|\S+`, 'gsu');

/** Something that looks like one of the command's flags, with the text between it and the next such thing. */
interface Typed {
  flag: Flag;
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
  const typed = findFlags(command, text);
  const hasProse = command.argument !== undefined;

  const leading: Taken[] = [];
  let from = 0;
  for (const each of typed) {
    if (text.slice(from, each.start).trim()) break;
    const taken = takeValue(each, hasProse);
    leading.push(taken);
    from = (typed[leading.length]?.start ?? text.length) - taken.rest.length;
  }
  const later = typed.slice(leading.length).map((each) => takeValue(each, false));
  const trailing = later.slice(later.findLastIndex(({ rest }) => rest.trim()) + 1);

  const flags: Record<string, string[]> = {};
  for (const taken of [...leading, ...trailing]) {
    flags[taken.flag.name] = [...(flags[taken.flag.name] ?? []), ...valuesOf(taken)];
    if (hasProse) refuseProseAsCommand(taken, isCommand);
  }
  return { args: readArguments(command, text.slice(from, trailing[0]?.start).trim()), flags };
}

function findFlags({ flags = [] }: Command, text: string): Typed[] {
  const found = [...text.matchAll(FLAGS_OUTSIDE_QUOTES)].flatMap(({ 0: source, index, groups }) => {
    const flag = flags.find(({ name, terminalOnly }) => name === groups?.name && !terminalOnly);
    return flag ? { flag, equals: groups?.equals !== undefined, start: index, end: index + source.length } : [];
  });
  return found.map(({ end, ...each }, at) => ({ ...each, after: text.slice(end, found[at + 1]?.start) }));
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
  // Before the prompt, an optional value is told from the prompt's first word by looking like a path or pattern.
  const startsPrompt = flag.value?.optional && beforeProse && !equals && !/^\S*(\*|\w\/)/.test(value);
  return startsPrompt ? none : { ...typed, value, rest: text.slice(value.length) };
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
