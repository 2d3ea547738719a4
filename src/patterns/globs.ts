import { RE2JS } from 're2js';
import { fail } from '../diagnostics/failure.ts';
import { globExpression, plainParts, rejectGlob } from './glob-syntax.ts';

const EDGES = /^["'`“”‘’]+|(?<!["'`“”‘’])["'`“”‘’]+$/g;
const EXCLUSION = /^[!！]\s*/;
/** Of one list's expressions together: about 2,000 ordinary patterns. */
const MAX_EXPANDED = 100_000;

export const isExclusion = (pattern: string): boolean => EXCLUSION.test(pattern);

/** The patterns in a comma string. Quotes may stand around each or around all; commas in braces do not split. */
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
 * stands, and exclusions alone mean "all but". No patterns match nothing. Throws a `Failure` for a bad pattern.
 */
export function compileGlobs(patterns: string[]): (projectRelativePath: string) => boolean {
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
    return matcherOf(glob, expression);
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

type Matcher = (subject: string) => boolean;

/** Compiling is slow, and most of a project's patterns never meet a path that has their plain parts. */
function matcherOf(glob: string, expression: string): Matcher {
  const parts = plainParts(glob);
  let compiled: RE2JS | undefined;
  return (subject) => {
    if (!parts.every((part) => subject.includes(part))) return false;
    compiled ??= RE2JS.compile(expression, RE2JS.DOTALL);
    return compiled.test(subject);
  };
}
