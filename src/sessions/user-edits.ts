// What changed in the project between one agent's stop and the next prompt, so that a restore can keep it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { openStore } from '../checkpoints/store.ts';
import { withLock } from '../workspace/lock.ts';
import { logFailure } from '../workspace/log.ts';
import { codec, object } from '../workspace/stored.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { allFolders } from './folders.ts';
import { readCheckpoint } from './session.ts';

interface Edit {
  time: string;
  from: string;
  to: string;
}

interface Log {
  /** The project when an agent last stopped, or a prompt last came. */
  last: string | null;
  edits: Edit[];
}

const logCodec = codec({
  ifDamaged: 'refuse',
  schema: () =>
    object<Log>({
      last: z.string().nullable(),
      edits: z.array(object<Edit>({ time: z.string(), from: z.string(), to: z.string() })),
    }),
});

const fileOf = ({ stateDir }: Workspace) => join(stateDir, 'user-edits.json');
const refOf = ({ time }: Edit) => `edits/${Date.parse(time)}`;

/** Oldest first. An unreadable one is left out, since nothing can be restored from it. */
function checkpoints(workspace: Workspace) {
  return allFolders(workspace)
    .flatMap((folder) => logFailure(workspace, "read a session's checkpoint", () => readCheckpoint(folder)) ?? [])
    .sort((a, b) => a.time.localeCompare(b.time));
}

/** Without a log, as after the first release, only what came after the latest session is known to be the user's. */
const readLog = (workspace: Workspace): Log =>
  logCodec.read(fileOf(workspace)) ?? { last: checkpoints(workspace).at(-1)?.tree ?? null, edits: [] };

const change = (workspace: Workspace, next: (log: Log) => Promise<Log | undefined>): Promise<void> =>
  withLock(workspace, 'user-edits', async () => {
    const log = await next(readLog(workspace));
    if (log?.last) await openStore(workspace).keep('edits/last', log.last);
    if (log) logCodec.write(fileOf(workspace), log, { fsync: false });
  });

/** The project became `tree` through an agent's work, or a restore. */
export const saveAgentTree = (workspace: Workspace, tree: string): Promise<void> =>
  change(workspace, async (log) =>
    log.last === tree && existsSync(fileOf(workspace)) ? undefined : { ...log, last: tree },
  );

/** The project became `tree` while no agent was working. */
export const saveUserTree = (workspace: Workspace, tree: string): Promise<void> =>
  change(workspace, async ({ last, edits }) => {
    if (last === tree) return undefined;
    if (last === null) return { last: tree, edits };
    const edit = { time: workspace.system.now().toISOString(), from: last, to: tree };
    for (const side of ['from', 'to'] as const) await openStore(workspace).keep(`${refOf(edit)}/${side}`, edit[side]);
    return { last: tree, edits: [...edits, edit] };
  });

/** The user's edits from `time` up to the snapshot `now`, oldest first. */
export function userEditsAfter(workspace: Workspace, time: string, now: string): Omit<Edit, 'time'>[] {
  const { last, edits } = readLog(workspace);
  return [...edits.filter((edit) => edit.time > time), { from: last ?? now, to: now }];
}

/** Forgets a few of the edits that came before every session that is left. It runs in a hook. */
export async function pruneUserEdits(workspace: Workspace): Promise<void> {
  if (!logCodec.read(fileOf(workspace))?.edits.length) return;
  const oldest = checkpoints(workspace)[0]?.time ?? workspace.system.now().toISOString();
  await change(workspace, async (log) => {
    const expired = log.edits.filter(({ time }) => time < oldest).slice(0, 10);
    for (const edit of expired) await openStore(workspace).drop(refOf(edit));
    return expired.length > 0 ? { ...log, edits: log.edits.slice(expired.length) } : undefined;
  });
}
