import type { Word, WordPart } from 'unbash';
import { UNKNOWN } from './shell-programs.ts';

/** The values that each variable may have: one for an assignment, several for a loop's variable. */
export type Variables = Map<string, string[]>;

const MAX_VALUES = 200;
const MAX_LENGTH = 100_000;

/** What a word stands for, as far as the line itself tells. Wildcards stay as they are. */
export function expandWord(word: Word, variables: Variables, home: string): string[] {
  const values = word.parts ? expandParts(word.parts, variables) : [word.value];
  return /^~(?:\/|$)/.test(word.text) ? values.map((value) => home + value.slice(1)) : values;
}

function expandParts(parts: readonly WordPart[], variables: Variables): string[] {
  let values = [''];
  for (const part of parts) {
    const tails = expandPart(part, variables);
    values = values
      .flatMap((head) => tails.map((tail) => (head.length > MAX_LENGTH ? UNKNOWN : head + tail)))
      .slice(0, MAX_VALUES);
  }
  return values;
}

function expandPart(part: WordPart, variables: Variables): string[] {
  switch (part.type) {
    case 'Literal':
    case 'Glob':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [part.value];
    case 'DoubleQuoted':
      return expandParts(part.parts, variables);
    case 'SimpleExpansion':
    case 'ParameterExpansion':
      return variables.get(part.text.replace(/^\$\{?|\}$/g, '')) ?? [UNKNOWN];
    case 'BraceExpansion':
      return /^\{[^{}$"'`]*\}$/.test(part.text) && part.text.includes(',')
        ? part.text.slice(1, -1).split(',')
        : [UNKNOWN];
    default:
      return [UNKNOWN];
  }
}
