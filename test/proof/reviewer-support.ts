import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PROMISE, runLoop, scriptedAgent } from '../support/agent.ts';

export const PASS = '<no-objection/>';
export const objection = (text = 'a.js:1: the export is missing') => `<objection>${text}</objection>`;

/** A step that writes `a.js` and promises. */
export const work = (text = 'one', say = '') => ({ write: { 'a.js': `// ${text}\n` }, say: `${say}\n${PROMISE}` });

/** Runs a loop whose `--reviewer-cmd` plays `answers`. `asked` is what the reviewer was told each time. */
export async function reviewed(box, steps, answers, flags = [], command = undefined) {
  const reviewer = scriptedAgent(box, answers);
  const status = await runLoop(box, steps, ['--reviewer-cmd', reviewer.command, ...flags], command);
  return { ...status, asked: reviewer.prompts() };
}

export function scratchCopies(box) {
  const state = box.path('~/.solobot/state');
  return readdirSync(state, { recursive: true }).filter((path) => path.includes(join('scratch', 'review-')));
}
