import * as z from 'zod';
import { COMMANDS } from '../../commands/table.ts';
import { attempt, type Diagnostic, diagnose, formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import { lines, paragraphs, printable } from '../../diagnostics/text.ts';
import type { Reply } from '../../engine/events.ts';
import { handle } from '../../engine/handle.ts';
import { activeLoop } from '../../loop/owner.ts';
import type { Caller } from '../../workspace/caller.ts';
import { withLock } from '../../workspace/lock.ts';
import { logFailure } from '../../workspace/log.ts';
import { stateFile } from '../../workspace/paths.ts';
import { digest } from '../../workspace/read.ts';
import { codec } from '../../workspace/stored.ts';
import { openWorkspace, type System } from '../../workspace/workspace.ts';
import { commandIn, runTyped } from '../shared/commands.ts';
import { CALLER_PARAMETER, commandName, encodeAnswer, withProblems, withRealTags } from '../shared/hook-output.ts';
import { lastModel } from '../shared/transcript.ts';
import { type HookInput, type HookOutput, readHookInput, tasksEvent, toolUse } from './input.ts';
import {
  commandHeading,
  ESCAPED,
  type HookName,
  isWired,
  LOOP_STARTED,
  OWN_TOOL_PREFIX,
  PID_VARIABLE,
  WIRING,
} from './wiring.ts';

/** What one hook of a session stores for the next, since the client's events do not say it. */
const conversationSchema = () =>
  z.looseObject({
    /** Text for the model that is not in its history yet. */
    waiting: z.array(z.string()).default(() => []),
    /** Tool calls since the last request to the model. */
    calls: z.number().default(0),
    /** A hash of the latest summary that a compaction left. */
    summary: z.string().nullable().default(null),
    /** Present while the agent works on a continuation of ours. */
    continued: z
      .looseObject({
        prompt: z.string(),
        /** The length and the hash of all that the agent had said by then, which the client puts before its next answer. */
        said: z.looseObject({ length: z.number(), print: z.string() }),
        usedTools: z.boolean(),
      })
      .nullable()
      .default(null),
  });

type Conversation = z.output<ReturnType<typeof conversationSchema>>;

const conversations = codec({ ifDamaged: 'reset', schema: conversationSchema });

const nameOf = ({ session }: Caller) => `gemini-${digest(session?.id ?? '')}`;

/** Lets `use` change the session's record. */
async function withConversation(
  caller: Caller,
  use: (conversation: Conversation) => Promise<HookOutput>,
): Promise<HookOutput> {
  const file = stateFile(caller.workspace, 'contexts', `${nameOf(caller)}.json`);
  const problems: Diagnostic[] = [];
  const conversation = attempt(problems, () => conversations.read(file)) ?? conversationSchema().parse({});
  const before = conversations.encode(conversation);
  const result = await use(conversation);
  if (conversations.encode(conversation) !== before) conversations.write(file, conversation, { fsync: false });
  return withProblems(result, problems);
}

/** The same under a lock, since the hooks of one reply's calls, and of subagents, run side by side. */
const withLockedConversation: typeof withConversation = (caller, use) =>
  withLock(caller.workspace, nameOf(caller), () => withConversation(caller, use));

/** What the client reports for a turn in which the model wrote nothing. */
const NO_TEXT = '[no response text]';

const lengthAndHash = (response: string) => ({ length: response.length, print: digest(response) });

/**
 * What the agent said in this iteration. The client reports all its text since the user's prompt, in which a
 * refused promise would count again.
 */
function latestAnswer(response: string, { length, print } = lengthAndHash('')): string {
  const latest = digest(response.slice(0, length)) === print ? response.slice(length) : response;
  return latest === NO_TEXT ? '' : withRealTags(latest.trim());
}

/** The client's screen presents whatever a hook answers as a failure, and takes no command during a turn. */
const ANSWERED = 'SoloBot has answered this command, so no model was called.';
const WHILE_LOOPING =
  'To type a command while the agent works, press Esc first. Gemini CLI calls the end of an iteration "blocked" and "failed"; the loop goes on.';

/** The client renames a command whose name is taken, so the heading says which one this is. */
const TYPED = /\n\n\s*\/\S+(.*)$/s;

function expandedFrom(prompt: string): ReturnType<typeof commandIn> {
  const command = COMMANDS.find(({ name }) => prompt.startsWith(commandHeading(name)));
  return command && { name: command.name, rest: TYPED.exec(prompt)?.[1] ?? '' };
}

/** Runs the SoloBot command in this prompt, if any. Only one that starts or resumes a loop reaches the model. */
async function runSlashCommand(caller: Caller, given: string): Promise<Reply | undefined> {
  // With both scopes installed, the client renames both copies of a command, and passes on `/solobot` unexpanded.
  const typed = expandedFrom(given) ?? commandIn(given);
  if (!typed) return undefined;
  const { shown, prompt } = await runTyped(caller, typed.name, typed.rest.trim());
  return prompt === undefined
    ? { deny: lines(ANSWERED, shown) }
    : { context: paragraphs(LOOP_STARTED, prompt), notice: paragraphs(shown, WHILE_LOOPING) };
}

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

const HANDLERS: Record<HookName, Handler> = {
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
    const { calls } = conversation;
    if (calls > 0) replies.push(await handle(caller, { type: 'tools-done', calls, repeats: true }));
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
    // No `canAsk`: the client does not tell a hook whether anyone is there, and would wait for an answer regardless.
    const reply = await handle(caller, { type: 'tool', ...use });
    return { ...hold(conversation, reply), ...(reply.deny && { decision: 'deny', reason: reply.deny }) };
  },

  async AfterTool(caller, input, conversation) {
    // The client drops the context of a call that failed.
    if (input.tool_response.error) return {};
    const event = tasksEvent(input.tool_name, input.tool_input);
    const listed = event && hold(conversation, await handle(caller, event));
    // From `BeforeModel`, a message of the user's would come again after the model had acted on it.
    const said = hold(conversation, await handle(caller, { type: 'tool-result' }));
    const shown = { systemMessage: lines(listed?.systemMessage, said.systemMessage) || undefined };
    return { ...shown, ...(conversation.waiting.join().length <= TOOL_RESULT_ROOM && release(conversation)) };
  },

  async AfterAgent(caller, { prompt_response: response }, conversation) {
    const { continued } = conversation;
    const message = latestAnswer(response, continued?.said);
    const inLoop = () => logFailure(caller.workspace, 'read the loop', () => activeLoop(caller)) !== undefined;
    // Going on after such a turn would spend the loop's iterations with no model at work.
    const unanswered = continued && !continued.usedTools && !message && inLoop();
    const { continue: prompt, notice } = await handle(
      caller,
      unanswered ? { type: 'end', error: 'a turn ended with no answer from the model.' } : { type: 'stop', message },
    );
    conversation.continued = prompt
      ? { prompt: printable(prompt).trim(), said: lengthAndHash(response), usedTools: false }
      : null;
    // With no message of ours, the client shows the user the whole continuation.
    if (prompt) {
      const systemMessage = notice ?? `SoloBot: ${inLoop() ? 'the loop goes on' : 'the agent was sent back'}.`;
      return { decision: 'deny', reason: prompt, systemMessage };
    }
    // A headless client prints this, but no `systemMessage`.
    return notice ? { continue: false, stopReason: notice } : {};
  },

  async SessionEnd(caller) {
    return { systemMessage: (await handle(caller, { type: 'end' })).notice };
  },
};

/** Answers one hook of Gemini CLI, JSON in and JSON out. Never throws: an error is shown, and the session goes on. */
export async function answerHook(system: System, json: string, signal: AbortSignal): Promise<string> {
  try {
    const input = readHookInput(json);
    const event = input.hook_event_name;
    if (!isWired(event)) return '{}';
    // The client also sets CLAUDE_PROJECT_DIR, so the environment says nothing about which host is calling.
    const pid = Number(system.env[PID_VARIABLE]) || undefined;
    const workspace = openWorkspace({ ...system, cwd: input.cwd || system.cwd });
    const model = () => lastModel(workspace, input.transcript_path);
    const caller = { workspace, session: { id: input.session_id, host: 'gemini', pid, model }, commandName, signal };
    const open = WIRING[event].runsCommands ? withConversation : withLockedConversation;
    return encodeAnswer(await open(caller, (conversation) => HANDLERS[event](caller, input, conversation)));
  } catch (thrown) {
    return encodeAnswer({ systemMessage: `SoloBot: ${formatDiagnostics(diagnose(thrown))}` });
  }
}
