import { join } from 'node:path';
import { type TrustRequest, trustedPath, untrustedLink } from '../config/trust.ts';
import { attempt, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { squeeze } from '../diagnostics/text.ts';
import { logErrors } from '../workspace/log.ts';
import { PROJECT_FILES, policyFolders, projectFile } from '../workspace/paths.ts';
import { readMarkdown } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Item, parseGoal, parseInvariants } from './parse.ts';

export interface Plan {
  summary: string;
  items: Item[];
}

/** The text of the project's two plan files; '' for one that is missing. */
export interface PlanFiles {
  goal: string;
  invariants: string;
}

const PLANMEM = ['goal', 'invariants', 'decisions', 'archivedGoals'] as const;

/** PlanMem's files that are links out of the project, and that the user has not trusted. */
export const untrustedPlanLinks = (workspace: Workspace): TrustRequest[] =>
  PLANMEM.flatMap((name) => untrustedLink(workspace, projectFile(workspace, name)) ?? []);

/** The path of a PlanMem file, for reading or writing. Throws rather than follow an untrusted link. */
export const planFile = (workspace: Workspace, name: (typeof PLANMEM)[number]): string =>
  trustedPath(workspace, projectFile(workspace, name));

export function readPlanFiles(workspace: Workspace, diagnostics: Diagnostic[]): PlanFiles {
  const read = (name: keyof PlanFiles) => attempt(diagnostics, () => readMarkdown(planFile(workspace, name))) ?? '';
  return { goal: read('goal'), invariants: read('invariants') };
}

/** The plan that these files make, with the policy's invariants first. */
export function parsePlan(workspace: Workspace, files: PlanFiles, diagnostics: Diagnostic[]): Plan {
  const policy = policyFolders(workspace.system).map((folder) => {
    const file = join(folder, 'invariants.md');
    const parsed = parseInvariants(attempt(diagnostics, () => readMarkdown(file)) ?? '', file);
    return { ...parsed, items: parsed.items.map((item): Item => ({ ...item, policy: true })) };
  });
  const goal = parseGoal(files.goal, PROJECT_FILES.goal);
  const parts = [...policy, goal, parseInvariants(files.invariants, PROJECT_FILES.invariants)];
  diagnostics.push(...parts.flatMap((part) => part.diagnostics));
  return { summary: goal.summary, items: parts.flatMap((part) => part.items) };
}

/** The plan as it is on disk. Errors go to `diagnostics` or, without them, to the log. */
export function readPlan(workspace: Workspace, diagnostics?: Diagnostic[]): Plan {
  if (!diagnostics) return logErrors(workspace, 'read the plan', (found) => readPlan(workspace, found));
  return parsePlan(workspace, readPlanFiles(workspace, diagnostics), diagnostics);
}

/** A nested bullet with no box and no check is a detail of the one above it. */
const isOwnItem = (item: Item) => item.checks.length > 0 || item.ticked !== null || (item.bullet && item.depth === 0);

export const criteriaOf = (plan: Plan): Item[] =>
  plan.items.filter((item) => item.section === 'criteria' && isOwnItem(item));

/** What must hold at every moment, as opposed to at the end. */
export const constraintsOf = (plan: Plan): Item[] =>
  plan.items.filter(
    ({ section, checks }) =>
      section === 'scope' || section === 'invariants' || (section !== 'criteria' && checks.length > 0),
  );

/** The constraints that have no check, and so are only restated to the agent. */
export const advisoryOf = (plan: Plan): Item[] =>
  constraintsOf(plan).filter(
    (item) => isOwnItem(item) && item.checks.every(({ kind }) => kind === 'run' && item.drafted),
  );

/** None for a line that the agent drafted, since hooks run outside the host's permissions, or for a rule, whose command runs only when it is due. */
export const commandsOf = (item: Item): string[] =>
  item.checks.flatMap((check) => (check.kind === 'run' && !item.drafted && !item.rule ? [check.command] : []));

/** What its `test:` checks look for in the names of tests. */
export const testNamesOf = (item: Item): string[] =>
  item.checks.flatMap((check) => (check.kind === 'test' ? [check.name] : []));

/** Whether a criterion rests on the agent's tick, as no command or test shows it. */
export const needsTick = (item: Item): boolean => commandsOf(item).length === 0 && testNamesOf(item).length === 0;

/** The words of some Markdown, without the spaces and marks that a formatter rewrites. */
export const wordsOf = (markdown: string): string => markdown.replace(/[\s*_\\+-]/g, '');

/** Names an item across ticks, moves within its heading and formatting. */
export const identityOf = ({ file, heading, text, checks }: Item): string =>
  [file, wordsOf(heading), wordsOf(text), ...checks.map(({ source }) => squeeze(source))].join('\0');

export const planTrustRequests = (plan: Plan): TrustRequest[] =>
  plan.items
    .filter((item) => !item.policy && !item.user && !item.amendment && !item.drafted)
    .flatMap(({ checks, file, line }) =>
      checks.flatMap((check) => (check.kind === 'run' ? { effect: `runs \`${check.command}\``, file, line } : [])),
    );

/** `Must Not: Add packages.` The heading gives a bullet its sense. A rule is named by its file. */
export const titleOf = ({ heading, text, rule, file, line }: Item): string =>
  rule ? `${file}:${line}: ${text}` : heading ? `${heading.replace(/[*:：]/g, '').trim()}: ${text}` : text;

/** `known`, and then those of `more` that it lacks. */
export function withItems(known: Item[], more: Item[]): Item[] {
  const keyOf = (item: Item) => `${identityOf(item)}\0${item.paths}`;
  const keys = new Set(known.map(keyOf));
  return [...known, ...more.filter((item) => !keys.has(keyOf(item)))];
}
