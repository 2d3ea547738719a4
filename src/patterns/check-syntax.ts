import { distance } from 'fastest-levenshtein';
import { fail } from '../diagnostics/diagnostic.ts';
import { compileGlobs, splitPatterns } from './globs.ts';
import { compileRegex } from './regex.ts';

/** A code span in the plan that a machine can decide. `source` is the span as typed. */
export type Check = { source: string } & (
  | { kind: 'protect' | 'only'; patterns: string[] }
  | { kind: 'forbid'; regex: string; flags: string; patterns: string[] }
  | { kind: 'no-new-dependencies' }
  | { kind: 'run'; command: string }
);

const FORMS = {
  protect: 'protect: GLOBS',
  only: 'only: GLOBS',
  forbid: 'forbid: /PATTERN/ in GLOBS',
  run: 'run: COMMAND',
  'no-new-dependencies': 'no-new-dependencies',
};
type Kind = keyof typeof FORMS;

/** Ordinary keys that are one slip away from a check's name. */
const NOT_SLIPS = new Set(['project', 'bun', 'fun', 'urn', 'rus']);

function mistyped(span: string, kind: Kind): never {
  return fail('bad-check', `\`${span}\` looks like a check but is not one, so nothing would enforce it.`, {
    fix: `Write it as \`${FORMS[kind]}\`, inside one pair of backticks. If it is only prose, reword it.`,
  });
}

/** Undefined for a span that is ordinary code. Throws for one that is nearly a check. */
export function parseCheck(span: string): Check | undefined {
  const source = span.trim();
  if (/^no-new-dependencies$/i.test(source)) return { kind: 'no-new-dependencies', source };
  const [, word = '', value = ''] = /^([a-z]+)\s*[:：]\s*([\s\S]*)$/i.exec(source) ?? [];
  const kind = word.toLowerCase();
  if (kind === 'run' || kind === 'protect' || kind === 'only' || kind === 'forbid') {
    if (!value) mistyped(source, kind);
    if (kind === 'run') return { kind, command: value, source };
    return kind === 'forbid' ? parseForbid(source, value) : { kind, patterns: globs(value), source };
  }
  const meant = nearestKind(source, kind, value);
  return meant && mistyped(source, meant);
}

function globs(text: string): string[] {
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

function parseForbid(source: string, value: string): Check {
  const [, regex, flags = '', files] = /^\/(.+?)(?<!(?<!\\)\\)\/([a-z]*)(?:\s+in\s+(.+))?$/.exec(value) ?? [];
  if (!regex || /(?<!\\)\/[a-z]*\s+\S*\*/.test(regex)) mistyped(source, 'forbid');
  compileRegex(regex, flags);
  return { kind: 'forbid', regex, flags, patterns: files ? globs(files) : [], source };
}

function nearestKind(source: string, word: string, value: string): Kind | undefined {
  const squeezed = source.toLowerCase().replace(/[\s_-]/g, '');
  if (/^nonewdep/.test(squeezed) || distance(squeezed, 'nonewdependencies') <= 3) return 'no-new-dependencies';
  const noColon = /^(protect|only|forbid)[\s=]+\S*[*/.]/i.exec(source)?.[1];
  if (noColon) return noColon.toLowerCase() as Kind;
  if (!word || NOT_SLIPS.has(word)) return undefined;
  const letters = (text: string) => [...text].sort().join('');
  const isNear = (kind: string) =>
    word.startsWith(kind === 'run' ? 'runs' : kind) || distance(word, kind) <= (kind.length > 4 ? 2 : 1);
  // `protected: true` and `product: shop` are ordinary code; a check's value is a pattern or a command.
  const fits = (kind: string) => (kind === 'run' ? /[ /]/ : /[*/]|\.\w/).test(value);
  return (['protect', 'forbid', 'only', 'run'] as const).find(
    (kind) => letters(word) === letters(kind) || (isNear(kind) && fits(kind)),
  );
}

/** At the start of a sentence, or with a glob that no prose has. "Admins only: /admin" is neither. */
const BARE_CHECK =
  /(?:^|[.。]\s*|\s(?=\S+\s*\S*\*\*))(protect|only|forbid)[:：]\s*\S*[*/]\S*|(?:^|[.。]\s*)(run)[:：].*|no-new-dependencies/;

/** Throws if a check stands in prose, where its backticks were forgotten. */
export function rejectBareCheck(prose: string): void {
  const found = BARE_CHECK.exec(prose);
  if (found) mistyped(found[0].replace(/^[.。]/, '').trim(), (found[1] ?? found[2] ?? found[0]) as Kind);
}
