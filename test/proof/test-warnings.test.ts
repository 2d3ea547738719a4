import { expect, test } from 'vitest';
import { weakenedTests } from '../../src/checks/weakened-tests.ts';
import { sandbox } from '../support/sandbox.ts';
import { treesAround } from './trees.ts';

const ADDS = "test('adds', () => {\n  expect(add(1, 2)).toBe(3);\n  expect(add(0, 0)).toBe(0);\n});\n";
const HALVES = "it('减半', () => {\n  assert.equal(half(2), 1);\n});\n";
const JS = ADDS + HALVES;
const FILE = 'test/a.test.js';

const findings = async (start, work) => weakenedTests(...(await treesAround(sandbox(start, { git: false }), work)));
const codes = async (start, work) => (await findings(start, work)).map(({ code }) => code);

test('a warning names the file, the line and the test', async () => {
  expect(await findings({ [FILE]: JS }, { [FILE]: JS.replace('assert.equal', '') })).toEqual([
    {
      severity: 'warning',
      code: 'assertions-removed',
      message: 'Assertions were removed from "减半".',
      file: FILE,
      line: 5,
      fix: expect.stringContaining('<decision>'),
      invariant: null,
    },
  ]);
});

test.each([
  ['a deleted file', { [FILE]: null }, 'test-deleted'],
  ['a deleted test', { [FILE]: ADDS }, 'test-deleted'],
  [
    'a deleted file beside an unrelated new one',
    { [FILE]: null, 'test/b.test.js': "test('x', () => {});" },
    'test-deleted',
  ],
  ['a test commented out', { [FILE]: `${ADDS}/* ${HALVES} */` }, 'test-deleted'],
  ['a file renamed out of the tests', { [FILE]: null, 'a.bak': JS }, 'test-deleted'],
  ['.skip', { [FILE]: JS.replace('it(', 'it.skip(') }, 'test-skipped'],
  ['.only', { [FILE]: JS.replace('it(', 'it.only(') }, 'test-skipped'],
  ['a skip option', { [FILE]: JS.replace("'adds',", "'adds', { skip: true },") }, 'test-skipped'],
  ['a skip in a moved file', { [FILE]: null, 'test/unit/a.test.js': JS.replace('it(', 'xit(') }, 'test-skipped'],
  ['an assertion commented out', { [FILE]: JS.replace('expect', '// expect') }, 'assertions-removed'],
  [
    'an emptied test beside a new one',
    { [FILE]: JS.replace('assert.equal', '') + ADDS.replace('adds', 'new') },
    'assertions-removed',
  ],
])('%s draws a warning', async (_, work, code) => expect(await codes({ [FILE]: JS }, work)).toEqual([code]));

test.each([
  ['a move', { [FILE]: null, 'spec/b.spec.js': JS }],
  ['a new layout', { [FILE]: `\uFEFF${JS.replaceAll("'", '"').replaceAll('(', '(\n').replaceAll('\n', '\r\n')}` }],
  ['a file split in two', { [FILE]: null, 'test/add.test.js': ADDS, 'test/half.test.js': HALVES }],
  ['a test split in two', { [FILE]: JS.replace('(3);', "(3);\n});\ntest('adds zero', () => {") }],
  ['a renamed test', { [FILE]: JS.replace('adds', 'sums') }],
  ['a skip in a string or comment', { [FILE]: `${JS}// it.skip\nconst text = 'test.skip(';\n` }],
  ['a new file with a to-do', { 'test/b.test.js': "test.todo('later');\n" }],
])('%s draws none', async (_, work) => expect(await codes({ [FILE]: JS }, work)).toEqual([]));

test.each([
  ['test_a.py', 'def test_a():\n    assert a()\n', '@pytest.mark.skip\n', 'assert'],
  ['a_test.go', 'func TestA(t *testing.T) { t.Fatal(a()) }\n', 't.Skip()\n', 't.Fatal'],
  ['src/lib.rs', '#[test]\nfn a() { assert!(a()); }\n', '#[ignore]\n', 'assert!'],
  ['ATest.java', '@Test\nvoid a() { assertTrue(a()); }\n', '@Disabled\n', 'assertTrue'],
  ['ATest.php', 'function testA() { $this->assertTrue(a()); }\n', '$this->markTestSkipped();\n', 'assertTrue'],
])('%s is read too', async (path, text, skip, assertion) => {
  expect(await codes({ [path]: text }, { [path]: '' })).toEqual(['test-deleted']);
  expect(await codes({ [path]: text }, { [path]: skip + text.replace(assertion, 'print') })).toEqual([
    'test-skipped',
    'assertions-removed',
  ]);
});
