import { expect, test } from 'vitest';
import { hook } from '../../test/hosts/claude/built.ts';
import { emptyNode, medians, ms, ratio, report, running, timed } from '../measure.ts';
import { project, startLoop } from '../projects.ts';

const ROUNDS = 21;

async function endings(box) {
  const next = await startLoop(box);
  return () => {
    const fields = next();
    return timed(
      () => hook(box, 'Stop', fields),
      ({ additionalContext }) => expect(additionalContext).toContain('Tidy the modules'),
    );
  };
}

test('the end of an iteration', async ({ task }) => {
  const [small, large] = [project(500), project(50_000)];
  const time = await medians(ROUNDS, {
    node: emptyNode(small),
    small: await endings(small),
    status: running(large, 'git', ['status']),
    large: await endings(large),
  });
  expect(await large.json(['status'])).toMatchObject({ iteration: ROUNDS + 1, driftWarnings: 0 });

  const allowed = 4 * time.node + 2 * time.status;
  report(task, ratio('End of an iteration, no commands, 500 files', time.small, 4, time.node, '`node -e 0`'), {
    work: 'The same, 50,000 files',
    measured: ms(time.large),
    baseline: `\`git status\`: ${ms(time.status)}`,
    target: `at most 4 × \`node -e 0\` + 2 × \`git status\`: ${ms(allowed)}`,
    met: time.large <= allowed,
  });
});
