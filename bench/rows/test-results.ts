import { expect, test } from 'vitest';
import { runCommand } from '../../src/proof/run-command.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { sandbox } from '../../test/support/sandbox.ts';
import { medians, ratio, report, timed } from '../measure.ts';

const ROUNDS = 5;
const [FILES, TESTS] = [20, 100];

/** Each test keeps a core busy for 4 ms, so that no cost can hide in a wait. */
const FILE = `const { test } = require('node:test');
${Array.from({ length: TESTS }, (_, n) => `test('case ${n}', () => work());`).join('\n')}
function work() {
  for (const end = performance.now() + 4; performance.now() < end; );
}
`;

test('per-test results', async ({ task }) => {
  const box = sandbox({
    'package.json': { scripts: { test: 'node --test --test-concurrency=1' } },
    ...Object.fromEntries(Array.from({ length: FILES }, (_, n) => [`test/${n}.test.js`, FILE])),
  });
  const side = (collect, results) => () =>
    timed(
      () => runCommand(openWorkspace(box.system), 'npm test', { timeoutMs: 300_000, collect }),
      ({ passed, tests }) => expect([passed, tests?.length]).toEqual([true, results]),
    );
  const time = await medians(ROUNDS, { plain: side(undefined, undefined), each: side({ reports: [] }, FILES * TESTS) });
  report(task, ratio('Per-test results of 2,000 tests, `node:test`', time.each, 1.05, time.plain, 'exit code alone'));
});
