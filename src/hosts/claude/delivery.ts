import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { attempt, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { paragraphs } from '../../diagnostics/text.ts';
import type { Reply } from '../../engine/events.ts';
import type { Caller } from '../../workspace/caller.ts';
import { removeFile } from '../../workspace/files.ts';
import { isLocked, withLock } from '../../workspace/lock.ts';
import { stateFile } from '../../workspace/paths.ts';
import { digest, statOf } from '../../workspace/read.ts';
import { codec } from '../../workspace/stored.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { forModel, forUser, type HookOutput, withProblems } from '../shared/hook-output.ts';
import type { HookInput } from './input.ts';
import { HOOK_LIMIT, partHeading, READ_FIRST } from './wiring.ts';

/** Text that waits for one context (a session, or a subagent in it), because a hook carries only one part. */
const outboxes = codec({
  ifDamaged: 'reset',
  schema: () =>
    z.looseObject({
      parts: z.array(z.string()).default([]),
      /** How many hooks of the current start event are still to come. They take parts and ask the engine nothing. */
      awaited: z.number().default(0),
    }),
});

type Outbox = NonNullable<ReturnType<typeof outboxes.read>>;

const ABANDONED_MS = 7 * 24 * 3600 * 1000;
const PREFIX = 'outbox-';

const sessionPrefix = (input: HookInput): string => `${PREFIX}${digest(input.session_id)}-`;

/** Where a session's typed line waits. It has the session's prefix, and so is discarded with the outboxes. */
export const typedLineFile = (workspace: Workspace, input: HookInput): string =>
  stateFile(workspace, 'contexts', `${sessionPrefix(input)}typed.json`);

function outboxOf(workspace: Workspace, input: HookInput) {
  const name = sessionPrefix(input) + digest(input.agent_id);
  return { name, file: stateFile(workspace, 'contexts', `${name}.json`) };
}

/** Whether nothing waits, and no other hook has locked the outbox. That spares most tool calls the lock. */
function isOutboxIdle(workspace: Workspace, input: HookInput): boolean {
  const { name, file } = outboxOf(workspace, input);
  return !isLocked(workspace, name) && !existsSync(file);
}

/** Lets `use` change the outbox of the event's context, under a lock. An empty outbox has no file. */
function withOutbox(
  workspace: Workspace,
  input: HookInput,
  use: (outbox: Outbox) => HookOutput | Promise<HookOutput>,
): Promise<HookOutput> {
  const { name, file } = outboxOf(workspace, input);
  return withLock(workspace, name, async () => {
    const problems: Diagnostic[] = [];
    const outbox = attempt(problems, () => outboxes.read(file)) ?? { parts: [], awaited: 0 };
    const output = await use(outbox);
    // A newer or unreadable outbox is left as it is, and must not cost the hook its refusal or its continuation.
    if (problems.length > 0) return withProblems(output, problems);
    if (outbox.parts.length > 0 || outbox.awaited > 0) outboxes.write(file, outbox, { fsync: false });
    else removeFile(file);
    return output;
  });
}

/** Removes the outboxes of a session that has ended, and those of sessions that were killed long ago. */
export function discardOutboxes(workspace: Workspace, input: HookInput): void {
  const folder = stateFile(workspace, 'contexts');
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.startsWith(PREFIX)) : [];
  for (const name of names) {
    const file = join(folder, name);
    const age = workspace.system.now().getTime() - (statOf(file)?.mtimeMs ?? 0);
    if (name.startsWith(sessionPrefix(input)) || age > ABANDONED_MS) removeFile(file);
  }
}

const ROOM = HOOK_LIMIT - partHeading(99_999, 99_999).length - 1;

