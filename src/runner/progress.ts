import { maskSecrets } from '../config/redact.ts';
import { isError } from '../diagnostics/diagnostic.ts';
import { count, oneLine } from '../diagnostics/text.ts';
import { latestEvidence } from '../loop/history.ts';
import { readJournal } from '../loop/journal.ts';
import type { Loop } from '../loop/state.ts';
import { specNow } from '../loop/tasks.ts';
import type { Seal } from '../plan/seal.ts';
import { openTasks } from '../plan/specs/tasks.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Where a loop stands as an attempt begins. */
export interface Progress {
  /** `Iteration 3 of 50` */
  iteration: string;
  task: string;
  checks: string;
  /** With the elapsed time, as of the moment of the call. */
  usage(): string;
}

export function progressOf(workspace: Workspace, loop: Loop, seal: Seal): Omit<Progress, 'usage'> {
  const open = seal.spec ? openTasks(specNow(workspace, seal.spec, loop).tasks, seal.spec.withOptional) : [];
  const next = open.find(({ key }) => !loop.spec?.parked.some((parked) => parked.key === key));
  const steps = seal.commands.length > 0 ? readJournal(workspace, loop.run) : [];
  const passed = seal.commands.filter(({ command }) => latestEvidence(steps, command)?.passed).length;
  const findings = count(loop.findings.filter(isError).length, 'finding');
  return {
    iteration: `Iteration ${loop.iteration + 1} of ${loop.maxIterations}`,
    task: oneLine(maskSecrets(workspace, next?.text ?? seal.prompt), 100),
    checks: steps.length > 0 ? `${passed} of ${count(seal.commands.length, 'command')} passed, ${findings}` : findings,
  };
}
