// Counts the iterations spent on each task, so that one task cannot use up the loop.
import type { Finding } from '../checks/finding.ts';
import type { Settings } from '../config/schema.ts';
import { warning } from '../diagnostics/diagnostic.ts';
import { count, oneLine } from '../diagnostics/text.ts';
import { isPrd } from '../plan/specs/checklist.ts';
import type { SpecTask } from '../plan/specs/tasks.ts';
import { digest } from '../workspace/read.ts';

const MAX_FILES = 100;

/** The iterations that worked on one task and ticked nothing. */
export interface Attempts {
  key: string;
  total: number;
  /** Those that changed only files which an earlier one had changed. */
  repeats: number;
  /** Short hashes of the paths, since every line of the journal holds them. */
  files: string[];
}

export function withAttempt(before: Attempts | undefined, key: string, paths: string[]): Attempts {
  const { total = 0, repeats = 0, files = [] } = before ?? {};
  const all = [...new Set([...files, ...paths.map((path) => digest(path).slice(0, 6))])];
  return {
    key,
    total: total + 1,
    repeats: repeats + Number(all.length === files.length),
    files: all.slice(0, MAX_FILES),
  };
}

/** Work that keeps reaching new files gets twice as long. */
const hasReached = ({ total, repeats }: Attempts, limit: number) => repeats >= limit || total >= 2 * limit;

/** A warning as the limit comes near and, once it is reached, the question with which the task is parked. */
export function judgeAttempts(
  attempts: Attempts,
  task: SpecTask,
  file: string,
  settings: Settings,
): { warnings: Finding[]; question?: string } {
  const limit = settings['loop.stallAfter'];
  const spent = `not done after ${count(attempts.total, 'iteration')}`;
  const warn = (code: string, end: string, fix: string): Finding[] => [
    {
      ...warning(code, `The task "${oneLine(task.text, 120)}" is ${spent}${end}.`, { file, line: task.line, fix }),
      invariant: null,
    },
  ];
  if (hasReached(attempts, limit)) {
    return {
      warnings: warn('task-parked', ', and is parked', 'Leave it for the user, and go on with the next.'),
      question: `SoloBot parked it, as it was ${spent}. Split it or say how to go on; resuming hands it out again.`,
    };
  }
  if (!hasReached(attempts, Math.min(settings['loop.stagnationThreshold'], limit - 1))) return { warnings: [] };
  const steps = isPrd(file) ? 'stories that come before it' : 'boxes under it';
  const fix = `It will soon be parked. Tick it if it is done. If it is long, add its steps as ${steps}, and tick each as you finish it. If you are stuck, say why in <blocked>.`;
  return { warnings: warn('same-task', '', fix) };
}
