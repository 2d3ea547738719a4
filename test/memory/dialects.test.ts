import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DEFAULTS, DIALECTS } from '../../src/config/schema.ts';
import { alwaysOn, pathRules } from '../../src/memory/delivery.ts';
import { loadMemory } from '../../src/memory/memory.ts';
import { compileGlobs } from '../../src/patterns/globs.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { sandbox } from '../support/sandbox.ts';
import { ALL_DIALECTS, codes, named, paths, rule } from './support.ts';

const SETTINGS = { ...DEFAULTS, 'memory.dialects': DIALECTS };
const project = (files) => sandbox(files, { git: false });

function sent(box, touched, host, start = '.') {
  const memory = loadMemory(openWorkspace({ ...box.system, cwd: box.path(start) }), SETTINGS, host);
  return paths([...alwaysOn(memory, SETTINGS).sources, ...pathRules(memory, SETTINGS, touched, new Set()).sources]);
}

test("other tools' files, AGENTS.md aside, load only when asked for, in the project's tiers", async () => {
  const memory = ['AGENTS.md', 'CLAUDE.local.md', 'CLAUDE.md', '.claude/CLAUDE.md', '.cursorrules'];
  const tiers = [
    ...[...memory, '.github/copilot-instructions.md'].map((path) => ({ path, tier: 'project-memory' })),
    ...['.claude/rules/a/b.md', '.kiro/steering/a.md'].map((path) => ({ path, tier: 'project-rule' })),
  ];
  const box = sandbox(named(...paths(tiers), '~/.claude/CLAUDE.md'));
  expect(paths((await box.json(['context'])).sources)).toEqual(['AGENTS.md']);
  box.write(ALL_DIALECTS);
  expect(await box.json(['context'])).toMatchObject({ sources: tiers, diagnostics: [] });
});

const FILES = {
  claude: '.claude/rules/a.md',
  cursor: '.cursor/rules/a.mdc',
  copilot: '.github/instructions/a.instructions.md',
  kiro: '.kiro/steering/a.md',
  solobot: '.solobot/rules/a.md',
};

test.each([
  ['claude', 'paths: ["*.ts"]\nalwaysApply: true', 'matching'],
  ['claude', 'globs: *.ts', 'always', 'unscoped-rule'],
  ['solobot', 'pahts: *.ts', 'always', 'unscoped-rule'],
  ['cursor', 'description: Types\nglobs: *.ts,*.tsx\nalwaysApply: false', 'matching'],
  ['cursor', 'globs: *.ts\nalwaysApply: True', 'always'],
  ['cursor', 'description: When asked\nglobs:\nalwaysApply: false', 'never'],
  ['cursor', 'paths: *.ts', 'never', 'unscoped-rule'],
  ['cursor', 'alwaysAply: true', 'never', 'unscoped-rule'],
  ['copilot', "applyTo: '**/*.ts, docs/**'", 'matching'],
  ['copilot', 'description: Reviews', 'never'],
  ['kiro', 'inclusion: fileMatch\nfileMatchPattern: ["src/**"]', 'matching'],
  ['kiro', 'inclusion: "always"\nfileMatchPattern: src/**', 'always'],
  ['kiro', 'inclusion: manual', 'never'],
  ['kiro', 'inclusion: auto\nname: a\ndescription: b', 'never'],
  ['kiro', 'inclusion: sometimes', 'never', 'bad-rule'],
])('%s: %j loads %s, also with a BOM and CRLF', (dialect, matter, when, code) => {
  for (const text of [rule(matter), `\uFEFF${rule(matter, '规则。').replaceAll('\n', ' \r\n')}`]) {
    const box = project({ [FILES[dialect]]: text });
    const loads = ['src/a.ts', 'b.py'].map((path) => sent(box, [path]).length > 0);
    expect(loads).toEqual([when !== 'never', when === 'always']);
    expect(codes(loadMemory(openWorkspace(box.system), SETTINGS).diagnostics)).toEqual(code ? [code] : []);
  }
});

