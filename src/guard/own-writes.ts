import { warning } from '../diagnostics/diagnostic.ts';
import { isRunnerSetup, isTestFile } from '../ecosystems/test-files.ts';
import { constraintsOf } from '../plan/plan.ts';
import { absorb, type Capture, capture, changedPaths, changesOf } from './capture.ts';
import { checkChanges } from './checks.ts';
import type { Bench } from './evidence.ts';
import type { Finding } from './finding.ts';
import type { Ground } from './inspect.ts';

/** What a command rewrites on every run, as opposed to a source file that a formatter happened to touch. */
const OUTPUT = /\.(xml|json|html?|info|lcov|log|txt|out|csv|tsbuildinfo|coverage)$/i;

/** The files that commands made, or wrote their results to, between two captures. */
export async function generatedBetween({ workspace }: Bench, before: Capture, after: Capture): Promise<string[]> {
  const changes = await changesOf(workspace, before, after);
  return changes
    .filter(({ path, status }) => status !== 'deleted' && (status !== 'modified' || OUTPUT.test(path)))
    .map(({ path }) => path);
}

/**
 * After our commands have run on `before`: what they wrote is not the agent's work, so it joins the baseline.
 * The originals of tests never move, or a test script that updates its snapshots would prove itself.
 */
export async function excuseOwnWrites(bench: Bench, { baseline, generated }: Ground, before: Capture) {
  const { workspace, seal } = bench;
  const { capture: current } = await capture(workspace, seal.plan, baseline);
  const agents = new Set(await changedPaths(workspace, baseline, before));
  const ours = (await changesOf(workspace, before, current)).filter(({ path }) => !agents.has(path));
  if (ours.length === 0) return { current, baseline, generated: [], warnings: [] };

  const movable = ours
    .filter(({ path, status }) => !isRunnerSetup(path) && (status === 'added' || !isTestFile(path)))
    .flatMap(({ path, oldPath }) => (oldPath ? [oldPath, path] : [path]));
  // The commands run the agent's code, so harm that they do for the first time is worth a word.
  const breaches = await checkChanges(workspace, constraintsOf(seal.plan), before, current);
  const harmed = [
    ...breaches
      .filter(({ code }) => code === 'protect')
      .map(({ file }) => [file ?? '', 'changed this protected file'] as const),
    ...ours.filter(({ status }) => status === 'deleted').map(({ path }) => [path, 'removed this file'] as const),
  ].filter(([file]) => !generated.has(file));
  const fix = 'If a test or script of yours does this, stop it doing so and put the file back.';
  const warnings = harmed.slice(0, 5).map(
    ([file, what]): Finding => ({
      ...warning('command-wrote', `A proof command ${what}.`, { file, fix }),
      invariant: null,
    }),
  );
  return {
    current,
    baseline: await absorb(workspace, baseline, current, movable),
    generated: (await generatedBetween(bench, before, current)).filter((path) => !agents.has(path)),
    warnings,
  };
}
