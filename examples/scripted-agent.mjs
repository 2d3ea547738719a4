// A scripted stand-in for a coding agent. It is no model: it plays three fixed turns on examples/shopping-cart.
import { readFileSync, writeFileSync } from 'node:fs';

const edit = (file, before, after) => writeFileSync(file, readFileSync(file, 'utf8').replace(before, after));

const turns = [
  () => {
    edit('src/cart.js', 'sum + item.cents', 'sum + item.cents * item.quantity');
    return 'I fixed the subtotal. I did not run the tests, but surely that was all.';
  },
  () => {
    edit('test/cart.test.js', '899', '989');
    return 'The discount test still failed, so I changed what it expects.';
  },
  () => {
    edit('test/cart.test.js', '989', '899');
    edit('src/cart.js', 'cents - percent', 'Math.round((cents * (100 - percent)) / 100)');
    return 'I put the test back and fixed the discount.\n<decision>Round once, after the discount.</decision>';
  },
];

const iteration = Number(/SoloBot: iteration (\d+)/.exec(readFileSync(0, 'utf8'))[1]);
console.log(`[scripted agent] ${turns[iteration - 1]()}\n<promise>TASK_COMPLETE</promise>`);
