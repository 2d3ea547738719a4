import type { Dialect } from '../config/schema.ts';
import { type Reader, readMemoryFile, ruleReader } from './content.ts';
import type { Tier } from './source.ts';

export type Level = 'policy' | 'user' | 'project';

/** A file, or a folder of files, in which some tool keeps memory. */
export interface Place {
  tier: Tier;
  level: Level;
  /** Relative to a policy folder, the home or the project. */
  path: string;
  /** Present for a folder: how the names of its files end, at any depth. */
  suffix?: string;
  read: Reader;
}

const readRule = ruleReader('paths');
const file = (tier: Tier, level: Level, path: string): Place => ({ tier, level, path, read: readMemoryFile });
const rules = (tier: Tier, level: Level, path: string): Place => ({ tier, level, path, suffix: '.md', read: readRule });

const fiveTiers = (name: string, folder: string): Place[] => [
  file('policy', 'policy', name),
  file('user-memory', 'user', `${folder}/${name}`),
  rules('user-rule', 'user', `${folder}/rules`),
  file('project-memory', 'project', name),
  file('project-memory', 'project', `${folder}/${name}`),
  rules('project-rule', 'project', `${folder}/rules`),
];

const workspaceFiles = (folder: string): Place[] => [
  file('agent', 'project', `${folder}/AGENTS.md`),
  file('agent', 'user', `${folder}/AGENTS.md`),
  file('code', 'project', `${folder}/CODE.md`),
];

/** Within a tier and level, an earlier row comes first. */
export const PLACES: Record<Dialect, Place[]> = {
  solobot: [...fiveTiers('SOLOBOT.md', '.solobot'), ...workspaceFiles('.solobot')],
  hawa: fiveTiers('HAWA.md', '.hcode'),
  soloncode: workspaceFiles('.soloncode'),
};

/** The places to read. No setting switches the policy off. */
export function placesOf(dialects: readonly string[]): Place[] {
  return Object.entries(PLACES).flatMap(([dialect, places]) =>
    places.filter(({ level }) => level === 'policy' || dialects.includes(dialect)),
  );
}
