import { DIALECTS, type Dialect, type Settings } from '../config/schema.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { resolveLinks, within } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { dialectsFor, PLACES, type Place, placesOf } from './dialects.ts';
import { findFiles } from './find.ts';
import { hostMemory, notHeld } from './host-memory.ts';
import { type Loaded, load } from './load.ts';
import { type MemoryPath, memoryPathsOf, nestedMemoryPaths, projectTree } from './locations.ts';
import type { Tier } from './source.ts';

export interface Memory extends Loaded {
  /** The part of `diagnostics` that is about the policy's files. */
  policyDiagnostics: Diagnostic[];
  /** The memory files and rule folders in the folders of these paths. Without paths, it walks the project. */
  nested(projectRelativePaths?: string[]): Loaded;
}

/**
 * Reads every memory file and rule, less what `host` loads by itself. Never throws.
 * A repeat call costs about one `stat` per file; nested files are looked for only when a path asks for them.
 */
export function loadMemory(workspace: Workspace, settings: Settings, host?: string): Memory {
  const places = placesOf(dialectsFor(host, settings['memory.dialects']));
  const native = hostMemory(workspace, host);
  const read = (locate: (among: Place[]) => MemoryPath[]): Loaded => {
    const ours = locate(places).filter(
      (memoryPath) => memoryPath.place.level !== 'policy' && !native.loads(memoryPath),
    );
    const found = load(workspace, ours);
    if (found.sources.length === 0) return found;
    const held = load(workspace, locate(native.places()).filter(native.loads));
    return { ...found, sources: notHeld(found.sources, held.sources) };
  };
  const nested = (paths?: string[]) => {
    const touched = () => paths ?? nestedFiles(projectTree(workspace.root).files);
    return read((among) => nestedMemoryPaths(workspace, among, touched));
  };
  const policy = load(workspace, memoryPathsOf(workspace, placesOf([])));
  const rest = read((among) => memoryPathsOf(workspace, among));
  return {
    sources: [...policy.sources, ...rest.sources],
    idle: [...policy.idle, ...rest.idle],
    diagnostics: [...policy.diagnostics, ...rest.diagnostics],
    policyDiagnostics: policy.diagnostics,
    untrusted: rest.untrusted,
    nested,
  };
}

const NESTING = new Set(
  Object.values(PLACES)
    .flat()
    .flatMap(({ nests, path }) => (nests ? path.split('/', 1) : [])),
);

/** Those of the project's files that have the name of a nested memory file, or lie in a tool's folder. */
export const nestedFiles = (files: string[]): string[] =>
  files.filter((path) => path.split('/').some((name) => NESTING.has(name)));

export interface Dormant {
  dialect: Dialect;
  files: { file: string; tier: Tier }[];
}

/** The files at a memory path, or with another `suffix`. Opens none, and follows no link out of the project. */
export function filesAt({ root }: Workspace, { place, path }: MemoryPath, suffix = place.suffix): string[] {
  const mayFollow = (link: string) => place.level !== 'project' || within(root, resolveLinks(link)) !== undefined;
  // `loadMemory` reports broken links and unreadable folders, for the dialects that are in use.
  return findFiles(path, suffix, { diagnostics: [], mayFollow });
}

/** The dialects that have files here but are not in `memory.dialects`. */
export function dormantDialects(workspace: Workspace, settings: Settings, projectFiles: string[]): Dormant[] {
  return DIALECTS.filter((dialect) => !settings['memory.dialects'].includes(dialect)).flatMap((dialect) => {
    const places = PLACES[dialect].filter(({ level }) => level !== 'policy');
    const memoryPaths = [
      ...memoryPathsOf(workspace, places),
      ...nestedMemoryPaths(workspace, places, () => nestedFiles(projectFiles)),
    ];
    const files = memoryPaths.flatMap((memoryPath) =>
      filesAt(workspace, memoryPath).map((file) => ({ file, tier: memoryPath.place.tier })),
    );
    return files.length > 0 ? [{ dialect, files }] : [];
  });
}
