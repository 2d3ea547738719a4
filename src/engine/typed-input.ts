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

/** A flag as typed, with the text between it and the next flag. */
interface Typed {
  flag: Flag;
  equals: boolean;
  after: string;
}

/**
 * Reads what follows a slash command. This is prose with flags in it, not a shell line: whatever is not one of the
 * command's own flags stays exactly as typed.
 */
export function parseTyped(command: Command, text: string): Input {
  const { before, typed } = splitAtFlags(command, text);
  const flags: Record<string, string[]> = {};
  let prose = before;
  for (const each of typed) {
    const leading = command.argument !== undefined && prose.trim() === '';
    const { values, rest } = takeValue(each, leading);
    flags[each.flag.name] = [...(flags[each.flag.name] ?? []), ...values];
    prose = prose.trimEnd() + rest;
  }
  return { args: readArguments(command, prose.trim()), flags };
}

function splitAtFlags({ flags = [] }: Command, text: string): { before: string; typed: Typed[] } {
  const found = [...text.matchAll(FLAGS_OUTSIDE_QUOTES)].flatMap(({ 0: source, index, groups }) => {
    const flag = flags.find(({ name, terminalOnly }) => name === groups?.name && !terminalOnly);
    return flag ? { flag, equals: groups?.equals !== undefined, start: index, end: index + source.length } : [];
  });
  return {
    before: text.slice(0, found[0]?.start),
    typed: found.map(({ flag, equals, end }, at) => ({ flag, equals, after: text.slice(end, found[at + 1]?.start) })),
  };
}

function takeValue({ flag, equals, after }: Typed, leading: boolean): { values: string[]; rest: string } {
  if (!flag.value) {
    if (equals) fail('usage', `--${flag.name} takes no value.`, { fix: `Write --${flag.name} alone.` });
    return { values: [], rest: after };
  }
  const { label, kind, optional } = flag.value;
  const text = after.replace(/^[^\S\n]+/, '');
  const word = /^\S/.test(text) ? (text.match(WORD)?.[0] ?? '') : '';
  // A quoted value may hold line breaks.
  const line = word + (text.slice(word.length).split('\n')[0] ?? '');
  const value = kind === 'text' && !leading ? line.trimEnd() : word;
  // Before the prompt, an optional value is told from the prompt's first word by looking like a path or pattern.
  const startsPrompt = leading && !equals && !/^\S*(\*|\w\/)/.test(value);
  if (optional && (!value || startsPrompt)) return { values: [], rest: after };
  if (!value) fail('usage', `--${flag.name} needs a value.`, { fix: `Write it as --${flag.name} ${label}.` });
  return { values: [unquote(value)], rest: text.slice(value.length) };
}

function readArguments({ name, argument, flags = [] }: Command, prose: string): string[] {
  if (!prose) return [];
  if (!argument) {
    const known = flags.filter((flag) => !flag.terminalOnly).map((flag) => `--${flag.name}`);
    fail('usage', `"${name}" takes no argument, but got: ${prose}`, {
      fix: known.length > 0 ? `Leave it out, or use ${known.join(', ')}.` : 'Leave it out.',
    });
  }
  if (argument.kind === 'words') return (prose.match(WORD) ?? []).map(unquote);
  return [isQuoted(prose) && !prose.startsWith('`') ? prose.slice(1, -1) : prose];
}

const isQuoted = (text: string): boolean => FIRST_QUOTED.exec(text)?.[0] === text;

function unquote(value: string): string {
  if (!isQuoted(value)) return value;
  if (value.startsWith('`')) return value.replace(/^`+|`+$/g, '');
  return value.startsWith('"') ? value.slice(1, -1).replaceAll('\\"', '"') : value.slice(1, -1);
}
