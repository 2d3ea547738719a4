import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { codes, named, paths, rule } from './support.ts';

test('every source is listed with its reason and size, in agreement with context', async () => {
  const box = sandbox({
    ...named('.solobot/AGENTS.md', '~/.soloncode/AGENTS.md', '~/private.md', 'src/AGENTS.md', 'web/AGENTS.md'),
    '~/.solobot/settings.json': { memory: { dialects: ['solobot', 'soloncode', 'agents', 'claude', 'cursor'] } },
    'SOLOBOT.md': '用中文回答',
    '.solobot/SOLOBOT.md': '用中文回答',
    'HAWA.md': 'Off.',
    'CLAUDE.md': '@docs/a.md @~/private.md',
    'docs/a.md': 'Imported.',
    '.solobot/rules/big.md': rule('paths: src/**', 'x'.repeat(40_000)),
    '.solobot/rules/empty.md': '',
    '.solobot/rules/gbk.md': Buffer.from([0xd6, 0xd0]),
    '.solobot/rules/py.md': rule('paths: *.py', 'Python.'),
    '.solobot/rules/src.md': rule('paths: src/**, !*.test.ts', 'Source.'),
    '.solobot/rules/ts.md': rule('paths: *.js, *.ts', 'Types.'),
    '.cursor/rules/ask.mdc': rule('description: When asked'),
  });
  const { path, sources, exit } = await box.json(['explain', 'a.test.ts'], { cwd: 'src' });
  expect([path, exit]).toEqual(['src/a.test.ts', 0]);
  const rows = Object.fromEntries(sources.map(({ path, applies, size, why }) => [path, [applies, size, why]]));
  expect(rows).toEqual({
    'SOLOBOT.md': [true, 5, 'it always loads'],
    '.solobot/SOLOBOT.md': [true, 5, 'it always loads; the same text is sent once, as SOLOBOT.md'],
    'CLAUDE.md': [true, 24, 'it always loads'],
    'docs/a.md': [true, 9, 'CLAUDE.md imports it, and it always loads'],
    '~/private.md': [false, null, 'it is outside the project and not trusted yet'],
    'HAWA.md': [false, 4, '"hawa" is not in "memory.dialects"'],
    'src/AGENTS.md': [true, 22, 'it is for src/**'],
    'web/AGENTS.md': [false, 22, 'it is for web/**'],
    '.solobot/rules/big.md': [false, 40_000, 'it does not fit in "memory.rulesBudget"'],
    '.solobot/rules/empty.md': [false, 0, 'it is empty'],
    '.solobot/rules/gbk.md': [false, null, 'it has an error'],
    '.solobot/rules/py.md': [false, 7, 'no match in *.py'],
    '.solobot/rules/src.md': [false, 7, '!*.test.ts excludes the file'],
    '.solobot/rules/ts.md': [true, 6, '*.ts matches'],
    '.cursor/rules/ask.mdc': [false, 41, 'it has no "globs", so it loads only on request'],
    '.solobot/AGENTS.md': [true, 27, 'it always loads'],
    '~/.soloncode/AGENTS.md': [false, 31, '.solobot/AGENTS.md hides it'],
  });
  const applying = paths(sources.filter(({ applies, why }) => applies && !why.includes('sent once')));
  expect(paths((await box.json(['context', 'src/a.test.ts'])).sources).sort()).toEqual(applying.sort());
  expect((await box.cli(['explain', 'src/a.test.ts'])).stdout).toMatch(
    /^Applies to src\/a\.test\.ts:\n {2}SOLOBOT\.md \(project-memory, 5 characters\): it always loads\n.*Does not apply:/s,
  );
});

test.each([
  [['a', 'b'], 'usage'],
  [['../elsewhere.ts'], 'outside-project'],
])('explain %j is refused', async (args, code) => {
  const { exit, diagnostics } = await sandbox().json(['explain', ...args]);
  expect([exit, codes(diagnostics)]).toEqual([2, [code]]);
});

test('important notes join the context, and explain lists every note', async () => {
  const box = sandbox({
    '.solobot/memory/deploy.md': rule('importance: 9', 'Deploy on Tuesdays.'),
    '.solobot/memory/lunch.md': rule('importance: 2', 'Lunch is at one.'),
    '~/.solobot/memory/deploy.md': rule('importance: 9', 'Deploy any day.'),
  });
  const { sources, text } = await box.json(['context']);
  expect(sources).toEqual([{ path: '.solobot/memory/deploy.md', tier: 'note' }]);
  expect(text).toContain('Tuesdays');
  expect((await box.json(['explain', 'a.ts'])).sources).toMatchObject([
    { path: '.solobot/memory/deploy.md', applies: true, size: 19 },
    { path: '.solobot/memory/lunch.md', applies: false, why: expect.stringContaining('prompt') },
    { path: '~/.solobot/memory/deploy.md', applies: false, why: '.solobot/memory/deploy.md hides it' },
  ]);
});
