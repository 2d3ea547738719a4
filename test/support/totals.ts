import { PROMISE } from './agent.ts';
import { sandbox } from './sandbox.ts';

export const numbered = (length, word = 'line') =>
  Array.from({ length }, (_, at) => `${word} ${at} of ${word}s\n`).join('');

/** A committed project whose proof fails until `FIX` is written, with `uncommitted` on top. */
export function totals(uncommitted = {}, committed = {}) {
  const box = sandbox({ 'total.txt': 'wrong\n', 'README.md': numbered(12), ...committed });
  box.write(uncommitted);
  return box;
}

export const VERIFY = ['--verify', 'grep -q right total.txt'];
export const FIX = 'echo right > total.txt';
export const PAUSE = '<blocked>Wait.</blocked>';

/** A step that runs `sh`, mends the total and promises. */
export const finish = (sh = 'true') => ({ sh: `${sh}; ${FIX}`, say: PROMISE });

export const QUIET = { exit: 0, state: 'done', verified: true, iteration: 1, driftWarnings: 0, findings: [] };
