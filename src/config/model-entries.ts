import type { Resources } from './resources.ts';

export type Entry = Resources['models'][string];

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

/** By its key, else by its `name` or `model`. With no name, the first. */
export function findEntry(resources: Resources, name: string | undefined): [string, Entry] | undefined {
  const entries = Object.entries(entriesOf(resources));
  if (!name) return entries[0];
  return entries.find(([key]) => key === name) ?? entries.find(([, entry]) => [entry.name, entry.model].includes(name));
}
