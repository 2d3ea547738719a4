// What a conversation's turn is checked against: the rules and the files as they were when it began.

import { readFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import * as z from 'zod';
import { firstLine, userGit } from '../checkpoints/git.ts';
import { addToBaseline, capture, changedPaths } from '../checks/capture.ts';
import type { Finding } from '../checks/finding.ts';
import type { Capture } from '../checks/fingerprints.ts';
import { captureSchema, findingShape } from '../loop/records.ts';
import { itemSchema } from '../loop/seal-record.ts';
import { compileGlobs } from '../patterns/globs.ts';
import type { Item } from '../plan/parse.ts';
import { withItems } from '../plan/plan.ts';
import type { Caller } from '../workspace/caller.ts';
import { removeFile } from '../workspace/files.ts';
import { withLock } from '../workspace/lock.ts';
import { stateFile } from '../workspace/paths.ts';
import { cachedByFile, digest, statOf } from '../workspace/read.ts';
import { codec, object } from '../workspace/stored.ts';
import { isRepository } from '../workspace/workspace.ts';
import { appendFile } from '../workspace/write.ts';

interface Asked {
  path: string;
  agent: string | null;
}

export interface Turn {
  /** A rule stays here for the whole turn, even if the agent edits its file. */
  items: Item[];
  /** Null if no rule needs the turn's diff. */
  baseline: Capture | null;
  /** `HEAD`, and the time in seconds. With them, what a checkout or a pull brought is told from the agent's edits. */
  head: string | null;
  began: number;
  /** The paths of a call about which the user is being asked, each with the subagent that made the call. */
  asked: Asked[];
  /** The files whose changes the user allowed, which have joined `baseline`, and the baseline from before that. */
  allowed: { paths: string[]; before: Capture } | null;
  /** What the agent was sent back for. It is sent back once. */
  findings: Finding[];
}

const turnCodec = codec<Turn>({
  ifDamaged: 'reset',
  schema: () =>
    object<Turn>({
      items: z.array(itemSchema()),
      baseline: captureSchema().nullable(),
      head: z.string().nullable(),
      began: z.number(),
      asked: z.array(object<Asked>({ path: z.string(), agent: z.string().nullable() })),
      allowed: z.object({ paths: z.array(z.string()), before: captureSchema() }).nullable(),
      findings: z.array(object<Finding>(findingShape())),
    }),
});

/** The files that a call can have written: 'any' for a shell command or a tool that names no file. */
type Written = string[] | 'any';

const callCodec = codec<{ written: Written }>({
  ifDamaged: 'reset',
  schema: () => z.object({ written: z.union([z.array(z.string()), z.literal('any')]) }),
});

/** A session's subagents work in its turn. */
const fileOf = ({ workspace, session }: Caller, suffix = 'json') =>
  stateFile(workspace, 'contexts', `turn-${digest(`${session?.id}`)}.${suffix}`);

/** A line for each call, apart from the turn, so that a call needs no lock and the turn is parsed only once. */
const callsFile = (caller: Caller) => fileOf(caller, 'calls.jsonl');

const stored = cachedByFile(turnCodec.read);

/** Undefined between turns, and in a project with no rule checks. */
export const readTurn = (caller: Caller): Turn | undefined => stored(fileOf(caller));

export const saveTurn = (caller: Caller, turn: Turn): void =>
  turnCodec.write(fileOf(caller), turn, { mode: 0o600, fsync: false });

export const forgetTurn = (caller: Caller): void => removeFile(fileOf(caller));

/** The user's own rules hold wherever an agent starts, which may be the home or a folder of downloads, too large to capture. */
function needsDiff({ workspace }: Caller, items: Item[]): boolean {
  const { root, system } = workspace;
  const isProjects = ({ file }: Item) => !isAbsolute(file) && !file.startsWith('~/');
  const onFiles = items.filter(({ checks }) => checks.some(({ kind }) => kind !== 'never-run'));
  return root !== system.home && onFiles.length > 0 && (isRepository(root) || onFiles.some(isProjects));
}

export async function beginTurn(caller: Caller, items: Item[]): Promise<Turn> {
  const { workspace } = caller;
  const began = Math.floor(workspace.system.now().getTime() / 1000);
  // A repository has no HEAD before its first commit.
  const findHead = () =>
    userGit(workspace, ['rev-parse', '--verify', '--quiet', 'HEAD'], { allow: [1] }).then(firstLine);
  const [captured, head] = needsDiff(caller, items)
    ? await Promise.all([capture(workspace, { items }), isRepository(workspace.root) ? findHead() : ''])
    : [];
  const turn = {
    items,
    baseline: captured?.capture ?? null,
    head: head || null,
    began,
    asked: [],
    allowed: null,
    findings: [],
  };
  removeFile(callsFile(caller));
  saveTurn(caller, turn);
  return turn;
}

/**
 * The turn, with these rules among its own. It begins here if no prompt began it: the host may wake the agent by itself,
 * and a nested file's rules are found only once a call names a path below it.
 */
export async function turnWith(caller: Caller, items: Item[]): Promise<Turn | undefined> {
  const known = readTurn(caller);
  if (withItems(known?.items ?? [], items).length === (known?.items.length ?? 0)) return known;
  return withLock(caller.workspace, 'turn', async () => {
    const turn = readTurn(caller);
    const all = withItems(turn?.items ?? [], items);
    if (!turn?.baseline) return beginTurn(caller, all);
    const { capture: now } = await capture(caller.workspace, { items: all }, turn.baseline);
    const next = { ...turn, items: all, baseline: await addToBaseline(caller.workspace, turn.baseline, now, []) };
    saveTurn(caller, next);
    return next;
  });
}

export const noteCall = (caller: Caller, written: Written): void =>
  appendFile(callsFile(caller), callCodec.encode({ written }));

/** What this turn's calls can have written. 'any' too if none was seen, since not every tool of a host has a hook. */
export function writtenInTurn(caller: Caller): Written {
  const file = callsFile(caller);
  if (!statOf(file)?.isFile()) return 'any';
  const lines = new Set(readFileSync(file, 'utf8').trimEnd().split('\n'));
  const calls = [...lines].map((line) => callCodec.decode(line, file)?.written ?? 'any');
  return calls.includes('any') ? 'any' : calls.flat();
}

export const noteAsked = (caller: Caller, paths: string[], agent: string | null = null): Promise<void> =>
  withLock(caller.workspace, 'turn', () => {
    const turn = readTurn(caller);
    if (turn) saveTurn(caller, { ...turn, asked: [...turn.asked, ...paths.map((path) => ({ path, agent }))] });
  });

/** After the calls that the user was asked about: what those changed, the user allowed. Another agent's question may still be open. */
export async function settleAsked(caller: Caller, agent: string | null = null): Promise<undefined> {
  const { workspace } = caller;
  const isAnswered = (asked: Asked) => asked.agent === agent;
  if (!readTurn(caller)?.asked.some(isAnswered)) return;
  await withLock(workspace, 'turn', async () => {
    const turn = readTurn(caller);
    if (!turn?.baseline) return;
    const { capture: now } = await capture(workspace, turn, turn.baseline);
    const named = turn.asked.filter(isAnswered).map(({ path }) => path);
    const paths = (await changedPaths(workspace, turn.baseline, now)).filter(isAmong(named));
    saveTurn(caller, {
      ...turn,
      asked: turn.asked.filter((asked) => !isAnswered(asked)),
      allowed: { paths: [...(turn.allowed?.paths ?? []), ...paths], before: turn.allowed?.before ?? turn.baseline },
      baseline: await addToBaseline(workspace, turn.baseline, now, paths),
    });
  });
}

/** A shell line's paths may be folders, or hold wildcards. */
function isAmong(named: string[]): (path: string) => boolean {
  const matches = compileGlobs(named.flatMap((each) => (each.includes('*') ? [`/${each}`, `/${each}/**`] : [])));
  return (path) => named.some((each) => each === '' || `${path}/`.startsWith(`${each}/`)) || matches(path);
}
