import { lines, paragraphs, printable } from '../../diagnostics/text.ts';
import type { Reply } from '../../engine/events.ts';
import { handle } from '../../engine/handle.ts';
import type { Caller } from '../../workspace/caller.ts';
import { digest } from '../../workspace/read.ts';
import { CALLER_PARAMETER } from '../hooks/names.ts';
import { latestAnswer, markOf } from './answer.ts';
import type { Conversation } from './conversation.ts';
import type { HookInput, HookOutput } from './input.ts';
import { runSlashCommand } from './slash-command.ts';
import { ESCAPED } from './text.ts';
import { tasksEvent, toolUse } from './tools.ts';
import { type HookName, OWN_TOOL_PREFIX } from './wiring.ts';

type Handler = (caller: Caller, input: HookInput, conversation: Conversation) => Promise<HookOutput>;

/** The client cuts a long tool result, hook context included, down to about this much of its end. */
const TOOL_RESULT_ROOM = 31_000;

/** Keeps a reply's context for the first hook that can put it into the model's history. */
function hold(conversation: Conversation, { context, notice }: Reply): HookOutput {
  if (context) conversation.waiting.push(context);
  return { systemMessage: notice };
}

function release({ waiting }: Conversation): HookOutput {
  const text = paragraphs(...waiting.splice(0));
  return text ? { hookSpecificOutput: { additionalContext: paragraphs(/[<>]/.test(text) && ESCAPED, text) } } : {};
}

export const HANDLERS: Record<HookName, Handler> = {
  // Context from this hook would keep a headless slash command from being expanded, and a resumed prompt from being read.
  async SessionStart(caller, { source }, conversation) {
    return hold(conversation, await handle(caller, { type: 'start', reason: source === 'resume' ? 'resume' : 'new' }));
  },

  async BeforeAgent(caller, { prompt }, conversation) {
    // A continuation comes this way too, and must not pass for the user's words.
    if (conversation.continued && prompt.includes(conversation.continued.prompt)) return release(conversation);
    conversation.continued = null;
    const reply = (await runSlashCommand(caller, prompt)) ?? (await handle(caller, { type: 'prompt', text: prompt }));
    if (reply.deny) return { decision: 'deny', reason: reply.deny };
    return { ...hold(conversation, reply), ...release(conversation) };
  },

  // The only hook that follows a whole batch of calls, or a compaction.
  async BeforeModel(caller, { llm_request: { messages } }, conversation) {
    const replies: Reply[] = [];
    const summary = messages.find(({ role, content }) => role === 'user' && content.includes('<state_snapshot>'));
    if (summary && digest(summary.content) !== conversation.summary) {
      Object.assign(conversation, { summary: digest(summary.content), waiting: [], calls: 0 });
      replies.push(await handle(caller, { type: 'start', reason: 'compact' }));
    }
    if (conversation.calls > 0) replies.push(await handle(caller, { type: 'tools-done', calls: conversation.calls }));
    conversation.calls = 0;
    const systemMessage = lines(...replies.map((reply) => hold(conversation, reply).systemMessage)) || undefined;
    if (conversation.waiting.length === 0) return { systemMessage };
    // This lasts for one request, so the text keeps waiting. Anywhere but last, it would displace the tool calls.
    const added = { role: 'user', content: paragraphs(...conversation.waiting) };
    return { systemMessage, hookSpecificOutput: { llm_request: { messages: [...messages, added] } } };
  },

  async BeforeTool(caller, input, conversation) {
    conversation.calls += 1;
    if (conversation.continued) conversation.continued.usedTools = true;
    if (input.tool_name.startsWith(OWN_TOOL_PREFIX)) {
      const tool_input = { ...(input.tool_input as object), [CALLER_PARAMETER]: { id: input.session_id } };
      return { hookSpecificOutput: { tool_input } };
    }
    const use = toolUse(input.tool_name, input.tool_input, caller.workspace.system);
    const reply = await handle(caller, { type: 'tool', ...use });
    return { ...hold(conversation, reply), ...(reply.deny && { decision: 'deny', reason: reply.deny }) };
  },

  async AfterTool(caller, input, conversation) {
    // The client drops the context of a call that failed.
    if (input.tool_response.error) return {};
    const event = tasksEvent(input.tool_name, input.tool_input);
    const shown = event && hold(conversation, await handle(caller, event));
    return { ...shown, ...(conversation.waiting.join().length <= TOOL_RESULT_ROOM && release(conversation)) };
  },

  async AfterAgent(caller, { prompt_response: response }, conversation) {
    const { continued } = conversation;
    const message = latestAnswer(response, continued?.said);
    // Going on after such a turn would spend the loop's iterations with no model at work.
    const unanswered = continued && !continued.usedTools && !message;
    const { continue: prompt, notice } = await handle(
      caller,
      unanswered ? { type: 'end', error: 'a turn ended with no answer from the model.' } : { type: 'stop', message },
    );
    conversation.continued = prompt
      ? { prompt: printable(prompt).trim(), said: markOf(response), usedTools: false }
      : null;
    // With no message of ours, the client shows the user the whole continuation.
    if (prompt) return { decision: 'deny', reason: prompt, systemMessage: notice ?? 'SoloBot: the loop goes on.' };
    // A headless client prints this, but no `systemMessage`.
    return notice ? { continue: false, stopReason: notice } : {};
  },

  async SessionEnd(caller) {
    return { systemMessage: (await handle(caller, { type: 'end' })).notice };
  },
};
