import { type ParseError, parse } from 'jsonc-parser';
import * as z from 'zod';
import { diagnose, fail } from '../diagnostics/diagnostic.ts';
import { coerce, holdsKeys, isObject, unwrap } from './coerce.ts';
import { typedValue, validate } from './entries.ts';
import { extend, isSection, nearestKey, type Path, schemaAt } from './keys.ts';
import { isResourceKind } from './resources.ts';

/** A key as typed on the command line, in any spelling that a file may use. */
export function typedPath(text: string): Path {
  const [key = ''] = text
    .trim()
    .replace(/[．。]/g, '.')
    .split(/[=＝]/);
  // What follows `=` may be a secret, so it is not echoed.
  if (/[=＝]/.test(text)) fail('usage', `Put a space, not "=", between "${key}" and its value.`);
  const path = extend([], key.replace(/^(solobot|soloncode)\./, ''));
  if (path.includes('')) fail('usage', `"${key}" is not a whole key.`);
  return path;
}

export function requireKnown(path: Path): void {
  if (isSection(path) || schemaAt(path)) return;
  const meant = nearestKey(path);
  fail('unknown-setting', `There is no setting "${path.join('.')}".`, {
    fix: meant ? `Did you mean "${meant}"?` : 'docs/settings.md lists every key.',
  });
}

/** The value to write for what was typed: JSON for a list or an object, else the text in the key's own type. */
export function typedSetting(path: Path, text: string): unknown {
  const key = path.join('.');
  const schema = schemaAt(path) ?? fail('usage', `"${key}" is a group of keys. Name one of them.`);
  const inner = unwrap(schema);
  const isFree = inner instanceof z.ZodUnknown;
  const errors: ParseError[] = [];
  const parsed: unknown = parse(text, errors, { allowTrailingComma: true });
  if (holdsKeys(schema) && (errors.length > 0 || !isObject(parsed))) {
    // A misspelt field reads as part of a dotted name.
    const words = path.length === 2 ? key.split('.') : [];
    const meant =
      words.length > 2 && nearestKey([...words.slice(0, 1), words.slice(1, -1).join('.'), ...words.slice(-1)]);
    const fix = meant ? `Did you mean "${meant}"?` : `Write '{"field": "value"}', or set ${key}.FIELD.`;
    fail('usage', `"${key}" takes a JSON object.`, { fix });
  }
  // `[ -f x ]` is a command, and `[id]/**` a pattern.
  if (inner instanceof z.ZodArray && errors.length > 0 && /^\s*\[\s*["'“]/.test(text)) {
    fail('usage', `The list for "${key}" is not valid JSON.`, { fix: `Write it as '["one", "two"]'.` });
  }
  const isJson =
    errors.length === 0 && (isFree || holdsKeys(schema) || (inner instanceof z.ZodArray && Array.isArray(parsed)));
  const value = isJson ? coerce(schema, parsed) : typedValue(path, text);
  if (isResourceKind(path[0])) return value;
  try {
    validate(path, value);
  } catch (thrown) {
    const [problem] = diagnose(thrown);
    fail('bad-setting', `This is no value for "${key}" (${problem?.message}).`, { fix: problem?.fix });
  }
  return value;
}
