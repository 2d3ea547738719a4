import { diagnose, formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import type { HostEvent, Reply } from '../../engine/events.ts';
import { handle } from '../../engine/handle.ts';
import type { Caller } from '../../workspace/caller.ts';
import { openWorkspace, type System } from '../../workspace/workspace.ts';
import { CALLER_PARAMETER, spell } from '../hooks/names.ts';
import { encodeAnswer } from '../shared/hook-output.ts';
import { commandTable, runCommand } from './commands.ts';
import { answerIdle } from './idle.ts';
import { type HookInput, readHookInput } from './input.ts';
import { isOwnTool, tasksIn, toolUse } from './tools.ts';

/** `commands` go into OpenCode's configuration, and `input` is added to that of the tool call. */
type Answer = Reply & { commands?: object; input?: object };

/** Answers one event of `plugin.js`, JSON in and JSON out. Never throws: a fault is shown, and the session goes on. */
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
  const caller: Caller = { workspace: openWorkspace(system), session: { id, host: 'opencode', pid }, spell, signal };
  const tell = (event: HostEvent) => handle(caller, { ...event, agent });

  switch (input.event) {
    case 'start':
      return tell({ type: 'start', reason: input.reason });
    case 'prompt':
      return tell({ type: 'prompt', text: input.text });
    case 'command':
      return runCommand(caller, input);
    case 'tool':
      if (isOwnTool(input.tool)) return { input: { [CALLER_PARAMETER]: { id, agent } } };
      return tell({ type: 'tool', ...toolUse(input.tool, input.input, system) });
    case 'todos': {
      const tasks = tasksIn(input.input);
      return tasks ? tell({ type: 'tasks', tasks, whole: true }) : {};
    }
    case 'tools-done':
      return tell({ type: 'tools-done', calls: input.calls });
    case 'idle':
      return answerIdle(caller, input.last);
    case 'end':
      return tell({ type: 'end' });
  }
}
