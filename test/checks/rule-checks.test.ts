import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openStore } from '../../src/checkpoints/store.ts';
import { ruleChecks } from '../../src/checks/rule-checks.ts';
import { mayHoldChecks, ruleBlocks } from '../../src/checks/rule-spans.ts';
import { ruleChecksIn } from '../../src/checks/stored-rules.ts';
import { loadConfig } from '../../src/config/config.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { ALL_DIALECTS, rule } from '../memory/support.ts';
import { sandbox } from '../support/sandbox.ts';

const BULLETS = `- These files are generated. \`protect: gen/**\`
- People tag releases. \`never-run: git tag\`
- Note every API change. \`require: NEWS.md when api/**\`
`;

function read(box, paths: string[] | 'all' = 'all') {
  const workspace = openWorkspace(box.system);
  return ruleChecks(workspace, loadConfig(workspace).settings, paths);
}

const places = ({ items }) => items.map(({ file, line, checks }) => `${file}:${line} ${checks[0].source}`);
const sourcesIn = (text, isOwn) => ruleBlocks(text, isOwn).flatMap(({ checks }) => checks.map(({ source }) => source));

test('bullets hold checks in every tier and dialect, at their own lines', () => {
  const files: [file: string, above: string][] = [
    ['@policy/SOLOBOT.md', ''],
    ['~/.solobot/SOLOBOT.md', ''],
    ['~/.solobot/rules/a.md', ''],
    ['SOLOBOT.md', '\n\n'],
    ['HAWA.md', '<rules>\n'],
    ['AGENTS.md', '# Rules\n'],
    ['CLAUDE.md', '<!-- one\ntwo -->\n@docs/more.md\n\n'],
    ['docs/more.md', ''],
    ['.cursorrules', ''],
    ['.github/copilot-instructions.md', ''],
    ['.solobot/AGENTS.md', ''],
    ['.solobot/rules/a.md', '---\npaths:\n  - api/**\n---\n'],
    ['.claude/rules/a.md', '---\npaths: api/**\n---\n<!-- note -->\n'],
    ['.cursor/rules/a.mdc', '---\nalwaysApply: true\n---\n'],
    ['.github/instructions/a.instructions.md', '---\napplyTo: "**"\n---\n'],
    ['.kiro/steering/a.md', ''],
  ];
  const saved = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const texts = files.map(([file, above]) => [file, saved(`${above}${BULLETS}\nOf ${file.replace('@', '')}.\n`)]);
  const box = sandbox({ ...ALL_DIALECTS, ...Object.fromEntries(texts) }, { git: false });
  const { items, diagnostics } = read(box);
  expect([items.length, diagnostics]).toEqual([files.length * 3, []]);
  for (const [name, above] of files) {
    const own = items.filter(({ file }) => box.path(file) === box.path(name));
    const first = above.split('\n').length;
    expect(own.map(({ line, checks }) => [name, line, checks[0].kind])).toEqual([
      [name, first, 'protect'],
      [name, first + 1, 'never-run'],
      [name, first + 2, 'require'],
    ]);
    expect([own[0].policy, own[0].user]).toEqual([
      name.startsWith('@') || undefined,
      name.startsWith('~') || undefined,
    ]);
  }
  expect(items.find(({ file }) => file === '.solobot/rules/a.md').paths).toEqual(['api/**']);
});

test('what the agent writes, and what never loads, holds none; a copy counts once', () => {
  const box = sandbox(
    {
      '~/.solobot/settings.json': { memory: { dialects: ['solobot', 'agents', 'claude', 'cursor', 'kiro'] } },
      '.solobot/CODE.md': `Code.\n${BULLETS}`,
      '.solobot/rules/off.md': rule('paths: src/{a', BULLETS),
      '.cursor/rules/ask.mdc': rule('description: When asked', BULLETS),
      '.kiro/steering/manual.md': rule('inclusion: manual', BULLETS),
      'HAWA.md': BULLETS,
      'AGENTS.md': '- Generated. `protect: gen/**`',
    },
    { git: false },
  );
  symlinkSync('AGENTS.md', box.path('CLAUDE.md'));
  expect(places(read(box))).toEqual(['AGENTS.md:1 protect: gen/**']);
});

