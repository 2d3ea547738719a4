// A recorded conversation: its label, its messages and its checkpoint.
import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { applyEdits, modify, parse } from 'jsonc-parser';
import * as z from 'zod';
import { openStore } from '../checkpoints/store.ts';
import { maskTokens } from '../config/secrets.ts';
import { attempt, type Diagnostic, parseJson, tolerate, warning } from '../diagnostics/diagnostic.ts';
import { abridge, count, oneLine } from '../diagnostics/text.ts';
import { readChecklist, type Task } from '../markdown/checklist.ts';
import { digest, normalizeText, readText, statOf } from '../workspace/read.ts';
import { codec, object, refuseNewer } from '../workspace/stored.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { appendLine, editText } from '../workspace/write.ts';
import { allFolders, fileIn, hideFromGit, removeFolder, type SessionFolder } from './folders.ts';
import { taskList } from './tasks.ts';

export interface Message {
  role: 'user' | 'assistant';
  text: string;
  time: string | null;
}

/** The working tree and the task list at one moment. */
export interface SessionCheckpoint {
  tree: string;
  tasks: string;
  time: string;
}

export interface Session {
  id: string;
  source: SessionFolder['source'];
  label: string;
  lastActivity: string;
  messages: Message[];
  tasks: Task[];
  checkpoint: SessionCheckpoint | null;
}

/** Newer SolonCode keeps the label here, and lets it win over `label.txt`. */
const META = '_meta.json';

function readLabel(folder: SessionFolder): string | undefined {
  const label: unknown = parse(readText(fileIn(folder, META)) ?? '')?.label;
  if (typeof label === 'string' && label.trim()) return label.trim();
  return readText(fileIn(folder, 'label.txt'))?.trim().split('\n')[0]?.trim() || undefined;
}

/** A label is no activity, so its file gets the date that the session had. */
export function writeLabel(folder: SessionFolder, label: string): void {
  // The middle of its millisecond, so that rounding cannot move it to the one before.
  const seconds = (Math.floor(lastActivityOf(folder)) + 0.5) / 1000;
  const hasMeta = readText(fileIn(folder, META))?.trim();
  const file = fileIn(folder, hasMeta ? META : 'label.txt');
  editText(file, (text) => (hasMeta ? applyEdits(text, modify(text, ['label'], label, {})) : `${label}\n`));
  utimesSync(file, seconds, seconds);
}

const MAX_MESSAGE = 200_000;

/** SolonCode's name and line format, so that one reader serves both. */
const messagesFile = (folder: SessionFolder) => fileIn(folder, `${folder.id}.messages.ndjson`);

const MessageLine = z.object({
  role: z.string(),
  content: z.string().nullish(),
  blocks: z.array(z.object({ text: z.string().optional() })).nullish(),
  createdAt: z.number().nullish().catch(null),
  isThinking: z.boolean().nullish(),
});

function appendMessage(folder: SessionFolder, role: Message['role'], text: string): void {
  const createdAt = folder.workspace.system.now().getTime();
  const line = JSON.stringify({ role: role.toUpperCase(), content: abridge(text, MAX_MESSAGE), createdAt });
  appendLine(messagesFile(folder), line);
}

/** What the user and the agent said, with pasted tokens masked. A damaged line is reported and skipped. */
function readMessages(folder: SessionFolder, diagnostics: Diagnostic[]): Message[] {
  const file = messagesFile(folder);
  const lines = statOf(file)?.isFile() ? normalizeText(readFileSync(file, 'utf8')).split('\n') : [];
  const damaged: number[] = [];
  const messages = lines.flatMap((source, index): Message[] => {
    const line = source.trim() ? MessageLine.safeParse(parseJson(source)).data : null;
    if (line === undefined) damaged.push(index + 1);
    const role = line?.role.toLowerCase();
    const text = line?.content || line?.blocks?.map((block) => block.text ?? '').join('\n');
    if (!text || line?.isThinking || (role !== 'user' && role !== 'assistant')) return [];
    return [{ role, text: maskTokens(text), time: new Date(line?.createdAt ?? Number.NaN).toJSON() }];
  });
  if (damaged.length > 0) {
    const details = { file, line: damaged[0], fix: 'Correct or remove them.' };
    diagnostics.push(warning('damaged-messages', `${count(damaged.length, 'line')} could not be read.`, details));
  }
  return messages;
}

const RECORD = 'session.json';
const sessionCodec = codec({
  ifDamaged: 'refuse',
  schema: () =>
    object<Pick<Session, 'checkpoint'>>({
      checkpoint: object<SessionCheckpoint>({ tree: z.string(), tasks: z.string(), time: z.string() }).nullable(),
    }),
});

