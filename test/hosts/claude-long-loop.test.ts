import { expect, test } from 'vitest';
import { outboxFiles } from './claude/built.ts';
import { claude } from './support/claude.ts';
import { bash, filling } from './support/model.ts';
import { brokenProject, FIX, mustNot, PROMISE, status } from './support/project.ts';

test('300 iterations keep the goal, the invariants and the memory through every compaction', async () => {
  const kept = ['Make addition trustworthy.', 'Rename the public function.', 'Indent with two spaces.'];
  const box = brokenProject({
    '.solobot/planmem/goal.md': `## Summary\n${kept[0]}\n`,
    ...mustNot(kept[1]),
    'SOLOBOT.md': kept[2],
  });
  function* replies() {
    for (let iteration = 1; iteration < 300; iteration++) {
      const step = bash(`echo ${iteration} > step.dat`);
      yield iteration % 55 === 0 ? filling(step) : step;
      yield `Step ${iteration} is done.`;
    }
    yield* [FIX, PROMISE];
  }
  const script = replies();
  const { code, requests } = await claude(box, '/solobot Work through the list --max 300', () => script.next().value);

  expect(code).toBe(0);
  expect(await status(box)).toMatchObject({ state: 'done', verified: true, iteration: 300, driftWarnings: 0 });
  const afterCompaction = requests.filter((request) => request.compacted);
  expect(afterCompaction).toHaveLength(5);
  for (const { all } of afterCompaction) {
    expect(all).not.toContain('Step 1 is done.');
    for (const text of [...kept, 'Work through the list']) expect(all).toContain(text);
  }
  expect(outboxFiles(box)).toEqual([]);
});
