import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { ofAllRunners } from '../test-runners.ts';
import type { Collector, TestResult, TestRun } from './results.ts';

/** Runs a step of a collector, and reports its failure in place of throwing it. */
type Guard = <T>(step: () => T) => T | undefined;

/** Every runner's collector as one. A collector that fails is left out from then on, and gives no results. */
export function collectAll(run: TestRun, guard: Guard): Required<ReturnType<Collector>> {
  const working = new Set<ReturnType<Collector>>();
  const env: NodeJS.ProcessEnv = {};
  // Runners may share a collector.
  for (const [index, setUp] of [...new Set(ofAllRunners('results'))].entries()) {
    guard(() => {
      const folder = join(run.folder, `${index}`);
      mkdirSync(folder);
      const collector = setUp({ ...run, folder, env: { ...run.env, ...env } });
      Object.assign(env, collector.env);
      working.add(collector);
    });
  }
  return {
    env,
    onLine(line, stream) {
      let shown: string | undefined;
      for (const collector of working) {
        if (!collector.onLine) continue;
        const answer = guard(() => ({ text: collector.onLine?.(line, stream) }));
        if (!answer) working.delete(collector);
        shown ??= answer?.text;
      }
      return shown;
    },
    read() {
      const lists = [...working].map((collector) => guard(() => collector.read()));
      return lists.some(Boolean) ? lists.flatMap((list): TestResult[] => list ?? []) : undefined;
    },
  };
}
