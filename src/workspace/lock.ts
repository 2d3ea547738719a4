import { randomUUID } from 'node:crypto';
// biome-ignore lint/style/noRestrictedImports: here a refusal means that the lock is taken, and the waiter tries again.
import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fail, hasCode, tolerate } from '../diagnostics/diagnostic.ts';
import { isAbandoned, ownerPrefix } from '../process/alive.ts';
import { IN_USE, removeFile, removeTree, retrying } from './files.ts';
import { stateFile } from './paths.ts';
import { claimState } from './state-folder.ts';
import type { Workspace } from './workspace.ts';

const WAIT_MS = 120_000;
const TAKEN = ['ENOTEMPTY', 'EEXIST'];

/**
 * Runs `work` while no other process or call holds the project's lock of that name. Not re-entrant.
 *
 * A lock is a folder holding one file that names its owner, renamed into place whole. A dead owner's lock is
 * broken by removing that very file, so two waiters cannot both break it. Lock libraries wait for a time-out instead.
 */
export async function withLock<T>(workspace: Workspace, name: string, work: () => T | Promise<T>): Promise<T> {
  claimState(workspace);
  return holding(stateFile(workspace, 'locks', name), work);
}

export const isLocked = (workspace: Workspace, name: string): boolean =>
  existsSync(stateFile(workspace, 'locks', name));

/** As `withLock`, for files of the user's that every project may write. */
export const withUserLock = <T>({ stateDir }: Workspace, name: string, work: () => T | Promise<T>): Promise<T> =>
  holding(join(stateDir, '..', 'locks', name), work);

async function holding<T>(lock: string, work: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + WAIT_MS;
  const owner = ownerPrefix() + randomUUID();
  while (!take(lock, owner)) {
    if (Date.now() > deadline) {
      fail('locked', 'Another SoloBot process has held this lock for two minutes.', {
        file: lock,
        fix: 'End the process whose id starts the name of the file in this folder.',
      });
    }
    if (!breakIfAbandoned(lock)) await sleep(2 + Math.random() * 10);
  }
  try {
    return await work();
  } finally {
    release(lock, owner);
  }
}

function take(lock: string, owner: string): boolean {
  const draft = `${lock}.${owner}`;
  mkdirSync(draft, { recursive: true, mode: 0o700 });
  writeFileSync(join(draft, owner), '');
  let taken = false;
  try {
    taken = retrying(() => moveIn(draft, lock));
    return taken;
  } finally {
    if (!taken) removeTree(draft);
  }
}

/** Windows refuses in the same words when the lock is taken, and when a virus scanner holds the draft. */
function moveIn(draft: string, lock: string): boolean {
  try {
    renameSync(draft, lock);
    return true;
  } catch (thrown) {
    if (hasCode(thrown, TAKEN) || (hasCode(thrown, IN_USE) && existsSync(lock))) return false;
    throw thrown;
  }
}

function breakIfAbandoned(lock: string): boolean {
  // Windows refuses to list a folder that is being deleted.
  const [owner] = tolerate(['ENOENT', ...IN_USE], () => readdirSync(lock)) ?? [];
  if (owner && !isAbandoned(owner)) return false;
  release(lock, owner);
  return owner !== undefined;
}

function release(lock: string, owner: string | undefined): void {
  if (owner) removeFile(join(lock, owner));
  tolerate([...TAKEN, ...IN_USE, 'ENOENT'], () => rmdirSync(lock));
}
