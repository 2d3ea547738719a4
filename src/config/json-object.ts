import { type ParseError, parse } from 'jsonc-parser';
import { fail } from '../diagnostics/failure.ts';
import { readText } from '../workspace/read.ts';

/** A small JSON file that a person wrote, comments and trailing commas allowed. Empty if it does not exist. */
export function readJsonObject(file: string): Record<string, unknown> {
  const text = readText(file) ?? '';
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors.length === 0 && typeof value === 'object' && !Array.isArray(value)) return { ...value };
  return fail('bad-json', 'This is not a valid JSON object, so none of it applies.', {
    file,
    line: text.slice(0, errors[0]?.offset ?? 0).split('\n').length,
    fix: 'Correct it at or just before this line. Quotes, colons and commas must be the ASCII ones.',
  });
}
