// Picks one loop's decisions out of the log that all loops share. A permission given to one loop
// must not reach the next.
import type { Decision } from '../plan/decisions.ts';
import { stateFile } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { loopAfter, readLoop, readRun } from './journal.ts';
import { waitingDecisionsCodec } from './records.ts';
import { readSeal } from './runs.ts';
import type { Loop } from './state.ts';

const waitingFile = (workspace: Workspace) => stateFile(workspace, 'runs', 'waiting-decisions.json');
const positionOf = (last: Loop | undefined) => (last ? `${last.id}:${last.iteration}` : null);

function waitingKeys(workspace: Workspace, last: Loop | undefined): string[] {
  const waiting = waitingDecisionsCodec.read(waitingFile(workspace));
  return waiting?.after === positionOf(last) ? waiting.keys : [];
}

/** Stamps are only to the second, so entries that share one are numbered. A key outlasts edits to the log's text. */
function keysOf(log: Decision[]): string[] {
  const seen = new Map<string, number>();
  return log.map(({ time }) => {
    seen.set(time, (seen.get(time) ?? 0) + 1);
    return `${time}#${seen.get(time)}`;
  });
}

function split(log: Decision[], keys: string[]): { among: Decision[]; others: Decision[] } {
  const known = new Set(keys);
  const isAmong = keysOf(log).map((key) => known.has(key));
  return { among: log.filter((_, at) => isAmong[at]), others: log.filter((_, at) => !isAmong[at]) };
}

const keysUntil = (log: Decision[], loop: Loop | undefined): string[] =>
  keysOf(log).filter((_, at) => loop && Date.parse(log[at]?.time ?? '') <= Date.parse(loop.updatedAt));

/** Keeps the log's last entry for the next loop. */
export function keepForNextLoop(workspace: Workspace, log: Decision[], last: Loop | undefined): void {
  const keys = [...waitingKeys(workspace, last), ...keysOf(log).slice(-1)];
  waitingDecisionsCodec.write(waitingFile(workspace), { after: positionOf(last), keys });
}

/** A new worktree has a copy of the log, and its loop is the next one. */
export function copyWaitingDecisions(origin: Workspace, worktree: Workspace): void {
  const keys = waitingKeys(origin, readLoop(origin));
  if (keys.length > 0) waitingDecisionsCodec.write(waitingFile(worktree), { after: null, keys });
}

export const waitingDecisions = (workspace: Workspace, log: Decision[], last: Loop | undefined): Decision[] =>
  split(log, waitingKeys(workspace, last)).among;

/** For a new seal: other loops' entries. An adopted loop's start is unknown, so it gets all since the last loop. */
export function earlierDecisions(
  workspace: Workspace,
  log: Decision[],
  last: Loop | undefined,
  adopted: boolean,
): string[] {
  const waiting = waitingKeys(workspace, last);
  return (adopted ? keysUntil(log, last) : keysOf(log)).filter((key) => !waiting.includes(key));
}

/** The log without the entries whose keys are in `earlier`. */
export const decisionsAfter = (log: Decision[], earlier: string[] = []): Decision[] => split(log, earlier).others;

/** The entries of `log` that were made in this loop, or for it. */
export function decisionsOfLoop(workspace: Workspace, log: Decision[], loop: Loop): Decision[] {
  const earlierThan = (each: Loop) =>
    readSeal(workspace, each).earlierDecisions ?? keysUntil(log, readRun(workspace, each.run - 1));
  const next = loopAfter(workspace, loop);
  return decisionsAfter(next ? split(log, earlierThan(next)).among : log, earlierThan(loop));
}
