import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { connect } from '../../test/hosts/claude/built.ts';
import { median, mib, report } from '../measure.ts';
import { project, rules, sourcePath, startLoop } from '../projects.ts';

const CALLS = 5000;
const SAMPLE_EVERY = 100;
/** What the collector's timing alone moves the size by. */
const SLACK = 1.05;

test("the plugin's server", async ({ task }) => {
  const box = project(500, rules(200));
  await startLoop(box);
  const { client, hook } = await connect(box);
  const resident = () => Number(execFileSync('ps', ['-o', 'rss=', '-p', `${client.transport.pid}`]));
  const sizes = [];
  const told = [];
  for (let calls = 2; calls <= CALLS; calls += 2) {
    const file_path = box.path(sourcePath(calls % 500));
    const [tool_name, more] = calls % 4 ? ['Read'] : ['Edit', { old_string: '= 0', new_string: '= 1' }];
    told.push(await hook('PreToolUse', { cwd: box.root, tool_name, tool_input: { file_path, ...more } }));
    told.push(await hook('PostToolBatch', { 'tool_calls.length': 1 }));
    if (calls % SAMPLE_EVERY === 0) sizes.push(resident());
  }
  expect(JSON.stringify(told)).toContain('# Area 9');

  const [middle, last] = [median(sizes.slice(20, 30)), median(sizes.slice(40))];
  report(task, {
    work: "The plugin's server after 5,000 calls",
    measured: mib(last),
    baseline: `after 2,500: ${mib(middle)}`,
    target: 'under 90 MiB, and grown by under 5%',
    met: last < 90 * 1024 && last < SLACK * middle,
  });
});
