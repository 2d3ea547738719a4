import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import { normalizeText } from '../workspace/read.ts';

/** Something wrong with the agent's work. An error is drift; a warning only informs. `file` is relative to the project. */
export interface Finding extends Diagnostic {
  /** The plan's bullet that was broken, with its heading; null for the built-in warnings. */
  invariant: string | null;
}

/** Identifies a finding from one iteration to the next, even if its line moves. */
export const keyOf = ({ severity, code, invariant, file }: Finding): string =>
  JSON.stringify([severity, code, invariant, file]);

/** A finding's key and message, without the count of further lines, which changes as others are allowed. */
export const wordingOf = (finding: Finding): string =>
  keyOf(finding) + finding.message.replace(/ \(as do \d+ more below\)/, '');

/** The invariant of the finding that a spec has no tasks left, and so nothing that could be sealed. */
export const TASK_LIST = 'The task list';

const OWN_FILES = [
  /^\.(solobot|soloncode)\/(planmem|memory|sessions|integrations)\//,
  /^\.(solobot|soloncode)\/(CODE\.md|\.gitignore)$/,
  // The task list of a spec that the loop works through.
  /^(openspec\/changes|\.kiro\/specs)\/[^/]+\/tasks\.md$/,
];

/** The plan, notes, tasks and CODE.md: what the loop itself has the agent or SoloBot write. */
export const isOwnFile = (path: string): boolean => OWN_FILES.some((pattern) => pattern.test(path));

/** The plan quotes its own patterns, and so do the decisions about them. */
export const isPlanFile = (path: string): boolean => path.startsWith(`${PROJECT_FILES.planmem}/`);

const unticked = (text: string) => text.replace(/\[[ xX]\]/g, '[]');

const BOOKKEEPING = new Map<string, (before: string, after: string) => boolean>([
  [PROJECT_FILES.decisions, (before, after) => after.startsWith(before.trimEnd())],
  [PROJECT_FILES.goal, (before, after) => unticked(before) === unticked(after)],
]);

export const BOOKKEEPING_FILES = [...BOOKKEEPING.keys()];

/** A logged decision or a ticked box. No loop can do without them, so they pass even in a protected plan. */
export const isBookkeeping = (path: string, before: string, after: string): boolean =>
  BOOKKEEPING.get(path)?.(normalizeText(before), normalizeText(after)) ?? false;
