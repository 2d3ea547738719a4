// The form of each kind of entry, and the way between a field's text and its value.

import type { ResourceKind } from '../../../config/resources.ts';
import { fail } from '../../../diagnostics/diagnostic.ts';
import { t } from '../texts/texts.ts';

export interface FieldSpec {
  name: keyof typeof t.settings.fields;
  /** `list` has an item on each line, and `map` a `name: value`. An array is the values to choose from. */
  form?: 'secret' | 'address' | 'list' | 'map' | string[];
  example?: string;
}

const standard: FieldSpec = { name: 'standard', form: ['openai', 'anthropic', 'ollama'] };
const apiUrl: FieldSpec = { name: 'apiUrl', form: 'address', example: 'https://api.deepseek.com/v1' };
const apiKey: FieldSpec = { name: 'apiKey', form: 'secret' };
const headers: FieldSpec = { name: 'headers', form: 'map', example: 'Authorization: Bearer …' };
const env: FieldSpec = { name: 'env', form: 'map', example: 'NAME: value' };
const timeout: FieldSpec = { name: 'timeout', example: '120s' };

export const FIELDS: Record<ResourceKind, FieldSpec[]> = {
  models: [
    apiUrl,
    apiKey,
    { name: 'model', example: 'deepseek-v4-pro' },
    standard,
    { name: 'provider' },
    timeout,
    { name: 'contextLength', example: '128000' },
    headers,
  ],
  providers: [apiUrl, apiKey, standard, timeout, headers],
  mcpServers: [
    { name: 'command', example: 'npx' },
    { name: 'url', form: 'address', example: 'https://example.com/mcp' },
    { name: 'args', form: 'list' },
    env,
    { name: 'type', form: ['stdio', 'streamable', 'sse'] },
    timeout,
    headers,
  ],
  apiServers: [
    { name: 'docUrl', example: 'https://example.com/openapi.json' },
    { name: 'apiBaseUrl', form: 'address' },
    timeout,
    headers,
  ],
  lspServers: [
    { name: 'command', form: 'list', example: 'pyright-langserver\n--stdio' },
    { name: 'extensions', form: 'list', example: '.py' },
    env,
  ],
  mountPools: [
    { name: 'path', example: '~/shared/skills' },
    { name: 'type', form: ['SKILLS', 'AGENTS', 'FILES'] },
    { name: 'writeable', form: ['false', 'true'] },
    { name: 'description' },
  ],
};

export const KINDS = Object.keys(FIELDS) as ResourceKind[];

export function textOf({ form }: FieldSpec, value: unknown): string {
  if (form === 'list') return [value ?? []].flat().join('\n');
  // SolonCode saves a mount's type as its number.
  if (Array.isArray(form) && /^\d$/.test(`${value}`)) return form[Number(value)] ?? `${value}`;
  if (form !== 'map') return String(value ?? '');
  return Object.entries(value ?? {})
    .map(([name, part]) => `${name}: ${part}`)
    .join('\n');
}

/** One item on each line. An old item that is still there stays as it was, though it has several lines or spaces around it. */
export function itemsOf(text: string, old: unknown[]): string[] {
  const known = old.filter((item): item is string => typeof item === 'string').sort((a, b) => b.length - a.length);
  const items: string[] = [];
  for (let rest = text && `${text}\n`; rest; ) {
    const kept = known.find((item) => rest.startsWith(`${item}\n`));
    const line = kept ?? rest.slice(0, rest.indexOf('\n'));
    if (kept !== undefined || line.trim()) items.push(kept ?? line.trim());
    rest = rest.slice(line.length + 1);
  }
  return items;
}

function typedValue({ name, form }: FieldSpec, text: string, old: unknown): unknown {
  const pairs = new Map(Object.entries(form === 'map' ? (old ?? {}) : {}).map((pair) => [pair.join(': '), pair]));
  const lines = itemsOf(text, form === 'map' ? [...pairs.keys()] : [old].flat());
  if (lines.length === 0) return undefined;
  if (form === 'list') return lines;
  if (name === 'writeable') return lines[0] === 'true';
  if (name === 'contextLength') return Number(lines[0]) || lines[0];
  if (form !== 'map') return lines[0];
  const pair = (line: string) =>
    pairs.get(line) ??
    /^(.+?)\s*[:=：＝]\s*(.*)$/.exec(line)?.slice(1) ??
    fail('usage', t.settings.notAPair(t.settings.fields[name]));
  return Object.fromEntries(lines.map(pair));
}

/** What the user left alone stays exactly as it was, and so do the fields that the form lacks. */
export function fieldsFrom(kind: ResourceKind, old: Record<string, unknown>, typed: Record<string, string>) {
  // A field of one line drops the line breaks of the text that it is given.
  const shown = (spec: FieldSpec) =>
    textOf(spec, old[spec.name]).replaceAll('\n', spec.form === 'list' || spec.form === 'map' ? '\n' : '');
  const changed = FIELDS[kind].filter((spec) => (typed[spec.name] ?? '') !== shown(spec));
  return {
    ...old,
    ...Object.fromEntries(changed.map((spec) => [spec.name, typedValue(spec, typed[spec.name] ?? '', old[spec.name])])),
  };
}
