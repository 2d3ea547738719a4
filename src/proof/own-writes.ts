import { pathsOf } from '../checkpoints/diff.ts';
import { addToBaseline, capture, changedPaths } from '../checks/capture.ts';
import type { Finding } from '../checks/finding.ts';
import { type Capture, changesOf } from '../checks/fingerprints.ts';
import type { Baseline } from '../checks/inspect.ts';
import { checkChanges } from '../checks/kinds.ts';
import { warning } from '../diagnostics/diagnostic.ts';
import { isRunnerSetup, isTestFile } from '../ecosystems/test-files.ts';
import type { Item } from '../plan/parse.ts';
import { constraintsOf } from '../plan/plan.ts';
import type { LoopDeps } from './commands.ts';

/** What a command rewrites on every run, as opposed to a source file that a formatter happened to touch. */
const OUTPUT = /\.(xml|json|html?|info|lcov|log|txt|out|csv|tsbuildinfo|coverage)$/i;

/** The files that commands made, or wrote their results to, between two captures. */
export async function generatedBetween({ workspace }: LoopDeps, before: Capture, after: Capture): Promise<string[]> {
  const changes = await changesOf(workspace, before, after);
  return changes
    .filter(({ path, status }) => status !== 'deleted' && (status !== 'modified' || OUTPUT.test(path)))
    .map(({ path }) => path);
}

/** What the commands are known to do, and what they must not be excused for. */
export interface KnownFiles extends Baseline {
  /** They changed these on the untouched tree too. */
  rewritten: string[];
  /** These hold uncommitted work of the user's. */
  userFiles: string[];
}

/**
 * After our commands have run on `before`: what they wrote is not the agent's work, so it joins the baseline.
 * They run the agent's code, though, so harm to a protected file or to the user's work does not. Nor do the originals
 * of tests move, or a test script that updates its snapshots would prove itself.
 */
export async function exemptCommandWrites(deps: LoopDeps, known: KnownFiles, before: Capture) {
  const { workspace, seal } = deps;
  const { baseline, generated, rewritten, userFiles } = known;
  const { capture: current } = await capture(workspace, seal.plan, baseline);
  const agents = new Set(await changedPaths(workspace, baseline, before));
  const ours = (await changesOf(workspace, before, current)).filter(({ path }) => !agents.has(path));
  if (ours.length === 0) return { current, baseline, generated: [], findings: [] };

  const removed = ours.filter(({ status }) => status === 'deleted').map(({ path }) => path);
  const isUsual = (path: string) => (rewritten.includes(path) ? !removed.includes(path) : generated.has(path));
  const written = new Set(ours.flatMap(pathsOf));
  const breaches = async (items: Item[]) =>
    (await checkChanges(workspace, items, baseline, current)).filter(
      ({ code, file }) => code === 'protect' && written.has(file ?? '') && !isUsual(file ?? ''),
    );
  const harmed = new Set([
    ...(await breaches(seal.plan.items)).map(({ file }) => file),
    ...userFiles.filter((path) => !isUsual(path)),
  ]);
  const movable = ours
    .filter(({ path, status }) => !isRunnerSetup(path) && (status === 'added' || !isTestFile(path)))
    .flatMap(pathsOf)
    .filter((path) => !harmed.has(path));

  const fix = 'If a test or script of yours does this, stop it doing so and put the file back.';
  const broken = (await breaches(constraintsOf(seal.plan))).map((breach) => ({
    ...breach,
    message: `${breach.message} A proof command did that.`,
    fix,
  }));
  const warnings = removed
    .filter((file) => !generated.has(file) && !harmed.has(file))
    .slice(0, 5)
    .map(
      (file): Finding => ({
        ...warning('command-wrote', 'A proof command removed this file.', { file, fix }),
        invariant: null,
      }),
    );
  return {
    current,
    baseline: await addToBaseline(workspace, baseline, current, movable),
    generated: (await generatedBetween(deps, before, current)).filter((path) => !agents.has(path) && !harmed.has(path)),
    findings: [...broken, ...warnings],
  };
}
