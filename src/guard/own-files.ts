import { PROJECT_FILES } from '../workspace/paths.ts';
import { normalizeText } from '../workspace/read.ts';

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
