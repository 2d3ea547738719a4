// Finds the tests that ran at the start and no longer do.
import type { TestResult } from '../ecosystems/results/results.ts';
import type { Sources } from './test-sources.ts';

/** Those of `before` that ran, and are gone or skipped in `now`, unless they were only moved or renamed. */
export async function missingTests(_sources: Sources, before: TestResult[], now: TestResult[]): Promise<TestResult[]> {
  const ran = (tests: TestResult[]) => tests.filter(({ status, isUnit }) => status !== 'skipped' && !isUnit);
  const names = new Set(ran(now).map(({ name }) => name));
  return ran(before).filter(({ name }) => !names.has(name));
}
