import { distance } from 'fastest-levenshtein';
import { type Diagnostic, diagnose, fail, warning } from '../diagnostics/diagnostic.ts';
import { type FrontMatter, parseFrontMatter } from '../markdown/front-matter.ts';
import { compileGlobs, splitPatterns } from '../patterns/globs.ts';
import type { Parsed, Parser } from './content.ts';

/**
 * When a rule loads: `matching` only for its patterns, so never without any; `either` for its patterns or, without
 * any, always; `manual` when a person or the tool's own model picks it, which nobody does here.
 */
export type Mode = 'always' | 'matching' | 'either' | 'manual';

/** How one tool's front matter says when a rule loads. */
export interface RuleForm {
  /** The key that holds the patterns. */
  key: string;
  /** A key that chooses the mode, and the mode for each of its values. */
  switch?: { key: string; modes: Record<string, Mode> };
  /** The mode where no switch says otherwise. */
  mode: Mode;
}

export const RULE_FORMS = {
  paths: { key: 'paths', mode: 'either' },
  cursor: {
    key: 'globs',
    switch: { key: 'alwaysApply', modes: { true: 'always', false: 'matching' } },
    mode: 'matching',
  },
  copilot: { key: 'applyTo', mode: 'matching' },
  kiro: {
    key: 'fileMatchPattern',
    switch: { key: 'inclusion', modes: { always: 'always', fileMatch: 'matching', manual: 'manual', auto: 'manual' } },
    mode: 'always',
  },
} satisfies Record<string, RuleForm>;

/** Other tools' names for `paths`, and typos of it. */
const LOOKALIKE = /^(?:paths?|globs?|apply_?To|fileMatch(?:Patterns?)?|files|patterns?)$/i;

const same = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();
const letters = (text: string) => [...text.toLowerCase()].sort().join('');
const isTypoOf = (typed: string, key: string) =>
  !same(typed, key) && (letters(typed) === letters(key) || distance(typed.toLowerCase(), key.toLowerCase()) === 1);

export const ruleParser =
  (form: RuleForm): Parser =>
  (text, file) => {
    const matter = parseFrontMatter(text, file);
    try {
      return parseRule(matter, form, file);
    } catch (thrown) {
      const off = (found: Diagnostic) => ({
        ...found,
        file,
        line: found.line ?? entriesOf(matter, form.key)[0]?.line ?? null,
        message: `${found.message} The rule is off.`,
      });
      return { body: '', diagnostics: diagnose(thrown).map(off) };
    }
  };

const entriesOf = ({ entries }: FrontMatter, key: string) => entries.filter((entry) => same(entry.key, key));

function parseRule(matter: FrontMatter, form: RuleForm, file: string): Parsed {
  const { body } = matter;
  const mode = modeOf(matter, form);
  if (mode === 'manual') return { body, idle: `its "${form.switch?.key}" has it load only on request` };
  const entries = mode === 'always' ? [] : entriesOf(matter, form.key);
  const line = entries[0]?.line ?? null;
  const patterns = entries.flatMap((entry) => patternsIn(unfolded(entry), form.key));
  if (patterns.length > 0) {
    const scope = { patterns, line, matches: compileGlobs(patterns) };
    return { body, scope, diagnostics: spacedPatterns(patterns, file, line) };
  }
  const idle = mode === 'matching' ? `it has no "${form.key}", so it loads only on request` : undefined;
  return { body, idle, diagnostics: whyUnscoped(matter, form, mode, file) };
}

function modeOf(matter: FrontMatter, form: RuleForm): Mode {
  const entry = form.switch && entriesOf(matter, form.switch.key).at(-1);
  if (!form.switch || !entry?.raw) return form.mode;
  const modes = Object.entries(form.switch.modes);
  return (
    modes.find(([value]) => same(value, String(entry.value)))?.[1] ??
    fail('bad-rule', `"${entry.key}" cannot be ${entry.raw}.`, {
      line: entry.line,
      fix: `Use one of ${modes.map(([value]) => value).join(', ')}.`,
    })
  );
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

/** Warns of a rule that loads everywhere or nowhere although its writer seems to have meant some files. */
function whyUnscoped(matter: FrontMatter, form: RuleForm, mode: Mode, file: string): Diagnostic[] {
  const warn = (cause: string, line: number, fix: string) => [
    warning('unscoped-rule', `${cause}, so this rule ${mode === 'matching' ? 'never' : 'always'} loads.`, {
      file,
      line,
      fix,
    }),
  ];
  const rename = (found: FrontMatter['entries'][number], key: string) =>
    warn(`"${found.key}" means nothing here`, found.line, `Rename it to "${key}".`);
  if (matter.unclosed) return warn('The front matter is never closed', 1, 'Add a line with --- after its last key.');
  const switchKey = form.switch?.key;
  // To a Markdown formatter that knows no front matter, the closing --- underlines a heading.
  const heading = /^\s*-{3,}\s*\n## (\w+):/.exec(matter.body)?.[1];
  if (heading === form.key || (heading && heading === switchKey))
    return warn('The front matter has become a heading', 1, 'Remove the ## and put a line with --- below the key.');
  const typo = switchKey && matter.entries.find(({ key }) => isTypoOf(key, switchKey));
  if (typo) return rename(typo, switchKey);
  if (mode === 'always') return [];
  const [empty] = entriesOf(matter, form.key);
  // Cursor writes an empty `globs` into every rule that has none.
  if (empty && mode === 'either')
    return warn(`"${form.key}" is empty`, empty.line, 'Add a pattern, or remove the key.');
  const other = matter.entries.find(
    ({ key, value }) => value && !same(key, form.key) && (LOOKALIKE.test(key) || isTypoOf(key, form.key)),
  );
  return other ? rename(other, form.key) : [];
}

function spacedPatterns(patterns: string[], file: string, line: number | null): Diagnostic[] {
  const fix = 'Put commas between patterns. To match a space itself, write "?".';
  return patterns
    .filter((pattern) => /\*[^\s*]*[\s;；]+[^\s*/]*[*/]/.test(pattern.replace(/\{[^{}]*\}/g, '')))
    .map((pattern) => warning('odd-pattern', `"${pattern}" reads as one pattern.`, { file, line, fix }));
}
