import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { codes } from './support.ts';

test('init writes a short user AGENTS.md, which then loads', async () => {
  const box = sandbox();
  expect((await box.json(['init'])).created).toContain('~/.solobot/AGENTS.md');
  expect(box.read('~/.solobot/AGENTS.md').split('\n').length).toBeLessThan(10);
  expect((await box.json(['context'])).sources).toContainEqual({ path: '~/.solobot/AGENTS.md', tier: 'agent' });
});

test.each(['~/.solobot/AGENTS.md', '~/.soloncode/AGENTS.md'])('init neither replaces nor hides %s', async (path) => {
  const box = sandbox({ [path]: 'Mine.' });
  await box.cli(['init']);
  expect((await box.json(['context'])).sources).toContainEqual({ path, tier: 'agent' });
  expect(box.read(path)).toBe('Mine.');
});

test.each([
  [200, []],
  [201, ['long-agents-file']],
])('an AGENTS.md of %i lines loads whole, with the warnings %j', async (length, expected) => {
  const body = Array.from({ length }, (_, index) => `Line ${index}.`).join('\n');
  const { text, diagnostics } = await sandbox({ '.soloncode/AGENTS.md': `${body}\n` }).json(['context']);
  expect(text).toContain(body);
  expect(codes(diagnostics)).toEqual(expected);
});
