import { execFileSync } from 'node:child_process';
import { rmSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DEFAULTS } from '../../src/config/schema.ts';
import { grantTrust } from '../../src/config/trust.ts';
import { pathRules } from '../../src/memory/delivery.ts';
import { loadMemory } from '../../src/memory/memory.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { sandbox, until } from '../support/sandbox.ts';

const paths = (sources) => sources.map(({ path }) => path);
const codes = (diagnostics) => diagnostics.map(({ code }) => code);

function link(box, links) {
  for (const [from, to] of Object.entries(links)) symlinkSync(box.path(to), box.path(from));
}

test("a project's links to outside wait for trust, and again when they change", async () => {
  const box = sandbox({ '~/notes.md': 'Notes.', '~/key': 'Key.', '~/team/a.md': 'Team.', '.solobot/rules/b.md': 'B.' });
  link(box, { 'SOLOBOT.md': '~/notes.md', '.solobot/rules/team': '~/team' });
  const before = await box.json(['context']);
  expect([paths(before.sources), codes(before.diagnostics)]).toEqual([
    ['.solobot/rules/b.md'],
    ['untrusted', 'untrusted'],
  ]);

  const workspace = openWorkspace(box.system);
  await grantTrust(workspace, loadMemory(workspace, DEFAULTS).untrusted);
  const all = ['SOLOBOT.md', '.solobot/rules/b.md', '.solobot/rules/team/a.md'];
  expect(paths((await box.json(['context'])).sources)).toEqual(all);

  rmSync(box.path('SOLOBOT.md'));
  link(box, { 'SOLOBOT.md': '~/key', '~/team/key.md': '~/key' });
  expect((await box.json(['context'])).text).not.toContain('Key.');
});

test('a linked dot-folder needs trust too', async () => {
  const box = sandbox({ '~/other/HAWA.md': 'Memory.', '~/other/rules/a.md': 'Rule.' });
  link(box, { '.hcode': '~/other' });
  const { sources, diagnostics } = await box.json(['context']);
  expect([sources, codes(diagnostics)]).toEqual([[], ['untrusted', 'untrusted']]);
});

test("the user's own links, and links within the project, need none", async () => {
  const box = sandbox({ '~/dotfiles/a.md': 'Mine.', '~/.solobot/SOLOBOT.md': '', 'docs/guide.md': 'Guide.' });
  link(box, { '~/.solobot/rules': '~/dotfiles', 'HAWA.md': 'docs/guide.md' });
  expect(paths((await box.json(['context'])).sources)).toEqual(['~/.solobot/rules/a.md', 'HAWA.md']);
  expect(await box.json(['context'], { cwd: box.home })).toMatchObject({
    sources: [{ tier: 'user-rule' }],
    diagnostics: [],
  });
});

test('cycles, broken links, pipes and misplaced folders spare the other files', async () => {
  const box = sandbox({
    'README.md': 'No rule.',
    'HAWA.md/inside': '',
    '.hcode': 'A file of some other tool.',
    '.solobot/rules/a/a.md': 'A.',
    '.solobot/rules/b/b.md': 'B.',
    '.solobot/rules/._a.md': Buffer.from([0, 5, 22, 7]),
  });
  link(box, {
    '.solobot/rules/a/to-b': '.solobot/rules/b',
    '.solobot/rules/b/to-a': '.solobot/rules/a',
    '.solobot/rules/gone.md': 'nowhere',
    '.solobot/rules/self.md': '.solobot/rules/self.md',
    '.solobot/rules/up': '.',
  });
  execFileSync('mkfifo', [box.path('.solobot/rules/pipe.md')]);
  const { text, diagnostics } = await box.json(['context']);
  expect(text.match(/^(?:A|B|No rule)\.$/gm)).toEqual(['A.', 'B.']);
  expect(codes(diagnostics).sort()).toEqual(['broken-link', 'file-system', 'link-cycle', 'not-a-file', 'not-a-file']);
});

test('a long-lived process sends a rule once, and again when it is edited or added', async () => {
  const rule = (body) => `---\npaths: *.ts\n---\n${body}`;
  const box = sandbox({ '.solobot/rules/a.md': rule('One.') });
  const workspace = openWorkspace(box.system);
  const sent = new Set();
  const touch = () => {
    const { sources, text } = pathRules(loadMemory(workspace, DEFAULTS), DEFAULTS, ['x.ts'], sent);
    for (const { id } of sources) sent.add(id);
    return text;
  };
  await until(() => Date.now() - statSync(box.path('.solobot/rules/a.md')).ctimeMs > 100, 'a file old enough to cache');
  expect(touch()).toContain('One.');
  expect(touch()).toBe('');
  box.write({ '.solobot/rules/a.md': rule('Two.'), '.solobot/rules/new/b.md': rule('Three.') });
  expect(touch()).toMatch(/Two\..*Three\./s);
});
