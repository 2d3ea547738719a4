import { type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import { diagnose, fail } from '../diagnostics/failure.ts';
import { type FrontMatter, parseFrontMatter } from '../markdown/front-matter.ts';
import { compileGlobs, splitPatterns } from '../patterns/globs.ts';
import { digest } from '../workspace/digest.ts';
import { cachedByFile } from '../workspace/file-cache.ts';
import { readText } from '../workspace/read.ts';
import type { Scope } from './source.ts';

/** What one file holds. With an empty body it is no source. */
export interface Content {
  id: string;
  body: string;
  scope?: Scope;
  diagnostics: Diagnostic[];
}

export type Reader = (file: string) => Content | undefined;

/** Other tools' names for `paths`, and slips of it. */
const LOOKALIKE = /^(?:paths?|globs?|applyTo|fileMatchPattern|files|patterns?)$/i;

function content(text: string, diagnostics: Diagnostic[] = [], scope?: Scope): Content {
  const body = text.trim();
  return { id: digest(body), body, scope, diagnostics };
}

export const readMemoryFile: Reader = cachedByFile((file) => content(readText(file) ?? ''));

/** Reads rules that name their files under the front matter's `key`. */
export function ruleReader(key: string): Reader {
  return cachedByFile((file) => {
    const matter = parseFrontMatter(readText(file) ?? '');
    const entries = matter.entries.filter((entry) => entry.key.toLowerCase() === key.toLowerCase());
    const line = entries[0]?.line ?? null;
    try {
      const patterns = entries.flatMap((entry) => patternsIn(unfolded(entry), key));
      if (patterns.length === 0) return content(matter.body, whyUnscoped(matter, key, file, line));
      return content(matter.body, spacedPatterns(patterns, file, line), { patterns, matches: compileGlobs(patterns) });
    } catch (thrown) {
      const place = (found: Diagnostic) => ({ ...found, file, line, message: `${found.message} The rule is off.` });
      return content('', diagnose(thrown).map(place));
    }
  });
}

/** YAML joins bare lines with spaces, but whoever wrote them meant one pattern to a line. */
function unfolded({ value, raw }: FrontMatter['entries'][number]): unknown {
  const isFolded = typeof value === 'string' && raw.includes('\n') && !/^["']/.test(raw);
  return isFolded ? raw.replace(/^[|>]\S*|(?:^|\s)#.*/g, '') : value;
}

function patternsIn(value: unknown, key: string): string[] {
  return [value].flat(2).flatMap((item) => {
    if (typeof item === 'string' || typeof item === 'number') return splitPatterns(String(item));
    if (item === null) return [];
    return fail('bad-rule', `"${key}" must be a list of patterns, or one line of them with commas between.`, {
      fix: `Write it as ${key}: src/**, *.ts`,
    });
  });
}

/** Warns of a rule that loads everywhere although its writer seems to have meant some files only. */
function whyUnscoped({ entries, unclosed }: FrontMatter, key: string, file: string, line: number | null): Diagnostic[] {
  const warn = (cause: string, at: number, fix: string) => [
    warning('unscoped-rule', `${cause}, so this rule always loads.`, { file, line: at, fix }),
  ];
  if (unclosed) return warn('The front matter is never closed', 1, 'Add a line with --- after its last key.');
  if (line) return warn(`"${key}" is empty`, line, 'Add a pattern, or remove the key.');
  const other = entries.find((entry) => LOOKALIKE.test(entry.key) && entry.value);
  return other ? warn(`"${other.key}" means nothing here`, other.line, `Rename it to "${key}".`) : [];
}

function spacedPatterns(patterns: string[], file: string, line: number | null): Diagnostic[] {
  const fix = 'Put commas between patterns. To match a space itself, write "?".';
  return patterns
    .filter((pattern) => /\*[^\s*]*[\s;；]+[^\s*/]*[*/]/.test(pattern.replace(/\{[^{}]*\}/g, '')))
    .map((pattern) => warning('odd-pattern', `"${pattern}" reads as one pattern.`, { file, line, fix }));
}