test('a nested file covers its folder, the nearest first', async () => {
  const files = ['AGENTS.md', 'app/AGENTS.md', 'app/[id]/CLAUDE.md', 'apple/AGENTS.md', 'node_modules/x/AGENTS.md'];
  const box = sandbox({ ...named(...files), ...ALL_DIALECTS });
  const { sources, text } = await box.json(['context', 'app/[id]/new/page.ts', 'node_modules/x/index.js']);
  expect(paths(sources)).toEqual(['AGENTS.md', 'app/[id]/CLAUDE.md', 'app/AGENTS.md']);
  expect(text).toContain("a folder's own instructions win");
  expect(sent(box, ['app'])).toEqual(['AGENTS.md', 'app/AGENTS.md']);
  expect(sent(box, ['x'.repeat(300), 'AGENTS.md/a'])).toEqual(['AGENTS.md']);
});

test('a long-lived process sees a new nested file, and sends the same words again for another folder', () => {
  const box = project({ 'a/AGENTS.md': 'Same.', 'a/CLAUDE.md': 'Same.', 'b/x.ts': '' });
  const memory = loadMemory(openWorkspace(box.system), SETTINGS);
  const first = pathRules(memory, SETTINGS, ['a/x.ts', 'b/x.ts'], new Set()).sources;
  expect(paths(first)).toEqual(['a/AGENTS.md']);
  box.write({ 'b/AGENTS.md': 'Same.' });
  const second = pathRules(memory, SETTINGS, ['a/x.ts', 'b/x.ts'], new Set([first[0].id]));
  expect(paths(second.sources)).toEqual(['b/AGENTS.md']);
});

test('imports load once, four hops deep, and not from code or comments', async () => {
  const box = sandbox({
    ...ALL_DIALECTS,
    ...named('AGENTS.md', 'code.md', 'docs/a b.md', 'docs/风格.md', 'docs/5.md'),
    'CLAUDE.md': [
      '@AGENTS.md',
      'See @docs/1.md#top, and @docs/a\\ b.md. 见 @docs/风格.md。Use @types/node; ask me@code.md. @gone.md',
      'Not `@code.md`.\n\n```\n@code.md\n<!-- In code. -->\n```\n\n<!-- For people: @code.md -->',
    ].join('\n'),
    'docs/1.md': '@2.md @../CLAUDE.md',
    'docs/2.md': '@3.md',
    'docs/3.md': '@./4.md',
    'docs/4.md': '@5.md',
  });
  const { sources, text, diagnostics } = await box.json(['context']);
  const imported = ['1', 'a b', '风格', '2', '3', '4'].map((name) => `docs/${name}.md`);
  expect(paths(sources)).toEqual(['AGENTS.md', 'CLAUDE.md', ...imported]);
  expect(text).toContain('In code.');
  expect(text).not.toContain('For people');
  expect(diagnostics).toMatchObject([
    { code: 'missing-import', file: 'CLAUDE.md' },
    { code: 'deep-import', file: 'docs/4.md' },
  ]);
});

test("an import has its importer's scope", () => {
  const box = project({
    ...named('docs/api.md', 'docs/sql.md'),
    '.claude/rules/api.md': rule('paths: api/**', '@../../docs/api.md'),
    '.kiro/steering/sql.md': rule('inclusion: fileMatch\nfileMatchPattern: "*.sql"', '#[[file:docs/sql.md]]'),
  });
  expect(sent(box, ['api/a.ts'])).toEqual(['.claude/rules/api.md', 'docs/api.md']);
  expect(sent(box, ['a.sql'])).toEqual(['.kiro/steering/sql.md', 'docs/sql.md']);
});

test('imports from outside the project wait for trust, in nested files too', async () => {
  const outside = ['~/mine.md', '~/team.md'];
  const box = sandbox({
    ...ALL_DIALECTS,
    ...named(...outside),
    'CLAUDE.md': '@~/mine.md @~/absent.md',
    'app/CLAUDE.md': '@../../home/team.md',
  });
  const before = await box.json(['context', 'app/a.ts']);
  expect([paths(before.sources), codes(before.diagnostics)]).toEqual([
    ['CLAUDE.md', 'app/CLAUDE.md'],
    ['untrusted', 'untrusted'],
  ]);
  await box.cli(['trust']);
  const after = await box.json(['context', 'app/a.ts']);
  expect([paths(after.sources), after.diagnostics]).toEqual([
    ['CLAUDE.md', outside[0], 'app/CLAUDE.md', outside[1]],
    [],
  ]);
});

