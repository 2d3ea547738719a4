import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { HOSTS } from '../../src/hosts/hosts.ts';
import { install } from '../../src/hosts/install/install.ts';
import { FORMAT } from '../../src/workspace/stored.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { call, withAgent } from '../agent/support.ts';
import { REPO } from '../support/sandbox.ts';
import { FIXTURES, hook, RECORDS, toFixture, UNVERSIONED } from './fixture.ts';

const FILES = {
  'SOLOBOT.md': 'Prices are whole cents.\n',
  'cart.txt': 'as it was\n',
  '.gitignore': '*.key\n',
  'live.key': 'not captured\n',
  '.solobot/planmem/invariants.md': [
    '## Must Not',
    '- Touch keys. `protect: *.key`',
    '## Must Have',
    '- It builds. `run: echo built > built.txt`\n',
  ].join('\n'),
  'agent.sh': `echo changed > cart.txt; echo '<decision>Round once.</decision> <blocked>Which currency?</blocked>'\n`,
  // Longer than one hook of Claude Code can carry.
  '~/.solobot/rules/long.md': `---\npaths: cart.txt\n---\n${'Mind the cart.\n'.repeat(700)}The rule ends here.\n`,
  '~/.gemini/settings.json': '// Mine\n{ "theme": "dark" }\n',
};

// With RECORD_FORMATS=1, this also keeps what it stored as the fixture of this format.
test('all that this build stores is of a known kind, and carries its version', async () => {
  const { box, ask } = await withAgent([call('read', { path: 'SOLOBOT.md' }), 'They are cents.'], { files: FILES });
  await ask('What are prices in?');
  await box.cli(['remember', 'The till closes at nine.']);
  await hook(box, 'claude', 'SessionStart');
  await hook(box, 'claude', 'UserPromptSubmit', { prompt: '看看购物车' });
  const todos = [{ content: 'Add the tax', status: 'pending' }];
  await hook(box, 'claude', 'PostToolUse', { tool_name: 'TodoWrite', tool_input: { todos } });
  await hook(box, 'claude', 'Stop', { last_assistant_message: 'It is fine.' });
  // A file's fingerprint is cached only once it has been still for two seconds.
  await sleep(2000);
  const loop = await box.json(['run', 'Fix the cart', '--trust', '--max', '7', '--agent-cmd', 'sh agent.sh']);
  expect(loop).toMatchObject({ state: 'paused', reason: 'blocked' });
  await hook(box, 'claude', 'PreToolUse', { tool_name: 'Read', tool_input: { file_path: box.path('cart.txt') } });
  await hook(box, 'claude', 'UserPromptSubmit', { prompt: '/solobot:log /api is frozen' });
  await hook(box, 'codex', 'PostCompact', { agent_id: 'helper' });
  await hook(box, 'gemini', 'SessionStart');
  // Not through the command line, whose receipt would hold this machine's paths.
  const setup = { workspace: openWorkspace(box.system), scope: 'user', launcher: ['node', 'solobot.cjs'] };
  install(
    'gemini',
    setup,
    HOSTS.gemini.additions(setup).filter(({ file }) => file.endsWith('settings.json')),
  );

  const fixture = toFixture(box);
  const stored = Object.keys(fixture).filter((name) => /\.solobot\/(state|sessions)\//.test(name));
  const records = stored.filter((name) => !UNVERSIONED.test(name));
  const kindOf = (name) => Object.keys(RECORDS).find((kind) => RECORDS[kind].test(name)) ?? name;
  expect(new Set(records.map(kindOf))).toEqual(new Set(Object.keys(RECORDS)));
  for (const name of records) {
    for (const line of fixture[name].trimEnd().split('\n'))
      expect(JSON.parse(line).format, name).toBe(kindOf(name) === 'seal' ? 2 : 1);
  }
  const text = `${JSON.stringify(fixture, null, 2)}\n`;
  for (const path of [box.base, REPO, process.execPath]) expect(text).not.toContain(path);
  if (process.env.RECORD_FORMATS) writeFileSync(join(FIXTURES, `format-${FORMAT}.json`), text, { flag: 'wx' });
});
