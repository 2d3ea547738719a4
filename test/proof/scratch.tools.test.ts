import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { replay } from '../../src/proof/replay.ts';
import { stateFile } from '../../src/workspace/paths.ts';
import { sandbox } from '../support/sandbox.ts';
import { treesAround } from './trees.ts';

const START = { '.gitignore': 'node_modules\n.env\ngenerated\ntarget\n', 'test/value': 'original\n' };
const WORK = { 'test/value': 'changed\n' };
const ORIGINAL = 'grep original test/value';

async function replayed(box, commands, { work = WORK, ...options } = {}) {
  const trees = await treesAround(box, work);
  const result = await replay(...trees, { commands, allowed: [], timeoutMs: 60_000, ...options });
  const scratch = stateFile(trees[0], 'scratch');
  expect(box.exists(scratch) ? readdirSync(scratch) : []).toEqual([]);
  return result;
}

test('what was built from the changed tests is built again or left out', async () => {
  const build = { Makefile: 'generated: test/value\n\tcp test/value generated\n', 'Cargo.toml': '' };
  const box = sandbox({ ...START, ...build });
  const work = { ...WORK, generated: 'changed\n', 'target/debug/tests': '' };
  expect((await replayed(box, ['make && grep original generated', 'test ! -e target'], { work })).outcome).toBe(
    'passed',
  );
});

test('a moved Python package is the same modules by its old name', async () => {
  const [init, tax] = ['from .tax import RATE\n', 'from .. import base\nRATE = 2\n'];
  const box = sandbox({ ...START, 'shop/__init__.py': init, 'shop/tax.py': 'RATE = 2\n' });
  const moved = { 'acme/base.py': '', 'acme/shop/__init__.py': init, 'acme/shop/tax.py': tax };
  const work = { ...WORK, ...moved, 'shop/__init__.py': null, 'shop/tax.py': null };
  const same = 'import shop.tax, acme.shop.tax; assert shop.tax is acme.shop.tax and shop.RATE == 2';
  const result = await replayed(box, [`${ORIGINAL} && python3 -c '${same}' && python3 -m shop.tax`], { work });
  expect(result).toMatchObject({ outcome: 'passed', output: '' });
});
