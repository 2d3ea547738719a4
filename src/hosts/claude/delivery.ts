import { paragraphs } from '../../diagnostics/text.ts';
import type { Reply } from '../../engine/events.ts';
import type { Caller } from '../../workspace/caller.ts';
import { forModel, forUser, type HookOutput } from '../shared/hook-output.ts';
import type { HookInput } from './input.ts';
import { isOutboxIdle, withOutbox } from './outbox.ts';
import { intoParts } from './parts.ts';
import { READ_FIRST } from './text.ts';
import { HOOK_LIMIT } from './wiring.ts';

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

/** The reason for a refusal has no size limit, so a refusal empties the outbox, and a long backlog brings one about. */
export async function deliverBeforeCall(
  { workspace }: Caller,
  input: HookInput,
  { context = '', deny, notice }: Reply,
): Promise<HookOutput> {
  if (!context && !deny && isOutboxIdle(workspace, input)) return forUser(notice);
  return withOutbox(workspace, input, ({ parts }): HookOutput => {
    const fresh = intoParts(context);
    if (!deny && parts.length + fresh.length <= PARTS_PER_CALL) {
      parts.push(...fresh);
      return { ...forUser(notice), ...forModel(parts.shift()) };
    }
    const permissionDecisionReason = paragraphs(deny || READ_FIRST, ...parts.splice(0), context);
    return { ...forUser(notice), specific: { permissionDecision: 'deny', permissionDecisionReason } };
  });
}

/** Context reaches the model once and reads as news. A block has no size limit, but comes twice and reads as a fault. */
export async function deliverAtStop({ workspace }: Caller, input: HookInput, reply: Reply): Promise<HookOutput> {
  if (!reply.continue) return forUser(reply.notice);
  const waiting = isOutboxIdle(workspace, input)
    ? []
    : await withOutbox(workspace, input, ({ parts }) => parts.splice(0));
  const reason = paragraphs(...waiting, reply.context, reply.continue);
  return {
    ...forUser(reply.notice),
    ...(reason.length <= HOOK_LIMIT ? forModel(reason) : { decision: 'block', reason }),
  };
}
