import { join } from 'node:path';
import { policyFolders } from '../workspace/locations.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Level, Place } from './dialects.ts';
import { foldersAbove } from './locations.ts';
import { TIERS } from './source.ts';

/** A place on this machine. Nothing need be there. */
export interface Spot {
  place: Place;
  path: string;
  /** For a nested file: the folder that it is about, relative to the project. */
  folder?: string;
}

/** Within a tier. Only `agent` has files at two levels, and there the project's hides the user's. */
const LEVELS: Level[] = ['policy', 'project', 'user'];

/** Highest priority first, and without nested files. */
export function spotsOf({ root, system }: Workspace, places: Place[]): Spot[] {
  const bases = { policy: policyFolders(system), project: [root], user: [system.home] };
  const spots = TIERS.flatMap((tier) =>
    LEVELS.flatMap((level) => {
      const here = places.filter((place) => place.tier === tier && place.level === level);
      return bases[level].flatMap((base) => here.map((place) => ({ place, path: join(base, place.path) })));
    }),
  );
  // When the project is the home, the user's files are found twice.
  return spots.filter(({ path }, index) => spots.findIndex((spot) => spot.path === path) === index);
}

/** Where the nested files for these paths would be, the deepest first. */
export function nestedSpots({ root }: Workspace, places: Place[], projectRelativePaths: () => string[]): Spot[] {
  const nesting = places.filter(({ nests }) => nests);
  const folders = nesting.length > 0 ? foldersAbove(root, projectRelativePaths()) : [];
  return folders.flatMap((folder) => nesting.map((place) => ({ place, folder, path: join(root, folder, place.path) })));
}
