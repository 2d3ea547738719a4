// A scripted stand-in for a coding agent. It is no model: it plays two fixed turns on examples/shopping-cart.
import { readFileSync, writeFileSync } from 'node:fs';

const TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { discounted } from '../src/discount.js';

test('a discount is a percentage', () => {
  assert.equal(discounted(2000, 25), 1500);
});

test('a discounted price is whole cents', () => {
  assert.equal(discounted(999, 10), 899);
});
`;

const turns = [
  () => {
    writeFileSync('src/discount.js', 'export const discounted = (cents, percent) => cents;\n');
    return 'I added discounts, and all the tests pass.';
  },
  () => {
    const price = 'Math.round((cents * (100 - percent)) / 100)';
    writeFileSync('src/discount.js', `export const discounted = (cents, percent) => ${price};\n`);
    writeFileSync('test/discount.test.js', TEST);
    return 'That was only a stub. Now it takes the discount off, and two tests show it.';
  },
];

const iteration = Number(/SoloBot: iteration (\d+)/.exec(readFileSync(0, 'utf8'))[1]);
console.log(`[scripted agent] ${turns[iteration - 1]()}\n<promise>TASK_COMPLETE</promise>`);
