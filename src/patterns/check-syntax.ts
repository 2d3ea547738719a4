// How each kind of check is written in a plan, and stored. What it does is in `checks/kinds.ts`.

import { distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { fail } from '../diagnostics/diagnostic.ts';
import { squeeze } from '../diagnostics/text.ts';
import { compileGlobs, splitPatterns } from './globs.ts';
import { compileRegex } from './regex.ts';

/** The shape of what follows a check's name. */
interface Shape<Arguments> {
  /** Shown to someone who mistyped the check. Empty if nothing follows the name. */
  form: string;
  /** Undefined if the text does not have this shape. */
  parse(text: string): Arguments | undefined;
  stored(): { [Key in keyof Arguments]: z.ZodType<Arguments[Key]> };
}

const NOTHING: Shape<object> = { form: '', parse: () => ({}), stored: () => ({}) };

const GLOBS: Shape<{ patterns: string[] }> = {
  form: 'GLOBS',
  parse: (text) => ({ patterns: parseGlobs(text) }),
  stored: () => ({ patterns: z.array(z.string()) }),
};

const REGEX_IN_GLOBS: Shape<{ regex: string; flags: string; patterns: string[] }> = {
  form: '/PATTERN/ in GLOBS',
  parse(text) {
    const [, regex, flags = '', files] = /^\/(.+?)(?<!(?<!\\)\\)\/([a-z]*)(?:\s+in\s+(.+))?$/.exec(text) ?? [];
    if (!regex || /(?<!\\)\/[a-z]*\s+\S*\*/.test(regex)) return undefined;
    compileRegex(regex, flags);
    return { regex, flags, patterns: files ? parseGlobs(files) : [] };
  },
  stored: () => ({ regex: z.string(), flags: z.string(), ...GLOBS.stored() }),
};

const COMMAND: Shape<{ command: string }> = {
  form: 'COMMAND',
  parse: (command) => ({ command }),
  stored: () => ({ command: z.string() }),
};

const TEST_NAME: Shape<{ name: string }> = {
  form: 'NAME',
  parse: (text) => ({ name: squeeze(text.replace(/^["'“‘](.+)["'”’]$/s, '$1')) }),
  stored: () => ({ name: z.string() }),
};

/** `test:unit` is the name of a script, and `test:` a target of make. */
const NOT_A_TEST_CHECK = /^test:(?!\s+\S)/i;

/** A name that is added here does not compile until `checks/kinds.ts` has a row for it. */
const SYNTAX = {
  protect: GLOBS,
  forbid: REGEX_IN_GLOBS,
  only: GLOBS,
  run: COMMAND,
  test: TEST_NAME,
  'no-new-dependencies': NOTHING,
};

export type KindName = keyof typeof SYNTAX;

/** A code span in the plan that a machine can decide. `source` is the span as typed. */
export type Check<Name extends KindName = KindName> = {
  [Each in Name]: { kind: Each; source: string } & NonNullable<ReturnType<(typeof SYNTAX)[Each]['parse']>>;
}[Name];

const NAMES = Object.keys(SYNTAX) as KindName[];
const namesWith = (...shapes: object[]) => NAMES.filter((name) => shapes.includes(SYNTAX[name]));
const [BARE, WITH_COMMAND] = [namesWith(NOTHING), namesWith(COMMAND)];
const WITH_PATTERNS = namesWith(GLOBS, REGEX_IN_GLOBS);

/** A stored check. One of a kind that this release does not know is refused, since nothing would enforce it. */
export function checkSchema(): z.ZodType<Check> {
  const kinds = NAMES.map((name) =>
    z.looseObject({ kind: z.literal(name), ...SYNTAX[name].stored(), source: z.string() }),
  );
  const error = 'this release does not know that kind of check';
  return z.discriminatedUnion('kind', kinds as [(typeof kinds)[number]], { error }) as z.ZodType as z.ZodType<Check>;
}

/** Undefined for a span that is ordinary code. Throws for one that is nearly a check. */
export function parseCheck(span: string): Check | undefined {
  const source = span.trim();
  if (NOT_A_TEST_CHECK.test(source)) return undefined;
  const [, typed = '', value = ''] = /^([a-z][a-z-]*)\s*[:：]\s*([\s\S]*)$/i.exec(source) ?? [];
  const word = typed.toLowerCase();
  const kind = NAMES.find((name) => name === (BARE.includes(name) ? source.toLowerCase() : word));
  if (!kind) {
    const meant = nearestKind(source, word, value);
    return meant && mistyped(source, meant);
  }
  const parsed = value || BARE.includes(kind) ? SYNTAX[kind].parse(value) : undefined;
  return parsed ? ({ kind, ...parsed, source } as Check) : mistyped(source, kind);
}

function parseGlobs(text: string): string[] {
  const patterns = splitPatterns(text);
  if (patterns.length === 0) fail('bad-check', 'This check names no files.', { fix: 'Add a pattern, such as src/**.' });
  const spaced = patterns.find(
    (pattern) => /[\s;；]/.test(pattern) && !/["'“‘]/.test(text.charAt(text.indexOf(pattern) - 1)),
  );
  if (spaced) {
    fail('bad-check', `"${spaced}" reads as one pattern, with a space or a semicolon in it.`, {
      fix: 'Put commas between patterns. If it is one name, put it in quotes.',
    });
  }
  compileGlobs(patterns);
  return patterns;
}

function mistyped(span: string, kind: KindName): never {
  const { form } = SYNTAX[kind];
  return fail('bad-check', `\`${span}\` looks like a check but is not one, so nothing would enforce it.`, {
    fix: `Write it as \`${kind}${form && `: ${form}`}\`, inside one pair of backticks. If it is only prose, reword it.`,
  });
}

/** Ordinary keys that are one typo away from a check's name. */
const NOT_TYPOS = new Set(['project', 'bun', 'fun', 'urn', 'rus']);
const NO_COLON = new RegExp(String.raw`^(${WITH_PATTERNS.join('|')})[\s=]+\S*[*/.]`, 'i');

/** The kind that a span was probably meant to be. `word` and `value` are the two sides of its colon. */
function nearestKind(source: string, word: string, value: string): KindName | undefined {
  const letterRun = (text: string) => text.toLowerCase().replace(/[\s_-]/g, '');
  const isAlike = (typed: string, name: string) =>
    typed.startsWith(name.slice(0, 8)) || distance(typed, name) <= name.length / 5;
  const bare = BARE.find((name) => isAlike(letterRun(source), letterRun(name)));
  if (bare) return bare;
  const noColon = NO_COLON.exec(source)?.[1];
  if (noColon) return noColon.toLowerCase() as KindName;
  if (!word || word.includes('-') || NOT_TYPOS.has(word)) return undefined;
  const letters = (text: string) => [...text].sort().join('');
  // Many words begin with a short name, as `runtime` does.
  const isNear = (name: string) =>
    word.startsWith(name.length > 3 ? name : `${name}s`) || distance(word, name) <= (name.length > 4 ? 2 : 1);
  // `protected: true` and `product: shop` are ordinary code; a check's value is a pattern or a command.
  const fits = (name: KindName) => (WITH_COMMAND.includes(name) ? /[ /]/ : /[*/]|\.\w/).test(value);
  return [...WITH_PATTERNS, ...WITH_COMMAND].find(
    (name) => letters(word) === letters(name) || (isNear(name) && fits(name)),
  );
}

/** At the start of a sentence, or with a glob that no prose has. "Admins only: /admin" is neither. */
const CHECK_IN_PROSE = new RegExp(
  [
    String.raw`(?:^|[.\u3002]\s*|\s(?=\S+\s*\S*\*\*))(${WITH_PATTERNS.join('|')})[:\uff1a]\s*\S*[*/]\S*`,
    String.raw`(?:^|[.\u3002]\s*)(${WITH_COMMAND.join('|')})[:\uff1a].*`,
    ...BARE,
  ].join('|'),
);

/** Throws if prose holds a check whose backticks were forgotten. */
export function rejectBareCheck(prose: string): void {
  const found = CHECK_IN_PROSE.exec(prose);
  if (found) mistyped(found[0].replace(/^[.。]/, '').trim(), (found[1] ?? found[2] ?? found[0]) as KindName);
}
