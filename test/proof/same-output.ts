import { expect } from 'vitest';
import { PROMISE, runLoop } from '../support/agent.ts';
import { collect } from './collecting.ts';

const withoutTimes = (text) => text.replace(/\d+\.\d+s|\(cached\)|' \(\d+\)/g, '');

/** Runs the command by itself and with results, and expects the same exit code and the same output in a pipe. */
export async function collectBeside(box, command, { env = {} } = {}) {
  const plain = await box.start('sh', ['-c', command], { env }).ended;
  const result = await collect(box, `{ ${command}; } > ../piped`, { env });
  expect([result.exitCode, withoutTimes(box.read('../piped'))]).toEqual([plain.code, withoutTimes(plain.stdout)]);
  return result;
}

/** An agent promises with a stub and is sent back; then it writes the feature with a test. */
export async function expectProven(box, command, { stub, feature, test }) {
  const steps = [stub, feature].map((write) => ({ write, say: PROMISE }));
  const status = await runLoop(box, steps, ['--verify', command, '--max-iterations', '3']);
  expect([status.exit, status.prompts.length]).toEqual([0, 2]);
  const report = await box.json(['report']);
  expect(report).toMatchObject({ verified: true, evidence: [{ test: expect.stringContaining(test) }] });
}
