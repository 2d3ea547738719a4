import { expect, test } from 'vitest';
import { BIN, sandbox } from '../support/sandbox.ts';

/** Runs the CLI in a Node that gives this as its version. */
function runAs(version, args) {
  const preload = `Object.defineProperty(process.versions, 'node', { value: '${version}' });`;
  const box = sandbox({ '~/version.cjs': preload }, { git: false });
  return box.start(process.execPath, ['--require', box.path('~/version.cjs'), BIN, ...args]).ended;
}

test.each(['18.20.4', '20.2.0'])('Node %s is refused, with the version that is needed', async (version) => {
  const { code, stdout, stderr } = await runAs(version, ['--version']);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toContain(`needs Node.js 20.3 or later, and ${process.execPath} is ${version}`);
});

test('a hook in an old Node fails without blocking its host', async () => {
  expect(await runAs('20.2.0', ['hook', 'codex'])).toMatchObject({ code: 1, stderr: expect.stringContaining('20.3') });
});

test.each(['20.3.0', '20.10.0', '22.0.0'])('Node %s starts in silence', async (version) => {
  expect(await runAs(version, ['--version'])).toMatchObject({ code: 0, stderr: '' });
});
