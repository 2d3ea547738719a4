import { distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import { AGENT_SETTINGS } from './agent-schema.ts';
import { holdsKeys, partOf } from './coerce.ts';
import { isResourceKind, RESOURCES } from './resources.ts';
import { SETTINGS } from './schema.ts';

/** A key in parts: `['loop', 'promise']`, or `['models', 'gpt-4.1', 'apiKey']`, since a name may hold dots. */
export type Path = string[];

/** Every key that is not a named resource. */
export const KEYS = new Map<string, z.ZodType>(Object.entries({ ...SETTINGS, ...AGENT_SETTINGS }));

const SECTIONS = new Set([...KEYS.keys()].flatMap((key) => key.split('.').slice(0, -1)));

/** Marks a model that takes its name from its own fields. */
export const UNNAMED = '\0';

/** SolonCode's names in `config.yml`, besides the keys of `general` on their own. */
export const ALIASES = new Map<string, Path>([
  ['maxSteps', ['general', 'maxTurns']],
  ['thinkPrinted', ['general', 'cliThinkPrinted']],
  ['tools', ['permission', 'tools']],
  ['disallowedTools', ['permission', 'disallowedTools']],
  ['skillPools', ['mountPools']],
  ['chatModel', ['models', UNNAMED]],
]);

/** `path` and then `name`, which may be dotted. `isMap` tells a resource named `my.model` from a field of `my`. */
export function extend(path: Path, name: string, isMap = false): Path {
  const [kind] = path;
  const words = name.split('.');
  const [head = '', ...rest] = words;
  const onward = (next: Path, left: string[]) => (left.length > 0 ? extend(next, left.join('.'), isMap) : next);
  if (!kind) return onward(ALIASES.get(head) ?? (KEYS.has(`general.${head}`) ? ['general', head] : [head]), rest);
  if (!isResourceKind(kind) || path.length === 2) return onward([...path, head], rest);
  if (path.length > 2) return [...path, name];
  const at = words.findIndex((word, index) => {
    const field = index > 0 ? partOf(RESOURCES[kind], word) : undefined;
    return isMap ? holdsKeys(field) : field;
  });
  return at < 0 ? [kind, name] : onward([kind, words.slice(0, at).join('.')], words.slice(at));
}

/** Undefined for a section, and for a key that does not exist. */
export function schemaAt(path: Path): z.core.$ZodType | undefined {
  const [kind, name, ...fields] = path;
  if (!isResourceKind(kind)) return KEYS.get(path.join('.'));
  return name === undefined ? undefined : fields.reduce<z.core.$ZodType | undefined>(partOf, RESOURCES[kind]);
}

export const isSection = ([first, ...rest]: Path): boolean =>
  first === undefined || (rest.length === 0 && (SECTIONS.has(first) || isResourceKind(first)));

/** The key that merges: a setting, or a whole resource. */
export const keyOf = (path: Path): string => path.slice(0, isResourceKind(path[0]) ? 2 : undefined).join('.');

export const startsWith = (path: Path, start: Path): boolean => start.every((part, index) => part === path[index]);

/** The key that an unknown one may have been meant as. */
export function nearestKey(path: Path): string | undefined {
  const [kind, name] = path;
  const isField = isResourceKind(kind);
  const typed = (isField ? path.slice(2) : path).join('.').toLowerCase();
  const known = isField ? Object.keys(RESOURCES[kind].shape) : [...KEYS.keys(), ...SECTIONS, ...Object.keys(RESOURCES)];
  const last = (key: string) => key.slice(key.lastIndexOf('.') + 1);
  const gap = (key: string) => Math.min(distance(typed, key), distance(last(typed), last(key)) + 0.5);
  const [nearest] = known.toSorted((a, b) => gap(a.toLowerCase()) - gap(b.toLowerCase()));
  if (!nearest || gap(nearest.toLowerCase()) > Math.min(2.5, last(typed).length / 3)) return undefined;
  return isField ? `${kind}.${name}.${nearest}` : nearest;
}
