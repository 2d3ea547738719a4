import { expect, test } from 'vitest';
import { claude } from '../../test/hosts/support/claude.ts';
import { call } from '../../test/hosts/support/model.ts';
import { median, medians, ratio, report } from '../measure.ts';
import { project, rules, START, sourcePath } from '../projects.ts';

const CALLS = 60;

const emptyHook = [{ hooks: [{ type: 'command', command: process.execPath, args: ['-e', '0'] }] }];
/** The events on which the plugin hears of a read or an edit. */
const EMPTY_HOOKS = JSON.stringify({ hooks: { PreToolUse: emptyHook, PostToolBatch: emptyHook } });

/** A session in which the model reads and edits files in turn. Gives the median time from a reply to the next request. */
async function session(prompt, options, check = () => {}) {
  const box = project(500, rules(200));
  const times = [];
  const script = () => {
    const step = times.push(performance.now()) - 1;
    if (step >= CALLS) return '<blocked>That is all.</blocked>';
    const file_path = box.path(sourcePath(Math.floor(step / 2) * 10));
    return step % 2 ? call('Edit', { file_path, old_string: '= 0', new_string: '= 1' }) : call('Read', { file_path });
  };
  const { code, requests } = await claude(box, prompt, script, options);
  expect(code).toBe(0);
  expect(box.git('diff', '--name-only', 'src').split('\n')).toHaveLength(CALLS / 2);
  await check(box, requests.at(-1).all);
  // By pairs, since a read and an edit differ.
  return median(Array.from({ length: CALLS / 2 }, (_, pair) => (times[2 * pair + 2] - times[2 * pair]) / 2));
}

test('a tool call in Claude Code', async ({ task }) => {
  const time = await medians(7, {
    bare: () => session('Work', { plugin: null }),
    hooked: () => session('Work', { plugin: null, args: ['--settings', EMPTY_HOOKS] }),
    ours: () =>
      session(`/solobot ${START}`, {}, async (box, told) => {
        expect(told).toContain('# Area 5');
        expect(await box.json(['status'])).toMatchObject({ reason: 'blocked', iteration: 1 });
      }),
  });
  const work = 'Time added to a tool call in Claude Code, with 200 rules and a running loop';
  report(task, ratio(work, time.ours - time.bare, 0.25, time.hooked - time.bare, 'empty Node hooks'));
});
