import { expect, test } from 'vitest';
import { runCommand } from '../../src/proof/run-command.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { sandbox } from '../support/sandbox.ts';
import { named, outcomes } from './collecting.ts';

const REPORT = `<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="maths" file="spec/maths.rb">
    <testcase classname="Maths" name="adds é" line="3"/>
    <testcase classname="Maths" name="halves"><failure message="expected 2">spec/maths.rb:9:in half</failure></testcase>
    <testcase classname="Maths" name="later"><skipped/></testcase>
    <testcase classname="Maths" name="wobbles"><flakyFailure message="once"/></testcase>
  </testsuite>
</testsuites>
`;
const OUTCOMES = [
  'failed spec/maths.rb: Maths > halves',
  'passed spec/maths.rb: Maths > adds é',
  'passed spec/maths.rb: Maths > wobbles',
  'skipped spec/maths.rb: Maths > later',
];
const WRITE = 'mkdir -p out/unit && cp saved out/unit/report.xml';

const project = (saved) => sandbox({ saved, 'spec/maths.rb': '' }, { git: false });
const run = (box, command, reports = ['out/**/*.xml']) =>
  runCommand(openWorkspace(box.system), command, { timeoutMs: 60_000, collect: { reports } });

test.each(['out/**/*.xml', 'out/unit/report.xml', 'out', '*/*/*.xml', '*.xml'])('%s finds the report', async (glob) => {
  const result = await run(project(REPORT), WRITE, [glob]);
  expect(outcomes(result)).toEqual(OUTCOMES);
  expect(named(result, 'Maths > halves')).toMatchObject({
    place: 'spec/maths.rb:9',
    message: expect.stringContaining('expected 2'),
  });
  expect(named(result, 'Maths > wobbles').flaky).toBe(true);
});

test('a report counts when it is written again, and not when it is left over', async () => {
  const box = project(REPORT);
  await run(box, WRITE);
  expect((await run(box, 'true')).tests).toBeNull();
  expect(outcomes(await run(box, WRITE))).toEqual(OUTCOMES);
});

test.each([
  ['a BOM and CRLF', `\uFEFF${REPORT.replaceAll('\n', '\r\n')}`],
  ['colours in a message', REPORT.replace('expected 2', '\x1b[31mexpected&#27;[0m 2&#x0;')],
  ['UTF-16', Buffer.from(`\uFEFF${REPORT.replace('UTF-8', 'UTF-16')}`, 'utf16le')],
  ['Latin-1', Buffer.from(REPORT.replace('UTF-8', 'ISO-8859-1'), 'latin1')],
])('a report with %s gives the same tests', async (_, saved) => {
  expect(outcomes(await run(project(saved), WRITE))).toEqual(OUTCOMES);
});

test('a damaged report gives no results, leaves the outcome alone and is logged', async () => {
  const box = project(REPORT.slice(0, 300));
  expect(await run(box, WRITE)).toMatchObject({ passed: true, tests: null });
  const { stdout } = await box.start('grep', ['-rh', 'well-formed', box.home, box.root]).ended;
  expect(stdout).toContain('out/unit/report.xml');
});