test.each([
  ['- Never edit these `protect: gen/**`', ['protect: gen/**']],
  ['- `never-run: git tag`', ['never-run: git tag']],
  ['1. **Generated.** (`protect: gen/`).', ['protect: gen/']],
  ['- 这些是生成的。`protect：gen/**`', ['protect：gen/**']],
  ['- Keep it\n  small. `only: src/**`, `no-new-dependencies`', ['only: src/**', 'no-new-dependencies']],
  ['- Use `pnpm`. `run: pnpm lint` <!-- why -->', ['run: pnpm lint']],
  ['- Not ours. `protect: vendor`', ['protect: vendor']],
  ['- No logs. `forbid: /console\\.log/ in src/**`', ['forbid: /console\\.log/ in src/**']],
  ['- Note it. `require: NEWS.md`', ['require: NEWS.md']],
])('%j is a check in any file', (text, sources) => {
  for (const isOwn of [true, false])
    expect([sourcesIn(text, isOwn), mayHoldChecks(text, isOwn)]).toEqual([sources, true]);
});

test.each([
  '- In GitHub Actions, install with `run: npm ci`.',
  '- Good: `run: npm ci`',
  '- Pin the install, e.g. `run: npm ci`',
  '- `run: npm ci` installs the packages.',
  '- Scripts are blocks. `run: |`',
  '- Builds have a script. `run:build`',
  '- Deploy from one branch. `only: main`',
  '- Limit the filter. `only: [:show, :edit]`',
  '- Load gems lazily. `require: false`',
  "- Load the helper. `require: './x'`",
  '- Mocha reads TypeScript. `require: ts-node/register`',
  '- Databases stay. `protect: true`',
  '- Lint has a list. `forbid: ...`',
  '- One test shows it. `test: adds up`',
  '```md\n- Generated. `protect: gen/**`\n```',
  '<!--\n- Generated. `protect: gen/**`\n-->',
  '- A table.\n| Kind | Generated. `protect: gen/**`',
  '| a |\n| - |\n| Generated. `protect: gen/**` |',
])('%j is no check, and no slip, in any file', (text) => {
  for (const isOwn of [true, false]) {
    const slips = ruleBlocks(text, isOwn).flatMap(({ lookalikes }) => lookalikes.filter(({ isSlip }) => isSlip));
    expect([sourcesIn(text, isOwn), slips]).toEqual([[], []]);
  }
});

test.each([
  '- `run: npm ci`',
  '- Install step `run: npm ci`',
  '- No eval. `except: old/**` `forbid: /eval/`',
  '- **id:** `no-new-dependencies`',
  '- Deploy there. `only: release/*`',
  '- Title. `Run: x y`',
])("%j is a check only in SoloBot's own files", (text) =>
  expect([sourcesIn(text, true).length, sourcesIn(text, false)]).toEqual([1, []]),
);

test('a file with ordinary spans is not parsed', () => {
  expect(mayHoldChecks('- Run `npm test` with `strict: true` and `require: false`, then `test:unit`.', true)).toBe(
    false,
  );
});

test("a mistyped check is for the user to see in SoloBot's files, and spoils no other", () => {
  const text =
    '- A. `protct: gen/**`\n- B. `protect: a/{b`\n- C. protect: gen/**\n- D. `protect: d/**`\n\nE. `protect: e/**`';
  const { items, diagnostics } = read(
    sandbox({ ...ALL_DIALECTS, 'SOLOBOT.md': text, 'AGENTS.md': text }, { git: false }),
  );
  expect(places({ items })).toEqual(['SOLOBOT.md:4 protect: d/**', 'AGENTS.md:4 protect: d/**']);
  expect(diagnostics.map(({ severity, code, file, line }) => `${severity} ${code} ${file}:${line}`)).toEqual([
    'warning bad-check SOLOBOT.md:1',
    'warning bad-pattern SOLOBOT.md:2',
    'warning bad-check SOLOBOT.md:3',
    'warning not-a-check SOLOBOT.md:6',
  ]);
});

