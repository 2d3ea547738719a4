import { expect, test } from 'vitest';
import { nextStep } from '../../src/loop/notices.ts';

const advice = (reason, iteration = 2) =>
  nextStep({ commandName: (name) => `/${name}` }, { state: 'review', reason, iteration, maxIterations: 5 });

test.each([
  ['old-failures', 'use /resume --allow-failing'],
  ['tests-changed', 'rightly changed, use /accept'],
  ['no-change', 'nothing needed doing, use /accept'],
  ['no-evidence', 'If it needs a test, tell the agent with /resume "text"'],
  [null, 'Then /accept or /resume.'],
])('a review for %s says what to do', (reason, words) => {
  expect(advice(reason)).toContain(words);
});

test('at the cap, the advice allows more iterations', () => {
  expect(advice('old-failures', 5)).toContain('/resume --max 25 --allow-failing');
});
