import type { Listener } from './node-preload.ts';

interface FileResult {
  testFilePath: string;
  testExecError?: { message?: string; stack?: string };
  failureMessage?: string | null;
  testResults: {
    ancestorTitles: string[];
    title: string;
    status: string;
    failing?: boolean;
    invocations?: number;
    location?: { line: number } | null;
    failureMessages: string[];
  }[];
}

interface Core {
  SearchSource: { prototype: { getTestPaths(...args: unknown[]): Promise<{ tests: { path: string }[] }> } };
}

/** Reads each file's result as Jest adds it to the total, which it does even in a run that `--bail` cuts short. */
export const listenToJest: Listener = ({ onRequire, start, report, select, safely }) => {
  function hear({ testFilePath: file, testExecError: error, failureMessage, testResults }: FileResult): void {
    for (const test of testResults) {
      const counts = test.status === 'passed' && !test.failing;
      const message = test.failureMessages.join('\n');
      report({
        name: [...test.ancestorTitles, test.title].join(' > '),
        file,
        line: test.location?.line,
        status: test.status === 'failed' ? 'failed' : counts ? 'passed' : 'skipped',
        message,
        stack: message,
        flaky: counts && (test.invocations ?? 1) > 1,
      });
    }
    if (!error) return;
    const message = error.message || failureMessage || '';
    report({ file, isUnit: true, status: 'failed', message, stack: error.stack || message });
  }

  let started = false;
  onRequire(/^@jest\/core$/, (core: Core) => {
    if (started || !start('jest')) return;
    started = true;
    const { prototype } = core.SearchSource;
    const { getTestPaths } = prototype;
    prototype.getTestPaths = async function (...args) {
      const found = await getTestPaths.apply(this, args);
      return safely(() => ({ ...found, tests: select(found.tests, ({ path }) => path) })) ?? found;
    };
  });
  onRequire(/^@jest\/test-result$/, (exports: { addResult(total: unknown, result: FileResult): void }) => {
    const value = (total: unknown, result: FileResult) => {
      if (started) safely(() => hear(result));
      return exports.addResult(total, result);
    };
    // Its exports cannot be assigned to.
    return Object.create(exports, { addResult: { value, enumerable: true } });
  });
};
