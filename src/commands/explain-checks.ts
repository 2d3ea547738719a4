// Which checks guard one path, for `explain` and the page.

import { isOwnFile } from '../checks/finding.ts';
import type { PlanCheck } from '../checks/kinds/kind.ts';
import { globsIn } from '../checks/kinds/kind.ts';
import { checksOfItems } from '../checks/kinds.ts';
import { ruleChecks, untrustedCommands } from '../checks/rule-checks.ts';
import type { Settings } from '../config/schema.ts';
import { attempt, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { code, lines, oneLine } from '../diagnostics/text.ts';
import { isManifest } from '../ecosystems/dependencies.ts';
import { readLoop } from '../loop/journal.ts';
import { readSeal } from '../loop/runs.ts';
import { isOver } from '../loop/state.ts';
import type { KindName } from '../patterns/check-syntax.ts';
import { withoutReachedGoal } from '../plan/goal.ts';
import type { Item } from '../plan/parse.ts';
import { constraintsOf, identityOf, parsePlan, readPlanFiles } from '../plan/plan.ts';
import { displayPath } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** A check that a change to the path has to pass. */
export interface Guard {
  kind: KindName;
  /** The span as typed. */
  check: string;
  bullet: string;
  /** Null for what was added to one loop, which no file holds. */
  file: string | null;
  line: number | null;
  /** A rule holds always, the plan in loops and in `check`, and a loop's check until that loop ends. */
  from: 'rule' | 'plan' | 'loop';
  /** A `run:` that is inactive until the user trusts it. */
  untrusted: boolean;
}

export function guardsOf(workspace: Workspace, settings: Settings, path: string, diagnostics: Diagnostic[]): Guard[] {
  const rules = ruleChecks(workspace, settings, [path]);
  diagnostics.push(...rules.diagnostics);
  const plan = parsePlan(workspace, withoutReachedGoal(readPlanFiles(workspace, diagnostics)), diagnostics);
  const groups: [Guard['from'], Item[]][] = [
    ['rule', rules.items],
    ['plan', constraintsOf(plan)],
    ['loop', attempt(diagnostics, () => sealedItems(workspace)) ?? []],
  ];
  // A loop's seal repeats the files, and adds what they have lost since and what was said to that loop alone.
  const inFiles = new Set([...rules.items, ...plan.items].map(identityOf));
  return groups.flatMap(([from, items]) =>
    checksOfItems(items.filter((item) => from !== 'loop' || !inFiles.has(identityOf(item))))
      .filter((planCheck) => guards(workspace, planCheck, path))
      .map(({ item, check }) => ({
        kind: check.kind,
        check: check.source,
        bullet: item.text,
        file: item.amendment ? null : displayPath(workspace, item.file),
        line: item.amendment ? null : item.line,
        from,
        untrusted: untrustedCommands(workspace, [{ ...item, checks: [check] }]).length > 0,
      })),
  );
}

function sealedItems(workspace: Workspace): Item[] {
  const loop = readLoop(workspace);
  return loop && !isOver(loop) ? constraintsOf(readSeal(workspace, loop).plan) : [];
}

function guards(workspace: Workspace, { item, check }: PlanCheck, path: string): boolean {
  const matches = (patterns: string[]) => globsIn(workspace, patterns)(path);
  if (item.paths && !matches(item.paths)) return false;
  switch (check.kind) {
    case 'protect':
      return matches(check.patterns);
    case 'only':
      return !matches(check.patterns) && !isOwnFile(path);
    case 'forbid':
      return check.patterns.length > 0 ? matches(check.patterns) : !isOwnFile(path);
    case 'no-new-dependencies':
      return isManifest(path);
    case 'require':
      return !matches(check.patterns) && (check.when.length > 0 ? matches(check.when) : !isOwnFile(path));
    case 'run':
      return !item.drafted;
    case 'never-run':
    case 'test':
      return false;
  }
}

const HOLDS = { rule: 'always', plan: 'in loops and in check', loop: 'in this loop' };

export function describeGuard({ check, bullet, file, line, from, untrusted }: Guard): string {
  const where = [file && `${file}:${line}`, untrusted ? 'not trusted yet' : HOLDS[from]].filter(Boolean).join(', ');
  return lines(`  ${code(check)} (${where})`, `    ${oneLine(bullet, 300)}`);
}
