// Tells whether a copy may share installed packages with the project, or needs its own.

import { readdirSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { ifReachable, lstatOf } from '../checkpoints/disk.ts';
import { PACKAGE_CACHE } from '../ecosystems/local-files.ts';
import { lastJournal, namesIn } from '../workspace/last-loop.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** The first seal is written before any command runs. With no loop, 0. */
function loopStart({ stateDir }: Workspace): number {
  const run = dirname(lastJournal(stateDir));
  const seals = namesIn(run).filter((name) => name.startsWith('seal-'));
  return seals.length > 0 ? Math.min(...seals.map((name) => lstatOf(join(run, name))?.mtimeMs ?? 0)) : 0;
}

function hasChanged(folder: string, since: number, isTop: boolean): boolean {
  const entries = ifReachable(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  const kept = entries.filter(({ name }) => !PACKAGE_CACHE.test(name));
  const isNew = (path: string) => {
    const stats = lstatOf(path);
    // pnpm and uv make hard links to their store, and every new one sets the file's ctime.
    return !!stats && (stats.isFile() && stats.nlink > 1 ? stats.mtimeMs : stats.ctimeMs) >= since;
  };
  // A folder's own time shows a file that was removed again, unless a cache explains it.
  if (!isTop && kept.length === entries.length && isNew(folder)) return true;
  return kept.some((entry) => {
    const path = folder + sep + entry.name;
    return entry.isDirectory() ? hasChanged(path, since, false) : !isTop && isNew(path);
  });
}

/** The copies for one promise all follow the same run of the commands. */
const latest = new WeakMap<Workspace, { trees: string; answers: Map<string, boolean> }>();

/**
 * Tells whether anything in a `node_modules` or a virtual environment was written during the loop. The commands have
 * run in the project by now, so a generator among them has shown itself, whatever its name.
 */
export function writtenPackages(workspace: Workspace, ...trees: string[]): (folder: string) => boolean {
  const key = trees.sort().join();
  const known = latest.get(workspace);
  const answers = known?.trees === key ? known.answers : new Map<string, boolean>();
  latest.set(workspace, { trees: key, answers });
  return (folder) => {
    const answer = answers.get(folder) ?? hasChanged(folder, loopStart(workspace), true);
    answers.set(folder, answer);
    return answer;
  };
}
