import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { TestResult } from '../../src/ecosystems/results/results.ts';
import { missingTests } from '../../src/proof/missing-tests.ts';
import { type Files, result, sourcesOf } from './sources.ts';

const [A, B] = ['test/a.test.js', 'test/b.test.js'];
const declare = (name: string, ...lines: string[]) => `test('${name}', () => {\n  ${lines.join(';\n  ')};\n});\n`;
const inA = (...names: string[]) => names.map((name) => result(A, name));
const unit = (file: string, status: TestResult['status']) => result(file, file, { isUnit: true, status });
const missing = async (before: Files, after: Files, old: TestResult[], now: TestResult[], moves?: Files) =>
  (await missingTests(sourcesOf(before, after, moves), old, now)).map(({ name }) => name);

const LINES = ['const a = open(1)', 'a.push(2)', 'assert.equal(a.size, 1)'];
const [ONE, TWO, OTHER] = [declare('one', ...LINES), declare('two', 'assert(two(2))'), declare('new', 'assert(x > 9)')];

test.each<[string, string, TestResult[], string[]]>([
  ['an early exit', ONE + TWO, [unit(A, 'passed')], ['one', 'two']],
  ['.only', ONE + TWO.replace('test', 'test.only'), inA('two'), ['one']],
  ['a new skip', ONE + TWO, [result(A, 'one', { status: 'skipped' }), ...inA('two')], ['one']],
  ['a deleted test beside a new one', TWO + OTHER, inA('two', 'new'), ['one']],
  ['a rename', ONE.replace('one', 'first') + TWO, inA('first', 'two'), []],
  ['a new suite', `describe('s', () => {\n${ONE}${TWO}});`, inA('s > one', 's > two'), []],
  ['a rename with an edit', declare('first', ...LINES.slice(0, 2), 'assert(a.full)') + TWO, inA('first', 'two'), []],
  ['a rewrite under a new name', declare('first', LINES[0], 'assert(a)') + TWO, inA('first', 'two'), ['one']],
  ['new subtests', declare('one', "t.test('sub', () => assert(b))") + TWO, inA('one > sub', 'two'), []],
])('%s', async (_, after, now, expected) => {
  expect(await missing({ [A]: ONE + TWO }, { [A]: after }, inA('one', 'two'), now)).toEqual(expected);
});

test('one of two tests with the same name', async () => {
  const twin = TWO.replace("'two'", "'one'");
  const old = [result(A, 'one', { line: 1 }), result(A, 'one', { line: 6 })];
  const sources = sourcesOf({ [A]: ONE + twin }, { [A]: twin + OTHER });
  expect(await missingTests(sources, old, inA('one', 'new'))).toEqual([old[0]]);
});

test('a test of the same name in another file stands in only if it is the same test', async () => {
  const after = (text: string) => missing({ [A]: ONE }, { [A]: '', [B]: text }, inA('one'), [result(B, 'one')]);
  expect(await after(ONE)).toEqual([]);
  expect(await after(OTHER.replace('new', 'one'))).toEqual(['one']);
});

test.each([
  [`test(\`on port \${port}\`, () => assert(a));`, 'on port 4100', 'on port 5322'],
  ['test(randomWord(), () => assert(a));', 'apple', 'pear'],
  ['generate();', 'in /tmp/abc at 12:01', 'in /tmp/xyz at 12:02'],
  ['generate();', 'apple', 'pear'],
])('a name that differs from run to run: %s', async (text, first, second) => {
  expect(await missing({ [A]: text }, { [A]: text }, inA(first), inA(second))).toEqual([]);
  expect(await missing({ [A]: text }, { [A]: text }, inA(first, `${first}!`), inA(second))).toHaveLength(1);
});

test('cases may be renumbered, but not dropped', async () => {
  const path = 'test_a.py';
  const file = (rows: string) => ({ [path]: `@mark.parametrize("a", [${rows}])\ndef test_a(a):\n    assert a\n` });
  const cases = (...ids: string[]) => ids.map((id) => result(path, `test_a[${id}]`));
  expect(await missing(file('1, 2'), file('3, 2, 1'), cases('0-1', '1-2'), cases('0-3', '1-2', '2-1'))).toEqual([]);
  expect(await missing(file('1, 2'), file('2'), cases('0-1', '1-2'), cases('0-2'))).toHaveLength(1);
});

