import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { list, SETTINGS, set, YAML } from './support.ts';

const CLEAN = {
  [YAML]:
    '# 配置\nsolobot:\n  loop:\n    promise: 完成了\n    maxIterations: 12\n  memory.dialects: solobot, hawa, soloncode, kiro\n',
  [SETTINGS]: `{
  // 配置
  "loop": { "promise": "完成了", "maxIterations": 12 },
  "memory.dialects": "solobot, hawa, soloncode, kiro"
}
`,
};

describe.each([YAML, SETTINGS])('%s', (file) => {
  test.each([
    ['a BOM and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    [
      'stray blanks',
      (text) => `\n \n${text.replaceAll('\n', '  \n\n').replace('完成了', ' 完成了　').replace('"loop"', '"loop "')}`,
    ],
    ['full-width digits and commas', (text) => text.replace('12', '"１２"').replace('hawa, ', 'hawa，')],
  ])('reads the same with %s', async (_, vary) => {
    expect(await list(sandbox({ [file]: vary(CLEAN[file]) }, { git: false }))).toMatchObject({
      values: {
        'loop.promise': '完成了',
        'loop.maxIterations': 12,
        'memory.dialects': ['solobot', 'hawa', 'soloncode', 'kiro'],
      },
      diagnostics: [],
    });
  });
});

test.each([
  ['a tab', YAML, 'solobot:\n\tloop.promise: x\n', 2, /tab as indent/],
  ['a full-width colon', YAML, 'solobot:\n  maxTurns: 1\n  loop.promise： x\n', 3, /ASCII colon/],
  ['a bare star', YAML, 'solobot:\n  tools: **\n', 2, /quote a value/],
  ['an endless alias', YAML, 'solobot: &a\n  loop: *a\n', 2, /too deep/],
  ['UTF-16', YAML, Buffer.from('\uFEFFsolobot:\n', 'utf16le'), null, /UTF-8/],
  ['a missing comma', SETTINGS, '{\n"a": 1\n"b": 2\n}', 3, /comma expected/],
  ['curly quotes', SETTINGS, '{\n“loop”: {}\n}', 2, /ASCII/],
])(
  'a file with %s names the cause, leaves the other layers and is never overwritten',
  async (_, file, text, line, cause) => {
    const box = sandbox({ [file]: text, [`~/${YAML}`]: 'solobot.loop.promise: mine\n' });
    const { values, problems } = await list(box);
    expect(values['loop.promise']).toBe('mine');
    expect(problems).toMatchObject([{ severity: 'error', file, line }]);
    expect(`${problems[0].message} ${problems[0].fix}`).toMatch(cause);
    expect(await set(box, 'loop.promise', 'x')).toMatchObject({ exit: 2, diagnostics: [{ file, line }] });
    expect(box.git('status', '--porcelain')).toBe('');
  },
);

test.each([
  ['outside the section', YAML, 'loop:\n  promise: x\n', /under "solobot:"/],
  ['indented with full-width spaces', YAML, 'solobot:\n　　loop.promise: x\n', /plain spaces/],
  ['alone with a full-width colon', YAML, 'solobot:\n  loop.promise：x\n', /ASCII colon/],
  ['misspelt', SETTINGS, '{ "loop": { "max_iterations": 3 } }', /loop.maxIterations/],
  ['in the wrong section', SETTINGS, '{ "guard": { "promise": "x" } }', /loop.promise/],
  ['with a placeholder in JSON', SETTINGS, `{ "loop.promise": "\${X}" }`, /config.yml/],
])('a key %s is reported with its fix', async (_, file, text, fix) => {
  const { problems } = await list(sandbox({ [file]: text }, { git: false }));
  expect(problems).toMatchObject([{ file, fix: expect.stringMatching(fix) }]);
});
