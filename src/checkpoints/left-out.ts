import { dirname } from 'node:path';
import { PROJECT_FILES } from '../workspace/locations.ts';
import { within } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { DRAFT } from '../workspace/write.ts';

export const MAX_FILE_BYTES = 20 * 1024 * 1024;

/** What tools fill by themselves. Unless the user's git tracks them, these count as ignored in every project. */
export const CACHES = [
  ...['node_modules', 'bower_components', '.pnpm-store', '.next', '.nuxt', '.svelte-kit', '.turbo', '.parcel-cache'],
  ...['__pycache__', '.venv', 'site-packages', '.tox', '.nox', '.hypothesis'],
  ...['.pytest_cache', '.mypy_cache', '.ruff_cache', '.gradle', '.terraform', '.DS_Store', 'Thumbs.db'],
];

/** The parts of a path that are caches. */
export const cachesIn = (path: string): string[] => path.split('/').filter((part) => CACHES.includes(part));

const VOLATILE = [
  PROJECT_FILES.loopState,
  ...['sessions', 'logs', 'download'].map((name) => `${PROJECT_FILES.folder}/${name}`),
  // Claude Code's worktrees for subagents, each a project of its own.
  '.claude/worktrees',
];

/** Tells which paths no checkpoint holds and no check sees, tracked or not. */
export function leftOut({ root, stateDir }: Workspace): (path: string) => boolean {
  const state = within(root, dirname(stateDir));
  const places = state ? [...VOLATILE, state] : VOLATILE;
  return (path) =>
    path.includes(DRAFT) || places.some((place) => path.startsWith(place) && (path[place.length] ?? '/') === '/');
}
