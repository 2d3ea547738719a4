import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

const rule = (matter, body) => `---\n${matter}\n---\n${body}\n`;
const paths = (sources) => sources.map(({ path }) => path);

/** Each means: TypeScript and JavaScript, but not in `gen`. */
const FORMS = [
  'paths:\n  - "**/*.ts"\n  - "**/*.js"\n  - "!gen/**"',
  'paths:\n  - **/*.ts # typed\n  # and the rest\n\n  - *.js\n  - !gen/**',
  'paths:\n- !gen/**\n- src/**',
  'paths:\n- ! gen\n- src/**',
  'paths:\n\t- *.{ts,js}\n\t- "!gen"',
  'paths: [*.ts, *.js, !gen/**]',
  'paths: [\n  "*.{ts,js}",\n  !gen/**,\n]',
  'paths: ["*.ts", "*.js", "!gen/**"] # code',
  'paths: *.ts,*.js,!gen',
  'paths: "*.ts, *.js, !gen"',
  `paths: "*.ts", '*.js', "!gen"`,
  'paths: !gen/**, ./src/**/*.{ts,js}',
  'paths: !gen/**, !*.md',
  'paths: {src,lib}',
  'paths: |\n  *.ts\n  *.js\n  !gen',
  'paths:\n  src/*.ts\n  src/x/*.js',
  'paths: >-\n  src/a.ts\n  src/x',
  'paths:*.ts, *.js, !gen',
  'paths：“*.ts”，“*.js”，！gen',
  'description: Style: strict\n Paths : src/',
  'paths: src/*.ts\npaths: src/x/*.js',
];

test('paths is read in every form that people write', async () => {
  const texts = FORMS.map((form, index) => rule(form, `Rule ${index}.`));
  texts.push(`\uFEFF\n${rule(FORMS[1], 'Windows.').replaceAll('\n', ' \r\n')}`);
  const box = sandbox(Object.fromEntries(texts.map((text, index) => [`.hcode/rules/${100 + index}.md`, text])));
  const loaded = async (...files) => {
    const { sources, diagnostics } = await box.json(['context', ...files]);
    expect(diagnostics).toEqual([]);
    return paths(sources).map(box.read);
  };
  expect(await loaded('src/a.ts')).toEqual(texts);
  expect(await loaded('src/x/b.js')).toEqual(texts);
  expect(await loaded('gen/a.ts', 'README.md', '.')).toEqual([]);
});

test("a user's rule is relative to the project, and an argument to the current folder", async () => {
  const box = sandbox({ '~/.solobot/rules/api.md': rule('paths: src/api/**', 'Validate input.'), 'src/a.ts': '' });
  for (const file of ['api/new.ts', box.path('src/api/new.ts')]) {
    const { text, sources } = await box.json(['context', file], { cwd: 'src' });
    expect(sources).toEqual([{ path: '~/.solobot/rules/api.md', tier: 'user-rule' }]);
    expect(text).toContain('for="src/api/**">\nValidate input.\n');
  }
  expect(await box.json(['context', '../src/api/a.ts'])).toMatchObject({
    sources: [],
    diagnostics: [{ code: 'outside-project' }],
  });
});

test('equal rules keep the files of both, and none repeats always-on memory', async () => {
  const box = sandbox({
    'SOLOBOT.md': 'Always.',
    '.solobot/rules/a.md': rule('paths: a/**', 'Same.'),
    '.solobot/rules/b.md': rule('paths: b/**', 'Same.'),
    '.solobot/rules/c.md': rule('paths: b/**', 'Always.'),
  });
  for (const files of [['b/x'], ['a/x', 'b/x']]) {
    const { text } = await box.json(['context', ...files]);
    expect(text.match(/Always\.|Same\./g)).toEqual(['Always.', 'Same.']);
    expect(text).toContain('a/**, b/**');
  }
});

test('path rules have a budget of their own', async () => {
  const box = sandbox({
    '~/.solobot/settings.json': { memory: { rulesBudget: 1000 } },
    'SOLOBOT.md': 'm'.repeat(29_000),
    '~/.solobot/rules/a.md': rule('paths: *.ts', 'a'.repeat(600)),
    '.solobot/rules/b.md': rule('paths: *.ts', 'b'.repeat(600)),
  });
  const { text, sources, diagnostics } = await box.json(['context', 'x.ts']);
  expect(paths(sources)).toEqual(['SOLOBOT.md', '~/.solobot/rules/a.md']);
  expect(text).toContain('room: .solobot/rules/b.md');
  expect(diagnostics).toMatchObject([{ code: 'over-budget', fix: expect.stringContaining('memory.rulesBudget') }]);
});

test.each([
  [rule('name: x\npaths: *.{ts,js', 'Text.'), 'bad-pattern', 3, false],
  [rule('paths:\n  include: src', 'Text.'), 'bad-rule', 2, false],
  [rule('paths: *.ts *.js', 'Text.'), 'odd-pattern', 2, false],
  [rule('globs: *.py', 'Text.'), 'unscoped-rule', 2, true],
  [rule('paths:', 'Text.'), 'unscoped-rule', 2, true],
  ['---\npaths: *.py\nText.', 'unscoped-rule', 1, true],
  ['---\n\n## paths: *.py\n\nText.', 'unscoped-rule', 1, true],
  [Buffer.from('d6d0cec4', 'hex'), 'encoding', null, false],
  [Buffer.from('Text.', 'utf16le'), 'encoding', null, false],
])('a faulty rule is named and spares the others: %j', async (text, code, line, loads) => {
  const box = sandbox({ '.solobot/rules/a.md': text, '.solobot/rules/b.md': 'Good.' });
  const { sources, diagnostics, exit } = await box.json(['context', 'x.ts']);
  expect(paths(sources)).toEqual([...(loads ? ['.solobot/rules/a.md'] : []), '.solobot/rules/b.md']);
  expect(diagnostics).toMatchObject([{ code, line, file: expect.stringMatching(/a\.md$/), fix: expect.any(String) }]);
  expect(exit).toBe(0);
});
