// The build loads the Markdown parser's table of entities only once a text holds one.
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

test('a bullet with an HTML entity is checked, and quoted as it was typed', async () => {
  const box = sandbox({
    'db/1.sql': '',
    '.solobot/planmem/invariants.md': '## Must Not\n- Touch R&amp;D tables. `protect: db/**`\n',
  });
  box.write({ 'db/1.sql': 'drop table users;\n' });
  expect(await box.json(['check'])).toMatchObject({
    findings: [{ file: 'db/1.sql', invariant: expect.stringContaining('R&amp;D') }],
  });
});
