import { RE2JS } from 're2js';
import { fail } from '../diagnostics/diagnostic.ts';
import { clip } from '../diagnostics/text.ts';

const MAX_LENGTH = 2000;
const MAX_ALTERNATIVES = 500;

/** Patterns that would silently match nothing, or not what their writer meant. */
const MISTAKES: [RegExp, cause: string, fix: string][] = [
  [/(?:^|\/)\.\.(?:\/|$)|^~\/|^[a-z]:\//i, 'leads outside the project', 'Write it relative to the project.'],
  [/[?+@!]\(|\([^()|]*\|/, 'is an extended glob', 'Use braces for alternatives, as in *.{ts,tsx}, and ! to exclude.'],
  [/\{\w+\.\.\w+\}/, 'has a range in braces', 'Use brackets, as in [1-3], or list the alternatives.'],
  [/(?<!\\)\[[^\]]*$/, 'has a [ without its partner', 'Add the missing ].'],
  [/[＊／｛｝]/, 'has a full-width *, / or brace', 'Type the ASCII character.'],
];

function rejectGlob(glob: string, cause: string, fix: string): never {
  return fail('bad-pattern', `The pattern "${clip(glob, 100)}" ${cause}.`, { fix });
}

/** A backslash escapes punctuation. Before anything else it is Windows' slash. */
const withSlashes = (glob: string): string => glob.replace(/\\(?![[\](){}!, ])/g, '/');

/** One glob as an RE2 expression for a path with a slash in front. */
export function globExpression(typed: string): string {
  if (typed.length > MAX_LENGTH) rejectGlob(typed, `is longer than ${MAX_LENGTH} characters`, 'Split it.');
  const glob = withSlashes(typed);
  for (const [mistake, cause, fix] of MISTAKES) if (mistake.test(glob)) rejectGlob(typed, cause, fix);
  return expandBraces(glob).map(pathExpression).join('|');
}

/** Pieces of text that every path matching the glob holds. */
const plainParts = (glob: string): string[] =>
  glob
    .replace(/[[{\\].*/s, '')
    .split(/[*?/]/)
    .filter((part) => part !== '' && part !== '.');

/** Braces go first, since each alternative decides for itself whether it has a slash or names a folder. */
function expandBraces(glob: string): string[] {
  if (!/[{}]/.test(glob)) return [glob];
  const unbalanced = () => rejectGlob(glob, 'has a brace without its partner', 'Add the missing brace.');
  const outer: { before: string[]; choices: string[] }[] = [];
  let heads = [''];
  for (const token of glob.match(/[\w/*.-]+|\\.|\{\s*|(?<!\s)\s*\}|(?<!\s)\s*[,，、]\s*|[\s\S]/g) ?? []) {
    const group = outer.at(-1);
    const mark = token.trim();
    if (mark === '{') {
      outer.push({ before: heads, choices: [] });
      heads = [''];
    } else if (mark === '}') {
      const { before, choices } = outer.pop() ?? unbalanced();
      // Without a comma they are part of a name, as in a template's {{name}} folder.
      const tails = choices.length > 0 ? [...choices, ...heads] : heads.map((head) => `{${head}}`);
      if (before.length * tails.length > MAX_ALTERNATIVES) {
        rejectGlob(glob, `has more than ${MAX_ALTERNATIVES} alternatives`, 'Use * in place of some braces.');
      }
      heads = before.flatMap((head) => tails.map((tail) => head + tail));
    } else if (group && /^[,，、]$/.test(mark)) {
      group.choices.push(...heads);
      heads = [''];
    } else heads = heads.map((head) => head + token);
  }
  return outer.length > 0 ? unbalanced() : heads;
}

function pathExpression(glob: string): string {
  const names = glob.split('/').filter((name) => name !== '' && name !== '.');
  const depth = glob.includes('/') ? '' : '(?:/.*)?';
  // `src/*` stays one level deep, and `*.js` does not take in a folder called chart.js.
  const mayBeFolder = glob.endsWith('/') || !/[*?]/.test(names.at(-1) ?? '');
  const below = glob.endsWith('*/') ? '/.*' : mayBeFolder ? '(?:/.*)?' : '';
  return depth + names.map((name) => (name === '**' ? '(?:/.*)?' : `/${nameExpression(name)}`)).join('') + below;
}

function nameExpression(name: string): string {
  if (/^\w+$/.test(name)) return name;
  // Web frameworks name folders [id] and [[...slug]].
  if (/^\[+[^[\]*?!^]*\]+$/.test(name) && !/^\[(?:\w-\w)+\]$/.test(name)) return literal(name.replaceAll('\\', ''));
  return name.replace(/\w+|\\(.)|\*+|\[[^[\]\\]+\]|[\s\S]/gu, (token, escaped?: string) => {
    if (escaped) return literal(escaped);
    if (token.startsWith('*')) return '[^/]*';
    if (token === '?') return '[^/]';
    return /^\[./s.test(token) ? `(?:${literal(token)}|${characterClass(token.slice(1, -1))})` : literal(token);
  });
}

function characterClass(inside: string): string {
  const negated = /^[!^]./s.test(inside);
  const members = inside.slice(negated ? 1 : 0).replace(/(.)-(.)|./gsu, (member, from?: string, to?: string) => {
    const isRange = from && to && (from.codePointAt(0) ?? 0) <= (to.codePointAt(0) ?? 0);
    return isRange ? `${literal(from)}-${literal(to)}` : literal(member);
  });
  return `[${negated ? '^/' : ''}${members}]`;
}

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|:-]/g, '\\$&');

const EDGES = /^["'`“”‘’]+|(?<!["'`“”‘’])["'`“”‘’]+$/g;
const EXCLUSION = /^[!！]\s*/;
/** Of one list's expressions together: about 2,000 ordinary patterns. */
const MAX_EXPANDED = 100_000;

export const isExclusion = (pattern: string): boolean => EXCLUSION.test(pattern);

/** The patterns in a comma string. Quotes may be around each or around all; commas in braces do not split. */
export function splitPatterns(text: string): string[] {
  const patterns = [''];
  let depth = 0;
  for (const token of text.match(/[\w/*.-]+|\\[,{}]|[\s\S]/g) ?? []) {
    if (token === '{') depth += 1;
    if (token === '}') depth = Math.max(0, depth - 1);
    if (token === '\n' || (depth === 0 && ',，、'.includes(token))) patterns.push('');
    else patterns[patterns.length - 1] += token;
  }
  return patterns.map((pattern) => (/^\s*[!！]/.test(pattern) ? exclusion(pattern) : unquote(pattern))).filter(Boolean);
}

const unquote = (pattern: string): string => pattern.trim().replace(EDGES, '').trim();
const exclusion = (pattern: string): string => `!${unquote(pattern.trim().slice(1))}`;

/**
 * A test of paths that are relative to the project and have forward slashes. A `!` pattern excludes wherever it
 * is in the list, and exclusions alone mean "all but". No patterns match nothing. Throws a `Failure` for a bad pattern.
 */
export function compileGlobs(patterns: string[], ignoreCase = false): (projectRelativePath: string) => boolean {
  const tidy = patterns.map((pattern) => pattern.trim().normalize());
  let room = MAX_EXPANDED;
  // Glob libraries emit backtracking expressions: `*a*a*a*a*a*a*a*a*a*b` takes picomatch a second on 40 characters.
  const compile = (glob: string, asTyped: string): Matcher => {
    if (!glob) rejectGlob(asTyped, 'is empty', 'Name some files, such as src/**.');
    const expression = `^(?:${globExpression(glob)})$`;
    room -= expression.length;
    if (room < 0)
      fail('bad-pattern', 'With their braces expanded, these patterns are too many or too long.', {
        fix: 'Use * or a folder in place of a list of names.',
      });
    return matcherOf(glob, ignoreCase ? `(?i)${expression}` : expression, ignoreCase);
  };
  const exclusions = tidy.filter((pattern) => EXCLUSION.test(pattern));
  const included = tidy.filter((pattern) => !EXCLUSION.test(pattern)).map((pattern) => compile(pattern, pattern));
  const excluded = exclusions.map((pattern) => compile(pattern.replace(EXCLUSION, ''), pattern));
  return (path) => {
    const subject = `/${path.normalize()}`;
    const matches = (matcher: Matcher) => matcher(subject);
    return (included.length > 0 ? included.some(matches) : excluded.length > 0) && !excluded.some(matches);
  };
}

/** Patterns that start in `folder`, as they read from the project's root. With none to include, all of the folder is. */
export function globsBelow(folder: string, patterns: string[]): string[] {
  const base = folder.replace(/[{}]|^!|(?<=[?+@!])\(|\[(?![^\]]*\])/g, '\\$&');
  const moved = patterns.flatMap((pattern) => {
    const glob = withSlashes(pattern.trim().replace(EXCLUSION, ''));
    const alternatives = /\{.*\/.*\}/.test(glob) ? expandBraces(glob) : [glob];
    const paths = alternatives.map((each) => (each.includes('/') ? each.replace(/^\.?\//, '') : `**/${each}`));
    return paths.map((path) => `${isExclusion(pattern) ? '!' : ''}${base}/${path}`);
  });
  return moved.every(isExclusion) ? [`${base}/**`, ...moved] : moved;
}

type Matcher = (subject: string) => boolean;

const MAX_REMEMBERED = 500;
const remembered = new Map<string, RE2JS>();

/** Compiling is slow. Most of a project's patterns never meet a path that has their plain parts, and checks repeat theirs. */
function matcherOf(glob: string, expression: string, ignoreCase: boolean): Matcher {
  const fold = (text: string) => (ignoreCase ? text.toUpperCase() : text);
  const parts = plainParts(fold(glob));
  let compiled: RE2JS | undefined;
  return (subject) => {
    const text = fold(subject);
    if (!parts.every((part) => text.includes(part))) return false;
    if (!compiled) {
      if (remembered.size > MAX_REMEMBERED) remembered.clear();
      compiled = remembered.get(expression) ?? RE2JS.compile(expression, RE2JS.DOTALL);
      remembered.set(expression, compiled);
    }
    return compiled.test(subject);
  };
}
