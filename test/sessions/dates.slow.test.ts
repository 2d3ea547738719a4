import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hook } from '../hosts/claude/built.ts';
import { sandbox } from '../support/sandbox.ts';

const OLD = new Date(Date.now() - 5 * 86_400_000);
function age(folder) {
  for (const name of readdirSync(folder)) utimesSync(join(folder, name), OLD, OLD);
}
const dates = async (box) => (await box.json(['sessions'])).sessions.map(({ id, lastActivity }) => [id, lastActivity]);

test.each([
  ['.solobot', {}],
  ['.soloncode', { '.soloncode/sessions/old/_meta.json': '{"label": "Before"}' }],
])("neither a label nor a file manager's visit changes the date of a session in %s", async (base, more) => {
  const folder = `${base}/sessions/old`;
  const box = sandbox({ [`${folder}/TODO.md`]: '- [ ] Old', '.solobot/sessions/new/TODO.md': '- [ ] New', ...more });
  age(box.path(folder));
  const before = await dates(box);
  expect(before.map(([id]) => id)).toEqual(['new', 'old']);
  await box.cli(['sessions', 'label', 'old', 'Renamed']);
  box.write({ [`${folder}/.DS_Store`]: '' });
  expect(await dates(box)).toEqual(before);
  expect((await box.json(['sessions', 'show', 'old'])).label).toBe('Renamed');
  expect((await box.json(['todo'])).tasks).toMatchObject([{ text: 'New' }]);

  await box.cli(['todo', '--session', 'old', 'More']);
  expect((await dates(box))[0][0]).toBe('old');
});

test('after a restore, todo shows the restored tasks and not those of the backup', async () => {
  const box = sandbox({ '.solobot/sessions/one/TODO.md': '- [ ] Mine' });
  await hook(box, 'Stop', { session_id: 'one', last_assistant_message: 'Done.' });
  box.write({ 'a.txt': 'later' });
  expect((await box.json(['sessions', 'restore', 'one', '--all'])).undo).toMatch(/^before-/);
  expect((await box.json(['todo'])).file).toBe('.solobot/sessions/one/TODO.md');
});
