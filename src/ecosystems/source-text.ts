// Enough of each language's lexical rules to tell code from comments and strings, and to match brackets.

export interface SourceText {
  text: string;
  /** As long as `text`. Comments are blank, and each string is blanks between two `"`, on one line. */
  code: string;
  /** Where each bracket's partner is. */
  partners: Map<number, number>;
}

export interface Span {
  start: number;
  end: number;
}

const SLASHES = /\/\/.*|\/\*[\s\S]*?\*\//;
const QUOTED =
  /"""(?:\\[\s\S]|[^\\])*?"""|'''(?:\\[\s\S]|[^\\])*?'''|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\[\s\S]|[^'\\\n])*'/;
const TEMPLATE = /`(?:\\[\s\S]|\$\{(?:[^{}`]|\{[^{}]*\}|`(?:\\[\s\S]|[^`\\])*`)*\}|[^`\\])*`/;
const REGEX = /\/(?<=(?:[(,=:[!&|?;{]|=>|\breturn)\s*\/)(?![*>])(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\//;
const RUST_STRING = /\bb?r(?<hashes>#*)"[\s\S]*?"\k<hashes>|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^'\n]*|[^'\\\n])'/;

const lexer = (comment: RegExp, ...strings: RegExp[]) =>
  new RegExp(`(${comment.source})|${strings.map(({ source }) => source).join('|')}`, 'g');

const LEXERS: [RegExp, RegExp][] = [
  [/\.[cm]?[jt]sx?$/, lexer(SLASHES, QUOTED, TEMPLATE, REGEX)],
  [/\.(py|rb|sh|bash|bats)$/, lexer(/(?<![${])#.*/, QUOTED)],
  [/\.go$/, lexer(SLASHES, QUOTED, /`[^`]*`/)],
  [/\.rs$/, lexer(SLASHES, RUST_STRING)],
  [/$/, lexer(SLASHES, QUOTED)],
];

export function readSource(path: string, text: string): SourceText {
  const tokens = LEXERS.find(([files]) => files.test(path))?.[1] ?? QUOTED;
  const code = text.replace(tokens, (token, comment) =>
    comment ? token.replace(/[^\n]/g, ' ') : `"${' '.repeat(token.length - 2)}"`,
  );
  const partners = new Map<number, number>();
  const open: number[] = [];
  for (const { 0: bracket, index } of code.matchAll(/[()[\]{}]/g)) {
    if ('([{'.includes(bracket)) open.push(index);
    else if (code[open.at(-1) ?? -1] === '([{'[')]}'.indexOf(bracket)]) {
      const partner = open.pop() ?? 0;
      partners.set(partner, index).set(index, partner);
    }
  }
  return { text, code, partners };
}

/** Just past the partner of the opening bracket at `index`. */
export const pastBrackets = ({ code, partners }: SourceText, index: number): number =>
  (partners.get(index) ?? code.length - 1) + 1;

/** The first of these characters from `start` on that is not inside brackets, or else where the enclosing brackets end. */
export function findOutsideBrackets(source: SourceText, start: number, characters: string): number {
  const { code } = source;
  let at = start;
  while (at < code.length && !characters.includes(code.charAt(at)) && !')]}'.includes(code.charAt(at))) {
    at = '([{'.includes(code.charAt(at)) ? pastBrackets(source, at) : at + 1;
  }
  return at;
}

/** Words, signs and strings, with nothing that a formatter would change. A string starts with `"`. */
export function tokensOf({ text, code }: SourceText, { start, end }: Span): string[] {
  const tokens: string[] = [];
  for (const { 0: token, index } of code.slice(start, end).matchAll(/" *"|[\p{L}\p{N}_$]+|[^\s;]/gu)) {
    if (')]}'.includes(token) && tokens.at(-1) === ',') tokens.pop();
    if (token[0] !== '"') tokens.push(token);
    else {
      const inside = text.slice(start + index + 1, start + index + token.length - 1);
      tokens.push(`"${inside.replace(/\\(?=["'`])/g, '').replace(/\n\s*/g, '\n')}`);
    }
  }
  return tokens;
}
