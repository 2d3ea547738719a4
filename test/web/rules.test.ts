import { expect, test } from 'vitest';
import { PROMISE, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { startWeb } from './support.ts';

const RULE = '---\npaths: src/**\n---\n- It lints. `run: grep -q ok src/a.js`\n- Note it. `require: NEWS.md`\n';
const [BAD, GOOD] = [{ 'src/a.js': 'bad' }, { 'src/a.js': 'ok', 'NEWS.md': 'New' }];

test.each([
  ['before a promise', { write: BAD }, ['--trust'], ['unrun', 'unrun']],
  ['that failed', { write: BAD, say: PROMISE }, ['--trust'], ['failing', 'failing']],
  ['with no trust', { write: GOOD, say: PROMISE }, [], ['unrun', 'holds']],
  ['that passed', { write: GOOD, say: PROMISE }, ['--trust'], ['holds', 'holds']],
])("the state of a rule's `run` and `require` %s", async (_, step, flags, states) => {
  // A command in another tool's file does not keep the loop from starting.
  const box = sandbox({ '.hcode/rules/src.md': RULE, 'src/a.js': '' });
  await runLoop(box, [step], [...flags, '--max-iterations', '1']);
  const { invariants } = await (await startWeb(box)).ask('run', { run: 1 });
  expect(invariants.filter(({ text }) => /It lints|Note it/.test(text)).map(({ state }) => state)).toEqual(states);
});
