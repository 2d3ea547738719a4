import { DIALECTS, type Dialect, type Settings } from '../config/schema.ts';
import { resolveLinks, within } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { PLACES } from './dialects.ts';
import { findFiles } from './find.ts';
import { nestedFiles } from './memory.ts';
import type { Tier } from './source.ts';
import { nestedSpots, type Spot, spotsOf } from './spots.ts';

export interface Dormant {
  dialect: Dialect;
  files: { file: string; tier: Tier }[];
}

/** The files at a spot, or with another `suffix`. Opens none, and follows no link out of the project. */
export function filesAt({ root }: Workspace, { place, path }: Spot, suffix = place.suffix): string[] {
  const mayFollow = (link: string) => place.level !== 'project' || within(root, resolveLinks(link)) !== undefined;
  return findFiles(path, suffix, { diagnostics: [], mayFollow });
}

/** The dialects that have files here but are not in `memory.dialects`. */
export function dormantDialects(workspace: Workspace, settings: Settings, projectFiles: string[]): Dormant[] {
  return DIALECTS.filter((dialect) => !settings['memory.dialects'].includes(dialect)).flatMap((dialect) => {
    const places = PLACES[dialect].filter(({ level }) => level !== 'policy');
    const spots = [...spotsOf(workspace, places), ...nestedSpots(workspace, places, () => nestedFiles(projectFiles))];
    const files = spots.flatMap((spot) => filesAt(workspace, spot).map((file) => ({ file, tier: spot.place.tier })));
    return files.length > 0 ? [{ dialect, files }] : [];
  });
}
