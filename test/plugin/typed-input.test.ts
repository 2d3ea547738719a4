import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTyped } from '../../src/engine/typed-input.ts';

const flags = [
  { name: 'max', value: { label: 'N', kind: 'word' } },
  { name: 'promise', value: { label: 'TEXT', kind: 'text' } },
  { name: 'verify', value: { label: 'CMD', kind: 'text' } },
  { name: 'allow-test-changes', value: { label: 'GLOBS', kind: 'text', optional: true } },
  { name: 'new-goal' },
  { name: 'agent-cmd', value: { label: 'CMD', kind: 'text' }, terminalOnly: true },
];
const run = { name: 'run', argument: { label: 'prompt', kind: 'text' }, flags };
const resume = { name: 'resume', flags };
const context = { name: 'context', argument: { label: 'path', kind: 'words' } };

test.each([
  "Don't break the users' `login()` $(touch x) $HOME \\n",
  'First line\n\n  - indented  twice\n修复登录，不要改“测试”',
  'Run git push --force --maximum 3 --agent-cmd x',
  'Document `--max 3` and "--verify x" and \'--promise y\' and “--max 1”',
  'Make this work:\n```\ntool --max 3\n```',
  'Rename a--max and x—max 3',
  '"Save" must say "Saved"',
  '`npm test`',
])('keeps %j as typed', (text) => {
  expect(parseTyped(run, text)).toEqual({ args: [text], flags: {} });
});

test.each([
  ['Fix it --max 30', 'Fix it', { max: ['30'] }],
  ['--max 30 Fix it', 'Fix it', { max: ['30'] }],
  ['Fix --max=30 it', 'Fix it', { max: ['30'] }],
  ['Fix it —max 30 –promise OK', 'Fix it', { max: ['30'], promise: ['OK'] }],
  ['修复测试--max　30', '修复测试', { max: ['30'] }],
  ['Fix it --promise DONE (v1) --max 3', 'Fix it', { promise: ['DONE (v1)'], max: ['3'] }],
  ['Fix it --verify npm test -- --run\nThen tidy.', 'Fix it\nThen tidy.', { verify: ['npm test -- --run'] }],
  ['Fix it --verify a --verify "b --max 2"', 'Fix it', { verify: ['a', 'b --max 2'] }],
  ['Fix it --verify "./a b" && "./c"', 'Fix it', { verify: ['"./a b" && "./c"'] }],
  ['Fix it --verify "grep \\"a b\\" f"', 'Fix it', { verify: ['grep "a b" f'] }],
  ['Fix it --verify `npm test`', 'Fix it', { verify: ['npm test'] }],
  ['Fix it --verify "a\nb"', 'Fix it', { verify: ['a\nb'] }],
  ['--promise DONE Fix it', 'Fix it', { promise: ['DONE'] }],
  ['--verify “npm test” --new-goal Fix it', 'Fix it', { verify: ['npm test'], 'new-goal': [] }],
  ['"Fix it" --max 3', 'Fix it', { max: ['3'] }],
  ["'Don't break it' --max 3", "Don't break it", { max: ['3'] }],
  ["Don't go --max 3 --promise it's done", "Don't go", { max: ['3'], promise: ["it's done"] }],
  ['Fit 5" screens --max 3 --promise "A"', 'Fit 5" screens', { max: ['3'], promise: ['A'] }],
  ['Fix it --allow-test-changes', 'Fix it', { 'allow-test-changes': [] }],
  ['Fix it --allow-test-changes a/**, b/**', 'Fix it', { 'allow-test-changes': ['a/**, b/**'] }],
  ['--allow-test-changes Fix it', 'Fix it', { 'allow-test-changes': [] }],
  ['--allow-test-changes test/** Fix it', 'Fix it', { 'allow-test-changes': ['test/**'] }],
])('reads %j', (text, prompt, given) => {
  expect(parseTyped(run, text)).toEqual({ args: [prompt], flags: given });
});

test('with no prompt to come, a text flag runs to the end of the line', () => {
  expect(parseTyped(resume, '--verify npm test')).toEqual({ args: [], flags: { verify: ['npm test'] } });
});

test('words are split at spaces outside quotes', () => {
  expect(parseTyped(context, ` a.ts "my docs/b.md"\nit's.md`).args).toEqual(['a.ts', 'my docs/b.md', "it's.md"]);
});

test.each([
  [run, 'Fix it --max', '--max needs a value'],
  [run, 'Fix it --promise --max 3', '--promise needs a value'],
  [run, 'Fix it --verify\nand tidy', '--verify needs a value'],
  [run, 'Fix it --new-goal=no', '--new-goal takes no value'],
  [resume, '--mx 3', 'takes no argument, but got: --mx 3'],
])('refuses bad usage (%#)', (command, text, message) => {
  expect(() => parseTyped(command, text)).toThrow(message);
});

test('any prose comes through a trailing flag unchanged', () => {
  const piece = fc.constantFrom(...'a 中 😀 \' " ` “ ” ‘ ’ $( ) \\ - -- --other ='.split(' '), ' ', '\n', '\t');
  const prose = fc.array(piece).map((pieces) => `Do ${pieces.join('')}.`);
  const comesThrough = fc.property(prose, (text) => {
    expect(parseTyped(run, `${text} --max 3`)).toEqual({ args: [text], flags: { max: ['3'] } });
  });
  fc.assert(comesThrough, { seed: 1, numRuns: 500 });
});
