import { expect, test } from 'vitest';
import { PROMISE, runLoop } from '../support/agent.ts';
import { mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

test('each undo takes back one more rewind, until none is left', async () => {
  const box = sandbox();
  await runLoop(
    box,
    ['1', '2', '3'].map((text) => ({ write: { 'a.txt': text } })),
    ['--max', '3'],
  );
  box.write({ 'mine.txt': 'by hand' });
  await box.cli(['rewind', '2', '--all']);
  await box.cli(['rewind', '1']);
  await box.cli(['rewind', 'undo']);
  expect(box.read('a.txt')).toBe('2');
  expect((await box.cli(['checkpoints'])).stdout).toMatch(/undo-1 .*before the rewind to 2; undo goes here/);
  expect((await box.cli(['rewind', 'undo'])).stdout).toContain('rewind undo-4.');
  expect([box.read('a.txt'), box.read('mine.txt')]).toEqual(['3', 'by hand']);
  expect((await box.json(['rewind', 'undo'])).diagnostics).toMatchObject([
    { message: 'There is no rewind left to undo.' },
  ]);
  expect(box.read('a.txt')).toBe('3');
  await box.cli(['rewind', 'undo-4']);
  expect(box.read('a.txt')).toBe('2');
});

async function drifted() {
  const box = sandbox({ 'db/1.sql': 'one', 'db/2.sql': 'one', ...mustNot('Touch db. `protect: db/**`') });
  const steps = [{ write: { 'db/1.sql': 'two', 'db/2.sql': 'two' } }, { write: { a: '' } }, { write: { b: '' } }];
  await runLoop(box, steps);
  return box;
}

test.each([
  ['allowed', (box, path) => box.cli(['amend', '--path', path])],
  ['rewound', (box, path) => box.cli(['rewind', '0', '--path', path])],
  ['undone by hand', (box, path) => box.write({ [path]: 'one' })],
])('the advice on drift goes once the last finding is %s', async (_, mend) => {
  const box = await drifted();
  expect(await box.json(['status'])).toMatchObject({ settled: false, detail: expect.stringMatching(/stood.*1\.sql/) });
  await mend(box, 'db/1.sql');
  expect(await box.json(['status'])).toMatchObject({ settled: false, detail: expect.stringMatching(/open.*2\.sql/) });
  await mend(box, 'db/2.sql');
  expect(await box.json(['status'])).toMatchObject({ reason: 'drift', settled: true, findings: [] });
  for (const name of ['status', 'report']) {
    const { stdout } = await box.cli([name]);
    expect(stdout).toContain('no finding is open');
    expect(stdout).not.toMatch(/This stood|Undo the change|Open findings|STILL OPEN/);
  }
});

test.each(['log', 'say'])(
  "a question is answered by %s, and not by the agent's decision or an amendment",
  async (how) => {
    const box = sandbox();
    await runLoop(box, ['<decision>Ask first.</decision> <blocked>Which port?</blocked>']);
    await box.cli(['amend', 'Keep it short.']);
    expect(await box.json(['status'])).toMatchObject({ settled: false, detail: 'The agent needs you: Which port?' });
    await box.cli([how, '8080']);
    const { stdout } = await box.cli(['status']);
    expect(stdout).toMatch(/You have replied.*Which port\?/);
    expect(stdout).not.toMatch(/needs you|Answer it/);
  },
);

test('a review for lost work says so once that work is back', async () => {
  const box = sandbox({ 'a.txt': 'old' });
  box.write({ 'thesis.txt': 'Years of work\n' });
  await runLoop(box, [{ write: { 'thesis.txt': null, 'a.txt': 'new' }, say: PROMISE }], ['--max', '1']);
  expect(await box.json(['status'])).toMatchObject({ reason: 'user-work', settled: false });
  await box.cli(['rewind', '0', '--path', 'thesis.txt']);
  expect(await box.json(['status'])).toMatchObject({ settled: true, detail: expect.stringContaining('no longer') });
});
