import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openStore } from '../../checkpoints/store.ts';
import { keepsSessions } from '../../sessions/folders.ts';
import { digest } from '../../workspace/digest.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { History } from './history.ts';

/** Any other folder may be the home, or hold a disk's worth of files. */
const isProject = (workspace: Workspace): boolean =>
  keepsSessions(workspace) || (workspace.root !== workspace.system.home && existsSync(join(workspace.root, '.git')));

/** Notes the working tree before the first change that follows a prompt, so that `/rewind` can bring it back. */
export async function checkpointOnce(workspace: Workspace, id: string, history: History): Promise<void> {
  const { entries } = history;
  const latest = entries.findLast(({ type }) => type === 'user' || type === 'checkpoint');
  if (latest?.type !== 'user' || !isProject(workspace)) return;
  const store = openStore(workspace);
  const { tree } = await store.snapshot();
  await store.keep(`prompts/${digest(id)}/${tree}`, tree);
  history.add({ type: 'checkpoint', tree });
}
