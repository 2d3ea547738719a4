import { attempt } from '../../diagnostics/diagnostic.ts';
import { lines, paragraphs, printable } from '../../diagnostics/text.ts';
import type { HostEvent, Reply } from '../../engine/events.ts';
import { handle } from '../../engine/handle.ts';
import { loopAtWork } from '../../loop/owner.ts';
import type { Caller } from '../../workspace/caller.ts';
import { CALLER_PARAMETER } from '../hooks/names.ts';
import { withRealTags } from '../hooks/tags.ts';
import { commandIn, runTyped } from '../shared/commands.ts';
import { forModel, forUser, type HookOutput } from '../shared/hook-output.ts';
import { fitted, hold, REASON_BYTES, release } from './held.ts';
import type { HookInput } from './input.ts';
import { LOOP_STARTED, READ_FIRST } from './text.ts';
import { tasksEvent, toolUse } from './tools.ts';
import { type HookName, NAME } from './wiring.ts';

type Handler = (caller: Caller, input: HookInput) => Promise<HookOutput>;

const START_REASONS: Record<string, 'resume' | 'compact'> = { resume: 'resume', fork: 'resume', compact: 'compact' };

const tell = (caller: Caller, input: HookInput, event: HostEvent): Promise<Reply> =>
  handle(caller, { ...event, agent: input.agent_id || undefined });

const deliver = ({ context, notice }: Reply, held?: string): HookOutput => ({
  ...forUser(notice),
  ...forModel(paragraphs(held, context)),
});

const start: Handler = async (caller, input) => {
  const reason = START_REASONS[input.source] ?? 'new';
  const held = await release(caller, input);
  // A compaction takes the first part of that text away, and the engine sends a whole anchor.
  return deliver(await tell(caller, input, { type: 'start', reason }), reason === 'resume' ? held : undefined);
};

export const HANDLERS: Record<HookName, Handler> = {
  SessionStart: start,
  SubagentStart: start,

  /** No start event follows a subagent's compaction, and this one can carry no text. */
  async PostCompact(caller, input) {
    if (!input.agent_id) return {};
    const { context, notice } = await tell(caller, input, { type: 'start', reason: 'compact' });
    hold(caller, input, context);
    return forUser(notice);
  },

  async UserPromptSubmit(caller, input) {
    // A subagent's prompt is the model's words: neither a command nor something that the user said.
    if (input.agent_id) return {};
    const typed = commandIn(input.prompt);
    if (!typed) {
      return deliver(await tell(caller, input, { type: 'prompt', text: input.prompt }), await release(caller, input));
    }
    const { shown, prompt } = await runTyped(caller, typed.name, typed.rest);
    // Codex ignores a block without a reason.
    if (prompt === undefined) return { decision: 'block', reason: printable(shown).trim() || 'Done.' };
    await release(caller, input);
    return deliver({ context: paragraphs(LOOP_STARTED, prompt), notice: shown });
  },

  async PreToolUse(caller, input) {
    if (input.tool_name.startsWith(`mcp__${NAME}__`)) {
      const session = { id: input.session_id, agent: input.agent_id || undefined };
      const updatedInput = { ...(input.tool_input as object), [CALLER_PARAMETER]: session };
      return { specific: { permissionDecision: 'allow', updatedInput } };
    }
    const { cwd, home } = caller.workspace.system;
    const use = toolUse(input, { cwd: input.cwd || cwd, home });
    const reply = await tell(caller, input, { type: 'tool', ...use });
    const held = await release(caller, input);
    const deny = reply.deny ?? (held && use.touches.some(({ access }) => access === 'write') ? READ_FIRST : undefined);
    if (!deny) return deliver(reply, held);

    // No hook follows a refused call, and its rules would stay unread for ever.
    const after = await tell(caller, input, { type: 'tools-done', calls: 1 });
    const fits = Buffer.byteLength(deny) <= REASON_BYTES;
    const context = paragraphs(!fits && deny, reply.context, after.context);
    const { specific, ...common } = deliver({ context, notice: lines(reply.notice, after.notice) }, held);
    const permissionDecisionReason = fits ? deny : READ_FIRST;
    return { ...common, specific: { ...specific, permissionDecision: 'deny', permissionDecisionReason } };
  },

  async PostToolUse(caller, input) {
    const tasks = tasksEvent(input);
    const mirrored = tasks && (await tell(caller, input, tasks));
    const { context, notice } = await tell(caller, input, { type: 'tools-done', calls: 1 });
    return deliver({ context, notice: lines(mirrored?.notice, notice) }, await release(caller, input));
  },

  async Stop(caller, input) {
    const message = withRealTags(input.last_assistant_message);
    const held = await release(caller, input);
    // An iteration does not end before the agent has been given all of the message that began it.
    const unread = held && attempt([], () => loopAtWork(caller))?.state === 'running' ? held : undefined;
    const reply = await tell(caller, input, { type: unread ? 'waiting' : 'stop', message });
    const next = unread ?? (reply.continue && paragraphs(reply.context, reply.continue));
    return { ...forUser(reply.notice), ...(next && { decision: 'block', reason: fitted(caller, input, next) }) };
  },

  async SessionEnd(caller, input) {
    await tell(caller, input, { type: 'end' });
    await release(caller, input);
    return {};
  },
};
