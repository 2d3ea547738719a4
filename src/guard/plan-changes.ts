import { type Diagnostic, error, isError, warning } from '../diagnostics/diagnostic.ts';
import { oneLine } from '../diagnostics/text.ts';
import type { Item } from '../plan/parse.ts';
import { identityOf, type Plan, type PlanFiles, parsePlan, readPlanFiles, titleOf, wordsOf } from '../plan/plan.ts';
import { PROJECT_FILES } from '../workspace/locations.ts';
import { displayPath } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Finding } from './finding.ts';

export interface PlanChanges {
  findings: Finding[];
  /** The sealed plan, with the ticks that the files have now. */
  ticked: Plan;
  /** Bullets that the seal lacks. Their checks only warn, and their commands never run. */
  added: Item[];
}

export const UNLESS_THE_USER =
  'If the user made this change, leave it and say so in <blocked>: they can accept it with `amend`.';

/** Compares the plan's files with the sealed plan. Ticking and adding are free; removing and rewording are not. */
export function comparePlan(workspace: Workspace, sealed: Plan, files?: PlanFiles): PlanChanges {
  const problems: Diagnostic[] = [];
  const now = parsePlan(workspace, files ?? readPlanFiles(workspace, problems), problems);
  const present = new Map(now.items.map((item) => [identityOf(item), item]));
  const known = new Set(sealed.items.map(identityOf));
  const findings: Finding[] = [];

  if (!wordsOf(now.summary).includes(wordsOf(sealed.summary))) {
    const details = { file: PROJECT_FILES.goal, fix: `Put it back as the anchor shows it. ${UNLESS_THE_USER}` };
    findings.push({ ...error('plan-changed', 'The Summary was removed or reworded.', details), invariant: 'Summary' });
  }
  // A check in the Summary is covered by the Summary's own comparison.
  for (const item of sealed.items.filter(({ policy, section }) => !policy && section !== 'summary')) {
    if (present.has(identityOf(item))) continue;
    const message = `"${oneLine(item.text, 200)}" was removed, moved or reworded.`;
    const fix = `Put it back${item.heading && ` under "${item.heading}"`}, word for word. ${UNLESS_THE_USER}`;
    findings.push({ ...error('plan-changed', message, { ...item, fix }), invariant: titleOf(item) });
  }
  for (const { message, file, ...rest } of problems.filter(isError)) {
    const details = { ...rest, file: file && displayPath(workspace, file) };
    findings.push({ ...warning('plan-unreadable', message, details), invariant: null });
  }

  const items = sealed.items.map((item) => ({ ...item, ticked: present.get(identityOf(item))?.ticked ?? null }));
  return { findings, ticked: { ...sealed, items }, added: now.items.filter((item) => !known.has(identityOf(item))) };
}
