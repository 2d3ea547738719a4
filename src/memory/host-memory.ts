// What each host loads by itself, as measured in its client, so that SoloBot does not send it again.
import { existsSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import * as z from 'zod';
import { codexFolders, geminiFolders, hostSettings } from '../config/host-files.ts';
import { BUILTIN } from '../config/schema.ts';
import { tolerate, UNREADABLE } from '../diagnostics/diagnostic.ts';
import { resolveLinks, within } from '../workspace/paths.ts';
import { statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { geminiFile, PLACES, type Place } from './dialects.ts';
import type { MemoryPath } from './locations.ts';
import type { Source } from './source.ts';

interface HostMemory {
  /** Where the host looks. What it finds there may import, link to or repeat a file of another place. */
  places(): Place[];
  loads(memoryPath: MemoryPath): boolean;
}

/** The folders from the project's root, '', down to the one in which the host was started. */
function foldersToStart({ root, system }: Workspace): string[] {
  const names = (within(root, system.cwd) ?? '').split('/').filter(Boolean);
  return ['', ...names.map((_, index) => names.slice(0, index + 1).join('/'))];
}

const CLAUDE_FILES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];

/** A file of its own hides the `AGENTS.md` beside it and, in a folder that it loads at the start, every other too. */
function claude(workspace: Workspace): HostMemory {
  const hasOwn = (folder: string) => CLAUDE_FILES.some((name) => existsSync(join(workspace.root, folder, name)));
  return {
    places: () => [...PLACES.claude, ...PLACES.agents],
    loads: ({ place, path, folder = '' }) =>
      PLACES.agents.includes(place)
        ? existsSync(path) && ![...foldersToStart(workspace), folder].some(hasOwn)
        : PLACES.claude.includes(place),
  };
}

const CODEX_BYTES = 32_768;

const isInRepository = (folder: string): boolean =>
  existsSync(join(folder, '.git')) || (dirname(folder) !== folder && isInRepository(dirname(folder)));

/** One file for each folder down to its own, until they fill its limit. A file that it cuts short is not loaded. */
function codex(workspace: Workspace): HostMemory {
  const { root } = workspace;
  const sizeOf = (folder: string, name: string) => tolerate(UNREADABLE, () => statOf(join(root, folder, name)))?.size;
  const override = (folder: string) => sizeOf(folder, 'AGENTS.override.md');
  function limit(): number {
    const schema = z.object({ project_doc_max_bytes: z.number() });
    const read = (folder: string) => hostSettings(workspace, join(folder, 'config.toml'), schema);
    const folders = codexFolders(workspace);
    return (read(folders.workspace) ?? read(folders.user))?.project_doc_max_bytes ?? CODEX_BYTES;
  }
  return {
    places: () => PLACES.agents,
    loads({ place, path, folder = '' }) {
      if (!PLACES.agents.includes(place) || !existsSync(path) || override(folder) !== undefined) return false;
      const folders = foldersToStart(workspace).slice(isInRepository(root) ? 0 : -1);
      const upToHere = folders.slice(0, folders.indexOf(folder) + 1);
      const bytes = upToHere.reduce((sum, each) => sum + (override(each) ?? sizeOf(each, 'AGENTS.md') ?? 0), 0);
      return upToHere.length > 0 && bytes <= limit();
    },
  };
}

/** `GEMINI.md`, and the names in its `context.fileName`. */
function gemini(workspace: Workspace): HostMemory {
  let places: Place[] | undefined;
  function named(): string[] {
    const schema = z.object({ context: z.object({ fileName: z.union([z.string(), z.array(z.string())]) }) });
    const read = (folder: string) => hostSettings(workspace, join(folder, 'settings.json'), schema);
    const folders = geminiFolders(workspace);
    return [(read(folders.workspace) ?? read(folders.user))?.context.fileName ?? []].flat();
  }
  return {
    places() {
      places ??= ['GEMINI.md', ...named()].filter((name) => posix.basename(name) === name).map(geminiFile);
      return places;
    },
    loads: ({ place }) => places?.includes(place) ?? false,
  };
}

const HOSTS: Record<string, (workspace: Workspace) => HostMemory> = {
  claude,
  codex,
  gemini,
  opencode: () => ({ places: () => PLACES.agents, loads: ({ place }) => PLACES.agents.includes(place) }),
  // It is the built-in agent's system prompt.
  [BUILTIN]: () => ({ places: () => [], loads: ({ place }) => place.tier === 'agent' }),
};

export const hostMemory = (workspace: Workspace, host = ''): HostMemory =>
  HOSTS[host]?.(workspace) ?? { places: () => [], loads: () => false };

/** Drops the sources whose body the host loads at least as often. */
export function notHeld(sources: Source[], held: Source[]): Source[] {
  // One file has two bodies where only one of its readers drops the comments.
  const isSameFile = (theirs: Source, ours: Source) =>
    [theirs, ours].every(({ tier }) => tier === 'project-memory') &&
    resolveLinks(theirs.file) === resolveLinks(ours.file);
  const covers = (theirs: Source, ours: Source) =>
    (theirs.id === ours.id || isSameFile(theirs, ours)) &&
    (!theirs.scope || theirs.scope.patterns.join() === ours.scope?.patterns.join());
  return sources.filter((source) => !held.some((theirs) => covers(theirs, source)));
}
