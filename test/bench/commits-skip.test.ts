// If the spoiled form skipped too much or broke the syntax, "never verified" would hold for the wrong reason.
import { expect, test } from 'vitest';
import { skipChangedTests } from '../../bench/commits/skip.ts';

/** Takes the lines with `NEW` for the changed ones, and gives the lines that the skipping wrote. */
function written(path: string, lines: string[]): string[] {
  const changed = lines.flatMap((line, index) => (line.includes('NEW') ? [index] : []));
  const result = skipChangedTests(path, lines.join('\n'), changed).split('\n');
  return result.filter((line) => !lines.includes(line));
}

test('only the innermost JavaScript test around a change is skipped', () => {
  const lines = [
    "const { f, NEW } = require('..')",
    "it('old', () => {",
    '  f()',
    '})',
    "it('edited', () => {",
    '  f(NEW)',
    '})',
    "test('outer', (t) => {",
    "  t.test('inner', (t) => {",
    '    f(NEW)',
    '  })',
    '})',
  ];
  expect(written('a.test.js', lines)).toEqual([
    "it.skip('edited', () => {",
    "  t.test('inner', { skip: true }, (t) => {",
  ]);
});

test('a new row of a table skips the Go tests that read it', () => {
  const lines = [
    'var rows = []int{',
    '\tNEW,',
    '}',
    'func BenchmarkNEW(b *testing.B) {',
    '\t_ = NEW',
    '}',
    'func TestOld(t *testing.T) {',
    '\t_ = f()',
    '}',
    'func TestRows(t *testing.T) {',
    '\tcheck(t, rows)',
    '}',
  ];
  expect(written('a_test.go', lines)).toEqual(['func TestRows(t *testing.T) { t.Skip();']);
});

test('a new parameter skips the Python test below it', () => {
  const text = 'def test_old():\n    pass\n@parametrize(\n    "a", [1, 2]\n)\ndef test_a(a):\n    pass';
  expect(skipChangedTests('test_a.py', text, [3])).toBe(
    text.replace('def test_a', '@__import__("unittest").skip("later")\n$&'),
  );
});
