// Entries whose fields are each valid, and which still can never work. They are marked and not refused,
// since an entry may be built up one field at a time.
import { type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import type { Config } from './config.ts';
import { isWebAddress, modelFlaw } from './model-entries.ts';
import type { ResourceKind, Resources } from './resources.ts';

type Flaw = { cause: string; fix: string };

const notAnAddress = (field: string): Flaw => ({
  cause: `has no web address in "${field}"`,
  fix: 'Give it one that starts with https://.',
});

const FLAWS: { [Kind in ResourceKind]?: (entry: Resources[Kind][string], all: Resources) => Flaw | undefined } = {
  models: (entry, { providers }) => modelFlaw(entry, providers),
  // One with no address may still give its models a standard.
  providers: ({ apiUrl, models }) =>
    (apiUrl || models?.length) && !isWebAddress(apiUrl) ? notAnAddress('apiUrl') : undefined,
  mcpServers({ type, command, url }) {
    if (type !== 'stdio') return isWebAddress(url) ? undefined : notAnAddress('url');
    return command ? undefined : { cause: 'has the type stdio and no "command"', fix: 'Add one, or change "type".' };
  },
  apiServers({ docUrl = '', apiBaseUrl }) {
    const isRemote = docUrl.includes('://');
    if (isRemote && !isWebAddress(docUrl)) return notAnAddress('docUrl');
    // Calls go only to a host that the entry names, and a file names none.
    return (apiBaseUrl || !isRemote) && !isWebAddress(apiBaseUrl) ? notAnAddress('apiBaseUrl') : undefined;
  },
  lspServers: ({ extensions }) =>
    extensions?.length
      ? undefined
      : { cause: 'has no "extensions"', fix: 'List those of its files, as in [".ts", ".tsx"].' },
};

function flawOf<Kind extends ResourceKind>(resources: Resources, kind: Kind, name: string): Flaw | undefined {
  const entries: Record<string, Resources[Kind][string]> = resources[kind] as never;
  const entry = entries[name];
  return entry && FLAWS[kind]?.(entry, resources);
}

/** A warning for each entry in force that can never work, by its key. */
export function unusableEntries({ agent: { resources }, origins }: Config): Map<string, Diagnostic> {
  const found = new Map<string, Diagnostic>();
  for (const kind of Object.keys(resources) as ResourceKind[]) {
    for (const name of Object.keys(resources[kind])) {
      const [key, flaw] = [`${kind}.${name}`, flawOf(resources, kind, name)];
      if (!flaw) continue;
      const { file, line } = origins.get(key)?.find(({ state }) => state === 'applies') ?? {};
      found.set(
        key,
        warning('unusable-entry', `"${key}" cannot work yet: it ${flaw.cause}.`, { file, line, fix: flaw.fix }),
      );
    }
  }
  return found;
}
