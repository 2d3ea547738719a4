import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { BUILTIN, type Dialect } from '../config/schema.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { PLACES, type Place } from './dialects.ts';
import type { Source } from './source.ts';
import type { Spot } from './spots.ts';

/** What each host loads by itself. It skips a dialect in a project, or a folder, that has one of `unless`. */
const HOSTS: Record<string, { dialect: Dialect; unless?: string[] }[]> = {
  claude: [{ dialect: 'claude' }, { dialect: 'agents', unless: ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'] }],
  opencode: [{ dialect: 'agents' }],
};

/** No other tool reads the project's `AGENTS.md` files for the built-in agent. */
export const dialectsFor = (host: string | undefined, dialects: Dialect[]): Dialect[] =>
  host === BUILTIN ? [...new Set<Dialect>([...dialects, 'agents'])] : dialects;

export const hostPlaces = (host = ''): Place[] => (HOSTS[host] ?? []).flatMap(({ dialect }) => PLACES[dialect]);

export function hostLoads({ root }: Workspace, host: string | undefined, { place, folder = '' }: Spot): boolean {
  // It is the built-in agent's system prompt.
  if (host === BUILTIN) return place.tier === 'agent';
  const has = (name: string) => existsSync(join(root, name)) || existsSync(join(root, folder, name));
  return (HOSTS[host ?? ''] ?? []).some(({ dialect, unless }) => PLACES[dialect].includes(place) && !unless?.some(has));
}

/** Drops the sources whose body the host loads at least as often. */
export function notHeld(sources: Source[], held: Source[]): Source[] {
  const covers = (theirs: Source, { id, scope }: Source) =>
    theirs.id === id && (!theirs.scope || theirs.scope.patterns.join() === scope?.patterns.join());
  return sources.filter((source) => !held.some((theirs) => covers(theirs, source)));
}
