// How each kind of check is written in a plan, and stored. What it does is in `checks/kinds.ts`.

import { distance } from 'fastest-levenshtein';
import { parse as parseShell } from 'unbash';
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

const ONE_COMMAND: Shape<{ words: string[] }> = {
  form: 'COMMAND',
  parse: (text) => ({ words: wordsOfCommand(text) }),
  stored: () => ({ words: z.array(z.string()) }),
};

const GLOBS_WHEN_GLOBS: Shape<{ patterns: string[]; when: string[] }> = {
  form: 'GLOBS when GLOBS',
  parse(text) {
    const [files = '', when, ...more] = text.split(/(?:^|\s+)when(?:[:：]\s*|\s+|$)/i);
    if (more.length > 0) return undefined;
    return { patterns: parseGlobs(files), when: when === undefined ? [] : parseGlobs(when) };
  },
  stored: () => ({ ...GLOBS.stored(), when: z.array(z.string()) }),
};

const TEST_NAME: Shape<{ name: string }> = {
  form: 'NAME',
  parse: (text) => ({ name: squeeze(text.replace(/^["'“‘](.+)["'”’]$/s, '$1')) }),
  stored: () => ({ name: z.string() }),
};

/** `test:unit` is the name of a script, and `test:` a target of make. */
const NOT_A_TEST_CHECK = /^test:(?!\s+\S)/i;

const FILE_NAME = /[*/]|\.[a-z]|^[A-Z]{4,}$|^[A-Z]\w+file$/;
/** A value in code, or a module to load: `true`, `['a']`, `ts-node/register`, `./dist/index.cjs`. */
const CODE_VALUE =
  /^(?:(?:true|false|null)\b(?![./-])|[[(@]|\{\s|["'][^\s"'*]*["'],?$|\S*[<>=^~]|["']?(?:\.\.?\/[^*\s]*\.[cm]?[jt]s|\S+\/register\S*|dotenv\/config)["']?,?$)/i;

/** `require` is also a key in many tools' settings. It is a check only where it names files. */
function namesFiles(value: string): boolean {
  const [first = '', ...rest] = value.split(/[\s,，、]+/).filter(Boolean);
  if (CODE_VALUE.test(value)) return false;
  if (rest.length === 0) return FILE_NAME.test(first);
  const [hasWhen, restHasFile] = [/(?:^|\s)when\b/i.test(value), rest.some((word) => FILE_NAME.test(word))];
  if (/^\S+\s+when\s+\S+$/i.test(value)) return true;
  if (FILE_NAME.test(first)) return hasWhen || restHasFile || /^\S+[,，、]/.test(value);
  return restHasFile && /^(?:when\s|\S+\s+when\b|\S+[,，、]|["'“‘])/i.test(value);
}

/** A name that is added here does not compile until `checks/kinds.ts` has a row for it. */
const SYNTAX = {
  protect: GLOBS,
  forbid: REGEX_IN_GLOBS,
  only: GLOBS,
  run: COMMAND,
  test: TEST_NAME,
  'no-new-dependencies': NOTHING,
  'never-run': ONE_COMMAND,
  require: GLOBS_WHEN_GLOBS,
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
  if (word === 'require' && !namesFiles(value)) return undefined;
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

/** Anything but one plain command would never match, and so would ban nothing. */
function wordsOfCommand(text: string): string[] {
  // Hooks read every check at each tool call, and the parser is slow to start.
  if (/^[\w./][\w./-]*(?: +[\w./=-]+)*$/.test(text)) return text.split(/ +/);
  const { commands, errors } = parseShell(text);
  const command = commands.length === 1 && !errors?.length ? commands[0]?.command : undefined;
  const parts = command?.type === 'Command' && command.name?.pos === 0 ? [command.name, ...command.args] : [];
  const words = parts.flatMap((part) => (part.type === 'Word' ? [part.value] : []));
  const isPlain = parts.at(-1)?.end === text.length && words.length === parts.length && !/[$`]/.test(text);
  if (isPlain && /^[^\s*-][^\s*]*$/.test(words[0] ?? '') && !words.some((word) => /,$|[，、]|:\*$/.test(word)))
    return words;
  return fail('bad-check', `"${text}" is not one plain command, so \`never-run\` would never match it.`, {
    fix: 'Name a program, with any subcommand and flags, as in `never-run: git push --force`. Give each command a span of its own.',
  });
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

const LIKE_NEVER_RUN = /^(?:never[\s_-]?runs?\s*[:：=]|never[_-]run\s+\S)/i;
/** Without `when` or a glob, `requires: node.js` and `require x.rb` are ordinary code. */
const LIKE_REQUIRE = /^re[quir]{3,5}e?[sd]?[\s:：=]+[^\s'"([]\S*(?:\s+when\s+\S*[*/]|\*\*|\.md$)/i;

/** The kind that a span was probably meant to be. `word` and `value` are the two sides of its colon. */
function nearestKind(source: string, word: string, value: string): KindName | undefined {
  const letterRun = (text: string) => text.toLowerCase().replace(/[\s_-]/g, '');
  const isAlike = (typed: string, name: string) =>
    typed.startsWith(name.slice(0, 8)) || distance(typed, name) <= name.length / 5;
  const bare = BARE.find((name) => isAlike(letterRun(source), letterRun(name)));
  if (bare) return bare;
  if (LIKE_NEVER_RUN.test(source) || distance(word, 'never-run') <= 2) return 'never-run';
  if (LIKE_REQUIRE.test(source)) return 'require';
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
    String.raw`(never-run(?=[:\uff1a]\s*\S)|require(?=[:\uff1a]\s*\S+\s+when\s+\S*[*/])).*`,
    ...BARE,
  ].join('|'),
);

/** Throws if prose holds a check whose backticks were forgotten. */
export function rejectBareCheck(prose: string): void {
  const found = CHECK_IN_PROSE.exec(prose);
  if (found)
    mistyped(found[0].replace(/^[.。]/, '').trim(), (found[1] ?? found[2] ?? found[3] ?? found[0]) as KindName);
}
