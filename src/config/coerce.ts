import * as z from 'zod';

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const unwrap = (schema: z.core.$ZodType): z.core.$ZodType =>
  schema instanceof z.ZodDefault || schema instanceof z.ZodOptional ? unwrap(schema.unwrap()) : schema;

/** The schema of one part of an object or a map; undefined if there is no such part. */
export function partOf(schema: z.core.$ZodType | undefined, name: string): z.core.$ZodType | undefined {
  const inner = schema && unwrap(schema);
  if (inner instanceof z.ZodObject) return Object.hasOwn(inner.shape, name) ? inner.shape[name] : undefined;
  if (inner instanceof z.ZodRecord) return inner.valueType;
  return inner instanceof z.ZodUnknown ? inner : undefined;
}

export function holdsKeys(schema: z.core.$ZodType | undefined): boolean {
  const inner = schema && unwrap(schema);
  return inner instanceof z.ZodObject || inner instanceof z.ZodRecord;
}

/**
 * Turns text into what `schema` expects, where it can mean only one thing. YAML, placeholders and the command line
 * all give text. Anything else is left for validation to refuse.
 */
export function coerce(schema: z.core.$ZodType | undefined, value: unknown): unknown {
  const inner = schema && unwrap(schema);
  if (inner instanceof z.ZodArray) {
    const isWords = typeof value === 'string' && inner.element instanceof z.ZodEnum;
    const items = isWords ? value.split(/[\s,，、]+/).filter(Boolean) : [value].flat();
    return items.map((item) => coerce(inner.element, item));
  }
  if (isObject(value)) {
    const filled = Object.entries(value).filter(([, part]) => part !== null);
    return Object.fromEntries(filled.map(([name, part]) => [name, coerce(partOf(inner, name), part)]));
  }
  if (value === null || typeof value === 'object') return value;
  if (inner instanceof z.ZodString) return String(value).trim();
  const typed = String(value).normalize('NFKC').trim().toLowerCase();
  if (inner instanceof z.ZodNumber && /^[-+]?\d[\d_]*(\.\d+)?$/.test(typed)) return Number(typed.replaceAll('_', ''));
  if (inner instanceof z.ZodBoolean && /^(true|yes|on|false|no|off)$/.test(typed)) return /true|yes|on/.test(typed);
  return inner instanceof z.ZodEnum ? typed : value;
}
