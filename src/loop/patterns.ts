import type { Finding } from '../checks/finding.ts';
import type { Settings } from '../config/schema.ts';
import { warning } from '../diagnostics/diagnostic.ts';
import { count, oneLine } from '../diagnostics/text.ts';
import type { Evidence } from '../guard/evidence.ts';
import { digest } from '../workspace/read.ts';
import type { Loop } from './state.ts';

const REPEATS = 3;

/** Timings and clock times differ from one run of the same failure to the next. */
const VOLATILE = /\d+\.\d+|\d+\s?m?s\b|\d+:\d\d:\d\d|\d{5,}|0x[\da-f]+/gi;

export function failureOf(evidence: Evidence[]): string | null {
  const failed = evidence.filter(({ passed }) => !passed);
  const outputs = failed.map(({ command, output }) => command + output.replace(VOLATILE, ''));
  return failed.length > 0 ? digest(outputs.join('\0')) : null;
}

/** What shows only across iterations, or in the agent's own words. These never pull the brake. */
export function patternWarnings({ streaks, work }: Loop, settings: Settings, broke: string[]): Finding[] {
  const found: Finding[] = [];
  const warn = (code: string, message: string, fix: string) =>
    found.push({ ...warning(code, message, { fix }), invariant: null });

  for (const text of broke.slice(0, 5)) {
    warn('broke', `The agent reported a broken invariant: ${oneLine(text, 300)}`, 'Make it hold again.');
  }
  if (streaks.idle >= settings['loop.stagnationThreshold']) {
    const fix = `Take a concrete step, or say what you need in <blocked>. The loop pauses at ${settings['loop.stallAfter']}.`;
    warn('no-progress', `No file, task or decision has changed in ${count(streaks.idle, 'iteration')}.`, fix);
  }
  if (work.length === 4 && work[0] !== work[1] && work[0] === work[2] && work[1] === work[3]) {
    const fix = 'Neither one settles it. Find out what each breaks before you edit again.';
    warn('oscillation', 'The files are going back and forth between two states.', fix);
  }
  if (streaks.sameFailure > 0 && streaks.sameFailure % REPEATS === 0) {
    const fix = 'Reproduce it, question your diagnosis, and try another approach.';
    warn('same-failure', `The commands have failed in the same way ${streaks.sameFailure} times.`, fix);
  }
  return found;
}
