import { chmodSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTyped } from '../../../src/commands/typed-input.ts';
import { isCommandLine } from '../../../src/hosts/shared/commands.ts';
import { openWorkspace } from '../../../src/workspace/workspace.ts';
import { sandbox } from '../../support/sandbox.ts';
import { slash } from './built.ts';

const flags = [
  { name: 'max', value: { label: 'N', kind: 'word' } },
  { name: 'promise', value: { label: 'TEXT', kind: 'text' } },
  { name: 'verify', value: { label: 'CMD', kind: 'text' } },
  { name: 'allow-test-changes', value: { label: 'GLOBS', kind: 'text', optional: true } },
  { name: 'new-goal' },
  { name: 'no-verify' },
  { name: 'trust' },
  { name: 'agent-cmd', value: { label: 'CMD', kind: 'text' }, terminalOnly: true },
];
const run = { name: 'run', argument: { label: 'prompt', kind: 'text' }, flags };
const resume = { name: 'resume', flags };
const context = { name: 'context', argument: { label: 'path', kind: 'words' } };

/** Parses where the programs on the PATH are `npm` and `a`. */
function parse(command, text) {
  const box = sandbox({ 'bin/npm': '', 'bin/a': '', 'bin/notes': '', 'bin/folder/file': '' }, { git: false });
  for (const program of ['npm', 'a']) chmodSync(box.path(`bin/${program}`), 0o755);
  const workspace = openWorkspace({ ...box.system, env: { ...box.env, PATH: box.path('bin') } });
  return parseTyped(command, text, (line) => isCommandLine(workspace, line));
}

test.each([
  "Don't break the users' `login()` $(touch x) $HOME \\n",
  'First line\n\n  - indented  twice\n修复登录，不要改“测试”',
  'Run git push --force --depth 3 --remote x',
  'Document `--max 3` and "--verify x" and \'--promise y\' and “--max 1”',
  'Make this work:\n```\ntool --max 3\n```',
  'Rename a--max and x—max 3',
  '"Save" must say "Saved"',
  '`npm test`',
  'Remove git commit --no-verify from the release script',
  'Make the CLI accept --trust and fix tests',
  'Fix `--max=30` it',
  'Make `--max 30` the default',
  'Make --trust=no work',
  'Let --trust --new-goal go together',
  'Let --verify npm test --trust pass',
  'Add a --verify option\nThen tidy.',
  'Add a `--verify` option to the deploy command',
  '让 --trust 生效',
])('keeps %j as typed', (text) => {
  expect(parse(run, text)).toEqual({ args: [text], flags: {} });
});

test.each([
  ['Fix it --max 30', 'Fix it', { max: ['30'] }],
  ['--max 30 Fix it', 'Fix it', { max: ['30'] }],
  ['--max=30 Fix it --trust', 'Fix it', { max: ['30'], trust: [] }],
  ['--new-goal Drop --no-verify from it --max 3', 'Drop --no-verify from it', { 'new-goal': [], max: ['3'] }],
  ['Fix it\nand tidy\n--max 3 --trust\n', 'Fix it\nand tidy', { max: ['3'], trust: [] }],
  ['Fix it\r\n\r\n--verify npm test\r\n--max 3', 'Fix it', { verify: ['npm test'], max: ['3'] }],
  ['Fix it --verify npm test --promise DONE (v1)', 'Fix it', { verify: ['npm test'], promise: ['DONE (v1)'] }],
  ['Fix it --verify "absent --all"', 'Fix it', { verify: ['absent --all'] }],
  ['Fix it —max 30 –promise OK', 'Fix it', { max: ['30'], promise: ['OK'] }],
  ['修复测试--max　30', '修复测试', { max: ['30'] }],
  ['Fix it --promise DONE (v1) --max 3', 'Fix it', { promise: ['DONE (v1)'], max: ['3'] }],
  ['Fix it --verify npm test -- --run', 'Fix it', { verify: ['npm test -- --run'] }],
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
  expect(parse(run, text)).toEqual({ args: [prompt], flags: given });
});

test.each([
  'npm',
  'a&&npm test',
  'cd web && npm test',
  '[ -f out ]',
  '! npm run broken',
  '(cd web; npm test)',
  'for n in 1 2; do npm test; done',
  'CI=1 absent',
  './not-yet-written.sh',
  'scripts/check all',
  '$RUNNER test',
])('takes %j for a command', (line) => {
  expect(parse(run, `Fix it --verify ${line}`).flags).toEqual({ verify: [line] });
});

test.each([
  'option to the deploy command',
  'notes',
  'folder',
  '(or --check) option',
  '<cmd> option',
  '选项'.repeat(200),
])('asks whether the words after --verify are a command (%#)', (words) => {
  const fix = expect.stringMatching(/quote it: --verify ".+"\. .+ backticks: `--verify`/);
  expect(() => parse(run, `Add a --verify ${words} --max 3`)).toThrow(
    expect.objectContaining({ diagnostics: [expect.objectContaining({ code: 'usage', fix })] }),
  );
});

test('with no prompt to come, a text flag runs to the end of the line', () => {
  expect(parse(resume, '--verify npm test')).toEqual({ args: [], flags: { verify: ['npm test'] } });
});

test('words are split at spaces outside quotes', () => {
  expect(parse(context, ` a.ts "my docs/b.md"\nit's.md`).args).toEqual(['a.ts', 'my docs/b.md', "it's.md"]);
});

test.each([
  [run, 'Fix it --max', '--max needs a value'],
  [run, 'Fix it --promise --max 3', '--promise needs a value'],
  [run, 'Fix it --verify\n--max 3', '--verify needs a value'],
  [run, 'Fix it --new-goal=no', '--new-goal takes no value'],
  [run, '--verify should be optional', 'does not start with a program'],
  [resume, '--mx 3', 'Did you mean --max N?'],
  [resume, '--other 3', 'takes no argument, but got: --other 3'],
  [run, 'Fix --max=30 it', 'would not limit the loop'],
  [run, 'Let --verify npm test --max 3 pass', 'would not limit the loop'],
])('refuses bad usage (%#)', (command, text, message) => {
  expect(() => parse(command, text)).toThrow(message);
});

test('when the client has taken the name that followed wrap, the error says how to write it', async () => {
  expect((await slash(sandbox(), 'wrap', '--max 3')).stopReason).toMatch(/missing.*leave out its slash/s);
});

test('any prose comes through a trailing flag unchanged', () => {
  const piece = fc.constantFrom(
    ...'a 中 😀 \' " ` “ ” ‘ ’ $( ) \\ - -- --other ='.split(' '),
    ' ',
    '\n',
    '\t',
    ' --trust x',
  );
  const prose = fc.array(piece).map((pieces) => `Do ${pieces.join('')}.`);
  const comesThrough = fc.property(prose, (text) => {
    expect(parseTyped(run, `${text} --max 3`, () => true)).toEqual({ args: [text], flags: { max: ['3'] } });
  });
  fc.assert(comesThrough, { seed: 1, numRuns: 500 });
});