test("a nested file's globs start at its folder", () => {
  const text = '- A. `protect: gen/**, *.snap, ./a.ts, !gen/keep.ts`\n- B. `require: NEWS.md when api/**`';
  const box = sandbox({ ...ALL_DIALECTS, 'apps/web/AGENTS.md': text }, { git: false });
  expect(read(box, ['other/a.ts']).items).toEqual([]);
  const [first, second] = read(box, ['apps/web/gen/a.ts']).items;
  expect(first.checks[0].patterns).toEqual([
    'apps/web/gen/**',
    'apps/web/**/*.snap',
    'apps/web/a.ts',
    '!apps/web/gen/keep.ts',
  ]);
  expect(second).toMatchObject({ paths: ['apps/web/**'], checks: [{ when: ['apps/web/api/**'] }] });
});

test('an edit shows at the next call, even one that only moves the lines', () => {
  const box = sandbox({ 'SOLOBOT.md': '- A. `protect: a/**`' }, { git: false });
  expect(places(read(box))).toEqual(['SOLOBOT.md:1 protect: a/**']);
  box.write({ 'SOLOBOT.md': '\n- A. `protect: a/**`' });
  expect(places(read(box))).toEqual(['SOLOBOT.md:2 protect: a/**']);
});

test('a stored tree keeps its checks, through imports, links and a dialect that was switched off since', async () => {
  const box = sandbox({
    '.solobot/settings.json': { memory: { dialects: ['solobot', 'agents', 'claude'] } },
    '~/.solobot/SOLOBOT.md': '- Mine. `protect: mine/**`',
    'CLAUDE.md': '@docs/a.md',
    'docs/a.md': '- A. `protect: a/**`',
    'shared/b.md': '- B. `protect: b/**`',
    'pkg/AGENTS.md': '- C. `protect: c/**`',
  });
  symlinkSync('../shared', box.path('.solobot/rules'));
  box.commit();
  box.write({
    '.solobot/settings.json': { memory: { dialects: ['solobot'] } },
    'shared/b.md': '- New. `protect: n/**`',
  });
  box.git('rm', '-rq', 'docs', 'pkg');
  const workspace = openWorkspace(box.system);
  const tree = await openStore(workspace).importCommit('HEAD');
  expect(places(await ruleChecksIn(workspace, loadConfig(workspace).settings, tree))).toEqual([
    '~/.solobot/SOLOBOT.md:1 protect: mine/**',
    'docs/a.md:1 protect: a/**',
    '.solobot/rules/b.md:1 protect: b/**',
    'pkg/AGENTS.md:1 protect: c/**',
  ]);
});

test("a package's rule folder holds for that package, on disk and in a stored tree", async () => {
  const box = sandbox({
    ...ALL_DIALECTS,
    'pkg/.cursor/rules/a.mdc': rule('globs: src/**', '- A. `protect: src/gen/**`'),
    'pkg/.kiro/steering/b.md': '#[[file:docs/b.md]]',
    'pkg/docs/b.md': '- B. `forbid: /b/`',
  });
  const workspace = openWorkspace(box.system);
  const tree = await openStore(workspace).importCommit('HEAD');
  const { items } = read(box, ['pkg/src/a.ts']);
  expect(items).toMatchObject([
    { line: 4, paths: ['pkg/src/**'], checks: [{ patterns: ['pkg/src/gen/**'] }] },
    { file: 'pkg/docs/b.md', paths: ['pkg/**'], checks: [{ patterns: [] }] },
  ]);
  expect((await ruleChecksIn(workspace, loadConfig(workspace).settings, tree)).items).toEqual(items);
});
