// Where the goal is only a prompt, the agent drafts its criteria and boundaries. What it writes is sealed, and binds it.

import type { Finding } from '../checks/finding.ts';
import { comparePlan } from '../checks/plan-changes.ts';
import { type Diagnostic, isError, warning } from '../diagnostics/diagnostic.ts';
import { lines, oneLine } from '../diagnostics/text.ts';
import { type Item, parseGoal } from '../plan/parse.ts';
import { identityOf, type Plan, parsePlan, planFile, readPlanFiles, wordsOf } from '../plan/plan.ts';
import type { Seal } from '../plan/seal.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { editText } from '../workspace/write.ts';

/** Every anchor repeats them. Further lines stay unsealed, as any addition to the user's own goal does. */
const MAX_DRAFTED = 50;

const mayDraft = ({ authoredGoal, spec }: Seal): boolean => !authoredGoal && !spec;

export function draftRequest(seal: Seal): string | false {
  const test =
    seal.commands.length > 0 &&
    'A criterion that ends in `test: NAME`, in backticks, holds once a test whose name contains NAME passes under the proof commands, and needs no tick. Use that where their runner names each test.';
  return (
    mayDraft(seal) &&
    lines(
      '## Write down what was asked',
      `Unless the task is one small change, first add to ${PROJECT_FILES.goal} a \`- [ ]\` line under "Success Criteria" for each thing that the user asked for, and a bullet under "Scope Boundaries" for each limit that they set and the anchor does not list yet. Add nothing that they did not ask for.`,
      test,
      'Tick each other criterion once it is true. The lines are sealed when you stop: you may add more, and never remove or reword one. Then go on with the work in this same turn.',
    )
  );
}

/** The agent's lines as `goal.md` has them now, and those that it has taken back. */
export interface Draft {
  items: Item[];
  withdrawn: Item[];
  /** Those of `items` that are sealed for the first time. */
  added: Item[];
  /** The file's text, unless it has lost something. It comes back after a `git checkout`. */
  goal: string | undefined;
}

/** Undefined if the seal is up to date. */
export function readDraft(workspace: Workspace, seal: Seal): Draft | undefined {
  const sealed = seal.plan.items.filter(({ drafted }) => drafted);
  const known = [...sealed, ...(seal.withdrawn ?? [])];
  if (!mayDraft(seal) && known.length === 0) return undefined;
  const problems: Diagnostic[] = [];
  const files = readPlanFiles(workspace, problems);
  // The check of the plan reports a file that cannot be read.
  if (problems.length > 0 || (files.goal === seal.files.goal && !seal.withdrawn?.length)) return undefined;

  const users = new Set(seal.plan.items.filter(({ drafted }) => !drafted).map(identityOf));
  const written = parsePlan(workspace, files, problems).items.filter(
    (item) => item.file === PROJECT_FILES.goal && !users.has(identityOf(item)),
  );
  // A line with a mistyped check must stay free to be corrected.
  const isMistyped = (item: Item) => problems.some((p) => isError(p) && p.file === item.file && p.line === item.line);
  const kept = written.filter((item) => known.some((old) => keeps(item, old)));
  const fresh = written.filter((item) => !kept.includes(item) && isContract(item) && !isMistyped(item));
  const added = mayDraft(seal) ? fresh.slice(0, Math.max(0, MAX_DRAFTED - known.length)) : [];
  const items = written.filter((item) => kept.includes(item) || added.includes(item)).map(asDrafted);
  if (items.map(identityOf).join() === sealed.map(identityOf).join()) return undefined;

  const withdrawn = known.filter((old) => !kept.some((item) => keeps(item, old)));
  const isWhole = withdrawn.length === 0 && comparePlan(workspace, seal.plan, files).edits.length === 0;
  return { items, withdrawn, added, goal: isWhole ? files.goal : undefined };
}

const isContract = ({ section, bullet, checks }: Item): boolean =>
  section !== 'summary' && (checks.length > 0 || (bullet && section !== 'other'));

const asDrafted = (item: Item): Item => ({ ...item, drafted: true });

