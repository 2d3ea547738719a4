import * as z from 'zod';
import { codexFolders } from '../../config/host-files.ts';
import { attempt, type Diagnostic, diagnose, formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import { lines, paragraphs, printable } from '../../diagnostics/text.ts';
import type { HostEvent, Reply } from '../../engine/events.ts';
import { handle } from '../../engine/handle.ts';
import { activeLoop } from '../../loop/owner.ts';
import type { Caller } from '../../workspace/caller.ts';
import { removeFile } from '../../workspace/files.ts';
import { withLock } from '../../workspace/lock.ts';
import { logFailure } from '../../workspace/log.ts';
import { stateFile } from '../../workspace/paths.ts';
import { digest, statOf } from '../../workspace/read.ts';
import { codec } from '../../workspace/stored.ts';
import { openWorkspace, type System, type Workspace } from '../../workspace/workspace.ts';
import { commandIn, runTyped } from '../shared/commands.ts';
import {
  CALLER_PARAMETER,
  encodeOutput,
  forModel,
  forUser,
  type HookOutput,
  withProblems,
  withRealTags,
} from '../shared/hook-output.ts';
import { type HookInput, readHookInput, tasksEvent, toolUse } from './input.ts';
import { ownHooks } from './inspect.ts';
import {
  commandName,
  type HookName,
  LOOP_STARTED,
  MORE_TO_COME,
  NAME,
  PROJECT_HOOK,
  READ_FIRST,
  THE_REST,
} from './wiring.ts';

/** Codex cuts the middle out of a longer reason for a stop or a refusal, and no setting lifts that for a stop. */
const REASON_BYTES = 10_000;

const heldTexts = codec({ ifDamaged: 'reset', schema: () => z.looseObject({ text: z.string() }) });

const nameOf = (input: HookInput): string => `held-${digest(`${input.session_id}\0${input.agent_id}`)}`;
const fileOf = ({ workspace }: Caller, input: HookInput) => stateFile(workspace, 'contexts', `${nameOf(input)}.json`);

/** Keeps text for the next hook of this context that can carry it. */
function hold(caller: Caller, input: HookInput, text: string | undefined): void {
  if (text) heldTexts.write(fileOf(caller, input), { text });
}

/** Hands over what was kept, once. */
async function release(caller: Caller, input: HookInput): Promise<string | undefined> {
  const file = fileOf(caller, input);
  if (!statOf(file)) return undefined;
  return withLock(caller.workspace, nameOf(input), () => {
    const held = heldTexts.read(file);
    removeFile(file);
    return held?.text;
  });
}

/** Removes held text that cannot be read, and says why. It would cost the hook its refusal or its continuation. */
function discardUnreadable(caller: Caller, input: HookInput): Diagnostic[] {
  const problems: Diagnostic[] = [];
  attempt(problems, () => heldTexts.read(fileOf(caller, input)));
  if (problems.length > 0) attempt(problems, () => removeFile(fileOf(caller, input)));
  return problems;
}

/** As much of `text` as a reason can carry, cut between lines where it can be. The rest is held. */
function cutToFit(caller: Caller, input: HookInput, text: string): string {
  if (Buffer.byteLength(text) <= REASON_BYTES) return text;
  const room = new Uint8Array(REASON_BYTES - Buffer.byteLength(`\n\n${MORE_TO_COME}`));
  const most = text.slice(0, new TextEncoder().encodeInto(text, room).read);
  const lineEnd = most.lastIndexOf('\n');
  const end = lineEnd > most.length / 2 ? lineEnd : most.length;
  hold(caller, input, `${THE_REST}\n${text.slice(end)}`);
  return paragraphs(text.slice(0, end), MORE_TO_COME);
}

type Handler = (caller: Caller, input: HookInput) => Promise<HookOutput>;

const START_REASONS: Record<string, 'resume' | 'compact'> = { resume: 'resume', fork: 'resume', compact: 'compact' };

const sendEvent = (caller: Caller, input: HookInput, event: HostEvent): Promise<Reply> =>
  handle(caller, { ...event, agent: input.agent_id || undefined });

const deliver = ({ context, notice }: Reply, held?: string): HookOutput => ({
  ...forUser(notice),
  ...forModel(paragraphs(held, context)),
});

const start: Handler = async (caller, input) => {
  const reason = START_REASONS[input.source] ?? 'new';
  const held = await release(caller, input);
  // A compaction takes the first part of that text away, and the engine sends a whole anchor.
  return deliver(await sendEvent(caller, input, { type: 'start', reason }), reason === 'resume' ? held : undefined);
};

const HANDLERS: Record<HookName, Handler> = {
  SessionStart: start,
  SubagentStart: start,

  /** No start event follows a subagent's compaction, and this one can carry no text. */
  async PostCompact(caller, input) {
    if (!input.agent_id) return {};
    const { context, notice } = await sendEvent(caller, input, { type: 'start', reason: 'compact' });
    hold(caller, input, context);
    return forUser(notice);
  },

  async UserPromptSubmit(caller, input) {
    // A subagent's prompt is the model's words: neither a command nor something that the user said.
    if (input.agent_id) return {};
    const typed = commandIn(input.prompt);
    if (!typed) {
      return deliver(
        await sendEvent(caller, input, { type: 'prompt', text: input.prompt }),
        await release(caller, input),
      );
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
    // No `canAsk`: Codex lets a call through if a hook answers "ask".
    const reply = await sendEvent(caller, input, { type: 'tool', ...use });
    const held = await release(caller, input);
    const deny = reply.deny ?? (held && use.touches.some(({ access }) => access === 'write') ? READ_FIRST : undefined);
    if (!deny) return deliver(reply, held);

    // No hook follows a refused call, and its rules would stay unread for ever.
    const after = await sendEvent(caller, input, { type: 'tools-done', calls: 1 });
    const fits = Buffer.byteLength(deny) <= REASON_BYTES;
    const context = paragraphs(!fits && deny, reply.context, after.context);
    const { specific, ...common } = deliver({ context, notice: lines(reply.notice, after.notice) }, held);
    const permissionDecisionReason = fits ? deny : READ_FIRST;
    return { ...common, specific: { ...specific, permissionDecision: 'deny', permissionDecisionReason } };
  },

  async PostToolUse(caller, input) {
    const tasks = tasksEvent(input);
    const mirrored = tasks && (await sendEvent(caller, input, tasks));
    const { context, notice } = await sendEvent(caller, input, { type: 'tools-done', calls: 1 });
    return deliver({ context, notice: lines(mirrored?.notice, notice) }, await release(caller, input));
  },

  async Stop(caller, input) {
    const message = withRealTags(input.last_assistant_message);
    const held = await release(caller, input);
    // An iteration does not end before the agent has been given all of the message that began it.
    const loop = held ? logFailure(caller.workspace, 'read the loop', () => activeLoop(caller)) : undefined;
    const unread = loop?.state === 'running' ? held : undefined;
    const reply = await sendEvent(caller, input, { type: unread ? 'waiting' : 'stop', message });
    const next = unread ?? (reply.continue && paragraphs(reply.context, reply.continue));
    return { ...forUser(reply.notice), ...(next && { decision: 'block', reason: cutToFit(caller, input, next) }) };
  },

  async SessionEnd(caller, input) {
    await sendEvent(caller, input, { type: 'end' });
    await release(caller, input);
    return {};
  },
};

/** Codex runs the hooks of every file, so with both scopes installed each stop would end two iterations. */
function isSecondCopy(workspace: Workspace): boolean {
  if (!workspace.system.env[PROJECT_HOOK]) return false;
  const usersHooks = logFailure(workspace, "read Codex's hooks", () => ownHooks(codexFolders(workspace).user)) ?? [];
  return usersHooks.some(({ command }) => !command.includes(PROJECT_HOOK));
}

/** Answers one hook of Codex, JSON in and JSON out. Never throws: an error is shown, and the session goes on. */
export async function answerHook(system: System, json: string, signal: AbortSignal): Promise<string> {
  try {
    const input = readHookInput(json);
    const handler = new Map(Object.entries(HANDLERS)).get(input.hook_event_name);
    // The process starts in the session's folder, whereas the input's `cwd` follows each command.
    const workspace = openWorkspace(system);
    if (!handler || isSecondCopy(workspace)) return '{}';
    const session = { id: input.session_id, host: 'codex', model: () => input.model || undefined };
    const caller = { workspace, session, commandName, signal };
    const problems = discardUnreadable(caller, input);
    return encodeOutput(input.hook_event_name, withProblems(await handler(caller, input), problems));
  } catch (thrown) {
    return JSON.stringify(forUser(`SoloBot: ${formatDiagnostics(diagnose(thrown))}`));
  }
}
