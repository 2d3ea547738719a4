// A verdict belongs to the files on which the commands passed.

import { pathsOf } from '../checkpoints/diff.ts';
import { openStore } from '../checkpoints/store.ts';
import { capture } from '../checks/capture.ts';
import { isOwnFile } from '../checks/finding.ts';
import { Failure, warning } from '../diagnostics/diagnostic.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readJournal } from './journal.ts';
import { readExemptPaths, readSeal } from './runs.ts';
import type { Loop } from './state.ts';

/** The files that differ from `tree`, but for the plan, notes, conversations and what the commands generate. */
export async function changedSince(workspace: Workspace, run: number, tree: string, now: string): Promise<string[]> {
  const generated = new Set(readExemptPaths(workspace, run).generated);
  const store = openStore(workspace);
  const changed = (await store.changes(tree, now)).flatMap(pathsOf).filter((path) => !isOwnFile(path));
  if (!changed.some((path) => generated.has(path))) return changed;
  // A file that was there before the commands first ran is the project's, even if a formatter rewrites it.
  const original = new Set(await store.list(readJournal(workspace, run)[0]?.loop.tree ?? tree));
  return changed.filter((path) => !generated.has(path) || original.has(path));
}

/** The loop as it was when it was judged, if it is done or in review. A rewind moves the loop's own tree. */
export function judgedLoop(workspace: Workspace, loop: Loop): Loop | undefined {
  if (loop.state !== 'done' && loop.state !== 'review') return undefined;
  return readJournal(workspace, loop.run).findLast(({ event }) => 'evidence' in event)?.loop ?? loop;
}

/** Whether a loop that is done or in review has been judged on other files than these. */
export async function isStale(workspace: Workspace, loop: Loop): Promise<boolean> {
  const judged = judgedLoop(workspace, loop);
  if (!judged) return false;
  const { capture: now } = await capture(workspace, readSeal(workspace, loop).plan, judged.baseline);
  return (await changedSince(workspace, loop.run, judged.tree, now.tree)).length > 0;
}

export const HALF_REWOUND = warning(
  'half-rewound',
  'A rewind was stopped half way, so only some of the files went back.',
  {
    fix: 'Run that rewind again, or take it back with `rewind undo`.',
  },
);

export function refuseIfHalfRewound({ rewinding }: Loop): void {
  if (rewinding !== null) throw new Failure([{ ...HALF_REWOUND, severity: 'error' }]);
}