/** Whether `item` is `old`, at most with further checks. */
function keeps(item: Item, old: Item): boolean {
  const prose = ({ text, checks }: Item) =>
    wordsOf(checks.reduce((rest, { source }) => rest.replace(source, ''), text).replaceAll('`', ''));
  const hasCheck = (source: string) => item.checks.some((check) => check.source === source);
  return (
    item.section === old.section &&
    wordsOf(item.heading) === wordsOf(old.heading) &&
    prose(item) === prose(old) &&
    old.checks.every(({ source }) => hasCheck(source))
  );
}

export const withDraft = (seal: Seal, { items, withdrawn, goal = seal.files.goal }: Draft): Seal => ({
  ...seal,
  plan: { ...seal.plan, items: [...seal.plan.items.filter(({ drafted }) => !drafted), ...items] },
  files: { ...seal.files, goal },
  withdrawn,
});

/** Whether only the agent's draft can have changed the goal between two seals of one loop. */
export const isGoalTheAgents = (then: Seal, now: Seal): boolean => mayDraft(then) && mayDraft(now);

/** The seal with the draft of an earlier one. What the user's rewind removes, the agent has not taken back. */
export const withDraftOf = (seal: Seal, { plan, withdrawn = [], files }: Seal): Seal =>
  withDraft(seal, { items: plan.items.filter(({ drafted }) => drafted), withdrawn, added: [], goal: files.goal });

/** For when the user overrules lines of the draft. They leave `goal.md` too, or the next check would seal them again. */
export function dropDrafted(workspace: Workspace, seal: Seal, dropped: Item[]): Seal {
  if (dropped.length === 0) return seal;
  const without = (goal: string) => {
    const { items } = parseGoal(goal, PROJECT_FILES.goal);
    const starts = items.filter((item) => dropped.some((old) => keeps(item, old))).map(({ line }) => line);
    let isDropped = false;
    const rest = goal.split('\n').filter((text, at) => {
      const isWrapped = /^\s+\S/.test(text) && !items.some(({ line }) => line === at + 1);
      isDropped = starts.includes(at + 1) || (isDropped && isWrapped);
      return !isDropped;
    });
    return rest.join('\n');
  };
  editText(planFile(workspace, 'goal'), without);
  return {
    ...seal,
    plan: { ...seal.plan, items: seal.plan.items.filter((item) => !dropped.includes(item)) },
    files: { ...seal.files, goal: without(seal.files.goal) },
  };
}

/** The agent's `only:` lines. They were drawn for the task as it was, and would forbid a further request. */
export const draftedScopes = ({ plan }: Seal): Item[] =>
  plan.items.filter(
    ({ drafted, checks }) => drafted && checks.length > 0 && checks.every(({ kind }) => kind === 'only'),
  );

/** The agent's lines that only repeat one of the bans that `seal` no longer has. */
export function copiesOfDroppedBans(old: Seal, seal: Seal): Item[] {
  const keysOf = ({ checks }: Item) => checks.map(({ source }) => source.replace(/(?<= )\.\/|\/\*{0,2}(?=,|$)/g, ''));
  const bansOf = ({ plan }: Seal) => plan.items.filter(({ ban }) => ban).flatMap(keysOf);
  const gone = bansOf(old).filter((key) => !bansOf(seal).includes(key));
  return seal.plan.items.filter(
    (item) => item.drafted && item.checks.length > 0 && keysOf(item).every((key) => gone.includes(key)),
  );
}

/** For a plan that was read from its files again: the agent's lines stay the agent's, so their commands never run. */
export function keepDraftMarks({ summary, items }: Plan, old: Partial<Pick<Seal, 'plan' | 'withdrawn'>>) {
  const { plan, withdrawn = [] } = old;
  const drafted = [...(plan?.items.filter((item) => item.drafted) ?? []), ...withdrawn];
  return {
    summary,
    items: items.map((item) => (drafted.some((each) => keeps(item, each)) ? asDrafted(item) : item)),
    withdrawn: withdrawn.filter((each) => !items.some((item) => keeps(item, each))),
  };
}

export const withdrawnWarnings = ({ withdrawn = [] }: Seal): Finding[] =>
  withdrawn.slice(0, 5).map(({ text, heading, file }) => ({
    ...warning('plan-shrunk', `"${oneLine(text, 200)}", which the agent had drafted, was removed or reworded.`, {
      file,
      fix: `Put it back${heading && ` under "${heading}"`}, word for word. Otherwise the loop ends in the user's review.`,
    }),
    invariant: text,
  }));
