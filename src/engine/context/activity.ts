import { join } from 'node:path';
import { attempt } from '../../diagnostics/diagnostic.ts';
import type { Caller } from '../../workspace/caller.ts';
import { encodeRecord, readStored } from '../../workspace/stored.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { writeFile } from '../../workspace/write.ts';

type Activity = Record<string, { lastFired: string }>;

/** Hooks are installed per user, so this is beside the projects' state and not in it. */
const activityFile = ({ stateDir }: Workspace) => join(stateDir, '..', 'hooks.json');

/** When each host last reached SoloBot through a hook. */
export const hookActivity = (workspace: Workspace): Activity =>
  attempt([], () => readStored<{ hosts: Activity }>(activityFile(workspace)))?.hosts ?? {};

export function noteActivity({ workspace, session }: Caller): void {
  if (!session?.host) return;
  const hosts = { ...hookActivity(workspace), [session.host]: { lastFired: workspace.system.now().toISOString() } };
  writeFile(activityFile(workspace), encodeRecord({ hosts }), { fsync: false });
}
