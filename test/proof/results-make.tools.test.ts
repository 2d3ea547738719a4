import { expect, test } from 'vitest';
import { REPO, sandbox } from '../support/sandbox.ts';
import { collect, outcomes } from './collecting.ts';

test('every runner on Node gives its results through make', async () => {
  const bin = `${REPO}/test/proof/runners/node_modules/.bin`;
  const recipe = [
    'node --test n.test.js',
    `'${REPO}/node_modules/.bin/vitest' --globals v.test.js`,
    `'${bin}/jest' --cacheDirectory=.cache j.test.js`,
    `'${bin}/mocha' m.test.js`,
  ];
  const box = sandbox({
    'package.json': {},
    Makefile: `test:\n\t${recipe.join('\n\t')}\n`,
    'n.test.js': "require('node:test')('works', () => {});",
    ...Object.fromEntries(['v', 'j', 'm'].map((name) => [`${name}.test.js`, "it('works', () => {});"])),
  });
  const result = await collect(box, 'make test');
  expect(outcomes(result)).toEqual(['j', 'm', 'n', 'v'].map((name) => `passed ${name}.test.js: works`));
});
