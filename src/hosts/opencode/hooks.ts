import { COMMANDS } from '../../commands/table.ts';
import { diagnose, formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import { paragraphs } from '../../diagnostics/text.ts';
import type { HostEvent, Reply } from '../../engine/events.ts';
import { handle } from '../../engine/handle.ts';
import { activeLoop } from '../../loop/owner.ts';
import type { Caller } from '../../workspace/caller.ts';
import { openWorkspace, type System } from '../../workspace/workspace.ts';
import { runTyped } from '../shared/commands.ts';
import { CALLER_PARAMETER, commandName, encodeAnswer } from '../shared/hook-output.ts';
import { type HookInput, isOwnTool, type Message, readHookInput, tasksIn, toolUse } from './input.ts';

/**
 * OpenCode runs the !`commands` and attaches the @files that it finds in a filled template, and adds the typed text to
 * a template with no placeholder. This one names a word that is never there, so it stays empty. The plugin gets the text as typed.
 */
const TEMPLATE = '$1000000';

const nameOf = (command: string): string => commandName(command).slice(1);

/** The `command` section of OpenCode's configuration. The model can call none of these. */
const commandTable = (): object =>
  Object.fromEntries(COMMANDS.map(({ name, summary }) => [nameOf(name), { description: summary, template: TEMPLATE }]));

/** Runs a command that the user typed. Only one that starts or resumes a loop has anything for the model. */
async function runCommand(
  caller: Caller,
  typed: { command: string; args: string; headless?: boolean },
): Promise<Reply> {
  const command = COMMANDS.find(({ name }) => nameOf(name) === typed.command);
  if (command?.startsLoop && typed.headless) {
    const instead = `solobot ${command.name} --agent opencode`;
    return {
      notice: `\`opencode run\` exits when the agent first stops, so it cannot hold a loop. Use \`${instead}\`.`,
    };
  }
  const { shown, prompt } = await runTyped(caller, command?.name ?? typed.command, typed.args);
  return { notice: shown, continue: prompt };
}

/** OpenCode goes idle for many reasons. Only an agent that stopped of its own accord ends an iteration. */
async function answerIdle(caller: Caller, { info, parts }: Message, headless = false): Promise<Reply> {
  const { error, finish, summary } = info;
  if (error && error.name !== 'MessageAbortedError') {
    return handle(caller, { type: 'end', error: error.data?.message ?? error.name });
  }
  // An abort; a shell command or a compaction of the user's; a tool call that the user did not permit.
  if (error || !finish || summary || finish === 'tool-calls') return waitForUser(caller);
  const message = paragraphs(...parts.map(({ type, text }) => type === 'text' && text));
  const reply = await handle(caller, { type: 'stop', message });
  // `opencode run` exits now, so the agent cannot be sent back. At a second stop, the engine tells the user.
  return headless && reply.continue && !activeLoop(caller) ? handle(caller, { type: 'stop', message }) : reply;
}

function waitForUser(caller: Caller): Reply {
  const loop = activeLoop(caller);
  if (loop?.state !== 'running' || loop.owner.runner) return {};
  return { notice: `SoloBot: the loop goes on after your next message. ${caller.commandName('pause')} pauses it.` };
}

/** `commands` go into OpenCode's configuration, and `input` is added to that of the tool call. */
type Answer = Reply & { commands?: object; input?: object };

/** Answers one event of `plugin.js`, JSON in and JSON out. Never throws: an error is shown, and the session goes on. */
export async function answerHook(system: System, json: string, signal: AbortSignal): Promise<string> {
  try {
    return encodeAnswer(await answer(system, readHookInput(json), signal));
  } catch (thrown) {
    return encodeAnswer({ notice: `SoloBot: ${formatDiagnostics(diagnose(thrown))}` });
  }
}

async function answer(system: System, input: HookInput, signal: AbortSignal): Promise<Answer> {
  if (input.event === 'config') return { commands: commandTable() };
  const { session: id, agent, pid } = input;
  const { providerID, modelID } = input.event === 'idle' ? input.last.info : {};
  const caller: Caller = {
    workspace: openWorkspace(system),
    session: { id, host: 'opencode', pid, model: () => modelID && `${providerID}/${modelID}` },
    commandName,
    signal,
  };
  const sendEvent = (event: HostEvent) => handle(caller, { ...event, agent });

  switch (input.event) {
    case 'start':
      return sendEvent({ type: 'start', reason: input.reason });
    case 'prompt':
      return sendEvent({ type: 'prompt', text: input.text });
    case 'command':
      return runCommand(caller, input);
    case 'tool':
      if (isOwnTool(input.tool)) return { input: { [CALLER_PARAMETER]: { id, agent } } };
      // No `canAsk`: a plugin can only let a call through or fail it.
      return sendEvent({ type: 'tool', ...toolUse(input.tool, input.input, system) });
    case 'todos': {
      const tasks = tasksIn(input.input);
      return tasks ? sendEvent({ type: 'tasks', tasks, whole: true }) : {};
    }
    case 'tools-done':
      return sendEvent({ type: 'tools-done', calls: input.calls });
    case 'idle':
      return answerIdle(caller, input.last, input.headless);
    case 'end':
      return sendEvent({ type: 'end' });
  }
}
