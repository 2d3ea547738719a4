import { abridge } from '../diagnostics/text.ts';
import type { Caller } from '../engine/command.ts';
import { pause } from '../engine/commands/control.ts';
import { freshPrompt } from '../engine/context/remembering.ts';
import { handle } from '../engine/handle.ts';
import { owns, RUN_VARIABLE } from '../engine/ownership.ts';
import { verdictOf } from '../guard/commands.ts';
import { readLoop, whileLoop } from '../loop/journal.ts';
import type { Loop } from '../loop/state.ts';
import { runShell } from '../process/run.ts';

/** How the runner reaches the person at the terminal. */
export interface Watcher {
  notice(text: string): void;
  agentOutput(text: string): void;
  /** The user has asked for a pause once this iteration is over. */
  wantsPause(): boolean;
}

/** Drives the caller's loop, with a fresh agent process for each iteration, until it no longer runs. */
export async function drive(caller: Caller, firstPrompt: string, watcher: Watcher): Promise<void> {
  const { workspace, signal } = caller;
  const shown = new Set<string>();
  let prompt: string | undefined = firstPrompt;
  try {
    while (prompt !== undefined && !signal?.aborted) {
      const loop = readLoop(workspace);
      if (loop?.state !== 'running' || !owns(caller, loop) || !loop.agent) break;
      if (watcher.wantsPause()) {
        watcher.notice((await pause.run(caller, { args: [], flags: {} })).text);
        break;
      }
      const fresh = await freshPrompt(caller, prompt);
      if (fresh.notice && !shown.has(fresh.notice)) watcher.notice(fresh.notice);
      shown.add(fresh.notice ?? '');
      watcher.notice(`\nIteration ${loop.iteration + 1} of ${loop.maxIterations}`);
      const result = await runAgent(caller, loop, loop.agent.command, fresh.text, watcher);
      if (result.aborted) break;
      const passed = result.exitCode === 0;
      const failure = passed
        ? undefined
        : `it ${verdictOf({ ...result, passed })}. ${abridge(result.output.trim(), 400)}`.trim();
      const reply = await handle(caller, { type: 'stop', message: result.stdout, failure });
      if (reply.notice) watcher.notice(reply.notice);
      prompt = reply.continue;
    }
  } finally {
    const { notice } = await handle(caller, { type: 'end' });
    if (notice) watcher.notice(notice);
  }
}

/** A pause lets the agent finish its turn. A cancellation, or another loop, stops it at once. */
function runAgent(caller: Caller, { id }: Loop, command: string, input: string, watcher: Watcher) {
  const { root, system } = caller.workspace;
  const options = { cwd: root, env: { ...system.env, [RUN_VARIABLE]: id }, platform: system.platform, input };
  return whileLoop(
    caller.workspace,
    (loop) => loop?.id === id && loop.state !== 'cancelled',
    caller.signal,
    (signal) => runShell(command, { ...options, signal, onOutput: watcher.agentOutput }),
  );
}
