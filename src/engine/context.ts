// What SoloBot remembers between the events of a host: what each conversation was sent, and when hooks last ran.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { activeLoop } from '../loop/owner.ts';
import { appendPromptLog } from '../loop/runs.ts';
import type { Caller } from '../workspace/caller.ts';
import { removeTree } from '../workspace/files.ts';
import { logFailure } from '../workspace/log.ts';
import { stateFile } from '../workspace/paths.ts';
import { digest, statOf } from '../workspace/read.ts';
import { codec, object } from '../workspace/stored.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** What SoloBot has sent to one conversation or subagent. If this is lost, something is only sent twice. */
export interface Context {
  /** A fingerprint of the always-on memory that it was given. */
  memory: string | null;
  /** The path rules that it was given, and those among them that the model has not read yet. */
  sent: string[];
  unread: string[];
  /** A fingerprint of its task list as it last saw it. */
  tasks: string | null;
  /** Its loop was taken over in the middle of its turn. */
  displaced: boolean;
  /** Tool calls since the last anchor, counted within this epoch of the loop. */
  calls: number;
  epoch: number | null;
}

export const EMPTY_CONTEXT: Context = {
  memory: null,
  sent: [],
  unread: [],
  tasks: null,
  displaced: false,
  calls: 0,
  epoch: null,
};

const contextCodec = codec({
  ifDamaged: 'reset',
  schema() {
    const [hash, ids] = [z.string().nullable(), z.array(z.string())];
    return object<Context>({
      memory: hash,
      sent: ids,
      unread: ids,
      tasks: hash,
      displaced: z.boolean(),
      calls: z.number(),
      epoch: z.number().nullable(),
    });
  },
});

const KEPT_DAYS = 30;

const fileOf = ({ workspace, session }: Caller, agent = '') =>
  stateFile(workspace, 'contexts', `${digest(`${session?.id}\0${agent}`)}.json`);

export const readContext = (caller: Caller, agent?: string): Context =>
  logFailure(caller.workspace, 'read what a conversation was sent', () => contextCodec.read(fileOf(caller, agent))) ??
  EMPTY_CONTEXT;

/** Writes only if that changes something, so a project with no memory and no loop leaves no trace. */
export function updateContext(caller: Caller, agent: string | undefined, change: Partial<Context>): void {
  const old = readContext(caller, agent);
  const next = { ...old, ...change };
  if (JSON.stringify(next) !== JSON.stringify(old)) contextCodec.write(fileOf(caller, agent), next, { fsync: false });
}

export function pruneContexts(workspace: Workspace): void {
  const folder = stateFile(workspace, 'contexts');
  const oldest = workspace.system.now().getTime() - KEPT_DAYS * 86_400_000;
  for (const name of statOf(folder) ? readdirSync(folder) : []) {
    const file = join(folder, name);
    if ((statOf(file)?.mtimeMs ?? oldest) < oldest) removeTree(file);
  }
}

type Activity = Record<string, { lastFired: string }>;

const activityCodec = codec({
  ifDamaged: 'reset',
  schema: () =>
    object<{ hosts: Activity }>({ hosts: z.record(z.string(), object<Activity[string]>({ lastFired: z.string() })) }),
});

/** Hooks are installed per user, so this is beside the projects' state and not in it. */
const activityFile = ({ stateDir }: Workspace) => join(stateDir, '..', 'hooks.json');

/** When each host last reached SoloBot through a hook. */
export const hookActivity = (workspace: Workspace): Activity =>
  logFailure(workspace, 'read when hooks last ran', () => activityCodec.read(activityFile(workspace)))?.hosts ?? {};

export function recordHookActivity({ workspace, session }: Caller): void {
  if (!session?.host) return;
  const hosts = { ...hookActivity(workspace), [session.host]: { lastFired: workspace.system.now().toISOString() } };
  activityCodec.write(activityFile(workspace), { hosts }, { fsync: false });
}

/** Keeps what a loop's agent is told, for `report --iteration`. A failure here must not keep it from the agent. */
export function logPrompt(caller: Caller, text: string): void {
  logFailure(caller.workspace, 'save the prompt', () => {
    const loop = text ? activeLoop(caller) : undefined;
    if (loop) appendPromptLog(caller.workspace, loop, text);
  });
}
