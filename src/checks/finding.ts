import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { digest } from '../workspace/read.ts';

/** Something wrong with the agent's work. An error is drift; a warning only informs. `file` is relative to the project. */
export interface Finding extends Diagnostic {
  /** The plan's bullet that was broken, with its heading; null for the built-in warnings. */
  invariant: string | null;
}

/** Names a finding from one iteration to the next, although its line may move. */
export const keyOf = ({ severity, code, invariant, file }: Finding): string =>
  JSON.stringify([severity, code, invariant, file]);

/** What a finding says, wherever its line is. The count of further lines moves as others are allowed. */
export const wordingOf = (finding: Finding): string =>
  keyOf(finding) + finding.message.replace(/ \(as do \d+ more below\)/, '');

const ALLOWABLE = ['protect', 'only', 'forbid', 'no-new-dependencies', 'plan-changed', 'spec-changed'];

/** The invariant of the finding that a spec has no tasks left, and so nothing that could be sealed. */
export const TASK_LIST = 'The task list';

/** What `amend --finding` takes. Null for a finding that it cannot clear. */
export function allowId(finding: Finding): string | null {
  const { severity, code, file, line, invariant } = finding;
  const allowable = severity === 'error' && file && ALLOWABLE.includes(code) && invariant !== TASK_LIST;
  return allowable ? digest(`${wordingOf(finding)}:${line}`).slice(0, 8) : null;
}