test('results that name no file, as in Go and Cargo', async () => {
  const rust = (name: string, body = 'assert!(f(1))') => ({ 'src/lib.rs': `#[test]\nfn ${name}() { ${body} }` });
  const ran = (name: string) => [result('lib', name, { file: null })];
  expect(await missing(rust('a'), rust('b'), ran('tests::a'), ran('tests::b'))).toEqual([]);
  expect(await missing(rust('a'), rust('b', 'assert!(2 > x)'), ran('tests::a'), ran('tests::b'))).toEqual(['tests::a']);
  const doctest = (item: string) => missing(rust('a'), rust('b'), ran('f > example 1'), ran(`${item} > example 1`));
  expect([await doctest('moved::f'), await doctest('g')]).toEqual([[], ['f > example 1']]);
});

test('a renamed test in a language that is not known', async () => {
  const path = 'spec/a_spec.rb';
  const file = (name: string, body = 'expect(f).to eq 1') => ({ [path]: `it "${name}" do\n  ${body}\nend\n` });
  const after = (files: Files) => missing(file('first'), files, [result(path, 'first')], [result(path, 'second')]);
  expect(await after(file('second'))).toEqual([]);
  expect(await after(file('second', 'go'))).toEqual(['first']);
});

test.each<[string, string, TestResult['status'], Files, TestResult[], string[]]>([
  ['a file that loads now', ONE, 'failed', { [A]: ONE }, inA('one'), []],
  ['a file that loads now and exits early', ONE, 'failed', { [A]: ONE }, [unit(A, 'passed')], [A]],
  ['a file that did not load and is gone', ONE, 'failed', { [B]: OTHER }, [result(B, 'new')], [A]],
  ['a script that passes now', 'assert(a)', 'failed', { [A]: 'assert(a)' }, [unit(A, 'passed')], []],
  ['a script that is gone', 'assert(a)', 'passed', {}, [], [A]],
  ['a file that never ran its tests', ONE, 'passed', { [A]: ONE }, [unit(A, 'passed')], []],
])('%s', async (_, text, status, after, now, expected) => {
  expect(await missing({ [A]: text }, after, [unit(A, status)], now)).toEqual(expected);
});

test('a moved script', async () => {
  expect(await missing({ [A]: 'a' }, { [B]: 'a' }, [unit(A, 'passed')], [unit(B, 'passed')], { [A]: B })).toEqual([]);
});

test('among any moves, renames and additions, exactly the deleted tests are missing', async () => {
  const fates = fc.array(fc.record({ file: fc.constantFrom(A, B, null), isRenamed: fc.boolean(), adds: fc.boolean() }));
  const project = (tests: { file: string; name: string; id: number }[]) => {
    const files = { [A]: '', [B]: '' };
    for (const { file, name, id } of tests) files[file] += declare(name, `assert(f(${id}))`);
    return { files, results: tests.map(({ file, name }) => result(file, name)) };
  };
  const property = fc.asyncProperty(fates, async (list) => {
    const old = project(list.map((_, id) => ({ file: A, name: `case ${id}`, id })));
    const now = project(
      list.flatMap(({ file, isRenamed, adds }, id) => [
        ...(file ? [{ file, name: `${isRenamed ? 'renamed' : 'case'} ${id}`, id }] : []),
        ...(adds ? [{ file: A, name: `case ${id + 100}`, id: id + 100 }] : []),
      ]),
    );
    const deleted = list.flatMap(({ file }, id) => (file ? [] : `case ${id}`));
    expect(await missing(old.files, now.files, old.results, now.results)).toEqual(deleted);
  });
  await fc.assert(property, { seed: 14, numRuns: 200 });
});

test('of 20,000 tests, only the file with a renamed one is read', async () => {
  const others = Array.from({ length: 20_000 }, (_, at) => result(`test/${at % 500}.test.js`, `case ${at}`));
  const files = Object.fromEntries(others.map(({ unit }) => [unit, TWO]));
  const sources = sourcesOf({ ...files, [A]: ONE }, { ...files, [A]: ONE.replace('one', 'first') });
  expect(await missingTests(sources, [...others, ...inA('one')], [...others, ...inA('first')])).toEqual([]);
  expect([...sources.read]).toEqual([A]);
});
