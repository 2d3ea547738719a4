// `forbid: /PATTERN/ in GLOBS`: no new line may match.

import { ifTooLarge } from '../../checkpoints/git.ts';
import { oneLine } from '../../diagnostics/text.ts';
import type { Check } from '../../patterns/check-syntax.ts';
import { compileRegex } from '../../patterns/regex.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type Finding, isPlanFile } from '../finding.ts';
import {
  type Breach,
  type Diff,
  type Edit,
  findingOf,
  globsIn,
  hashOf,
  type Kind,
  type Line,
  linesNotIn,
  linesOf,
  type PlanCheck,
  withTexts,
} from './kind.ts';

export const forbid: Kind<'forbid'> = {
  onDiff: (diff, planCheck) =>
    forbiddenLines(diff, planCheck).catch((thrown) => {
      const { message, fix } = ifTooLarge(thrown);
      const finding = findingOf(planCheck, `Nothing shows that \`${planCheck.check.source}\` holds. ${message}`, {
        fix,
      });
      return [{ finding, hash: null }];
    }),
  onEdit: refuseLine,
  watches: (workspace, { patterns }) => globsIn(workspace, patterns),
  canBeAllowed: true,
};

/** One generated file must not bury every other finding. */
const LINES_PER_FILE = 20;

/** A rule's own file has to name what it forbids, as the plan does. */
function filesOf(workspace: Workspace, { item, check: { patterns } }: PlanCheck<'forbid'>): (path: string) => boolean {
  const matches = patterns.length > 0 ? globsIn(workspace, patterns) : () => true;
  return (path) => !isPlanFile(path) && !(item.rule && path === item.file) && matches(path);
}

/** A line that quotes the check is a copy of the rule, as in the file behind a linked `CLAUDE.md`. */
function matching<T extends Line>({ regex, flags, source }: Check<'forbid'>, lines: T[]): T[] {
  const matches = compileRegex(regex, flags);
  return lines.filter(({ text }) => matches(text) && !text.includes(`\`${source}\``));
}

/** Refuses a matching line that neither the file on disk nor the baseline has. */
async function refuseLine(edit: Edit, planCheck: PlanCheck<'forbid'>): Promise<Finding | undefined> {
  const { path, content } = edit;
  if (content === undefined || !filesOf(edit.workspace, planCheck)(path)) return undefined;
  const [lines, onDisk] = [linesOf(content), edit.onDisk()];
  const hits = matching(planCheck.check, linesNotIn(lines, onDisk === undefined ? [] : linesOf(onDisk)));
  if (hits.length === 0) return undefined;
  const sinceBaseline = new Set(linesNotIn(lines, linesOf((await edit.original()) ?? '')));
  const first = hits.find((line) => sinceBaseline.has(line));
  return first && forbiddenLine(planCheck, path, first);
}

async function forbiddenLines(diff: Diff, planCheck: PlanCheck<'forbid'>): Promise<Breach[]> {
  const paths = diff.changes.map(({ path }) => path).filter(filesOf(diff.workspace, planCheck));
  const hits =
    paths.length > 0 ? matching(planCheck.check, await diff.store.addedLines(diff.from, diff.to, paths)) : [];
  const hitPaths = new Set(hits.map(({ path }) => path));
  const suspects = diff.changes.filter(({ path }) => hitPaths.has(path));
  return (await withTexts(diff, suspects)).flatMap(({ path, before, after }) => {
    const added = hits.filter((hit) => hit.path === path);
    const numbers = new Set(added.map(({ line }) => line));
    const untouched = linesOf(after).filter(({ line }) => !numbers.has(line));
    const copies = new Map<string, number>();
    const fresh = linesNotIn(added, linesNotIn(linesOf(before), untouched)).flatMap((line) => {
      const text = line.text.trim();
      const copy = (copies.get(text) ?? 0) + 1;
      copies.set(text, copy);
      const hash = hashOf(planCheck, path, text, copy);
      return diff.allowed.has(hash) ? [] : { ...line, hash };
    });
    const shown = fresh.slice(0, LINES_PER_FILE);
    return shown.map((line) => ({
      finding: forbiddenLine(planCheck, path, line, line === shown.at(-1) ? fresh.length - shown.length : 0),
      hash: line.hash,
    }));
  });
}

const forbiddenLine = (planCheck: PlanCheck, file: string, { line, text }: Line, more = 0): Finding =>
  findingOf(
    planCheck,
    `A new line matches \`${planCheck.check.source}\`${more ? ` (as do ${more} more below)` : ''}: ${oneLine(text, 160)}`,
    {
      file,
      line,
      fix: 'Do without what the pattern forbids; do not just spell it another way.',
    },
  );
