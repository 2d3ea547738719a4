import { expect } from 'vitest';
import { runCommand } from '../../src/proof/run-command.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';

/** Runs a proof command in the sandbox, and asks for each test's result. */
export const collect = (box, command, { only = undefined, env = {}, timeoutMs = 100_000 } = {}) =>
  runCommand(openWorkspace(box.system), command, { timeoutMs, env, collect: { only, reports: [] } });

/** Sorted, since files run side by side. */
export const outcomes = ({ tests }) =>
  tests?.map(({ status, unit, name, isUnit }) => `${status} ${unit}${isUnit ? '' : `: ${name}`}`).sort() ?? null;

export const named = ({ tests }, name) => tests.find((test) => test.name === name);

/** Runs the command with and without collecting, and expects the same exit code and the same `file`. */
export async function expectUnchanged(box, command, file, options = {}) {
  const written = () => box.read(file).replace(/(time|timestamp|duration\w*)["=: ]+[\w:.-]+|[\d.]+ ?ms/gi, '');
  const plain = await runCommand(openWorkspace(box.system), command, { timeoutMs: 100_000, ...options });
  const before = written();
  box.write({ [file]: '' });
  const result = await collect(box, command, options);
  expect([result.exitCode, written()]).toEqual([plain.exitCode, before]);
  expect(before).not.toBe('');
  return result;
}
