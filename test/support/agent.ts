import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { BIN } from './sandbox.ts';

export const PROMISE = '<promise>TASK_COMPLETE</promise>';
/** The built CLI, for a step's shell line. */
export const SOLOBOT = `"${process.execPath}" "${BIN}"`;

let agents = 0;

/**
 * A scripted agent for `--agent-cmd`. Each run plays the next step, and the last step repeats.
 * A step is its final message, or `{ write, sh, say, exit }`; a null in `write` removes that file.
 */
export function scriptedAgent(box, steps) {
  agents += 1;
  const folder = join(box.base, `agent-${agents}`);
  box.write({ [join(folder, 'steps.json')]: steps });
  const turns = () => readdirSync(folder).filter((name) => name.startsWith('prompt-')).length;
  return {
    command: `"${process.execPath}" "${join(import.meta.dirname, 'scripted-agent.mjs')}" "${folder}"`,
    turns,
    /** What it was told in each run. */
    prompts: () => Array.from({ length: turns() }, (_, turn) => box.read(join(folder, `prompt-${turn}`))),
  };
}

/** Runs `solobot run` (or another command that drives a loop) to its end, and gives its status and the prompts. */
export async function runLoop(box, steps, flags = [], command = ['run', 'Do the task']) {
  const agent = scriptedAgent(box, steps);
  const status = await box.json([...command, '--agent-cmd', agent.command, ...flags]);
  return { ...status, prompts: agent.prompts() };
}

export const resumeLoop = (box, steps, flags = []) => runLoop(box, steps, flags, ['resume']);
