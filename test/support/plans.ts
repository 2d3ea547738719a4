export const GOAL = '.solobot/planmem/goal.md';
export const INVARIANTS = '.solobot/planmem/invariants.md';
export const DECISIONS = '.solobot/planmem/decisions-log.md';
export const STATE_FILE = '.claude/solobot.local.md';

const list = (items) => items.map((item) => `- ${item}\n`).join('');

export const goal = (summary, criteria = [], scope = []) => ({
  [GOAL]: `# Current Goal\n\n## Summary\n\n${summary}\n\n## Success Criteria\n\n${list(criteria)}\n## Scope Boundaries\n\n${list(scope)}`,
});

export const mustNot = (...items) => ({ [INVARIANTS]: `# Core Invariants\n\n## Must Not\n\n${list(items)}` });

export const mustHave = (...items) => ({ [INVARIANTS]: `# Core Invariants\n\n## Must Have\n\n${list(items)}` });

/** A step that changes a file on every turn, and so is always progress. */
export const BUSY = { sh: 'echo $TURN >> work.dat' };
