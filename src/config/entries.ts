import * as z from 'zod';
import { diagnose, error, fail, warning } from '../diagnostics/diagnostic.ts';
import { splitPatterns } from '../patterns/globs.ts';
import { coerce, isObject, unwrap } from './coerce.ts';
import type { Problem } from './ignored.ts';
import type { KeyLocation } from './key-locations.ts';
import { KEYS, keyOf, type Path, schemaAt } from './keys.ts';
import { type Filler, hasPlaceholder, type Used } from './placeholders.ts';
import { isResourceKind, RESOURCES } from './resources.ts';
import { isSettingKey } from './schema.ts';
import { isSecretName, mask } from './secrets.ts';
import { isNull, type Node, plain, scalarsOf } from './tree.ts';

/** A valid setting or resource in a file. */
export interface Entry {
  key: string;
  /** A setting's path, or a resource's kind and name. */
  path: Path;
  value: unknown;
  /** The value with its secrets masked. */
  shown: unknown;
  /** What the file says, secrets included, with the environment's placeholders left in. Trust is given to this. */
  written: unknown;
  /** The environment variables that it reads. */
  variables: string[];
  file: string;
  line: number;
}

/** Its `${NAME}` is the shell's to expand. That also keeps the environment out of a loop's seal. */
const SHELL_KEY = 'guard.verify';

/** Fields that are passed on as they are, so YAML's own types count. */
const FREE_FORM = /\.(defaultOptions|initialization|capabilities|models\[\d+\])(\.|\[|$)/;
export const isFreeForm = ({ id }: Node): boolean => FREE_FORM.test(id.replace(/^[^.]*\.models\[/, ''));

/** What a person typed for a key, in the type that it takes. */
export function typedValue(path: Path, given: unknown): unknown {
  const schema = schemaAt(path);
  const isList = schema && unwrap(schema) instanceof z.ZodArray;
  const hasCommas = isList && typeof given === 'string' && !isResourceKind(path[0]) && keyOf(path) !== SHELL_KEY;
  return coerce(schema, hasCommas ? splitPatterns(given) : given);
}

/** Throws, with the cause alone as its message. No message quotes the value. */
export function validate(path: Path, given: unknown): unknown {
  const [kind, name] = path;
  if (isResourceKind(kind) && name === '') fail('bad-setting', 'it needs "name" or "model"');
  if (isResourceKind(kind) && isResourceKind(name)) {
    fail('bad-setting', `"${name}" is inside "${kind}"`, { fix: `Indent "${name}" as far as "${kind}".` });
  }
  const schema = isResourceKind(kind) ? RESOURCES[kind] : KEYS.get(keyOf(path));
  if (!schema || (isResourceKind(kind) && (name === undefined || !isObject(given)))) {
    const fix = 'Put each key on a line of its own, with an ASCII colon and a space after it.';
    return fail('bad-setting', 'it must hold keys, not a value', { fix });
  }
  const { data, error: invalid } = schema.safeParse(typedValue(path, given));
  const [issue] = invalid?.issues ?? [];
  if (!issue) return data;
  const field = isResourceKind(kind) && issue.path.length > 0 ? `${issue.path.join('.')}: ` : '';
  const fix = `Correct it. ${schema.description}`;
  return fail('bad-setting', field + issue.message.replace('Invalid input: ', ''), { fix });
}

function assemble(locations: KeyLocation[], depth: number, scalar: (node: Node) => unknown): unknown {
  const put = (into: unknown, [name, ...rest]: Path, value: unknown): unknown => {
    if (name === undefined) return value;
    const parts = isObject(into) ? into : {};
    return { ...parts, [name]: put(parts[name], rest, value) };
  };
  const leaves = locations.filter(({ isLeaf, node }) => isLeaf && !isNull(node));
  return leaves.reduce<unknown>((all, { path, node }) => put(all, path.slice(depth), plain(node, scalar)), {});
}

/** Makes one entry of the key locations that belong to it. `fill` is absent for JSON, which has no placeholders. */
export function readEntry(
  file: string,
  locations: [KeyLocation, ...KeyLocation[]],
  fill: Filler | undefined,
  problems: Problem[],
) {
  const [{ path: first, node }] = locations;
  const path = isResourceKind(first[0]) ? first.slice(0, 2) : first;
  const key = keyOf(path);
  const place = { file, line: node.line };
  const aside = path.length === 1 ? isResourceKind(key) : path.length > 1 && !isSettingKey(key);
  const used: Used = { variables: new Set(), values: new Map() };
  const read = (from?: Used) =>
    assemble(locations, path.length, (scalar) => {
      const text = scalar.text;
      if (text === undefined || !fill || key === SHELL_KEY) return text ?? scalar.value;
      if (hasPlaceholder(text)) return fill(scalar, from);
      return isFreeForm(scalar) ? scalar.value : text;
    });

  const unfilled = locations
    .flatMap((location) => scalarsOf(location.node))
    .find(({ value }) => hasPlaceholder(String(value)));
  if (unfilled && !fill && key !== SHELL_KEY) {
    const message = `"${key}" holds a placeholder, which settings.json takes as plain text.`;
    const details = { file, line: unfilled.line, fix: 'Move the entry to config.yml, where placeholders are filled.' };
    problems.push({ key, aside, diagnostic: warning('unfilled-placeholder', message, details) });
  }
  try {
    const value = validate(path, read(used));
    const secrets = [...used.values].flatMap(([name, text]) => (text && isSecretName(name) ? [text] : []));
    const shown = mask(value, isResourceKind(path[0]) ? '' : key, secrets);
    const written = typedValue(path, read());
    return { key, path, value, shown, written, variables: [...used.variables], ...place } satisfies Entry;
  } catch (thrown) {
    for (const { message: cause, fix } of diagnose(thrown)) {
      const message = `"${key.replace(/\.$/, '') || node.name}" is not valid (${cause}), so it does not apply.`;
      const details = { ...place, fix: fix ?? 'Correct it.' };
      problems.push({ key, aside, diagnostic: error('bad-setting', message, details) });
    }
    return undefined;
  }
}
