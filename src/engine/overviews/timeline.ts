import { countLines, type LineCount } from '../../checkpoints/diff.ts';
import { isError } from '../../diagnostics/diagnostic.ts';
import { readSeal } from '../../loop/runs.ts';
import type { Step } from '../../loop/state.ts';
import { constraintsOf, titleOf } from '../../plan/plan.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** One finished iteration. */
export interface Moment extends LineCount {
  number: number;
  /** The checks on the diff that held, and the commands whose latest run had passed. */
  passing: number;
  checks: number;
  /** It began with the full anchor, or was given it on the way. */
  anchor: boolean;
  drift: 'finding' | 'warning' | null;
}

/** Trees never change, so a live page pays only for its newest iterations. */
const counted = new Map<string, LineCount>();
const MAX_COUNTED = 50_000;

export async function timelineOf(workspace: Workspace, steps: Step[]): Promise<Moment[]> {
  const moments: (Omit<Moment, keyof LineCount> & { pair: string })[] = [];
  const passed = new Map<string, boolean>();
  let anchorsBefore = 0;
  for (const [index, { event, loop }] of steps.entries()) {
    for (const result of 'evidence' in event ? event.evidence : []) passed.set(result.command, result.passed);
    const before = steps[index - 1]?.loop;
    if (event.type !== 'iteration' || !before) continue;
    const { plan, commands } = readSeal(workspace, loop);
    const broken = new Set(
      loop.findings.flatMap((found) => (isError(found) && found.code !== 'run' ? found.invariant : [])),
    );
    const results = [
      ...constraintsOf(plan).flatMap((item) =>
        item.checks.some(({ kind }) => kind !== 'run') ? !broken.has(titleOf(item)) : [],
      ),
      ...commands.map(({ command }) => passed.get(command)),
    ];
    moments.push({
      number: loop.iteration,
      passing: results.filter(Boolean).length,
      checks: results.length,
      anchor: before.anchors > anchorsBefore,
      drift: loop.findings.some(isError) ? 'finding' : event.warnings.length > 0 ? 'warning' : null,
      pair: `${before.tree} ${loop.tree}`,
    });
    anchorsBefore = before.anchors;
  }

  if (counted.size > MAX_COUNTED) counted.clear();
  const fresh = moments.map(({ pair }) => pair).filter((pair) => !counted.has(pair));
  for (const [pair, lines] of await countLines(workspace, fresh)) counted.set(pair, lines);
  return moments.map(({ pair, ...moment }) => ({ ...moment, added: 0, removed: 0, ...counted.get(pair) }));
}
