import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROMISE, resumeLoop, runLoop, SOLOBOT } from '../support/agent.ts';
import { INVARIANTS } from '../support/plans.ts';
import { finish, numbered, PAUSE, totals, VERIFY } from '../support/totals.ts';

const TWELVE = Array.from({ length: 12 }, (_, at) => `new-${at}.js`);
const twelveFiles = { write: Object.fromEntries(TWELVE.map((name) => [name, name])), say: PAUSE };

test("a rewind removes the agent's files by name, and keeps all that the user wrote since", async () => {
  const box = totals();
  await runLoop(box, [{ ...twelveFiles, sh: 'echo Agent >> README.md' }]);
  const mine = {
    'thesis.md': 'Years of work',
    'SOLOBOT.md': 'Tabs.',
    '.solobot/settings.json': '{}',
    [INVARIANTS]: '- By hand.\n',
    '.soloncode/sessions/web/web.messages.ndjson': '{}\n',
  };
  box.write({ ...mine, 'README.md': `Mine\n${box.read('README.md')}` });
  await box.cli(['remember', 'The till closes at nine']);

  const dry = await box.json(['rewind', '0', '--dry-run']);
  expect([dry.removed, TWELVE.every(box.exists), (await box.json(['checkpoints'])).undo]).toEqual([
    TWELVE.toSorted(),
    true,
    [],
  ]);
  const { stdout } = await box.cli(['rewind', '0']);
  expect(stdout).toContain(`Removed 12 files: ${dry.removed.join(', ')}\n`);
  expect(stdout).toMatch(/Kept .*thesis\.md/);
  expect([TWELVE.some(box.exists), box.read('README.md')]).toEqual([false, `Mine\n${numbered(12)}`]);
  expect([Object.keys(mine).map(box.read), (await box.json(['recall'])).total]).toEqual([Object.values(mine), 1]);
  expect(await resumeLoop(box, [PROMISE])).toMatchObject({ state: 'review', reason: 'no-change', findings: [] });
  expect((await box.json(['report'])).changes).toEqual([]);
});

test('what the user wrote in a pause, or between loops, outlasts a rewind to before it', async () => {
  const box = totals();
  await runLoop(box, [{ write: { one: '1' }, say: PAUSE }]);
  box.write({ 'in-pause.md': 'Mine' });
  await resumeLoop(box, [{ sh: 'echo Agent >> in-pause.md', say: PROMISE }]);
  box.write({ 'between.md': 'Mine too' });
  await runLoop(box, [{ write: { two: '2' }, say: PROMISE }]);
  expect((await box.json(['rewind', '1:0'])).removed).toEqual(['one', 'two']);
  expect(['in-pause.md', 'between.md'].map(box.read)).toEqual(['Mine', 'Mine too']);
  expect((await box.json(['rewind', '1:0', '--all'])).removed).toEqual(['between.md', 'in-pause.md']);
});

test('notes, memory and settings that were written while the agent worked stay too', async () => {
  const box = totals();
  await runLoop(box, [{ sh: `${SOLOBOT} remember "A note"; echo Tabs. > AGENTS.md; touch a`, say: PAUSE }]);
  expect(await box.json(['rewind', '0'])).toMatchObject({ removed: ['a'], kept: ['AGENTS.md'] });
});

test("the agent's work that the user threw away by hand can be had back", async () => {
  const box = totals();
  await runLoop(box, [finish('touch a')], VERIFY);
  box.git('checkout', '.');
  rmSync(box.path('a'));
  await box.cli(['rewind', '1']);
  expect([box.read('total.txt'), box.exists('a')]).toEqual(['right\n', true]);
});

test.each([
  ['cancelled', (box) => box.cli(['cancel'])],
  ['killed', undefined],
])('a file that is written after a loop was %s stays', async (_, stop) => {
  const box = totals();
  const steps = [
    { write: { a: '' } },
    stop
      ? PAUSE
      : {
          sh: 'rm README.md; kill -9 $(grep -oP \'"pid":\\K\\d+\' ~/.solobot/state/*/runs/1/journal.ndjson | head -1)',
        },
  ];
  await runLoop(box, steps).catch((thrown) =>
    expect([stop, thrown.message]).toEqual([undefined, expect.stringContaining('No JSON')]),
  );
  await stop?.(box);
  box.write({ 'thesis.md': 'Years of work' });
  await box.cli(['rewind', '0']);
  expect(['a', 'README.md', 'thesis.md'].map(box.exists)).toEqual([false, true, true]);
});

test('it does not write over another branch that the user has checked out', async () => {
  const box = totals();
  await runLoop(box, [finish()], VERIFY);
  box.git('checkout', '-qb', 'other');
  expect(await box.json(['rewind', '0'])).toMatchObject({ exit: 2, diagnostics: [{ code: 'other-branch' }] });
  expect(box.read('total.txt')).toBe('right\n');
  box.git('checkout', '-q', 'main');
  expect(await box.json(['rewind', '0'])).toMatchObject({ exit: 0, restored: ['total.txt'], diagnostics: [] });
});

test("after a rewind the tasks are that checkpoint's, and the agent hears what was undone", async () => {
  const box = totals();
  const todo = (list) => `${SOLOBOT} todo --list="${list}"`;
  const steps = [
    { sh: todo('- [ ] Write printer'), say: '<decision>Parser first.</decision>' },
    {
      write: { 'b.js': '' },
      sh: todo('- [x] Write printer\n- [ ] Polish printer'),
      say: `Printer finished. <decision>Print with tabs.</decision> ${PAUSE}`,
    },
  ];
  await runLoop(box, steps);
  await box.cli(['rewind', '1']);
  await box.cli(['rewind', 'undo']);
  expect((await box.json(['todo'])).tasks).toHaveLength(2);
  await box.cli(['rewind', '1']);
  expect((await box.json(['todo'])).tasks).toMatchObject([{ text: 'Write printer', status: 'open' }]);

  const { prompts } = await resumeLoop(box, ['Looking.', PAUSE]);
  expect(prompts[0]).not.toMatch(/Printer finished|Polish printer/);
  for (const prompt of prompts)
    expect(prompt).toMatch(/rewound the project to checkpoint 1\..*b\.js.*\n.*undone work:\n- Print with tabs\.\n\n/);
});

test('a rewind that was stopped half way shows in the status, and can be finished or taken back', async () => {
  for (const [name, remaining] of [
    ['0', false],
    ['undo', true],
  ]) {
    const box = totals();
    await runLoop(box, [{ ...twelveFiles, sh: 'echo right > total.txt' }]);
    const real = (await box.start('sh', ['-c', 'command -v git']).ended).stdout.trim();
    box.write({
      '../bin/git': `#!/bin/sh\ncase "$*" in *checkout-index*) kill -9 $PPID; exit 1;; esac\nexec ${real} "$@"`,
    });
    await box.start('chmod', ['+x', '../bin/git']).ended;
    await box.cli(['rewind', '0'], { env: { PATH: `${box.path('../bin')}:${box.env.PATH}` } });
    expect((await box.json(['status'])).diagnostics).toMatchObject([{ code: 'half-rewound' }]);
    expect((await resumeLoop(box, [PROMISE])).diagnostics).toMatchObject([{ code: 'half-rewound' }]);

    await box.cli(['rewind', name]);
    expect([box.exists(TWELVE[0]), box.read('total.txt') === 'right\n']).toEqual([remaining, remaining]);
    expect((await box.json(['status'])).diagnostics).toEqual([]);
  }
});
