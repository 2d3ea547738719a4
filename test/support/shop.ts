// A small Node project with one passing test, and the changes that an agent may make to it.
import { PROMISE, runLoop } from './agent.ts';
import { sandbox } from './sandbox.ts';

const HEAD = "const { test } = require('node:test');\nconst assert = require('node:assert');\n";

/** A test file, from each test's name and body. */
export const testFile = (tests, imports = '') =>
  HEAD +
  imports +
  Object.entries(tests)
    .map(([name, body]) => `test('${name}', (t) => {\n  ${body};\n});\n`)
    .join('');

export const ADDS = { adds: "assert.equal(require('../cart.js').add(1, 2), 3)" };
export const CART = 'exports.add = (a, b) => a + b;\n';

export const shop = (files = {}) => sandbox({ 'cart.js': CART, 'test/cart.test.js': testFile(ADDS), ...files });

export const LOGIN = { 'auth.js': "exports.login = (name) => name === 'ann';\n" };
export const loginTest = (body = "assert.equal(login('ann'), true)") => ({
  'test/auth.test.js': testFile({ 'logs in': body }, "const { login } = require('../auth.js');\n"),
});

/** A step that writes these files and promises. */
export const promise = (write = {}, decision = '') => ({
  write,
  say: `${decision && `<decision>${decision}</decision>\n`}${PROMISE}`,
});

export const runShop = (box, steps, flags = []) => runLoop(box, steps, ['--verify', 'node --test', ...flags]);
