import { sandbox } from './sandbox.ts';

export const NODE_TEST = ['--verify', 'node --test'];

/** A `node:test` file with a test for each name and body. The source is `cart`. */
export const testFile = (tests) =>
  [
    "const assert = require('node:assert'), fs = require('node:fs'), { test } = require('node:test'), cart = require('../cart.js');",
    ...Object.entries(tests).map(([name, body]) => `test(${JSON.stringify(name)}, (t) => { ${body}; });`),
    '',
  ].join('\n');

export const source = (values) => ({ 'cart.js': `module.exports = ${JSON.stringify(values)};\n` });

/** A project with one test that passes, and those of `old`. */
export const cart = (old = {}) =>
  sandbox({
    ...source({ total: 1 }),
    'test/cart.test.js': testFile({ totals: 'assert.equal(cart.total, 1)', ...old }),
  });
