import { RE2JS } from 're2js';
import { fail } from '../diagnostics/diagnostic.ts';

const FLAGS: Record<string, number> = { i: RE2JS.CASE_INSENSITIVE, g: 0, m: 0, s: 0, u: 0 };

/** A user's regular expression as a test of one line. RE2 runs in linear time, whatever the pattern. */
export function compileRegex(source: string, flags: string): (line: string) => boolean {
  let bits = /\(\?<[=!]/.test(source) ? RE2JS.LOOKBEHINDS : 0;
  for (const flag of flags) {
    bits |= FLAGS[flag] ?? fail('bad-pattern', `"${flag}" is not a pattern flag.`, { fix: 'Use "i" or none.' });
  }
  try {
    const pattern = RE2JS.compile(source.replace(/(?<!\\)\\u([\da-f]{4})/gi, '\\x{$1}'), bits);
    return (line) => pattern.test(line);
  } catch (thrown) {
    return fail('bad-pattern', `/${source}/ is not a usable pattern: ${(thrown as Error).message}`, {
      fix: 'Escape literal brackets with a backslash. Lookahead and backreferences are not supported.',
    });
  }
}
