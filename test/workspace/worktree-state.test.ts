import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { PAUSE, sh, stateFolders } from './support.ts';

const LIST = '~/.solobot/state/worktrees';

test("a removed worktree's state goes after 30 days, and a moved one's stays", async () => {
  const box = sandbox();
  const start = async (name) => (await runLoop(box, [PAUSE], ['--worktree'], ['run', name])).worktree;
  const kept = () => stateFolders(box).map((name) => name.split('-')[0]);
  function passDays(days) {
    const then = new Date(Date.now() - days * 86_400_000).toISOString();
    for (const file of readdirSync(box.path(LIST)).map((name) => `${LIST}/${name}`))
      box.write({ [file]: box.read(file).replace(/"removedAt":"[^"]+"/, `"removedAt":"${then}"`) });
  }
  const [removed, moved, pruned] = [await start('removed'), await start('moved'), await start('pruned')];
  box.git('worktree', 'remove', '--force', removed);
  box.git('worktree', 'move', moved, '../moved');
  sh(box, `mv "${pruned}" pruned && git -C project worktree prune`);

  await start('x');
  passDays(29);
  await start('x');
  expect(kept()).toContain('removed');
  passDays(31);
  await start('x');
  expect(kept().sort()).toEqual(['moved', 'pruned', 'x', 'x', 'x']);
  for (const cwd of ['../moved', '../pruned']) expect((await box.json(['status'], { cwd })).reason).toBe('blocked');
});

test('a refused start leaves no state', async () => {
  const box = sandbox();
  for (const flags of [
    ['--setup', 'false'],
    ['--reviewer', 'nobody'],
    ['--max', 'many'],
  ])
    expect((await runLoop(box, [PAUSE], ['--worktree', ...flags])).exit).toBe(2);
  expect(stateFolders(box)).toEqual([]);
});
