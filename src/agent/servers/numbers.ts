// Carries numbers that JavaScript would round, such as 64-bit ids. Node 20 has no `JSON.rawJSON`, so such a number
// travels as a marked string, and the mark and its quotes come off in the text that is sent.
import { randomUUID } from 'node:crypto';
import { isObject } from '../../config/coerce.ts';

const MARK = `number-${randomUUID()}-`;
const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?`;
const MARKED = new RegExp(`"${MARK}(${NUMBER})"`, 'g');
const TOKEN = new RegExp(String.raw`"[^"\\]*(?:\\.[^"\\]*)*"|${NUMBER}`, 'g');
const WHOLE = new RegExp(`^${NUMBER}$`);

const isTooLarge = (text: string): boolean => WHOLE.test(text) && Math.abs(Number(text)) > Number.MAX_SAFE_INTEGER;

export const exactNumber = (text: string): number | string => (isTooLarge(text) ? MARK + text : Number(text));

/** JSON, or any other text, with its marked numbers written out. */
export const unmark = (text: string): string => text.replace(MARKED, '$1').replaceAll(MARK, '');

/** Valid JSON with `replace` applied to each number that is too large. */
export const replaceLarge = (json: string, replace: (digits: string) => string): string =>
  json.replace(TOKEN, (token) => (isTooLarge(token) ? replace(token) : token));

/** As `JSON.parse`, with the large numbers marked. */
export function parseExact(json: string): unknown {
  const rounded: unknown = JSON.parse(json);
  return /\d{16}/.test(json) ? JSON.parse(replaceLarge(json, (digits) => `"${MARK}${digits}"`)) : rounded;
}

/** Marks each string that spells a large number where the schema takes a number and no string. */
export function markNumbers(value: unknown, schema: unknown, follow: (node: unknown) => unknown): unknown {
  function mark(part: unknown, given: unknown[]): unknown {
    const schemas = new Set<Record<string, unknown>>();
    const gather = (node: unknown): void => {
      if (!isObject(node) || schemas.has(node)) return;
      schemas.add(node);
      [follow(node), node.allOf, node.anyOf, node.oneOf].flat().forEach(gather);
    };
    given.forEach(gather);
    const inner = (pick: (schema: Record<string, unknown>) => unknown) => [...schemas].map(pick);
    if (Array.isArray(part)) {
      const itemAt = (at: number) => inner(({ prefixItems, items }) => Object(prefixItems ?? items)[at] ?? items);
      return part.map((item, at) => mark(item, itemAt(at)));
    }
    if (isObject(part)) {
      const field = (name: string) => inner((each) => Object(each.properties)[name] ?? each.additionalProperties);
      return Object.fromEntries(Object.entries(part).map(([name, each]) => [name, mark(each, field(name))]));
    }
    const types = inner(({ type }) => type).flat();
    const takesNumber = (types.includes('integer') || types.includes('number')) && !types.includes('string');
    return takesNumber && typeof part === 'string' && isTooLarge(part) ? MARK + part : part;
  }
  return mark(value, [schema]);
}
