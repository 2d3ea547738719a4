import {
  type Entry,
  findEntry,
  isWebAddress,
  modelFlaw,
  modelNames,
  standardOf,
  WIRES,
} from '../../config/model-entries.ts';
import type { Resources } from '../../config/resources.ts';
import { attempt, type Diagnostic, fail, warning } from '../../diagnostics/diagnostic.ts';
import { listUpTo } from '../../diagnostics/text.ts';
import type { Route } from '../network.ts';
import type { Scene } from '../scene.ts';

/** The codes with which `findModel` refuses an entry. */
export const UNUSABLE_MODEL = ['no-model', 'unknown-standard', 'bad-model'];

type Provider = Resources['providers'][string];

/** A model, with all that its entry and its provider say. */
export interface Model extends Route {
  /** What the user calls it. */
  name: string;
  /** What the server calls it. */
  id: string;
  wire: 'openai' | 'anthropic';
  baseUrl: string;
  apiKey?: string;
  headers: Record<string, string>;
  contextLength: number;
  /** Extra fields of each request. */
  options: Record<string, unknown>;
}

const DEFAULT_CONTEXT = 128_000;

/** The model of that name, else the default one, else the first. Throws if it cannot be used. */
export function findModel({ settings, resources }: Pick<Scene, 'settings' | 'resources'>, wanted?: string): Model {
  const name = wanted || settings.defaultModel;
  const found = findEntry(resources, name);
  if (found) return modelOf(...found, resources.providers);
  if (modelNames(resources).length === 0) {
    const fix = 'Run `solobot cli` in a terminal to add one. If the project names one, run `solobot trust`.';
    return fail('no-model', 'No model is configured.', { fix });
  }
  const fix = `Name one of ${listUpTo(modelNames(resources), 12)}.`;
  return fail('no-model', `There is no model "${name}" that is enabled and trusted.`, { fix });
}

/** The name of the `wanted` model. If that cannot be used, it is reported, and `user` falls back on the conversation's. */
export function modelOrOwn(scene: Scene, wanted: string | undefined, user: string, file?: string): string | undefined {
  const problems: Diagnostic[] = [];
  const usable = wanted ? attempt(problems, () => findModel(scene, wanted).name) : undefined;
  for (const { code, message, fix } of problems) {
    scene.report(warning(code, `${message} ${user} uses the conversation's model.`, { file, fix }));
  }
  return usable;
}

/** Throws if the entry cannot be used. */
export function modelOf(name: string, entry: Entry, providers: Resources['providers']): Model {
  const flaw = modelFlaw(entry, providers);
  if (flaw) fail(flaw.code, `The model "${name}" ${flaw.cause}.`, { fix: flaw.fix });
  const provider: Partial<Provider> = providers[entry.provider ?? ''] ?? {};
  const wire = WIRES.get(standardOf(entry, providers)) ?? 'openai';
  const baseUrl = baseOf(entry.apiUrl || provider.apiUrl);
  // A provider's secrets go to the provider alone, whatever address a model's entry names.
  const secrets =
    isWebAddress(provider.apiUrl) && new URL(baseOf(provider.apiUrl)).origin === new URL(baseUrl).origin
      ? provider
      : {};
  const apiKey = (entry.apiKey || secrets.apiKey)?.trim();
  const headers = { ...secrets.headers, ...entry.headers };
  for (const [field, value = ''] of Object.entries({ apiKey, ...headers })) {
    if (!/[^\t -~]/.test(value.trim())) continue;
    fail('bad-model', `The model "${name}" has a character in "${field}" that cannot be sent.`, {
      fix: 'Paste it again. It can hold only ASCII letters, digits and signs, on one line.',
    });
  }
  return {
    name,
    id: entry.model || entry.name || name,
    wire,
    baseUrl,
    apiKey,
    headers,
    timeoutMs: entry.timeout,
    proxy: entry.proxy,
    contextLength: entry.contextLength || DEFAULT_CONTEXT,
    options: entry.defaultOptions ?? {},
  };
}

/** People give the host, the base or the whole endpoint. */
function baseOf(apiUrl = ''): string {
  const url = new URL(apiUrl);
  const path = url.pathname.replace(/\/+$/, '');
  const base = path.replace(/\/(chat\/completions|messages)$/, '');
  url.pathname = base === path ? path.replace(/^(\/api\/chat)?$|(?<=\/anthropic)$/, '/v1') : base;
  return url.href;
}
