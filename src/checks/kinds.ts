// The kinds of check, and what they find in a diff. How each is written is in `patterns/check-syntax.ts`.

import { pathsOf } from '../checkpoints/diff.ts';
import { openStore } from '../checkpoints/store.ts';
import { fail } from '../diagnostics/diagnostic.ts';
import type { Check, KindName } from '../patterns/check-syntax.ts';
import type { Item } from '../plan/parse.ts';
import { digest } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Finding, isOwnFile, TASK_LIST, wordingOf } from './finding.ts';
import { type Capture, changesOf } from './fingerprints.ts';
import { forbid } from './kinds/forbid.ts';
import { type Breach, coveredBy, findingOf, type Kind, type PlanCheck } from './kinds/kind.ts';
import { noNewDependencies } from './kinds/no-new-dependencies.ts';
import { only, protect } from './kinds/protect-only.ts';
import { requireChange } from './kinds/require.ts';

/** `run` and `test` have no row: they need a command's result, which `proof/` gets. No diff shows a `never-run`. */
type DiffKind = Exclude<KindName, 'run' | 'test' | 'never-run'>;

export const readsDiff = ({ kind }: Check): boolean => !['run', 'test', 'never-run'].includes(kind);

/** An edit that breaks several checks is refused in the name of the first kind here. */
const KINDS: { [Name in DiffKind]: Kind<Name> } = {
  protect,
  only,
  forbid,
  'no-new-dependencies': noNewDependencies,
  require: requireChange,
};

/** The row for a check's kind or a finding's code. */
const rowOf = (name: string) => (Object.hasOwn(KINDS, name) ? (KINDS[name as DiffKind] as Kind<KindName>) : undefined);

export const checksOfItems = (items: Item[]): PlanCheck[] =>
  items.flatMap((item) => item.checks.map((check) => ({ item, check })));

/** Every check that reads the diff, with its row. Throws for an unknown kind, which must never count as a pass. */
export const diffChecksOf = (items: Item[]): (PlanCheck & { kind: Kind<KindName> })[] =>
  checksOfItems(items)
    .filter(({ check }) => readsDiff(check))
    .map(({ item, check }) => ({ item, check, kind: rowOf(check.kind) ?? refuseUnknown(item, check) }));

const refuseUnknown = ({ file, line }: Item, { source }: Check): never =>
  fail('bad-check', `This release of SoloBot cannot enforce \`${source}\`.`, { file, line, fix: 'Upgrade SoloBot.' });

export const inTableOrder = (a: PlanCheck, b: PlanCheck): number =>
  Object.keys(KINDS).indexOf(a.check.kind) - Object.keys(KINDS).indexOf(b.check.kind);

/** These items, with only the checks that are judged when the work ends. */
export const endChecksOf = (items: Item[]): Item[] =>
  items.map((item) => ({ ...item, checks: item.checks.filter(({ kind }) => rowOf(kind)?.atEndOnly) }));

/** The `run:` checks of memory and rule files that these changes call for. */
export const dueCommands = (workspace: Workspace, items: Item[], changedPaths: string[]): PlanCheck<'run'>[] =>
  checksOfItems(items).flatMap(({ item, check }) => {
    if (!item.rule || check.kind !== 'run') return [];
    const covers = coveredBy(workspace, item);
    return changedPaths.some((path) => covers(path) && (item.paths || !isOwnFile(path))) ? { item, check } : [];
  });

interface Moment {
  /** At a stop, at a promise or in `check`, as opposed to the middle of the work. */
  atEnd?: boolean;
}

/** What breaks the checks of these items that read the diff. */
export async function checkChanges(
  workspace: Workspace,
  items: Item[],
  baseline: Capture,
  current: Capture,
  moment: Moment = {},
): Promise<Finding[]> {
  return (await breachesOf(workspace, items, baseline, current, [], moment)).map(({ finding }) => finding);
}

/** As `checkChanges`, less the breaches that the user has allowed. */
export async function breachesOf(
  workspace: Workspace,
  items: Item[],
  baseline: Capture,
  current: Capture,
  allowedHashes: string[] = [],
  { atEnd }: Moment = {},
): Promise<Breach[]> {
  const checks = diffChecksOf(items).filter(({ kind }) => atEnd || !kind.atEndOnly);
  const changes = checks.length > 0 ? await changesOf(workspace, baseline, current) : [];
  if (changes.length === 0) return [];
  const allowed = new Set(allowedHashes);
  const diff = { workspace, store: openStore(workspace), from: baseline.tree, to: current.tree, changes, allowed };
  const breaches: Breach[][] = [];
  for (const { kind, ...planCheck } of checks) {
    const covers = kind.atEndOnly ? () => true : coveredBy(workspace, planCheck.item);
    const covered = changes.filter((change) => pathsOf(change).some(covers));
    const found = covered.length > 0 ? await kind.onDiff({ ...diff, changes: covered }, planCheck) : [];
    // A move has two sides, and the rule may cover only one.
    breaches.push(found.filter(({ finding: { file } }) => !file || covers(file)));
  }
  return breaches.flat().filter(({ hash }) => !hash || !allowed.has(hash));
}

/** Whether the finding is dropped when a proof command wrote its file. */
export const skipsGenerated = ({ code }: Finding): boolean => rowOf(code)?.skipsGenerated ?? false;

/** What `amend --finding` takes. Null for a finding that it cannot clear. */
export function allowId(finding: Finding): string | null {
  const { severity, code, file, line, invariant } = finding;
  const canBeAllowed = rowOf(code)?.canBeAllowed ?? ['plan-changed', 'spec-changed'].includes(code);
  const allowable = canBeAllowed && severity === 'error' && file && invariant !== TASK_LIST;
  return allowable ? digest(`${wordingOf(finding)}:${line}`).slice(0, 8) : null;
}

/** The finding of a `run` check. `how` is like "failed (exit 1)". */
export const failedCommand = (planCheck: PlanCheck, how: string, output: string): Finding =>
  findingOf(planCheck, `\`${planCheck.check.source}\` ${how}.${output && `\n${output}`}`, {
    file: planCheck.item.file,
    line: planCheck.item.line,
    fix: 'Run the command, and put right what it reports.',
  });
