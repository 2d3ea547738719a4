// Reads values out of manifests, which may have any shape.

export type Table = Record<string, unknown>;

export const isTable = (value: unknown): value is Table =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The values at a dotted path, in which `*` means every key or item. */
export function select(value: unknown, path: string): unknown[] {
  const step = (parent: unknown, key: string): unknown[] => {
    if (typeof parent !== 'object' || parent === null) return [];
    if (key === '*') return Object.values(parent);
    return isTable(parent) && Object.hasOwn(parent, key) ? [parent[key]] : [];
  };
  return path.split('.').reduce((found, key) => found.flatMap((parent) => step(parent, key)), [value]);
}

export const tablesAt = (value: unknown, ...paths: string[]): Table[] =>
  paths.flatMap((path) => select(value, path)).filter(isTable);

export const keysAt = (value: unknown, ...paths: string[]): string[] => tablesAt(value, ...paths).flatMap(Object.keys);

export const stringsAt = (value: unknown, ...paths: string[]): string[] =>
  paths.flatMap((path) => select(value, path)).filter((found) => typeof found === 'string');

/** Undefined where the parser refuses the text, with whatever error. `brokenManifests` tells the user. */
export function parsed<T>(parse: (text: string) => T, text: string): T | undefined {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

/** The text from the bracket at `start` to the one that closes it, passing over quoted strings. */
export function bracketed(text: string, start: number): string {
  let depth = 0;
  for (const token of text.slice(start).matchAll(/"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[()[\]{}]/g)) {
    if ('([{'.includes(token[0])) depth++;
    if (')]}'.includes(token[0]) && --depth === 0) return text.slice(start, start + token.index + 1);
  }
  return text.slice(start);
}

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
