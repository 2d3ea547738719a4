// The agent's work, told apart from the user's edits and from what the proof commands wrote.
// The loop's baseline will not do: it also takes in the agent's work that the user has allowed or touched.

import { pathsOf } from '../checkpoints/diff.ts';
import { wasUncaptured } from '../checkpoints/repository.ts';
import { onlyAddsLines } from '../checkpoints/separate-edits.ts';
import { openStore } from '../checkpoints/store.ts';
import { capture } from '../checks/capture.ts';
import { isOwnFile } from '../checks/finding.ts';
import { fail } from '../diagnostics/diagnostic.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { findTarget, keptJournals } from './history.ts';
import { loopAfter, readJournal } from './journal.ts';
import { stopSnapshotOf } from './pause.ts';
import { readSeal } from './runs.ts';
import { isOver, type JournalEntry, type Loop, type UserEdits } from './state.ts';

/** Two trees of the checkpoint store. Both hold the user's work, so it is no part of their difference. */
export interface Trees {
  from: string;
  to: string;
}

/** The plan, notes and conversations. A spec's task list is the project's. */
export const isSolobotFile = (path: string): boolean => path.startsWith('.solo') && isOwnFile(path);

/**
 * Two trees whose difference is the agent's work, in the whole loop or in one finished iteration. Lines of the agent's
 * that the user has rewritten are as they stand. Of SoloBot's own files, only those that are `named` differ.
 * Nor do the `uncaptured` files, which have outgrown a checkpoint and would read as deleted.
 */
export async function agentTrees(
  workspace: Workspace,
  loop: Loop,
  iteration?: number,
  named: (path: string) => boolean = () => false,
): Promise<Trees & { uncaptured: string[] }> {
  const entries = readJournal(workspace, loop.run);
  const { from, to } = await (iteration === undefined
    ? loopTrees(workspace, loop, entries)
    : iterationTrees(workspace, entries, iteration));
  const store = openStore(workspace);
  const changes = await store.changes(from, to);
  const hidden = changes.flatMap(pathsOf).filter((path) => isSolobotFile(path) && !named(path));
  const deleted = changes.filter(({ status }) => status === 'deleted').map(({ path }) => path);
  const isUncaptured = wasUncaptured(workspace, to);
  // That a whole folder is ignored says nothing of one file in it.
  const uncaptured = deleted.filter((path) => isUncaptured(path) && !isUncaptured(path.replace(/[^/]*$/, '')));
  return { from: await store.replacePaths(from, to, [...hidden, ...uncaptured]), to, uncaptured };
}

/** As `agentTrees` for one iteration, with SoloBot's own files. It runs no git unless others changed files too. */
export function iterationTrees(workspace: Workspace, entries: JournalEntry[], iteration: number): Promise<Trees> {
  const { first, last, from, to } = spanOf(entries, iteration);
  return separate(workspace, entries.slice(first, last + 1), { from, to }, false);
}

/** The paths that the user changed between the previous iteration's end and this one's, sorted. */
export async function userPathsBefore(workspace: Workspace, loop: Loop, iteration: number): Promise<string[]> {
  const entries = readJournal(workspace, loop.run);
  const { first, last } = spanOf(entries, iteration);
  const paths: string[][] = [];
  for (let at = first + 1; at < last; at++) {
    const edits = editsAt(entries, at);
    if (edits) paths.push(await differing(workspace, edits.from, edits.to));
  }
  return [...new Set(paths.flat())].filter((path) => !isSolobotFile(path)).sort();
}

/** The journal's lines from the end of the previous iteration, or the start, to the end of this one. */
function spanOf(entries: JournalEntry[], iteration: number) {
  const ends = entries.flatMap(({ event, loop }, at) => (event.type === 'iteration' ? { at, loop } : []));
  const index = ends.findLastIndex(({ loop }) => loop.iteration === iteration);
  const [end, first] = [ends[index], ends[index - 1]?.at ?? 0];
  const start = entries[first];
  if (end && start) return { first, last: end.at, from: start.loop.tree, to: end.loop.tree };
  const [lowest, highest] = [ends[0]?.loop.iteration, ends.at(-1)?.loop.iteration];
  const known = lowest === highest ? `Only iteration ${lowest} has ended.` : `Choose one from ${lowest} to ${highest}.`;
  return fail('no-iteration', `There is no record of iteration ${iteration}.`, {
    fix: ends.length > 0 ? known : 'No iteration has ended yet.',
  });
}

