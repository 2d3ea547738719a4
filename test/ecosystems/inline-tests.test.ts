import { describe, expect, test } from 'vitest';
import { restoreInlineTests, withInlineTestsOf } from '../../src/ecosystems/inline-tests.ts';

const add = (body: string) => `pub fn add<'a>(a: i32, b: i32) -> i32 { let _ = ('}', r#"}"{"#); ${body} }\n`;
const check = (name: string, sum: number) => `    #[test]\n    fn ${name}() { assert_eq!(add(1, 2), ${sum}); }\n`;
const tests = (...items: string[]) => `\n#[cfg(test)]\nmod tests {\n    use super::*;\n${items.join('')}}\n`;
const doc = (sum: number, mark = '///') =>
  `${mark} \`\`\`\n${mark} assert_eq!(x::add(1, 2), ${sum});\n${mark} \`\`\`\n`;
const inSource = (sum: number) => `if (import.meta.vitest) {\n  it('adds', () => expect(add(1, 2)).toBe(${sum}));\n}\n`;
const words = (text = '') => text.replace(/\s+/g, ' ').trim();
const [OLD, NEW] = [add('a - b'), add('a + b')];

describe('laying inline tests over other code', () => {
  test.each<[string, (code: string) => string, (code: string) => string]>([
    ['a changed module', (code) => code + tests(check('a', 3)), (code) => code + tests(check('a', 4), check('b', 3))],
    ['a first module', (code) => code, (code) => code + tests(check('a', 3))],
    ['no module', (code) => code + tests(check('a', 3)), (code) => code],
    ['a bare test', (code) => `#![allow(unused)]\n${code}`, (code) => `#![allow(unused)]\n${code}${check('a', 3)}`],
    ['a module in its own file', (code) => code, (code) => `${code}#[cfg(all(test, unix))]\nmod tests;`],
    ['a nested module', (code) => `mod m {\n${code}}`, (code) => `mod m {\n${code}${tests(check('a', 3))}}`],
    ['a doctest', (code) => doc(3) + code, (code) => doc(4) + code],
    ['a first doctest', (code) => `use a::{b, c};\n${code}`, (code) => `use a::{b, c};\n${doc(4)}${code}`],
    ["the crate's doctest", (code) => doc(3, '//!') + code, (code) => doc(4, '//!') + code],
  ])('%s', (_, own, other) => {
    expect(words(withInlineTestsOf('src/lib.rs', own(OLD), other(NEW)))).toBe(words(other(OLD)));
  });

  test("Vitest's in-source tests", () => {
    expect(withInlineTestsOf('a.ts', `old();\n${inSource(3)}`, `now();\n${inSource(4)}`)).toBe(
      `old();\n${inSource(4)}`,
    );
  });

  test.each([
    ['src/lib.rs', OLD + tests(check('a', 3)), NEW + tests(`// Why.\n${check('a', 3)}`)],
    ['src/lib.rs', OLD, `${NEW}#[cfg(not(test))]\nfn a() {}\n// #[cfg(test)]\nfn b() {}`],
    ['a.py', OLD, NEW + tests(check('a', 3))],
    ['a.ts', 'old();', 'now();'],
  ])('%s stays as it is when the tests are the same', (path, code, other) => {
    expect(withInlineTestsOf(path, code, other)).toBe(code);
  });
});

describe('putting back the original inline tests', () => {
  const before = doc(3) + OLD + tests(check('a', 3), check('b', 3));
  const restore = (after: string, other = '') =>
    restoreInlineTests([
      { path: 'src/lib.rs', before, after },
      { path: 'src/other.rs', before: '', after: other },
    ]);

  test.each([
    ['changed', doc(3) + NEW + tests(check('a', 4), check('b', 3))],
    ['deleted', doc(3) + NEW + tests(check('b', 3))],
    ['ignored', doc(3) + NEW + tests(`#[ignore]\n${check('a', 3)}`, check('b', 3))],
    ['a changed doctest', doc(4) + NEW + tests(check('a', 3), check('b', 3))],
  ])('%s', (_, after) => {
    expect(words(restore(after).get('src/lib.rs'))).toBe(words(before.replace(OLD, NEW)));
  });

  test('added, reordered and moved tests need nothing', () => {
    expect(restore(doc(3) + doc(5) + NEW + tests(check('c', 5), check('b', 3), check('a', 3))).size).toBe(0);
    expect(restore('mod other;', before).size).toBe(0);
    expect(restore(`${doc(3)}${NEW}#[cfg(test)]\nmod other;`, check('a', 3) + check('b', 3)).size).toBe(0);
  });

  test('a test that moved is not put back beside one that changed', () => {
    const restored = restore(doc(3) + NEW + tests(check('a', 4)), tests(check('b', 3)));
    expect(words(restored.get('src/lib.rs'))).toBe(words(doc(3) + NEW + tests(check('a', 3))));
  });
});
