import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfig } from '../../config/config.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { isAbandoned, ownerPrefix } from '../../process/alive.ts';
import { fileIn, findFolder, folderOf, hideFromGit, type SessionFolder } from '../../sessions/folders.ts';
import { latestFirst } from '../../sessions/session.ts';
import { removeFile } from '../../workspace/files.ts';
import { stateFile, within } from '../../workspace/paths.ts';
import { digest, statOf } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { createFile } from '../../workspace/write.ts';
import { type History, openHistory } from './history.ts';

/** `cli` is a conversation in a terminal, and `print` a headless one. */
export type Kind = 'cli' | 'print';

const FILE = 'history.ndjson';

/** A session's id names the folder that it was started in. */
const placeOf = ({ root, system }: Workspace): string => digest(within(root, system.cwd) ?? '').slice(0, 4);

export const newSessionId = (workspace: Workspace, kind: Kind): string =>
  `${kind}-${randomUUID().slice(0, 6)}-${placeOf(workspace)}`;

/** The sessions that this agent can go on with, the latest first. */
export const ownSessions = (workspace: Workspace): SessionFolder[] =>
  latestFirst(workspace).filter(({ path }) => statOf(join(path, FILE)));

/** The start folder's latest session of one of these kinds, unless another process is in it. */
export function lastSessionId(workspace: Workspace, kinds: Kind[]): string | undefined {
  if (kinds.length === 0) return undefined;
  const isHere = (id: string) =>
    kinds.some((kind) => id.startsWith(`${kind}-`)) && id.endsWith(`-${placeOf(workspace)}`);
  const id = ownSessions(workspace).find((folder) => isHere(folder.id))?.id;
  return id && !isInUse(workspace, id) ? id : undefined;
}

/** By its id or the start of it. Throws if the agent cannot go on with it. */
export function sessionIdFrom(workspace: Workspace, typed: string): string {
  const fix = 'See `solobot sessions`.';
  const { id, path } = findFolder(workspace, typed, fix);
  if (!statOf(join(path, FILE))) fail('no-session', `The session "${id}" belongs to another agent.`, { fix });
  if (isInUse(workspace, id))
    fail('in-use', `The session "${id}" is open elsewhere.`, { fix: 'Close it there first.' });
  return id;
}

function isInUse(workspace: Workspace, id: string): boolean {
  const folder = stateFile(workspace, 'locks');
  const claims = (statOf(folder) ? readdirSync(folder) : []).filter((name) => name.endsWith(`_${digest(id)}.session`));
  for (const name of claims.filter(isAbandoned)) removeFile(join(folder, name));
  return claims.some((name) => !isAbandoned(name) && !name.startsWith(`${process.pid}_`));
}

/** Marks a session as open in this process, and gives the function that lets it go. */
export function claimSession(workspace: Workspace, id: string): () => void {
  const file = stateFile(workspace, 'locks', `${ownerPrefix()}${randomUUID()}_${digest(id)}.session`);
  createFile(file, '');
  return () => removeFile(file);
}

export function historyOf(workspace: Workspace, id: string, agent?: string): History {
  if (!loadConfig(workspace).settings['sessions.record']) return openHistory();
  // The folder moves into the project when a first loop or note makes `.solobot/`.
  return openHistory(() => {
    const folder = folderOf(workspace, id);
    hideFromGit(folder);
    return fileIn(folder, ...(agent ? ['subagents', agent] : []), FILE);
  });
}
