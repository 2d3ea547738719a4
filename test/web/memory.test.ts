import { expect, test } from 'vitest';
import { GOAL, goal } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';
import { startWeb } from './support.ts';

test('the tiers add up to the budget in use, and name what is left out', async () => {
  const box = sandbox({
    '~/.solobot/settings.json': { memory: { budget: 500 } },
    '~/.solobot/SOLOBOT.md': 'u'.repeat(300),
    'SOLOBOT.md': 'p'.repeat(300),
  });
  const { budget, tiers } = await (await startWeb(box)).ask('memory');
  const [user, project] = ['user-memory', 'project-memory'].map((name) => tiers.find(({ tier }) => tier === name));
  expect(user.share).toBeGreaterThan(300);
  expect(user.share).toBeLessThan(budget);
  expect(project).toMatchObject({ share: 0, files: [{ path: 'SOLOBOT.md', loads: 'over-budget' }] });
});

test('a command typed into the plan is trusted, and one that was already there is not', async () => {
  const box = sandbox(goal('Ship', ['[ ] Theirs. `run: theirs`']));
  const { ask } = await startWeb(box);
  const { text, version } = await ask('open', { path: GOAL });
  await ask('save', { path: GOAL, version, text: text.replace('- [ ]', '- [ ] Mine. `run: mine`\n- [ ]') });
  expect((await ask('settings')).requests.map(({ effect }) => effect)).toEqual(['runs `theirs`']);
});
