import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runLoop } from '../support/agent.ts';
import { INVARIANTS, mustNot, STATE_FILE } from '../support/plans.ts';
import { REPO, sandbox } from '../support/sandbox.ts';

const PAUSE = '<blocked>Wait.</blocked>';
const latin1 = (text) => Buffer.from(text, 'latin1');
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const stored = (box, name) =>
  `~/.solobot/state/${readdirSync(box.path('~/.solobot/state'), { recursive: true }).find((path) => path.endsWith(name))}`;

test.each([
  ['cannot be read', latin1('---\nstate: paused\n---\nCafé\n'), ['encoding']],
  ['can be read', '---\nstate: paused\n---\nCafé\n', ['replaced']],
])('a start speaks of an old state file that %s', async (_, text, expected) => {
  const box = sandbox({ [STATE_FILE]: text });
  expect(codes(await box.json(['run', 'Do it', '--dry-run', '--agent-cmd', 'true']))).toEqual(expected);
});

test.each([
  ['refuses a plan file that cannot be read', latin1('# Core Invariants\n\nCafé\n'), 2, ['encoding']],
  ['accepts one that can', '# Core Invariants\n\nCafé\n', 0, []],
])('amend --finding %s', async (_, text, exit, expected) => {
  const box = sandbox(mustNot('Touch db. `protect: db/**`'));
  await runLoop(box, [{ write: mustNot(), say: PAUSE }]);
  const [, id] = /^- ([0-9a-f]{8}) {2}/m.exec((await box.cli(['amend', '--dry-run'])).stdout);
  box.write({ [INVARIANTS]: text });
  const result = await box.json(['amend', '--finding', id]);
  expect([result.exit, codes(result)]).toEqual([exit, expected]);
});

test('the record of trust keeps unknown keys, and is refused in the wrong shape', async () => {
  const box = sandbox(mustNot('Fail. `run: true`'));
  await box.json(['trust']);
  const file = stored(box, 'trust.json');
  box.write({ [file]: { format: 1, later: 'kept' } });
  expect(codes(await box.json(['trust']))).toEqual([]);
  expect(JSON.parse(box.read(file))).toEqual({ format: 1, later: 'kept', trusted: [expect.any(String)] });
  box.write({ [file]: { format: 1, trusted: 'all' } });
  expect(codes(await box.json(['trust']))).toEqual(['damaged-state']);
});

test.each([
  ['refuses a Node.js without AbortSignal.any', 'delete AbortSignal.any;', 'old-node'],
  ['works on this Node.js', '', 'works'],
])('the library %s', async (_, setUp, expected) => {
  const library = JSON.stringify(join(REPO, 'dist/library.cjs'));
  const call = `require(${library}).context().then(() => 'works', (thrown) => thrown.diagnostics[0].code).then(console.log)`;
  const { stdout } = await sandbox().start(process.execPath, ['-e', setUp + call]).ended;
  expect(stdout.trim()).toBe(expected);
});
