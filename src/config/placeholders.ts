import { fail } from '../diagnostics/diagnostic.ts';
import { isNull, type Node, scalarsOf } from './tree.ts';

/** What a `config.yml` can name outside itself. */
export interface Surroundings {
  /** Java's `user.home` and `user.dir`. */
  properties: Record<string, string>;
  variable(name: string): string | undefined;
}

/** The variables and values that were read to fill placeholders. */
export interface Used {
  variables: Set<string>;
  values: Map<string, string>;
}

const PLACEHOLDER = /\$\{([^{}:]+)(?::((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*))?\}/g;
const MAX_NESTING = 10;
/** Keys that repeat each other could otherwise grow without bound. */
const MAX_LOOKUPS = 200;

export const hasPlaceholder = (text: string): boolean => text.search(PLACEHOLDER) >= 0;

/** The text with each placeholder replaced by its fallback. */
export const literalPart = (text: string): string =>
  text.replace(PLACEHOLDER, (_, __, fallback = '') => literalPart(fallback));

/**
 * Fills `${NAME}` and `${NAME:fallback}` from the same file, then the properties, then the environment.
 * Without `used`, the environment is not read and its placeholders stay.
 */
export function placeholderFiller(documents: Node[], { properties, variable }: Surroundings) {
  const own = new Map(documents.flatMap(scalarsOf).flatMap((node) => (isNull(node) ? [] : [[node.id, node]])));

  return (start: Node, used?: Used): string => {
    let lookups = 0;
    const fill = (text: string, id: string, depth: number): string =>
      text.replace(PLACEHOLDER, (whole, typed: string, fallback?: string) => {
        if (depth >= MAX_NESTING || ++lookups > MAX_LOOKUPS) {
          fail('bad-setting', 'its placeholders refer to each other without end', { fix: 'Write the value out.' });
        }
        const name = typed.trim().replace(/^\./, () => id.slice(0, id.lastIndexOf('.') + 1));
        const key = name === id ? undefined : own.get(name);
        let value = key ? fill(key.text ?? '', name, depth + 1) : undefined;
        value ??= Object.hasOwn(properties, name) ? properties[name] : undefined;
        if (value === undefined) {
          if (!used) return fallback === undefined ? whole : `\${${name}:${fill(fallback, id, depth + 1)}}`;
          used.variables.add(name);
          value = variable(name);
        }
        if (value !== undefined) used?.values.set(name, value);
        else if (fallback === undefined) {
          fail('bad-setting', `\${${name}} is not set`, {
            fix: `Set the variable ${name}, or give a fallback: \${${name}:value}.`,
          });
        }
        return value ?? fill(fallback ?? '', id, depth + 1);
      });
    return fill(start.text ?? '', start.id, 0);
  };
}

export type Filler = ReturnType<typeof placeholderFiller>;
