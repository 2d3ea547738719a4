import type { Resources } from './resources.ts';

export type Entry = Resources['models'][string];

export const WIRES = new Map<string, 'openai' | 'anthropic'>([
  ['openai', 'openai'],
  ['ollama', 'openai'],
  ['anthropic', 'anthropic'],
]);

/** SolonCode's other dialects, and what to use in their place. */
const UNSPOKEN = new Map([
  ['openai-responses', 'https://api.openai.com/v1'],
  ['gemini', 'https://generativelanguage.googleapis.com/v1beta/openai'],
  ['dashscope', 'https://dashscope.aliyuncs.com/compatible-mode/v1'],
]);

type Providers = Resources['providers'];

/** In older files, `provider` names a dialect and no entry. */
const isDialect = (name: string) => WIRES.has(name.toLowerCase()) || UNSPOKEN.has(name.toLowerCase());

export function standardOf({ standard, provider = '' }: Entry, providers: Providers): string {
  return (standard || providers[provider]?.standard || (isDialect(provider) ? provider : 'openai'))
    .trim()
    .toLowerCase();
}

export const isWebAddress = (url = ''): boolean => /^\s*https?:\/\//i.test(url) && URL.canParse(url);

/** Why the model can never answer, if so. */
export function modelFlaw(entry: Entry, providers: Providers) {
  const standard = standardOf(entry, providers);
  if (!WIRES.has(standard)) {
    const address = UNSPOKEN.get(standard) ?? 'its OpenAI-compatible address';
    return {
      code: 'unknown-standard',
      cause: `has the standard "${standard}", which SoloBot does not speak`,
      fix: `Use ${[...WIRES.keys()].join(', ')}. For this service, set "standard" to openai and "apiUrl" to ${address}.`,
    };
  }
  const { provider = '', apiUrl } = entry;
  if (isWebAddress(apiUrl || providers[provider]?.apiUrl)) return undefined;
  const isUnknown = provider && !apiUrl && !isDialect(provider) && !Object.hasOwn(providers, provider);
  const unknown = isUnknown ? `, and there is no provider "${provider}" that is enabled and trusted` : '';
  return {
    code: 'bad-model',
    cause: `has no web address in "apiUrl"${unknown}`,
    fix: 'Give it one that starts with https://, or name a provider that has one.',
  };
}

/** The entries of `models`, then the models that `providers` list, as `provider/id`. */
function entriesOf({ models, providers }: Resources): Record<string, Entry> {
  const listed = Object.entries(providers).flatMap(([provider, { models: offered = [], timeout = 120_000 }]) =>
    offered
      .filter(({ id }) => !Object.values(models).some((entry) => entry.provider === provider && entry.model === id))
      .map(({ id, maxInputTokens }): [string, Entry] => [
        `${provider}/${id}`,
        { model: id, provider, timeout, enabled: true, contextLength: Number(maxInputTokens) || undefined },
      ]),
  );
  return { ...models, ...Object.fromEntries(listed) };
}

export const modelNames = (resources: Resources): string[] => Object.keys(entriesOf(resources));

/** By its key, else by its `name` or `model`. With no name, the first that can work, else the first. */
export function findEntry(resources: Resources, name: string | undefined): [string, Entry] | undefined {
  const entries = Object.entries(entriesOf(resources));
  if (!name) return entries.find(([, entry]) => !modelFlaw(entry, resources.providers)) ?? entries[0];
  return entries.find(([key]) => key === name) ?? entries.find(([, entry]) => [entry.name, entry.model].includes(name));
}
