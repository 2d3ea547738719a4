// The templates of `.solobot/planmem/`, and the writing of them. Their examples are in comments, so that a new
// plan has no active criterion or check.
import { mkdirSync } from 'node:fs';
import { logFailure } from '../workspace/log.ts';
import { PROJECT_FILES, projectFile } from '../workspace/paths.ts';
import { readText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { createFile, writeFile } from '../workspace/write.ts';
import type { Item } from './parse.ts';
import { type Plan, planFile } from './plan.ts';

export const goalTemplate = (summary: string): string => `# Current Goal

## Summary

${summary || '<!-- What should be true when the work is over? -->'}

## Success Criteria

<!-- One checkbox each. SoloBot runs a criterion's command itself; the agent ticks the others. For example:
- [ ] Exports match the screen. \`run: npm test -- export\`
- [ ] The README explains the new option.
-->

## Scope Boundaries

<!-- Where the work may go. For example:
- Stay in the export feature. \`only: src/export/**, test/**\`
-->
`;

export const INVARIANTS_TEMPLATE = `# Core Invariants

<!-- What must hold in every loop. SoloBot enforces a bullet that carries a check, and restates the others to the agent. -->

## Must Have

<!-- For example:
- The project builds. \`run: npm run build\`
- Error messages say how to fix the problem.
-->

## Must Not

<!-- For example:
- Touch applied migrations. \`protect: db/migrations/**\`
- Leave debug output behind. \`forbid: /console\\.log/ in src/**\`
- Add packages. \`no-new-dependencies\`
-->

## Performance Constraints

<!-- For example:
- The bundle stays small. \`run: npm run size\`
-->
`;

export const DECISIONS_TEMPLATE = `# Decision Log

What was decided and why, oldest first.

---
`;

export const GITIGNORE_TEMPLATE = `# Private or volatile. Plans, rules and notes are meant to be committed.
/sessions/
/logs/
/download/
/channels/
`;

/** Creates whatever PlanMem lacks, with `goal` as its `goal.md`. Replaces only an empty goal template; returns what it made. */
export function setUpPlanMem(workspace: Workspace, goal: string): string[] {
  const texts = { goal, invariants: INVARIANTS_TEMPLATE, decisions: DECISIONS_TEMPLATE };
  const made: (keyof typeof PROJECT_FILES)[] = (['goal', 'invariants', 'decisions'] as const).filter((name) =>
    createFile(planFile(workspace, name), texts[name]),
  );
  const readGoal = () => logFailure(workspace, 'read the goal', () => readText(planFile(workspace, 'goal')));
  if (goal !== goalTemplate('') && readGoal() === goalTemplate('')) {
    writeFile(planFile(workspace, 'goal'), goal);
    made.push('goal');
  }
  if (createFile(projectFile(workspace, 'gitignore'), GITIGNORE_TEMPLATE)) made.push('gitignore');
  for (const name of ['archivedGoals', 'integrations'] as const) {
    if (mkdirSync(projectFile(workspace, name), { recursive: true })) made.push(name);
  }
  return made.map((name) => PROJECT_FILES[name]);
}

const ADDED = 'Amendments';
const ADDED_HEADING = `## ${ADDED}`;

/** What `amend` wrote into `invariants.md`, where it binds every loop. */
export const lastingAmendments = ({ items }: Plan): Item[] =>
  items.filter(({ file, heading }) => file === PROJECT_FILES.invariants && heading === ADDED);

/** Under a heading of its own, since "Never push" below "Must Not" would say the opposite. */
export function withInvariant(invariants: string, text: string): string {
  const base = (invariants || INVARIANTS_TEMPLATE).trimEnd();
  const open = base.match(/^#+ .*$/gm)?.at(-1) === ADDED_HEADING;
  return `${base}\n${open ? '' : `\n${ADDED_HEADING}\n\n`}- ${text.replaceAll('\n', '\n  ')}\n`;
}
