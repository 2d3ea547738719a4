import fc from 'fast-check';
import { expect, test } from 'vitest';
import { excerpt } from '../../src/proof/excerpt.ts';
import { call, useTools } from '../agent/support.ts';
import { PROMISE, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { collect } from './collecting.ts';

const many = (amount, line) => Array.from({ length: amount }, (_, index) => line(index));
const around = (amount, pass, failure) => [...many(amount, pass), failure, ...many(amount, pass), 'The end'].join('\n');

test.each([
  [(n) => `checks/cart::test_error_${n} PASSED [ 10%]`, 'checks/cart::test_total FAILED\n  wanted 3, got 4'],
  [(n) => `# Subtest: failed ${n}\nok ${n} - failed\n  ---\n  duration_ms: 1\n  ...`, 'not ok 7 - total\n  wanted 3'],
  [(n) => `test cart::number_${n} ... ok`, "thread 'total' panicked at src/lib.rs:3:5:\nwanted 3"],
  [(n) => `  ✓ throws a TypeError: number ${n}`, '  ✗ total\n    wanted 3'],
])('a failure among 300 passes is kept, and they are counted: %#', (pass, failure) => {
  expect(excerpt(around(150, pass, failure), 1000)).toBe(`${failure}\nThe end\n[300 passing lines left out]`);
});

test('a failure among other lines comes first, and the end is kept', () => {
  const output = around(500, (n) => `Compiling module ${n}`, 'src/a.ts(3,1): error TS2322: No.');
  expect(excerpt(output, 2000)).toMatch(/^\[…\]\n(Compiling module \d+\n){2}src\/a\.ts\(3,1\): error.*The end$/s);
});

test('an excerpt keeps to its limit, and a short output is left whole', () => {
  const line = fc.oneof(
    fc.constantFrom('ok 1', 'not ok 2', 'Error: x', ''),
    fc.string({ maxLength: 900, size: 'max' }),
  );
  const check = (lines, limit) => {
    const output = lines.join('\n');
    if (output.length <= limit) expect(excerpt(output, limit)).toBe(output);
    expect(excerpt(output, limit).length).toBeLessThanOrEqual(limit);
  };
  const outputs = fc.array(line, { maxLength: 60, size: 'max' });
  fc.assert(fc.property(outputs, fc.integer({ min: 200, max: 5000 }), check), { seed: 14 });
});

test('the agent sees a failure from the middle of a very long output', async () => {
  const log = around(10_000, (n) => `check ${n} PASSED`, 'check total FAILED\n  wanted 3, got 4');
  const box = sandbox({ 'check.sh': 'test ! -f broken || { cat ~/log; exit 1; }\n', '~/log': log });
  const loop = await runLoop(box, [{ write: { broken: '' }, say: PROMISE }], ['--verify', 'sh check.sh', '--max', '2']);
  expect(loop.prompts[1]).toMatch(/check total FAILED\n +wanted 3, got 4/);
  expect(loop.prompts[1]).not.toContain('PASSED');
});

test('CI is set for a proof command, unless the user has set it', async () => {
  const box = sandbox({}, { git: false });
  expect((await collect(box, 'echo "[$CI]"')).output).toBe('[true]');
  box.env.CI = '';
  expect((await collect(box, 'echo "[$CI]"')).output).toBe('[]');
});

test("CI is set for the agent's commands", async () => {
  const { told } = await useTools([call('bash', { command: 'echo "[$CI]"' })], { flags: ['--allow', 'bash'] });
  expect(told[0]).toContain('[true]');
});
