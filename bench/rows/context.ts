import { test } from 'vitest';
import { BIN } from '../../test/support/sandbox.ts';
import { emptyNode, medians, ratio, report, running } from '../measure.ts';
import { project, rules, sourcePath, used } from '../projects.ts';

test('context', async ({ task }) => {
  const [some, many] = [await used(project(1, rules(1000))), await used(project(1, rules(10_000)))];
  const context = (box) => running(box, process.execPath, [BIN, 'context', sourcePath(0)], '# Area 0');
  const time = await medians(15, { node: emptyNode(some), some: context(some), many: context(many) });
  report(
    task,
    ratio('`context` with 1,000 rules', time.some, 14, time.node, '`node -e 0`'),
    ratio('`context` with 10,000 rules', time.many, 10, time.some, '1,000 rules'),
  );
});
