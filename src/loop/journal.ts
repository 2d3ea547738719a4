// A run's journal: one line for each change, holding the event and the whole loop after it. It is only appended to.
import { closeSync, fstatSync, openSync, readFileSync, readSync, truncateSync } from 'node:fs';
import { isAlive } from '../process/alive.ts';
import { withLock } from '../workspace/lock.ts';
import { logFailure } from '../workspace/log.ts';
import { cachedByFile } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { appendFile } from '../workspace/write.ts';
import { announce } from './notify.ts';
import { journalCodec } from './records.ts';
import { keepTrees, readSeal, runFile, runNumbers } from './runs.ts';
import { type JournalEntry, type Loop, moveTo } from './state.ts';
import { syncStateFile } from './state-file.ts';

const NEWLINE = 10;
const journalOf = (workspace: Workspace, run: number) => runFile(workspace, run, 'journal.ndjson');

/** The last whole line, and where it ends. What follows it is a write that a crash cut short. */
function tailOf(file: string): { line: string; end: number } {
  const handle = openSync(file, 'r');
  try {
    const { size } = fstatSync(handle);
    for (let length = 32_768; ; length *= 4) {
      const start = Math.max(0, size - length);
      const bytes = Buffer.alloc(size - start);
      readSync(handle, bytes, 0, bytes.length, start);
      const last = bytes.lastIndexOf(NEWLINE);
      const previous = last > 0 ? bytes.lastIndexOf(NEWLINE, last - 1) : -1;
      if (previous >= 0 || start === 0)
        return { line: bytes.toString('utf8', previous + 1, last), end: start + last + 1 };
    }
  } finally {
    closeSync(handle);
  }
}

/** A file that was just written is read anew each time, and an iteration asks a dozen times for the same three lines. */
let decoded: { line: string; entry?: JournalEntry } = { line: '' };

const lastEntry = cachedByFile((file) => {
  const { line, end } = tailOf(file);
  if (line !== decoded.line) decoded = { line, entry: line ? journalCodec.decode(line, file) : undefined };
  return { end, entry: decoded.entry };
});

/** A stored run's loop. If the process that owns or checks it has died, it reads as interrupted. */
export function readRun(workspace: Workspace, run: number): Loop | undefined {
  const loop = lastEntry(journalOf(workspace, run))?.entry?.loop;
  if (loop?.state !== 'running') return loop;
  if (loop.owner.process && !isAlive(loop.owner.process)) {
    return moveTo(loop, 'paused', 'interrupted', `Its ${loop.owner.runner ? 'runner' : 'session'} is gone.`);
  }
  const unfinished = loop.checking && !isAlive(loop.checking);
  return unfinished ? moveTo(loop, 'paused', 'interrupted', 'A check never finished.') : loop;
}

/** The project's latest loop. */
export function readLoop(workspace: Workspace): Loop | undefined {
  for (const run of runNumbers(workspace).toReversed()) {
    const loop = readRun(workspace, run);
    if (loop) return loop;
  }
  return undefined;
}

/** The next loop that is still kept. */
export function loopAfter(workspace: Workspace, { run }: Loop): Loop | undefined {
  const next = runNumbers(workspace).find((number) => number > run);
  return next === undefined ? undefined : readRun(workspace, next);
}

const NOTHING = { bytes: Buffer.alloc(0), entries: [] as JournalEntry[] };
let lastRead = NOTHING;

/** A journal only grows, so a page that follows a long run parses only the new lines. */
export function readJournal(workspace: Workspace, run: number): JournalEntry[] {
  const file = journalOf(workspace, run);
  const all = readFileSync(file);
  const bytes = all.subarray(0, all.lastIndexOf(NEWLINE) + 1);
  const known = lastRead.bytes.equals(bytes.subarray(0, lastRead.bytes.length)) ? lastRead : NOTHING;
  const fresh = bytes.toString('utf8', known.bytes.length).split('\n').slice(0, -1);
  lastRead = { bytes, entries: [...known.entries, ...fresh.flatMap((line) => journalCodec.decode(line, file) ?? [])] };
  return lastRead.entries;
}

const treesOf = ({ tree, baseline, left }: Loop): string[] => [tree, baseline.tree, left?.capture.tree ?? tree];

/** Several of these come in every iteration, and change nothing that the state file shows. */
const UNSEEN = ['checking', 'spent'];

/** The only way to change a loop: under the lock, `change` sees the latest state and gives the next entry, or none. */
export async function record<Next extends JournalEntry | undefined>(
  workspace: Workspace,
  change: (loop: Loop | undefined) => Next | Promise<Next>,
): Promise<Next> {
  let before: Loop | undefined;
  const recorded = await withLock(workspace, 'journal', async () => {
    before = readLoop(workspace);
    const next = await change(before);
    if (!next) return next;
    const kept = before?.run === next.loop.run ? treesOf(before) : [];
    const edits = 'edits' in next.event && next.event.edits ? Object.values(next.event.edits) : [];
    const fresh = [...treesOf(next.loop), ...edits].filter((tree) => !kept.includes(tree));
    await keepTrees(workspace, next.loop.run, fresh);
    const entry = { ...next, loop: { ...next.loop, updatedAt: workspace.system.now().toISOString() } };
    const file = journalOf(workspace, entry.loop.run);
    const tail = lastEntry(file);
    if (tail) truncateSync(file, tail.end);
    appendFile(file, journalCodec.encode(entry));
    // The journal is the truth, so a copy that cannot be written stops nothing.
    if (!UNSEEN.includes(entry.event.type)) {
      logFailure(workspace, 'update the state file', () =>
        syncStateFile(workspace, entry.loop, readSeal(workspace, entry.loop)),
      );
    }
    return entry;
  });
  if (recorded) await announce(workspace, before, recorded);
  return recorded;
}

/** As `record`, but only if the loop is still the one in `seen`, at the same epoch. */
export function recordIfUnchanged<Next extends JournalEntry>(
  workspace: Workspace,
  seen: Loop,
  change: (loop: Loop) => Next | Promise<Next>,
): Promise<Next | undefined> {
  return record(workspace, (loop) => (isUnchanged(loop, seen) ? change(loop) : undefined));
}

export const isUnchanged = (loop: Loop | undefined, seen: Loop): loop is Loop =>
  loop?.id === seen.id && loop.epoch === seen.epoch;

/** Runs `work` with a signal that fires as soon as `holds` fails for the loop, whichever process changed it. */
export async function whileLoop<T>(
  workspace: Workspace,
  holds: (loop: Loop | undefined) => boolean,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const changed = new AbortController();
  const timer = setInterval(() => {
    if (holds(logFailure(workspace, 'read the loop', () => readLoop(workspace)))) return;
    clearInterval(timer);
    changed.abort();
  }, 200);
  try {
    return await work(outer ? AbortSignal.any([outer, changed.signal]) : changed.signal);
  } finally {
    clearInterval(timer);
  }
}
