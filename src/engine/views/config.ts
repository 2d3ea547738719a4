import { DENY_LISTS } from '../../config/agent-schema.ts';
import { isObject } from '../../config/coerce.ts';
import { type Config, defaultOf } from '../../config/config.ts';
import { hasEffect } from '../../config/ignored.ts';
import { KEYS, keyOf, type Path } from '../../config/keys.ts';
import type { Origin } from '../../config/merge.ts';
import { lines } from '../../diagnostics/text.ts';
import { displayPath } from '../../workspace/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';

interface Sourced {
  value: unknown;
  /** A file, or `default`; null when nothing gives a value. */
  source: string | null;
  line: number | null;
}

/** The `--json` document of `config get`. Its keys are public, and its secrets masked. */
export interface KeyView extends Sourced {
  key: string;
  /** The other files' values, highest first. Those of a deny list have the state `applies`. */
  shadowed: (Sourced & Pick<Origin, 'state'>)[];
  /** False for a key that has no effect in SoloBot. */
  used: boolean;
}

/** `fields` picks a part of a resource. */
function view(workspace: Workspace, config: Config, key: string, fields: Path = []): KeyView {
  const pick = (value: unknown) => fields.reduce((part, name) => (isObject(part) ? part[name] : undefined), value);
  const origins = (config.origins.get(key) ?? []).map(({ value, file, line, state }) => {
    return { value: pick(value) ?? null, source: displayPath(workspace, file), line, state };
  });
  const applying = origins.filter(({ state }) => state === 'applies');
  const [winner] = applying;
  const fallback = { value: defaultOf(key) ?? null, source: KEYS.has(key) ? 'default' : null, line: null };
  const used = hasEffect(KEYS.has(key) ? [key] : [key.slice(0, key.indexOf('.')), '*', ...fields]);
  const { value, source, line } = winner ?? fallback;
  return {
    key: [key, ...fields].join('.'),
    value: DENY_LISTS.includes(key) ? [...new Set(applying.toReversed().flatMap((each) => each.value))] : value,
    ...{ source, line, shadowed: origins.filter((origin) => origin !== winner), used },
  };
}

export const viewKey = (workspace: Workspace, config: Config, path: Path): KeyView =>
  view(workspace, config, keyOf(path), path.slice(2));

/** Every key in use and every key that a file sets, or with `section` all of that section. */
export function viewKeys(workspace: Workspace, config: Config, section?: string): KeyView[] {
  return [...new Set([...KEYS.keys(), ...config.origins.keys()])]
    .filter((key) => (section ? key.startsWith(`${section}.`) : hasEffect([key]) || config.origins.has(key)))
    .map((key) => view(workspace, config, key));
}

export const placeOf = ({ source, line }: Sourced): string => (line ? `${source}:${line}` : (source ?? 'not set'));

const STATES: Record<Origin['state'], (other: string) => string> = {
  applies: (other) => `includes ${other}`,
  shadowed: (other) => `shadows ${other}`,
  hidden: (other) => `ignores ${other}, as another config.yml is found first`,
  untrusted: (other) => `ignores ${other}, until you trust it`,
};

export const describeKey = (shown: KeyView): string =>
  lines(
    `${shown.key} = ${JSON.stringify(shown.value)}  (${placeOf(shown)}${shown.used ? '' : '; no effect'})`,
    ...shown.shadowed.map((other) => `  ${STATES[other.state](`${JSON.stringify(other.value)} in ${placeOf(other)}`)}`),
  );
