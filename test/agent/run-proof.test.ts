import { expect, test } from 'vitest';
import { call, withAgent } from './support.ts';

const NOTE = `if (process.env.SOLOBOT_RUN) require('fs').appendFileSync(__dirname + '/ran', process.argv.slice(2).join(' ') + '\\n');`;

test('the built-in agent runs the proof commands as written, and no other', async () => {
  const proof = [
    'node note.cjs *.txt',
    'cd web && node ../note.cjs "a (b), c"',
    'for n in 1; do node note.cjs $n; done',
  ];
  const others = ['node note.cjs b.txt', 'node note.cjs *.txt more', 'node note.cjs *.txt; node note.cjs chained'];
  const calls = [...others, ...proof].map((command) => call('bash', { command }));
  const { box } = await withAgent([...calls, 'Tried.'], {
    files: { 'note.cjs': NOTE, 'a.txt': '', 'web/index.html': '' },
  });
  await box.cli([
    'run',
    'Work',
    '--agent',
    'builtin',
    '--max',
    '1',
    ...proof.flatMap((command) => ['--verify', command]),
  ]);
  expect(box.read('ran')).toBe('a.txt\na (b), c\n1\n');
});
