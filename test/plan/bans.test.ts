import { describe, expect, test } from 'vitest';
import { readBans } from '../../src/plan/bans.ts';

const PROJECT =
  'vendor/ lib/ lib/a.js lib/b.js test/ test/a.test.js docs/ config/ gen/ package.json .env Makefile 文档/'
    .split(' ')
    .concat('old code/', 'app/[id]/', 'src/generated/');
const locate = (name) => PROJECT.find((path) => [path, path.replace(/\/$/, '')].includes(name.replace(/^\.\//, '')));
const read = (text) => readBans(text, locate);
const banned = (text) => read(text).bans.map(({ check }) => check.patterns?.join() ?? 'deps');

describe('a plain ban', () => {
  test.each([
    ["fix the bug, and don't touch vendor/", 'vendor/'],
    ['Fix the crash when the cart is empty and don’t touch vendor/.', 'vendor/'],
    ['fix it\ndont touch vendor', 'vendor/'],
    ["Don't touch vendor/ or add new dependencies.", 'vendor/ deps'],
    ["Don't touch vendor/, just fix the bug", 'vendor/'],
    ['Use the standard library. No extra dependencies.', 'deps'],
    [
      '\uFEFFFix it.\r\n\r\n- **Do not** edit `lib/a.js`, @lib/b.js or ./package.json\r\n',
      'lib/a.js lib/b.js ./package.json',
    ],
    ['IMPORTANT: never modify anything under the docs folder', 'docs/'],
    ['Please leave lib/ and .env alone.', 'lib/ ./.env'],
    ['Keep the Makefile untouched!', './Makefile'],
    ['Make test/a.test.js pass without touching test/', 'test/'],
    ['Fix the failing test in test/a.test.js. Do not change test/a.test.js.', 'test/a.test.js'],
    ['vendor/ is off limits', 'vendor/'],
    ["Don't touch *.lock, vendor/* or lib/**/*.{js,ts}", '*.lock vendor/ lib/**/*.{js,ts}'],
    ['Do not edit "old code/" or app/[id]/', 'old code/ app/[id]/'],
    ['Do not touch lib\\a.js', 'lib/a.js'],
    ['Never touch src/generated/', 'src/generated/'],
    ['Do not modify these files:\n\n- lib/a.js\n- lib/b.js\n\nlib/ has the rest.', 'lib/a.js lib/b.js'],
    ["Fix lib/a.js but don't touch lib/b.js (Ann has it open)", 'lib/b.js'],
    ["Fix it, no new dependencies, don't touch vendor/", 'deps vendor/'],
    ['Implement search without adding any new dependencies.', 'deps'],
    ['修复登录问题，别动vendor目录', 'vendor/'],
    ['请勿修改lib/a.js、lib/b.js和package.json。', 'lib/a.js lib/b.js ./package.json'],
    ['禁止修改 `docs/` 下的任何文件！', 'docs/'],
    ['不要改文档目录', '文档/'],
    ['不要修改 lib/ 目錄裡的任何檔案', 'lib/'],
    ['修好它；vendor/ 千万不要动', 'vendor/'],
    ['保持package.json不变，也不要引入新的依赖。', './package.json deps'],
  ])('%j', (text, expected) => {
    expect(banned(text).join(' ')).toBe(expected);
    expect(read(text).advisory).toEqual([]);
  });

  test('comes with its own sentence, word for word', () => {
    expect(read('Fix it. Don’t  touch **vendor/**. Thanks.').bans[0].words).toBe('Don’t  touch **vendor/**.');
  });

  test.each([
    "Don't touch vendor/ or the public API.",
    "Don't touch vendor/ or missing/.",
    "Don't touch vendor/, the schema or the build.",
    "Don't touch vendor/, and don't break the build.",
  ])('leaves the rest advisory: %j', (text) => {
    expect(banned(text)).toEqual(['vendor/']);
    expect(read(text).advisory).toEqual([text]);
  });
});

test.each([
  "Don't break lib/a.js.",
  "Don't forget lib/a.js.",
  "Don't touch lib/, only lib/a.js",
  "Don't change package.json, just the version",
  "Don't touch vendor/, lib/a.js, which has the bug, needs a fix",
  "Don't touch vendor/ unless you must.",
  "Don't touch vendor/,\nunless you must.",
  "Don't touch vendor/, except for its README.",
  "If the build is green, don't touch vendor/.",
  "In production, don't edit .env.",
  "Don't touch vendor/ until I say so.",
  "Don't touch vendor/ yet.",
  "Don't edit lib/a.js, rename it, or push until Ann has seen it.",
  "Don't touch vendor/, for now.",
  'Change nothing outside lib/.',
  "Don't touch anything outside lib/.",
  "Don't change the signature in lib/a.js.",
  "Don't change lib/a.js's exports.",
  "Don't change lib/a.js (the exports).",
  "Don't change lib/a.js or lib/b.js exports.",
  'The exports of lib/a.js, lib/b.js must not be changed.',
  "Don't edit gen/ by hand.",
  "Don't edit gen/ directly.",
  "Don't edit gen/, it is generated.",
  "Don't just edit lib/a.js.",
  "Don't edit lib/a.js and forget the docs.",
  "Don't edit existing tests.",
  "Don't touch docs.",
  "Don't change the config file.",
  "Don't touch `config`.",
  "Don't touch missing/.",
  "Don't change /api/*.",
  "Ann said: don't touch vendor/.",
  "Don't touch lib/, but you can add files there.",
  'Let users pick a port without editing package.json.',
  'Add a flag that previews without changing docs/.',
  'The scripts read it and never modify docs/.',
  'No new dependencies unless they are tiny.',
  "Don't add new dependencies to lib/.",
  "Don't change lib/a.js, just append to it.",
  "Don't touch test/ (new tests are fine).",
  "Don't modify test/, add new ones.",
  "Don't edit lib/; create a new migration instead.",
  "Drop the rule: don't touch vendor/.",
  'Make deploys work without editing .env.',
  'Make the installer safe and never modify .env.',
  'lib/a.js 不能修改，报权限错误。',
  '不要修改 lib/a.js 里的函数。',
  '不要修改lib/a.js和lib/b.js的接口。',
  '除非必要，不要修改 vendor/。',
  '除了 lib/ 别动其他文件。',
  '只有测试通过时，才不要改 lib/。',
  '如果测试通过，别动 vendor/。',
  '先别动 vendor/。',
  '不要直接修改 gen/。',
  '让脚本不要修改 docs/。',
])('a restriction that is not certain is advisory, word for word: %j', (text) => {
  expect(read(text)).toEqual({ bans: [], advisory: [text] });
});

test.each([
  "Don't touch vendor/. Unless you must.",
  "Don't edit gen/. It is generated by the build.",
  "When you work on the page:\n- don't touch lib/",
  "## Phase 1\n\nDon't touch lib/",
  "Fix lib/a.js. Don't touch lib/.",
  "Don't touch vendor/. You may add vendor/patch.js.",
  'Never edit lib/. Add a new one.',
  "Use zod for validation. Don't add extra dependencies.",
  'Install left-pad. No new dependencies.',
  '修改lib/a.js，不要动lib/',
  "Don't modify test/. Adding new tests is fine.",
  'npm WARN old lockfile\nDo not edit package.json',
  'The log shows:\nDo not edit package.json',
  'Add this line to the README:\n\nDo not edit vendor/.',
])('what stands around a ban can put it in doubt: %j', (text) => {
  expect(banned(text)).toEqual([]);
  expect(read(text).advisory).toHaveLength(1);
});

test.each([
  "Why don't you touch vendor/?",
  "Don't touch vendor/?",
  '要不要动 vendor/？',
  'Fix the typo in "Sorry. Do not edit vendor/. Thanks."',
  "Print 'Stop, do not edit vendor/' in red",
  '把提示改成“注意，不要修改 vendor/”',
  'See\n```\nDo not edit vendor/\n```',
  'See\n~~~log\nDo not edit vendor/',
  '> Do not edit vendor/',
  'It failed.\n\n    Do not edit vendor/',
  '2026-01-02 10:00:00 stopped, do not edit vendor/',
  '<task-notification>\nDo not edit vendor/\n</task-notification>',
  "The tests don't pass, and I don't know why.",
  '分别修复这两个特别的问题',
])('quoted text, a question or a description restricts nothing: %j', (text) => {
  expect(read(text)).toEqual({ bans: [], advisory: [] });
});
