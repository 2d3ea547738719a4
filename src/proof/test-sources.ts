// What the source of the tests says about them, at the start and now.
import type { FileChange, TreeFiles } from '../checks/tree-files.ts';
import type { TestResult } from '../ecosystems/results/results.ts';

export interface Sources {
  before: TreeFiles;
  after: TreeFiles;
  changes: FileChange[];
}

export interface TestSource {
  /** False only if its code was found and checks nothing. */
  asserts: boolean;
  /** The start had this very test, whatever its name and file were. Undefined if its code was not found. */
  isOld: boolean | undefined;
}

/** One for each of these tests, which have just run. */
export async function readTestSources(_sources: Sources, tests: TestResult[]): Promise<TestSource[]> {
  return tests.map(() => ({ asserts: true, isOld: undefined }));
}

/** Whether the agent added or changed an assertion in these files. For a runner that gives no result for each test. */
export async function addsAssertion(_sources: Sources, _paths: string[]): Promise<boolean> {
  return true;
}
