import type { Workspace } from '../workspace/workspace.ts';
import { DENY_LISTS } from './agent-schema.ts';
import { isObject } from './coerce.ts';
import type { Entry } from './entries.ts';
import type { Layer } from './layers.ts';
import { asWritten, entryRequest, hidingRequest, loosens, needsTrust } from './requests.ts';
import type { TrustRequest } from './trust.ts';

/** One file's value for a key. */
export interface Origin {
  /** With its secrets masked. */
  value: unknown;
  file: string;
  line: number;
  scope: Layer['scope'];
  /** `hidden`: its `config.yml` is not the first one found. Several values of a deny list apply at once. */
  state: 'applies' | 'shadowed' | 'hidden' | 'untrusted';
}

export interface Candidate {
  entry: Entry;
  layer: Layer;
}

export interface Merged {
  /** The entries in force, highest first: one at most, except in a deny list. */
  winners: Entry[];
  origins: Origin[];
  requests: TrustRequest[];
}

/** SolonCode saves its disabled presets into every project; they are nobody's choice. */
const isPreset = ({ entry: { path, value }, layer }: Candidate): boolean =>
  path[0] === 'lspServers' &&
  layer.scope === 'workspace' &&
  /\.soloncode[\\/]settings\.json$/.test(layer.file) &&
  isObject(value) &&
  !value.enabled;

/** Each key's values, highest first. Keys keep the order in which the lowest file has them. */
export function candidatesByKey(layers: Layer[]): Map<string, Candidate[]> {
  const byKey = new Map<string, Candidate[]>();
  const all = layers.toReversed().flatMap((layer) => layer.entries.map((entry) => ({ entry, layer })));
  for (const candidate of [...all.filter(isPreset), ...all.filter((each) => !isPreset(each))]) {
    byKey.set(candidate.entry.key, [candidate, ...(byKey.get(candidate.entry.key) ?? [])]);
  }
  return byKey;
}

interface Situation {
  workspace: Workspace;
  fallback: unknown;
  /** A flag gives this key, so only policy can win. */
  flagged: boolean;
  trusted(request: TrustRequest): boolean;
}

/** Decides which of a key's values holds. Trust is asked only for a value that would then hold. */
export function mergeKey(candidates: Candidate[], { workspace, fallback, flagged, trusted }: Situation): Merged {
  const merged: Merged = { winners: [], origins: [], requests: [] };
  const usersYaml = candidates.find(({ layer }) => layer.scope === 'user' && layer.hiddenBy);

  /** What keeps a hidden value of the user's in force. A loop's limits just go back to their defaults. */
  function hiding(candidate: Candidate): TrustRequest | undefined {
    const { entry, layer } = candidate;
    if (candidate !== usersYaml || layer.hiddenBy?.scope !== 'workspace' || entry.path[0] === 'loop') return undefined;
    const request = loosens(entry.key, fallback, entry.value) && hidingRequest(workspace, entry, layer.hiddenBy.file);
    return request && !trusted(request) ? request : undefined;
  }

  function decide(candidate: Candidate, lower: Candidate[]): Origin['state'] {
    const { entry, layer } = candidate;
    const addsUp = DENY_LISTS.includes(entry.key);
    const beaten = !addsUp && (merged.winners.length > 0 || (flagged && layer.scope !== 'policy'));
    const ask = (request: TrustRequest) => (addsUp || merged.requests.length === 0) && merged.requests.push(request);
    if (layer.hiddenBy && !addsUp) {
      const request = !beaten && hiding(candidate);
      if (request) ask(request);
      return request ? 'applies' : 'hidden';
    }
    if (beaten) return 'shadowed';
    if (layer.scope !== 'workspace') return 'applies';
    const below = lower.find((each) => each.layer.scope === 'user' && (!each.layer.hiddenBy || hiding(each)));
    if (!needsTrust(workspace, entry, below ? below.entry.value : fallback)) return 'applies';
    const request = entryRequest(workspace, entry);
    if (trusted(request)) return 'applies';
    ask(request);
    return 'untrusted';
  }

  for (const [index, candidate] of candidates.entries()) {
    const { entry, layer } = candidate;
    const state = decide(candidate, candidates.slice(index + 1));
    if (state === 'applies') merged.winners.push(entry);
    // Until it is trusted, an entry shows nothing of the environment.
    const value =
      entry.variables.length > 0 && layer.scope === 'workspace' && state !== 'applies' ? asWritten(entry) : entry.shown;
    merged.origins.push({ value, file: entry.file, line: entry.line, scope: layer.scope, state });
  }
  return merged;
}
