import { test } from 'vitest';
import { BIN } from '../../test/support/sandbox.ts';
import { emptyNode, medians, ratio, report, running } from '../measure.ts';
import { notes, project, used } from '../projects.ts';

test('recall', async ({ task }) => {
  const box = await used(project(1, notes(5000)));
  const recall = running(box, process.execPath, [BIN, 'recall', 'why does worker4001 retry'], 'fact-4001');
  const time = await medians(15, { node: emptyNode(box), recall });
  report(task, ratio('`recall` over 5,000 notes', time.recall, 30, time.node, '`node -e 0`'));
});
