import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.ts';
import { examine } from './support.ts';

test('misspelt, shadowed, hidden and untrusted values are found', async () => {
  const { findings, found } = await examine(
    sandbox({
      '~/.solobot/config.yml': 'solobot:\n  loop:\n    stallAfter: 4\n    maxIterations: 50\n',
      '~/.solobot/settings.json': '{ "loop": { "promise": "MINE" } }',
      '.solobot/config.yml': 'solobot:\n  loop.anchorInterval: 5\n  loop.anchorIntervl: 5\n',
      '.solobot/settings.json': '{ "loop": { "promise": "OURS", "anchorInterval": 9 },\n"guard.verify": "make" }',
    }),
  );
  expect(found.toSorted()).toEqual([
    'info shadowed ~/.solobot/settings.json:1',
    'warning ignored-setting .solobot/config.yml:3',
    'warning shadowed .solobot/config.yml:2',
    'warning shadowed ~/.solobot/config.yml:3',
    'warning untrusted .solobot/settings.json:2',
  ]);
  expect(findings[0].fix).toContain('loop.anchorInterval');
});

const TOKEN = `sk-${'a1'.repeat(12)}`;
const SECRETS = {
  '.soloncode/settings.json': `{ "general": {\n"webAuthPass": "${TOKEN}" } }`,
  'SOLOBOT.md': `The key: keep it in .env, as in sk-your-key-goes-right-here.\nUse ${TOKEN}.`,
};

test('a secret is an error once committed, a warning before, and fine if ignored; it is never shown', async () => {
  const box = sandbox();
  const secrets = async () => {
    const { findings, found } = await examine(box);
    expect(JSON.stringify(findings)).not.toContain(TOKEN);
    return found.filter((finding) => finding.includes(' secret '));
  };
  box.write(SECRETS);
  expect(await secrets()).toEqual(['warning secret .soloncode/settings.json:2', 'warning secret SOLOBOT.md:2']);
  box.write({ '.gitignore': '.soloncode/' });
  box.write({ '.solobot/planmem/goal.md': `Deploy with ${TOKEN}` });
  box.commit();
  expect((await secrets()).sort()).toEqual(['error secret .solobot/planmem/goal.md:1', 'error secret SOLOBOT.md:2']);
});

test('with no repository, nothing is committed', async () => {
  expect(await examine(sandbox({ 'SOLOBOT.md': TOKEN }, { git: false }))).toMatchObject({ exit: 0, findings: [] });
});
