import { loadConfig } from '../../config/config.ts';
import { alwaysOn, section } from '../../memory/delivery.ts';
import { loadMemory } from '../../memory/memory.ts';
import { listNotes } from '../../memory/notes/notes.ts';
import { find } from '../../memory/notes/search.ts';
import { TIERS, type Tier } from '../../memory/source.ts';
import { displayPath, PROJECT_FILES } from '../../workspace/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export interface MemoryFile {
  path: string;
  tier: Tier;
  loads: 'always' | 'by-path' | 'over-budget' | 'never';
  /** Its patterns, or why it never loads. */
  detail: string;
  /** What it takes of the always-on budget. */
  share: number;
}

/** The tiers in order, each with its files and its share of the budget. Notes have no part in that budget. */
export function memoryOverview(workspace: Workspace) {
  const { settings } = loadConfig(workspace);
  const memory = loadMemory(workspace, settings);
  const nested = memory.nested();
  const { sources, leftOut } = alwaysOn(memory, settings);
  const [sent, over] = [new Set(sources.map(({ file }) => file)), new Set(leftOut.map(({ id }) => id))];
  const files = [
    ...[...memory.sources, ...nested.sources].map((source): MemoryFile => {
      const { id, path, file, tier, scope } = source;
      const loads = scope ? 'by-path' : over.has(id) ? 'over-budget' : 'always';
      return {
        path,
        tier,
        loads,
        detail: scope?.patterns.join(', ') ?? '',
        share: !scope && sent.has(file) ? section(source).length : 0,
      };
    }),
    ...[...memory.idle, ...nested.idle].map(({ file, tier, why }): MemoryFile => {
      return { path: displayPath(workspace, file), tier, loads: 'never', detail: why, share: 0 };
    }),
  ];
  return {
    budget: settings['memory.budget'],
    tiers: TIERS.filter((tier) => tier !== 'note').map((tier) => {
      const own = files.filter((file) => file.tier === tier);
      return { tier, files: own, share: own.reduce((sum, { share }) => sum + share, 0) };
    }),
    plan: [PROJECT_FILES.goal, PROJECT_FILES.invariants, PROJECT_FILES.decisions] as string[],
  };
}

/** Every note that matches, best first. `recall` gives only its best ten, and decisions are among those. */
export function findNotes(workspace: Workspace, query: string) {
  const { notes } = listNotes(workspace);
  const found = query ? find(notes, query) : notes;
  return { notes: found.map(({ key, text, path, scope, author }) => ({ key, text, path, scope, author })) };
}
