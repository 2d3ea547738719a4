import { mkdirSync } from 'node:fs';
import { attempt } from '../diagnostics/failure.ts';
import { PROJECT_FILES, projectFile } from '../workspace/locations.ts';
import { readText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { createFile, writeFile } from '../workspace/write.ts';
import type { Item } from './parse.ts';
import { type Plan, planFile } from './plan.ts';
import { DECISIONS_TEMPLATE, GITIGNORE_TEMPLATE, goalTemplate, INVARIANTS_TEMPLATE } from './templates.ts';

/** Creates whatever PlanMem lacks, with `goal` as its `goal.md`. Replaces only an empty goal template; returns what it made. */
export function setUpPlanMem(workspace: Workspace, goal: string): string[] {
  const texts = { goal, invariants: INVARIANTS_TEMPLATE, decisions: DECISIONS_TEMPLATE };
  const made: (keyof typeof PROJECT_FILES)[] = (['goal', 'invariants', 'decisions'] as const).filter((name) =>
    createFile(planFile(workspace, name), texts[name]),
  );
  if (goal !== goalTemplate('') && attempt([], () => readText(planFile(workspace, 'goal'))) === goalTemplate('')) {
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