/** Cuts a text into numbered parts that each fit one hook, between lines where it can. Loses no character. */
export function intoParts(text: string): string[] {
  if (text.length <= HOOK_LIMIT) return text ? [text] : [];
  const pieces: string[] = [];
  for (let rest = text; rest; ) {
    const piece = rest.length <= ROOM ? rest : firstPiece(rest);
    pieces.push(piece);
    rest = rest.slice(piece.length);
  }
  return pieces.map((piece, index) => `${partHeading(index + 1, pieces.length)}\n${piece}`);
}

function firstPiece(text: string): string {
  const most = text.slice(0, ROOM);
  const end = ['\n', ' '].map((mark) => most.lastIndexOf(mark) + 1).find((at) => at > ROOM * 0.75);
  return end ? most.slice(0, end) : most.replace(/[\uD800-\uDBFF]$/, '');
}

/** One part goes with the call, and one with the end of its batch. */
const PARTS_PER_CALL = 2;

/** Queues the reply's context, behind or ahead of what waits, and hands over the next part. */
export async function deliver(
  { workspace }: Caller,
  input: HookInput,
  { context = '', notice }: Reply,
  place: 'first' | 'last' = 'last',
): Promise<HookOutput> {
  if (!context && isOutboxIdle(workspace, input)) return forUser(notice);
  return withOutbox(workspace, input, ({ parts }) => {
    parts.splice(place === 'first' ? 0 : parts.length, 0, ...intoParts(context));
    return { ...forUser(notice), ...forModel(parts.shift()) };
  });
}

/** For an event that `hooks` hooks answer at once: the first to arrive asks, and each hands over one part. */
export function deliverShared(
  { workspace }: Caller,
  input: HookInput,
  hooks: number,
  ask: () => Promise<Reply>,
): Promise<HookOutput> {
  return withOutbox(workspace, input, async (outbox) => {
    if (outbox.awaited > 0) {
      outbox.awaited--;
      return forModel(outbox.parts.shift());
    }
    const { context = '', notice } = await ask();
    // A compaction takes the other parts of what waits with it, and the engine sends that text anew.
    outbox.parts = [...(input.source === 'compact' ? [] : outbox.parts), ...intoParts(context)];
    outbox.awaited = hooks - 1;
    return { ...forUser(notice), ...forModel(outbox.parts.shift()) };
  });
}

/** The reason for a refusal has no size limit, so a refusal empties the outbox, and a call is refused once if too much waits. */
export async function deliverBeforeCall(
  { workspace }: Caller,
  input: HookInput,
  { context = '', deny, ask, notice }: Reply,
): Promise<HookOutput> {
  if (!context && !deny && !ask && isOutboxIdle(workspace, input)) return forUser(notice);
  return withOutbox(workspace, input, ({ parts }): HookOutput => {
    const fresh = intoParts(context);
    if (!deny && parts.length + fresh.length <= PARTS_PER_CALL) {
      parts.push(...fresh);
      const output = { ...forUser(notice), ...forModel(parts.shift()) };
      if (!ask) return output;
      return { ...output, specific: { ...output.specific, permissionDecision: 'ask', permissionDecisionReason: ask } };
    }
    const permissionDecisionReason = paragraphs(deny || READ_FIRST, ...parts.splice(0), context);
    return { ...forUser(notice), specific: { permissionDecision: 'deny', permissionDecisionReason } };
  });
}

/** Context reaches the model once and reads as feedback. A block has no size limit, but comes twice and reads as an error. */
export async function deliverAtStop({ workspace }: Caller, input: HookInput, reply: Reply): Promise<HookOutput> {
  if (!reply.continue) return forUser(reply.notice);
  function continuation(waiting: string[]): HookOutput {
    const reason = paragraphs(...waiting, reply.context, reply.continue);
    return {
      ...forUser(reply.notice),
      ...(reason.length <= HOOK_LIMIT ? forModel(reason) : { decision: 'block', reason }),
    };
  }
  if (isOutboxIdle(workspace, input)) return continuation([]);
  return withOutbox(workspace, input, ({ parts }) => continuation(parts.splice(0)));
}
