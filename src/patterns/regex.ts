import { RE2JS } from 're2js';
import { fail } from '../diagnostics/diagnostic.ts';

const FLAGS: Record<string, number> = { i: RE2JS.CASE_INSENSITIVE, g: 0, m: 0, s: 0, u: 0 };

type LineTest = (line: string) => boolean;

const MAX_REMEMBERED = 500;
const compiled = new Map<string, LineTest>();

/** A user's regular expression as a test of one line. A server compiles it once, since that is slow. */
export function compileRegex(source: string, flags: string): LineTest {
  const key = `${flags}/${source}`;
  if (compiled.size > MAX_REMEMBERED) compiled.clear();
  const test = compiled.get(key) ?? compile(source, flags);
  compiled.set(key, test);
  return test;
}

/** RE2 runs in linear time, whatever the pattern. */
function compile(source: string, flags: string): LineTest {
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