async function loopTrees(workspace: Workspace, loop: Loop, entries: JournalEntry[]): Promise<Trees> {
  // With no stop snapshot, the agent is at work or was killed at it, and `resume` too takes the files for its own.
  const isOpen = !stopSnapshotOf(loop) && !isOver(loop) && !loopAfter(workspace, loop);
  const { tree: to } = isOpen
    ? (await capture(workspace, readSeal(workspace, loop).plan, loop.baseline)).capture
    : (loop.left?.capture ?? loop);
  return separate(workspace, entries, { from: (entries[0]?.loop ?? loop).tree, to }, true);
}

/** Takes what others did in these entries, after the first, out of the difference between the trees. */
async function separate(workspace: Workspace, entries: JournalEntry[], trees: Trees, isWhole: boolean): Promise<Trees> {
  const store = openStore(workspace);
  let { from, to } = trees;
  const earlier: string[] = [];
  let additions: UserEdits[] = [];
  for (const [at, { event, loop }] of entries.entries()) {
    const before = entries[at - 1]?.loop ?? loop;
    const edits = editsAt(entries, at);
    if (edits && from === edits.from) from = edits.to;
    else if (edits) {
      additions = [...(await addedToNewFiles(workspace, from, edits)), ...additions];
      from = await store.applySeparateEdits(from, edits.from, edits.to);
    } else if (event.type === 'restored') {
      const restored = await differing(workspace, before.left?.capture.tree ?? before.tree, loop.tree);
      const source = isWhole ? await rewoundBase(workspace, entries, earlier, loop) : loop.tree;
      from = await store.replacePaths(from, source, restored);
    } else if (event.type !== 'amended' && before.baseline.tree !== loop.baseline.tree) {
      // The commands wrote these. Where the agent's allowed work is in one, the file stays the agent's.
      const allowed = new Set(isWhole ? await differing(workspace, from, before.baseline.tree) : []);
      const written = await differing(workspace, before.baseline.tree, loop.baseline.tree);
      const theirs = written.filter((path) => !allowed.has(path));
      from = await store.replacePaths(from, loop.baseline.tree, theirs);
    }
    earlier.push(from);
  }
  for (const edits of additions) {
    const present = new Set(await store.list(from));
    const stillNew = (await differing(workspace, edits.from, edits.to)).filter((path) => !present.has(path));
    to = await store.applySeparateEdits(to, edits.to, await store.replacePaths(edits.to, edits.from, stillNew));
  }
  return { from, to };
}

/** What the user changed, if this entry notes that. */
function editsAt(entries: JournalEntry[], at: number): UserEdits | undefined {
  const [before, entry] = [entries[at - 1]?.loop, entries[at]];
  if (!before || !entry) return undefined;
  const { event, loop } = entry;
  if ('edits' in event && event.edits) return event.edits;
  if (event.type !== 'resumed' && event.type !== 'rewound') return undefined;
  // The first release stored no edits, but mostly the trees on either side of them.
  const left = before.left?.capture.tree;
  if (left && event.type === 'rewound') return { from: left, to: event.undo.tree };
  return left === before.tree ? { from: left, to: loop.tree } : { from: before.baseline.tree, to: loop.baseline.tree };
}

/** Lines that the user added to a file that the agent made. `from` lacks that file, so they must come out of `to`. */
async function addedToNewFiles(workspace: Workspace, base: string, { from, to }: UserEdits): Promise<UserEdits[]> {
  if (from === to) return [];
  const store = openStore(workspace);
  const known = new Set(await store.list(base));
  const paths: string[] = [];
  for (const { path, status, oldBlob, blob } of await store.changes(from, to)) {
    if (status !== 'modified' || known.has(path) || !oldBlob || !blob) continue;
    if (await onlyAddsLines(workspace, oldBlob, blob)) paths.push(path);
  }
  return paths.length > 0 ? [{ from, to: await store.replacePaths(from, to, paths) }] : [];
}

/** The files without the agent's work, after a rewind. `earlier` has them for each entry before the one that ends it. */
async function rewoundBase(workspace: Workspace, entries: JournalEntry[], earlier: string[], loop: Loop) {
  const at = entries.findLastIndex(({ event }, index) => index < earlier.length && event.type === 'rewound');
  const rewind = entries[at]?.event;
  // `checkpoints` and `status` report an old journal that cannot be read.
  const older = keptJournals(workspace, []).filter(([first]) => first && first.loop.run < loop.run);
  const name = rewind?.type === 'rewound' ? rewind.to.normalize('NFKC').trim() : '';
  const target = findTarget([...older, entries.slice(0, at)], name);
  const base = target?.run === loop.run ? earlier[target.step] : undefined;
  return target && base ? openStore(workspace).applySeparateEdits(base, target.tree, loop.tree) : loop.baseline.tree;
}

const differing = async (workspace: Workspace, from: string, to: string): Promise<string[]> =>
  from === to ? [] : (await openStore(workspace).changes(from, to)).flatMap(pathsOf);
