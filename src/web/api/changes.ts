// The agent's changes in a run: as a whole, by iteration, and by file.
import { type Change, changesOfPairs, patchOf, pathsOf } from '../../checkpoints/diff.ts';
import { openStore } from '../../checkpoints/store.ts';
import { isSecretFile } from '../../checks/ignored-files.ts';
import type { Mask } from '../../config/redact.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { spelledOut } from '../../diagnostics/text.ts';
import { agentTrees, iterationTrees } from '../../loop/agent-changes.ts';
import { readJournal } from '../../loop/journal.ts';
import type { Loop } from '../../loop/state.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** What the agent changed in one finished iteration. */
export interface Step {
  number: number;
  /** The trees before and after, written `from to`. */
  pair: string;
  changes: Change[];
}

/** A finished iteration never changes, so a live page pays only for its newest ones. */
const known = new Map<string, Step>();
const MAX_KNOWN = 20_000;

/** One git process serves all iterations, but for those in which the user changed files too. */
export async function stepsOf(workspace: Workspace, { id, run }: Loop): Promise<Step[]> {
  const entries = readJournal(workspace, run);
  const numbers = entries.flatMap(({ event, loop }) => (event.type === 'iteration' ? loop.iteration : []));
  const keyOf = (number: number) => `${workspace.stateDir} ${id} ${run} ${number}`;
  if (known.size > MAX_KNOWN) known.clear();
  const steps = new Map(numbers.map((number) => [number, known.get(keyOf(number))]));
  const fresh = new Map<number, string>();
  for (const [number, step] of steps) {
    if (step) continue;
    const { from, to } = await iterationTrees(workspace, entries, number);
    fresh.set(number, `${from} ${to}`);
  }
  const changes = await changesOfPairs(workspace, [...fresh.values()]);
  for (const [number, pair] of fresh) {
    const step = { number, pair, changes: changes.get(pair) ?? [] };
    steps.set(number, step);
    known.set(keyOf(number), step);
  }
  return [...steps.values()].flatMap((step) => step ?? []);
}

/** One iteration's change to a file, under the name that the file had then. */
export type Touch = Pick<Change, 'path' | 'status'> & { number: number };

/** The iterations that changed each file, earliest first. A moved file keeps its past. */
export function touchesByFile(steps: Step[]): Map<string, Touch[]> {
  const touches = new Map<string, Touch[]>();
  for (const { number, changes } of steps) {
    for (const change of changes) {
      const { path, status } = change;
      const past = new Set(pathsOf(change).flatMap((name) => touches.get(name) ?? []));
      const all = [...past, { number, path, status }].sort((a, b) => a.number - b.number);
      for (const name of pathsOf(change)) touches.set(name, all);
    }
  }
  return touches;
}

/** Adds to each file the iteration that first changed it: null if only the one under way has. */
export function withFirstChange<File extends { path: string }>(files: File[], steps: Step[]) {
  const touches = touchesByFile(steps);
  return files.map((file) => ({ ...file, first: touches.get(file.path)?.[0]?.number ?? null }));
}

/** Whether a change is to a file that is made for secrets, under this name or one that it had earlier in the run. */
export function secretTest(steps: Step[]): (change: Change) => boolean {
  const moved = new Set<string>();
  const isSecret = (change: Change) => pathsOf(change).some((path) => moved.has(path) || isSecretFile(path));
  for (const change of steps.flatMap(({ changes }) => changes)) {
    if (change.oldPath && isSecret(change)) moved.add(change.path);
  }
  return isSecret;
}

export const MAX_FILES = 500;

export async function wholeChange(workspace: Workspace, loop: Loop) {
  const { from, to } = await agentTrees(workspace, loop);
  const changes = await openStore(workspace).changes(from, to);
  const files = changes.slice(0, MAX_FILES).map(({ path, status }) => ({ path, status }));
  return { files: withFirstChange(files, await stepsOf(workspace, loop)), fileCount: changes.length, version: to };
}

/** Without `number`, in the whole run. */
async function changeTo(workspace: Workspace, loop: Loop, path: string, number?: number) {
  const { from, to } = await (number === undefined
    ? agentTrees(workspace, loop, undefined, (each) => each === path)
    : iterationTrees(workspace, readJournal(workspace, loop.run), number));
  const change = (await openStore(workspace).changes(from, to)).find((each) => pathsOf(each).includes(path));
  return { from, to, change };
}

/** `status` is null if the file is as it was at the start. */
export async function fileHistory(workspace: Workspace, loop: Loop, path: string) {
  const { change, to } = await changeTo(workspace, loop, path);
  const touches = touchesByFile(await stepsOf(workspace, loop)).get(path) ?? [];
  return { status: change?.status ?? null, touches, version: to };
}

/** A file that is made for secrets is `withheld`. */
export async function filePatch(workspace: Workspace, loop: Loop, mask: Mask, path: string, number?: number) {
  const { from, to, change } = await changeTo(workspace, loop, path, number);
  if (!change) return fail('unchanged', 'The agent did not change this.', { file: path });
  const withheld = secretTest(await stepsOf(workspace, loop))(change);
  const { lines, cut } = withheld ? { lines: [], cut: false } : await patchOf(workspace, from, to, change);
  // Masked first, since a `^A` just before a secret would hide where it starts.
  const shown = (text: string) => spelledOut(mask(text).replace(/\r$/, ''));
  return { lines: lines.map((line) => ({ ...line, text: shown(line.text) })), cut, withheld };
}
