import { basename, dirname } from 'node:path';
import { expect, test } from 'vitest';
import { claude } from '../../test/hosts/support/claude.ts';
import { bash, call } from '../../test/hosts/support/model.ts';
import { median, medians, ratio, report } from '../measure.ts';
import { agentsFile, project, rules, START, sourcePath } from '../projects.ts';

const CALLS = 60;

const emptyHook = [{ hooks: [{ type: 'command', command: process.execPath, args: ['-e', '0'] }] }];
/** The events on which the plugin hears of a read or an edit. */
const EMPTY_HOOKS = JSON.stringify({ hooks: { PreToolUse: emptyHook, PostToolBatch: emptyHook } });

/** The model reads and edits files in turn, with its file tools or with its shell. */
const WORK = {
  files: (file_path) => [
    call('Read', { file_path }),
    call('Edit', { file_path, old_string: '= 0', new_string: '= 1' }),
  ],
  shell: (path) => [
    bash(`git status --short && cat ${path} | head -1`),
    bash(`cd ${dirname(path)} && sed -i 's/= 0/= 1/' ${basename(path)}`),
  ],
};

/** Gives the median time from a reply to the next request. The calls of `after` follow the timed ones. */
async function session(prompt, options, { files = rules(200), work = WORK.files, after = [], check = () => {} } = {}) {
  const box = project(500, files);
  const calls = Array.from({ length: CALLS / 2 }, (_, pair) => work(box.path(sourcePath(pair * 10)))).flat();
  const replies = [...calls, ...after];
  const times = [];
  const script = () => replies[times.push(performance.now()) - 1] ?? '<blocked>That is all.</blocked>';
  const { code, requests } = await claude(box, prompt, script, options);
  expect(code).toBe(0);
  expect(box.git('diff', '--name-only', 'src').split('\n')).toHaveLength(CALLS / 2);
  await check(box, requests.at(-1));
  // By pairs, since a read and an edit differ.
  return median(Array.from({ length: CALLS / 2 }, (_, pair) => (times[2 * pair + 2] - times[2 * pair]) / 2));
}

const baselines = (given) => ({
  bare: () => session('Work', { plugin: null }, given),
  hooked: () => session('Work', { plugin: null, args: ['--settings', EMPTY_HOOKS] }, given),
});

const added = (work, time) => ratio(work, time.ours - time.bare, 0.25, time.hooked - time.bare, 'empty Node hooks');

test('a tool call in Claude Code', async ({ task }) => {
  async function check(box, { all }) {
    expect(all).toContain('# Area 5');
    expect(await box.json(['status'])).toMatchObject({ reason: 'blocked', iteration: 1 });
  }
  const time = await medians(7, { ...baselines(), ours: () => session(`/solobot ${START}`, {}, { check }) });
  report(task, added('Time added to a tool call in Claude Code, with 200 rules and a running loop', time));
});

test.for([
  ['a read or an edit', WORK.files],
  ['a shell command', WORK.shell],
])('%s, guarded by checks', async ([name, work], { task }) => {
  const given = { files: agentsFile(50), work };
  const check = (_, { fresh }) => expect(fresh).toContain('Keep to rule 48.');
  const time = await medians(7, {
    ...baselines(given),
    ours: () => session('Work', {}, { ...given, after: [bash('deploy48')], check }),
  });
  report(task, added(`Time added to ${name}, with 50 checks and no loop`, time));
});
