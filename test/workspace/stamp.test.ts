import { resolve } from 'node:path';
import { expect, test, vi } from 'vitest';
import { stampOf } from '../../src/workspace/identity.ts';

// A folder `new` that has not changed since it was made, below folders that were born at `above.born`.
const above = vi.hoisted(() => ({ born: 0 }));
vi.mock('node:fs', async (original) => ({
  ...(await original()),
  statSync: (path: string) =>
    path.endsWith('new')
      ? { ino: 7n, birthtimeNs: 5_000_000n, ctimeNs: 5_000_000n }
      : { birthtimeMs: above.born, ctimeMs: 9 },
}));

test.each([
  ['an earlier time', 1, 5],
  ['no time, as in a container', 0, 5],
  ['the time of their last change, as without statx', 9, null],
])('the birth of a new folder, when those above it give %s', (_, given, born) => {
  above.born = given;
  expect(stampOf(resolve('new'))).toEqual({ inode: '7', born });
});
