import type { Finding } from '../checks/finding.ts';
import { type Diagnostic, error, isError, warning } from '../diagnostics/diagnostic.ts';
import { oneLine } from '../diagnostics/text.ts';
import type { Item } from '../plan/parse.ts';
import { identityOf, type Plan, type PlanFiles, parsePlan, readPlanFiles, titleOf, wordsOf } from '../plan/plan.ts';
import { displayPath, PROJECT_FILES } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface PlanChanges {
  findings: Finding[];
  /** The sealed plan, with the ticks that the files have now. */
  ticked: Plan;
  /** Bullets that the seal lacks. Their checks only warn, and their commands never run. */
  added: Item[];
  /** The findings that are errors, each with the way to allow it. */
  edits: Edit<Plan>[];
}

/** One edit to sealed text. */
export interface Edit<Sealed> {
  finding: Finding;
  /** The sealed copy with this edit, and no other. */
  accept(sealed: Sealed): Sealed;
}

/** What took the place of `old`: where as many parts are new as are lost, they are taken as rewordings, in order. */
export const successorOf = <Part>(old: Part, lost: Part[], fresh: Part[]): Part | undefined =>
  lost.length === fresh.length ? fresh[lost.indexOf(old)] : undefined;

export const replaced = <Part>(parts: Part[], old: Part, next: Part | undefined): Part[] =>
  parts.flatMap((part) => (part === old ? (next ?? []) : part));

export const UNLESS_THE_USER =
  'If the user made this change, leave it and say so in <blocked>: they can accept it with `amend`.';

/** Compares the plan's files with the sealed plan. Ticking and adding are free; removing and rewording are not. */
export function comparePlan(workspace: Workspace, sealed: Plan, files?: PlanFiles): PlanChanges {
  const problems: Diagnostic[] = [];
  const now = parsePlan(workspace, files ?? readPlanFiles(workspace, problems), problems);
  const present = new Map(now.items.map((item) => [identityOf(item), item]));
  const known = new Set(sealed.items.map(identityOf));
  const added = now.items.filter((item) => !known.has(identityOf(item)));
  const edits: Edit<Plan>[] = [];
  const inSummary = ({ section }: Item) => section === 'summary';

  if (!wordsOf(now.summary).includes(wordsOf(sealed.summary))) {
    const details = { file: PROJECT_FILES.goal, fix: `Put it back as the anchor shows it. ${UNLESS_THE_USER}` };
    edits.push({
      finding: { ...error('plan-changed', 'The Summary was removed or reworded.', details), invariant: 'Summary' },
      accept: ({ items }) => ({
        summary: now.summary,
        items: [...now.items.filter(inSummary), ...items.filter((item) => !inSummary(item))],
      }),
    });
  }
  // A check in the Summary is covered by the Summary's own comparison.
  const lost = sealed.items.filter(
    (item) => !item.policy && !item.amendment && !inSummary(item) && !present.has(identityOf(item)),
  );
  for (const item of lost) {
    const message = `"${oneLine(item.text, 200)}" was removed, moved or reworded.`;
    const fix = `Put it back${item.heading && ` under "${item.heading}"`}, word for word. ${UNLESS_THE_USER}`;
    const isBeside = ({ file, heading }: Item) => file === item.file && heading === item.heading;
    const successor = () =>
      added.find(({ text }) => wordsOf(text) === wordsOf(item.text)) ??
      successorOf(item, lost.filter(isBeside), added.filter(isBeside));
    edits.push({
      finding: { ...error('plan-changed', message, { ...item, fix }), invariant: titleOf(item) },
      accept: (plan) => ({ ...plan, items: replaced(plan.items, item, successor()) }),
    });
  }
  const findings = edits.map(({ finding }) => finding);
  for (const { message, file, ...rest } of problems.filter(isError)) {
    const details = { ...rest, file: file && displayPath(workspace, file) };
    findings.push({ ...warning('plan-unreadable', message, details), invariant: null });
  }

  const items = sealed.items.map((item) => ({ ...item, ticked: present.get(identityOf(item))?.ticked ?? null }));
  return { findings, ticked: { ...sealed, items }, added, edits };
}
