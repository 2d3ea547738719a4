import { join } from 'node:path';
import { untrustedLink } from '../config/links.ts';
import type { Settings } from '../config/schema.ts';
import type { TrustRequest } from '../config/trust.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { attempt } from '../diagnostics/failure.ts';
import { policyFolders } from '../workspace/locations.ts';
import { displayPath, resolveLinks, within } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Level, PLACES, type Place, placesOf } from './dialects.ts';
import { findFiles } from './find.ts';
import { type Source, TIERS, type Tier } from './source.ts';

export interface Memory {
  /** Highest priority first. Equal bodies are all here; a delivery sends one of them. */
  sources: Source[];
  diagnostics: Diagnostic[];
  /** The part of `diagnostics` that is about the policy's files. */
  policyDiagnostics: Diagnostic[];
  /** The project's links to outside, which wait for the user's trust. */
  untrusted: TrustRequest[];
}

/** Within a tier. Only `agent` has files at two levels, and there the project's hides the user's. */
const LEVELS: Level[] = ['policy', 'project', 'user'];

/** In these tiers the first file found hides the others. */
const FIRST_ONLY: Tier[] = ['agent', 'code'];

/** Reads every memory file and rule. Never throws. A repeat call costs about one `stat` per file. */
export function loadMemory(workspace: Workspace, settings: Settings): Memory {
  const memory: Memory = { sources: [], diagnostics: [], policyDiagnostics: [], untrusted: [] };
  const places = placesOf(settings['memory.dialects']);
  // When the project is the home, the user's files are found twice.
  const seen = new Set<string>();
  for (const tier of TIERS) {
    const diagnostics = tier === 'policy' ? memory.policyDiagnostics : memory.diagnostics;
    for (const { place, path } of locate(workspace, places, tier)) {
      if (seen.has(path)) continue;
      seen.add(path);
      const isForeign = place.level === 'project' && workspace.root !== workspace.system.home;
      const mayFollow = isForeign ? linkGate(workspace, memory.untrusted) : () => true;
      const files = findFiles(path, place.suffix, { diagnostics, mayFollow });
      for (const file of files) {
        const content = attempt(diagnostics, () => place.read(file));
        diagnostics.push(...(content?.diagnostics ?? []));
        if (!content?.body) continue;
        const { id, body, scope } = content;
        memory.sources.push({ id, path: displayPath(workspace, file), file, tier, body, scope });
      }
      if (FIRST_ONLY.includes(tier) && files.length > 0) break;
    }
  }
  memory.diagnostics.unshift(...memory.policyDiagnostics);
  return memory;
}

function locate({ root, system }: Workspace, places: Place[], tier: Source['tier']) {
  const bases = { policy: policyFolders(system), project: [root], user: [system.home] };
  return LEVELS.flatMap((level) => {
    const here = places.filter((place) => place.tier === tier && place.level === level);
    return bases[level].flatMap((base) => here.map((place) => ({ place, path: join(base, place.path) })));
  });
}

/** Lets through links that stay in the project or that the user trusts. A trusted folder covers what is in it. */
function linkGate(workspace: Workspace, untrusted: TrustRequest[]): (path: string) => boolean {
  const allowed: string[] = [];
  return (path) => {
    const target = resolveLinks(path);
    if (allowed.some((folder) => within(folder, target) !== undefined)) return true;
    const request = untrustedLink(workspace, path);
    if (request) untrusted.push(request);
    else allowed.push(target);
    return !request;
  };
}

const PROJECT_PLACES = Object.values(PLACES)
  .flat()
  .filter(({ level }) => level === 'project');

/** Whether a file, present or not, would be memory or a rule in some dialect. */
export function isMemoryFile(projectRelativePath: string): boolean {
  return PROJECT_PLACES.some(({ path, suffix }) =>
    suffix === undefined
      ? projectRelativePath === path
      : projectRelativePath.startsWith(`${path}/`) && projectRelativePath.toLowerCase().endsWith(suffix),
  );
}
