import { openStore } from '../checkpoints/store.ts';
import { isRunnerSetup, isTestFile } from '../ecosystems/test-files.ts';
import { absorb, type Capture, capture, changedPaths } from './capture.ts';
import type { Bench } from './evidence.ts';
import type { Ground } from './inspect.ts';

export const MAX_GENERATED = 100;

/**
 * After our commands have run on `before`: what they wrote is not the agent's work, so it joins the baseline.
 * The originals of tests never move, or a test script that updates its snapshots would prove itself.
 */
export async function excuseOwnWrites(
  { workspace, seal }: Bench,
  ground: Ground,
  before: Capture,
): Promise<Ground & { current: Capture }> {
  const { capture: current } = await capture(workspace, seal.plan, ground.baseline);
  const written = await changedPaths(workspace, before, current);
  if (written.length === 0) return { baseline: ground.baseline, generated: ground.generated, current };

  const agents = new Set(await changedPaths(workspace, ground.baseline, before));
  const existed = new Set(await openStore(workspace).list(ground.baseline.tree));
  const isOriginal = (path: string) => isRunnerSetup(path) || (existed.has(path) && isTestFile(path));
  const ours = written.filter((path) => !agents.has(path));
  const movable = ours.filter((path) => !isOriginal(path));
  return {
    baseline: await absorb(workspace, ground.baseline, current, movable),
    generated: [...new Set([...ground.generated, ...ours])].slice(0, MAX_GENERATED),
    current,
  };
}