test('what Claude Code loads by itself is not sent to it', () => {
  const box = project({
    ...named('AGENTS.md', 'a/AGENTS.md', 'b/AGENTS.md', 'b/CLAUDE.md', '.claude/rules/a.md', '.cursorrules'),
    ...named('SOLOBOT.md'),
  });
  const touched = ['a/x', 'b/x'];
  expect(sent(box, touched, 'claude')).toEqual(['SOLOBOT.md', '.cursorrules', 'b/AGENTS.md']);
  box.write({ 'CLAUDE.md': '@SOLOBOT.md' });
  expect(sent(box, touched, 'claude')).toEqual(['AGENTS.md', '.cursorrules', 'a/AGENTS.md', 'b/AGENTS.md']);
  expect(sent(box, touched, 'other')).toEqual(sent(box, touched));
});

test('a copy of what the host loads is left out, unless it is policy or covers more files', () => {
  const box = project({
    '@policy/SOLOBOT.md': 'Same.',
    'CLAUDE.md': 'Same.',
    '.claude/rules/a.md': rule('paths: a/**'),
    '.solobot/rules/a.md': rule('paths: a/**'),
    '.solobot/rules/b.md': rule('paths: b/**'),
  });
  const { sources } = loadMemory(openWorkspace(box.system), DEFAULTS, 'claude');
  expect(paths(sources)).toEqual([box.path('@policy/SOLOBOT.md'), '.solobot/rules/b.md']);
});

const TREE = { 'AGENTS.md': 'Root.\n\n<!-- For people. -->', ...named('a/AGENTS.md', 'a/b/AGENTS.md') };
const [ROOT, A, B] = Object.keys(TREE);
const GEMINI_NAMES = { context: { fileName: ['GEMINI.md', 'AGENTS.md'] } };

test.each([
  ['claude', 'a', {}, []],
  ['claude', '.', { 'CLAUDE.md': '@AGENTS.md' }, [B, A]],
  ['claude', 'a', { 'a/CLAUDE.md': 'Own.' }, [ROOT, B, A]],
  ['codex', '.', {}, [B, A]],
  ['codex', 'a', {}, [B]],
  ['codex', 'a', { 'AGENTS.override.md': '' }, [ROOT, B]],
  ['codex', 'a', { 'AGENTS.md': 'x'.repeat(32_760) }, [B, A]],
  ['codex', '.', { '~/.codex/config.toml': 'project_doc_max_bytes = 9' }, [ROOT, B, A]],
  ['codex', '.', { '~/.codex/config.toml': 'not = = TOML' }, [B, A]],
  ['gemini', '.', {}, [ROOT, B, A]],
  ['gemini', '.', { '~/.gemini/settings.json': GEMINI_NAMES }, []],
  ['gemini', '.', { '.gemini/settings.json': { context: { fileName: 'AGENTS.md' } } }, []],
  ['gemini', '.', { 'GEMINI.md': '@AGENTS.md', 'a/GEMINI.md': '@./AGENTS.md' }, [B]],
  ['gemini', '.', { 'GEMINI.md': 'See `@AGENTS.md`.' }, [ROOT, B, A]],
  ['opencode', 'a', {}, []],
])('%s, started in %s, is sent each AGENTS.md that it does not load: case %#', (host, start, files, expected) => {
  expect(sent(sandbox({ ...TREE, ...files }), ['a/b/x'], host, start)).toEqual(expected);
});

test.each([
  ['claude', 'CLAUDE.md'],
  ['gemini', 'GEMINI.md'],
])('%s is not sent the AGENTS.md that %s links to', (host, name) => {
  const box = project(TREE);
  symlinkSync('AGENTS.md', box.path(name));
  expect(sent(box, [], host)).toEqual([]);
});

