import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isLocked, withLock } from '../../workspace/lock.ts';
import { stateFile } from '../../workspace/paths.ts';
import { digest, statOf } from '../../workspace/read.ts';
import { encodeRecord, readStored } from '../../workspace/stored.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { writeFile } from '../../workspace/write.ts';
import type { HookInput } from './input.ts';

/** Text that waits for one context (a session, or a subagent in it), because a hook carries only one part. */
export interface Outbox {
  parts: string[];
  /** How many hooks of the current start event are still to come. They take parts and ask the engine nothing. */
  awaited: number;
}

const ABANDONED_MS = 7 * 24 * 3600 * 1000;
const PREFIX = 'outbox-';

const sessionPrefix = (input: HookInput): string => `${PREFIX}${digest(input.session_id)}-`;

/** Where a session's typed line waits. It bears the session's prefix, and so is discarded with the outboxes. */
export const typedLineFile = (workspace: Workspace, input: HookInput): string =>
  stateFile(workspace, 'contexts', `${sessionPrefix(input)}typed.json`);

function placeOf(workspace: Workspace, input: HookInput) {
  const name = sessionPrefix(input) + digest(input.agent_id);
  return { name, file: stateFile(workspace, 'contexts', `${name}.json`) };
}

/** Whether nothing waits, and no other hook is at the outbox. That spares most tool calls the lock. */
export function isOutboxIdle(workspace: Workspace, input: HookInput): boolean {
  const { name, file } = placeOf(workspace, input);
  return !isLocked(workspace, name) && !existsSync(file);
}

/** Lets `use` change the outbox of the event's context, alone. An empty outbox has no file. */
export function withOutbox<T>(
  workspace: Workspace,
  input: HookInput,
  use: (outbox: Outbox) => T | Promise<T>,
): Promise<T> {
  const { name, file } = placeOf(workspace, input);
  return withLock(workspace, name, async () => {
    const outbox = readStored<Outbox>(file) ?? { parts: [], awaited: 0 };
    const result = await use(outbox);
    if (outbox.parts.length > 0 || outbox.awaited > 0) writeFile(file, encodeRecord(outbox), { fsync: false });
    else rmSync(file, { force: true });
    return result;
  });
}

/** Removes the outboxes of a session that has ended, and those of sessions that were killed long ago. */
export function discardOutboxes(workspace: Workspace, input: HookInput): void {
  const folder = stateFile(workspace, 'contexts');
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.startsWith(PREFIX)) : [];
  for (const name of names) {
    const file = join(folder, name);
    const age = workspace.system.now().getTime() - (statOf(file)?.mtimeMs ?? 0);
    if (name.startsWith(sessionPrefix(input)) || age > ABANDONED_MS) rmSync(file, { force: true });
  }
}
