import { expect, test, vi } from 'vitest';
import { replay } from '../../src/proof/replay.ts';
import { stateFile } from '../../src/workspace/paths.ts';
import { sandbox } from '../support/sandbox.ts';
import { treesAround } from './trees.ts';

// As on Windows, for a folder that a daemon still uses.
vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  const rmdirSync = (path) => {
    if (`${path}`.includes('replay-')) throw Object.assign(new Error('resource busy'), { code: 'EBUSY' });
    fs.rmdirSync(path);
  };
  return { ...fs, rmdirSync };
});

test('a copy that cannot be removed is logged, and changes no verdict', async () => {
  const box = sandbox({ 'test/value': 'original\n' });
  const trees = await treesAround(box, { 'test/value': 'changed\n' });
  const result = await replay(...trees, { commands: ['grep original test/value'], allowed: [], timeoutMs: 60_000 });
  expect(result.outcome).toBe('passed');
  expect(box.read(stateFile(trees[0], 'log'))).toContain('could not remove a scratch copy');
});