test("a project's list without `agents` needs trust only if the user has named that dialect", async () => {
  const listing = (...dialects) => ({ memory: { dialects: ['solobot', 'hawa', 'soloncode', ...dialects] } });
  const box = sandbox({ ...named('AGENTS.md', '.cursorrules'), '.solobot/settings.json': listing('cursor') });
  expect(await box.json(['context'])).toMatchObject({ sources: [{ path: '.cursorrules' }], diagnostics: [] });
  box.write({ '~/.solobot/settings.json': listing('agents') });
  expect(await box.json(['context'])).toMatchObject({
    sources: [{ path: 'AGENTS.md' }],
    diagnostics: [{ code: 'untrusted' }],
  });
});

test("a package's rule folders load for that package, in context, explain and doctor", async () => {
  const rules = {
    'pkg/api/.solobot/rules/a.md': 'Always.',
    'pkg/api/.hcode/rules/a.md': rule('paths: "*.ts"', 'Hawa.'),
    'pkg/api/.claude/rules/a.md': rule('paths: src/**', 'Claude.'),
    'pkg/api/.cursor/rules/a.mdc': rule('alwaysApply: true', 'Cursor.'),
    'pkg/api/.github/instructions/a.instructions.md': rule('applyTo: src/*.ts', 'Copilot.'),
    'pkg/api/.kiro/steering/a.md': '#[[file:style.md]]',
    'pkg/api/style.md': 'Style.',
  };
  const box = sandbox({ ...rules, ...named('pkg/api/src/x.ts', 'pkg/web/src/x.ts', 'src/x.ts') });
  const loaded = async (...files) => paths((await box.json(['context', ...files])).sources);
  expect(await loaded('pkg/api/src/x.ts')).toEqual(Object.keys(rules).slice(0, 2));
  expect((await box.cli(['doctor'])).stdout).toContain('cursor (pkg/api/.cursor/rules/a.mdc)');

  const dead = 'pkg/api/.cursor/rules/dead.mdc';
  box.write({ ...ALL_DIALECTS, [dead]: rule('globs: pkg/api/**') });
  expect(await loaded('pkg/api/src/x.ts')).toEqual(Object.keys(rules));
  expect(await loaded('pkg/web/src/x.ts', 'src/x.ts')).toEqual([]);
  const explained = (await box.cli(['explain', 'pkg/api/src/x.ts'])).stdout;
  expect(explained).toMatch(/rules\/a\.mdc .*it is for pkg\/api\/\*\*/);
  expect(explained).toMatch(/claude\/rules\/a\.md .*pkg\/api\/src\/\*\* matches/);
  const { findings } = await box.json(['doctor']);
  expect(findings.filter(({ code }) => code === 'dead-pattern')).toMatchObject([{ file: dead }]);
});

test.each([
  ['*.ts', ['a.ts', 'src/a.ts']],
  ['./a.ts', ['a.ts']],
  ['src/', ['src/a.ts', 'src/b.js']],
  ['src\\b.js', ['src/b.js']],
  ['{*.js,/a.ts}', ['a.ts', 'src/b.js']],
  ['!*.ts', ['src/b.js']],
  ['*.ts, !src/**', ['a.ts']],
])("%s in a package's rule starts at the package, and so do the patterns that checks get", (patterns, expected) => {
  for (const folder of ['pkg', 'app/[id]', '{a,b}', '!x/@(y)']) {
    const box = project({ [`${folder}/.solobot/rules/a.md`]: rule(`paths: '${patterns}'`) });
    const [{ scope }] = loadMemory(openWorkspace(box.system), DEFAULTS).nested().sources;
    const files = ['a.ts', 'src/a.ts', 'src/b.js'].flatMap((file) => [file, `${folder}/${file}`]);
    const matching = expected.map((file) => `${folder}/${file}`);
    expect([files.filter(scope.matches), files.filter(compileGlobs(scope.patterns))]).toEqual([matching, matching]);
  }
});
