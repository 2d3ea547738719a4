// How a value is written in a path, a query, a header or a form: https://spec.openapis.org/oas/v3.0.4#style-values
import { isObject } from '../../../config/coerce.ts';
import { unmark } from '../numbers.ts';

export interface Styled {
  name: string;
  style?: string;
  explode?: boolean;
}
type Pair = [name: string, value: string];
/** Applied to each name and value, and not to the marks between them. */
type Escape = (text: string) => string;

const DELIMITERS: Record<string, string> = { spaceDelimited: ' ', pipeDelimited: '|' };

export const textOf = (value: unknown): string =>
  unmark(typeof value === 'object' ? JSON.stringify(value) : String(value));
export const asItIs: Escape = (text) => text;
/** For `allowReserved`. What would end the value, or change its meaning in a query, is still escaped. */
export const keepReserved: Escape = (text) =>
  encodeURIComponent(text).replace(/%(2[4CF]|3[ABDF]|40|25(?=[\dA-Fa-f]{2}))/g, (code) => decodeURIComponent(code));

const entriesOf = (value: object) => Object.entries(value).filter(([, each]) => each !== null);
/** A list's items, or an object's keys and values in turn. */
const itemsOf = (value: unknown): string[] => (isObject(value) ? entriesOf(value).flat() : [value].flat()).map(textOf);

/** The styles that give names and values: `form`, the delimited ones and `deepObject`. */
export function pairsOf({ name, style, explode = !style || style === 'form' }: Styled, value: unknown, write: Escape) {
  const repeated = (key: string, each: unknown): Pair[] =>
    [each].flat().map((item) => [write(key), write(textOf(item))]);
  // The specification leaves nesting open. This is the form that Stripe, PHP and qs read.
  const nested = (key: string, each: unknown): Pair[] =>
    typeof each === 'object' && each
      ? entriesOf(each).flatMap(([inner, item]) => nested(`${key}[${inner}]`, item))
      : repeated(key, each);
  if (style === 'deepObject') return nested(name, value);
  if (explode) return isObject(value) ? entriesOf(value).flatMap((field) => repeated(...field)) : repeated(name, value);
  const delimiter = DELIMITERS[style ?? ''];
  const joined = itemsOf(value)
    .map(write)
    .join(delimiter ? write(delimiter) : ',');
  return [[write(name), joined]] as Pair[];
}

/** The styles that give one text: `simple`, `label` and `matrix`. */
export function styledText({ name, style, explode = false }: Styled, value: unknown, write: Escape): string {
  const pairs = pairsOf({ name, explode }, value, write);
  if (style === 'matrix') return pairs.map(([key, each]) => (each ? `;${key}=${each}` : `;${key}`)).join('');
  const parts = pairs.map(([key, each]) => (explode && isObject(value) ? `${key}=${each}` : each));
  return style === 'label' ? `.${parts.join('.')}` : parts.join();
}