/** Starts the id of a session that holds what a restore replaced. That may be the only copy, so it is never pruned. */
export const BACKUP = 'before-';
const refOf = ({ id }: SessionFolder) => `sessions/${digest(id)}`;
/** Where the built-in agent keeps the trees of a session's prompts. */
export const promptRefs = (id: string): string => `prompts/${digest(id)}`;

/** The record carries the version of the whole folder, since the other files are SolonCode's formats or plain text. */
export const refuseNewerSession = (folder: SessionFolder): void => refuseNewer(fileIn(folder, RECORD));

export function recordMessage(folder: SessionFolder, role: Message['role'], text: string): void {
  if (!text.trim()) return;
  refuseNewerSession(folder);
  if (!statOf(fileIn(folder, RECORD))) {
    hideFromGit(folder);
    sessionCodec.write(fileIn(folder, RECORD), { checkpoint: null });
  }
  if (role === 'user' && !readLabel(folder)) writeLabel(folder, oneLine(maskTokens(text), 80));
  appendMessage(folder, role, text);
}

/** Replaces the session's checkpoint. `known` is the tree of a snapshot that the caller has just taken. */
export async function takeCheckpoint(folder: SessionFolder, known?: string): Promise<SessionCheckpoint> {
  refuseNewerSession(folder);
  const { workspace } = folder;
  const store = openStore(workspace);
  const tree = known ?? (await store.snapshot()).tree;
  await store.keep(refOf(folder), tree);
  const checkpoint = { tree, tasks: taskList(folder).read(), time: workspace.system.now().toISOString() };
  hideFromGit(folder);
  sessionCodec.write(fileIn(folder, RECORD), { checkpoint });
  return checkpoint;
}

export function readCheckpoint(folder: SessionFolder): SessionCheckpoint | null {
  const checkpoint = sessionCodec.read(fileIn(folder, RECORD))?.checkpoint;
  // The file lies in the project, and its tree goes on a command line.
  return checkpoint && /^[\da-f]{40}$/.test(checkpoint.tree) ? checkpoint : null;
}

/** A file manager or an editor leaves the others, such as `.DS_Store` and swap files, when someone only looks. */
const isOwnName = (name: string) => !name.startsWith('.');

function lastActivityOf({ path }: SessionFolder): number {
  // A broken link or a closed folder has no time. Reading it reports the cause.
  const times = readdirSync(path)
    .filter(isOwnName)
    .map((name) => tolerate(['ELOOP', 'EACCES', 'EPERM'], () => statOf(join(path, name))?.mtimeMs) ?? 0);
  return times.length > 0 ? Math.max(...times) : (statOf(path)?.mtimeMs ?? 0);
}

/** A file that cannot be read is added to `diagnostics`, and the rest of the session is still read. */
export function readSession(folder: SessionFolder, diagnostics: Diagnostic[]): Session {
  const messages = attempt(diagnostics, () => readMessages(folder, diagnostics)) ?? [];
  const firstWords = oneLine(messages.find(({ role }) => role === 'user')?.text ?? '', 80);
  return {
    id: folder.id,
    source: folder.source,
    label: maskTokens(attempt(diagnostics, () => readLabel(folder)) ?? firstWords),
    lastActivity: new Date(lastActivityOf(folder)).toISOString(),
    messages,
    tasks: attempt(diagnostics, () => readChecklist(taskList(folder).read())) ?? [],
    checkpoint: attempt(diagnostics, () => readCheckpoint(folder)) ?? null,
  };
}

export const latestFirst = (workspace: Workspace): SessionFolder[] =>
  allFolders(workspace)
    .map((folder) => ({ folder, time: lastActivityOf(folder) }))
    .sort((a, b) => b.time - a.time)
    .map(({ folder }) => folder);

export async function removeSession(folder: SessionFolder): Promise<void> {
  removeFolder(folder);
  const store = openStore(folder.workspace);
  for (const name of [refOf(folder), promptRefs(folder.id)].filter(store.holds)) await store.drop(name);
}

/** Removes a few of the sessions that SoloBot itself recorded and nobody has used for `days`. It runs in a hook. */
export async function pruneSessions(workspace: Workspace, days: number, inUse: string[]): Promise<void> {
  if (days === 0) return;
  const oldest = workspace.system.now().getTime() - days * 86_400_000;
  const isExpired = (folder: SessionFolder) =>
    !inUse.includes(folder.id) &&
    !folder.id.startsWith(BACKUP) &&
    statOf(join(folder.path, RECORD)) &&
    lastActivityOf(folder) < oldest;
  for (const folder of allFolders(workspace).filter(isExpired).slice(0, 10)) await removeSession(folder);
}
