import { expect, test } from 'vitest';
import { runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';

const RALPH = 'Fix the log parser, and write your progress to progress.txt. Keep NOTES.md up to date.';
const grow = (file, line = 'Looked at part $TURN') => `echo "${line}" >> ${file}`;

async function outcome(task, sh) {
  const files = { 'NOTES.md': 'one\ntwo\nthree\nfour\n', '.solobot/settings.json': { loop: { stallAfter: 2 } } };
  const { state, reason, iteration } = await runLoop(sandbox(files), [{ sh }], ['--max', '3'], ['run', task]);
  return `${reason ?? state} at ${iteration}`;
}

test.each([
  grow('progress.txt'),
  grow('findings.md', 'Part $TURN is fine'),
  `${grow('NOTES.md')}; ${grow('run.log')}`,
  grow('ralph.md', '## Iteration $TURN'),
])('a diary is no progress: %s', async (sh) => expect(await outcome(RALPH, sh)).toBe('stall at 2'));

test('a diary is known by its entries, whatever its name and the task', async () => {
  expect(await outcome('Add an export', grow('brain.md'))).toBe('stall at 2');
});

test.each([
  [RALPH, `${grow('progress.txt')}; ${grow('cities.csv')}`],
  [RALPH, 'tail -n +2 NOTES.md > rest; mv rest NOTES.md'],
  ['Write the manual', grow('manual.md', 'Part $TURN')],
  ['Fix the gaps in the manual', grow('manual.md', 'Part $TURN')],
  [RALPH, `mkdir -p cases; ${grow('cases/lines.txt', 'Line $TURN')}`],
  ['Add ten lessons to the course', grow('lesson-$TURN.md', 'Hola')],
  ['Backfill the changelog from the tags', grow('CHANGELOG.md', '## 1.$TURN')],
  ['Read each paper and summarise it in NOTES.md', grow('NOTES.md')],
  ['整理会议纪要', grow('NOTES.md')],
])('work that changes one file goes on: %s, %s', async (task, sh) => {
  expect(await outcome(task, sh)).toBe('exhausted at 3');
});
