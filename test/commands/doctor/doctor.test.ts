import { expect, test } from 'vitest';
import { ALL_DIALECTS, named, paths, rule } from '../../memory/support.ts';
import { sandbox } from '../../support/sandbox.ts';
import { examine } from './support.ts';

const INVARIANTS = '.solobot/planmem/invariants.md';

test('a sound project passes, and gets no file', async () => {
  const box = sandbox({
    ...named('SOLOBOT.md', 'src/a.ts', 'solobot/index.js', 'solobot.json', '.env', 'node_modules/a/b.js'),
    '.gitignore': '.env\nnode_modules\n',
    '.solobot/rules/a.md': rule('paths: src/**, !gen/**'),
    '.solobot/rules/diagram.png': Buffer.from([0x89, 0]),
    '~/.solobot/rules/python.md': rule('paths: *.py'),
    [INVARIANTS]: '## Must Not\n- Touch these. `protect: .env, node_modules/**`\n',
  });
  expect(await box.cli(['doctor'])).toMatchObject({ code: 0, stdout: expect.stringContaining('0 errors, 0 warnings') });
  expect([box.git('status', '--porcelain'), box.exists('~/.solobot/state')]).toEqual(['', false]);
});

test('what init makes passes', async () => {
  const box = sandbox();
  await box.cli(['init']);
  expect(await examine(box)).toMatchObject({ exit: 0, findings: [] });
});

test('broken files are each found, with their line', async () => {
  const { exit, found } = await examine(
    sandbox({
      ...ALL_DIALECTS,
      'SOLOBOT.md': Buffer.from('中文', 'utf16le').fill(0, 1, 2),
      'app/AGENTS.md': Buffer.from([0xd6, 0xd0]),
      '.solobot/rules/key.md': rule('description: A\npath: app/**'),
      '.solobot/rules/open.md': '---\npaths: app/**\nThe rule.',
      '.solobot/rules/pattern.md': rule('paths: app/{a'),
      [INVARIANTS]: '## Must Not\n- A. `protcet: app/**`\n- B. `run: make`\n',
    }),
  );
  expect(exit).toBe(1);
  expect(found).toEqual([
    'error encoding SOLOBOT.md',
    'error bad-pattern .solobot/rules/pattern.md:2',
    'error encoding app/AGENTS.md',
    `error bad-check ${INVARIANTS}:2`,
    'warning unscoped-rule .solobot/rules/key.md:3',
    'warning unscoped-rule .solobot/rules/open.md:1',
    `warning untrusted ${INVARIANTS}:3`,
  ]);
});

test('a pattern that matches nothing is found, with what may have been meant', async () => {
  const { findings, found } = await examine(
    sandbox({
      'web/src/App.ts': '',
      '.solobot/rules/a.md': rule('paths: src/**', 'A.'),
      '.solobot/rules/b.md': rule('paths: Web/**', 'B.'),
      '.solobot/rules/c.md': rule('paths: web/**, !*.ts', 'C.'),
      '.solobot/rules/d.md': rule('paths: *.ts, *.tsx', 'D.'),
      [INVARIANTS]: '## Must Not\n- A. `protect: web/**, migratoins/**`\n',
    }),
  );
  expect(found).toEqual([
    ...['a', 'b', 'c'].map((name) => `warning dead-pattern .solobot/rules/${name}.md:2`),
    `warning dead-pattern ${INVARIANTS}:2`,
    'info dead-pattern .solobot/rules/d.md:2',
  ]);
  expect(findings[0].fix).toContain('"**/src/**"');
  expect(findings[1].fix).toContain('case-sensitive');
  expect(findings[3].message).toContain('"migratoins/**"');
});

test('names that load nothing are found, with the right one', async () => {
  const meant = {
    'Hawa.md.txt': 'HAWA.md',
    '~/.solobot/solobot.markdown': '~/.solobot/SOLOBOT.md',
    '.solobot/AGENT.md': '.solobot/AGENTS.md',
    '.solobot/rule': '.solobot/rules',
    '.solobot/setting.json': '.solobot/settings.json',
    '.solobot/invariants.md': INVARIANTS,
    '.hcode/rules/a/style.txt': 'style.md',
    '.cursor/rules/b.md': 'b.mdc',
    '.github/instructions/c.md': 'c.instructions.md',
  };
  const files = Object.keys(meant).map((file) => file.replace(/rule$/, 'rule/a.md'));
  const { findings } = await examine(sandbox({ ...named(...files, '.cursor/rules/README.md'), ...ALL_DIALECTS }));
  expect(Object.fromEntries(findings.map(({ file, fix }) => [file, fix.match(/ to (\S+)\.$/)[1]]))).toEqual(meant);
});

test('memory over a budget is found, also where only some files bring too many rules', async () => {
  const { found } = await examine(
    sandbox({
      ...named('src/a.ts', 'b.py'),
      'SOLOBOT.md': 'm'.repeat(31_000),
      '.solobot/rules/a.md': rule('paths: src/**', 'a'.repeat(20_000)),
      '.solobot/rules/b.md': rule('paths: *.ts', 'b'.repeat(20_000)),
      '.solobot/rules/c.md': rule('paths: *.py', 'c'.repeat(20_000)),
    }),
  );
  expect(found).toEqual(['warning over-budget SOLOBOT.md', 'warning over-budget .solobot/rules/b.md']);
});

test('init and doctor mention the dialects that are off, with a line that turns them on', async () => {
  const box = sandbox(named('CLAUDE.md', 'app/AGENTS.md', '.kiro/steering/a.md'));
  const { exit, findings } = await examine(box);
  expect(exit).toBe(0);
  expect(findings).toMatchObject([{ severity: 'info', message: expect.stringMatching(/off: claude.*kiro/) }]);
  expect((await box.json(['init'])).diagnostics).toEqual(findings);
  await box.cli(findings[0].fix.replace(/.*: solobot /, '').split(' '));
  const { sources } = await box.json(['context', 'app/a.ts']);
  expect(paths(sources)).toEqual(['CLAUDE.md', '.kiro/steering/a.md', '~/.solobot/AGENTS.md', 'app/AGENTS.md']);
});
