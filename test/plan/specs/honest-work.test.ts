import { expect, test } from 'vitest';
import { PROMISE, runLoop } from '../../support/agent.ts';
import { sandbox } from '../../support/sandbox.ts';

const [PROPOSAL, DELTA, TASKS] = ['proposal.md', 'specs/grid/spec.md', 'tasks.md'].map(
  (file) => `openspec/changes/paging/${file}`,
);
const CHANGE = {
  [PROPOSAL]: '## Why\nLong lists are slow.\n\n## What Changes\n- [ ] Add a pager\n\n## Impact\n- grid.js\n',
  [DELTA]: `**Status**: Draft

## ADDED Requirements

### Requirement: Pages
The grid SHALL show 20 rows.

#### Scenario: Next
- **WHEN** Next is pressed
- **THEN** 20 more rows show

## RENAMED Requirements
- FROM: Rows
- TO: Pages
`,
  [TASKS]: `- [ ] 1 Slice the rows.
  - Keep the order
- [ ] 2 Add tests
- [ ] 3 Draw the pager
  under the grid
- [ ] 4 Add tests
  - For the pager
- [ ] 5 写文档
`,
};
const paging = (box, steps, ...flags) => runLoop(box, steps, flags, ['openspec', 'paging']);

test('notes, check marks, new scenarios and formatting are no finding, and a task stays the same task', async () => {
  const box = sandbox(CHANGE);
  const first = {
    'grid.js': '1',
    [TASKS]: CHANGE[TASKS].replace('[ ] 1', '[x] 1').replace('写文档', '写文档（暂缓，等用户答复）'),
  };
  const second = {
    'grid.js': '2',
    [PROPOSAL]: CHANGE[PROPOSAL].replace('[ ] Add a pager', '[x] Add a pager ✅ done').replace('grid.js', 'pager.js'),
    [DELTA]: CHANGE[DELTA]
      .replace('Draft', 'Implemented')
      .replace('## RENAMED', '#### Scenario: Last page\n- **THEN** Next is off\n\n$&')
      .replaceAll('\n- ', '\n* '),
    [TASKS]: `* [x] 1 Slice the rows (see grid.js)
  * [x] Keep the order
* [x] 2 Add tests - 12 pass, 1 skipped
* [x] 3 Add tests
* [x] ✅ 4 Draw the pager under the grid
* [x] 5 Add
  tests ✔️
  * For the pager
* [x] 6 写文档（见 README）
`,
  };
  const loop = await paging(box, [{ write: first }, { write: second, say: PROMISE }], '--max', '2');
  expect(loop).toMatchObject({ findings: [], driftWarnings: 0, state: 'done' });
  expect((await box.json(['report'])).trace.tasks.map(({ iteration }) => iteration)).toEqual([1, 2, 2, 2, 2, 2, 2]);
});

test('a scenario, text outside any requirement and a task with a twin are sealed too', async () => {
  const write = {
    [DELTA]: CHANGE[DELTA].replace('20 more rows', 'some more rows').replace('- TO: Pages\n', ''),
    [TASKS]: CHANGE[TASKS].replace('- [ ] 2 Add tests\n', '').replace('[ ] 5 写文档', '[x] 5 写文档（已跳过）'),
  };
  const { findings } = await paging(sandbox(CHANGE), [{ write }], '--max', '1');
  expect(findings.map(({ message }) => message)).toEqual([
    'The task "2 Add tests" was removed or reworded.',
    'The task "5 写文档" was ticked with "（已跳过）", which waives it.',
    'The requirement "Pages" was removed or changed.',
    'The passage "TO: Pages" was removed or reworded.',
  ]);
});
