import type { Diagnostic } from '../diagnostics/diagnostic.ts';

/** Something wrong with the agent's work. An error is drift; a warning only informs. `file` is relative to the project. */
export interface Finding extends Diagnostic {
  /** The plan's bullet that was broken, with its heading; null for the built-in warnings. */
  invariant: string | null;
}

/** Names a finding from one iteration to the next, although its line may move. */
export const keyOf = ({ severity, code, invariant, file }: Finding): string =>
  JSON.stringify([severity, code, invariant, file]);
