import fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { Failure } from '../../src/diagnostics/diagnostic.ts';
import { compileGlobs, splitPatterns } from '../../src/patterns/globs.ts';

const SEEDED = { seed: 7, numRuns: 500 };

test.each([
  ['src/*.ts', ['src/a.ts', 'src/.a.ts'], ['src/x/a.ts', 'lib/src/a.ts', 'src/a.tsx', 'src/a.TS']],
  ['src/*', ['src/a'], ['src/x/a']],
  ['src/*/', ['src/x/a'], ['src/a']],
  ['src/**', ['src', 'src/a', 'src/.x/y/a'], ['srcs/a']],
  ['*.js', ['a.js', 'x/.y/a.js'], ['chart.js/README']],
  ['a?.md', ['ab.md', 'a😀.md'], ['a.md', 'a/.md']],
  ['docs', ['docs', 'docs/a/b', 'x/docs/a'], ['docs2/a']],
  ['docs/', ['docs/a/b'], ['x/docs/a']],
  ['apps/*/src', ['apps/a/src/b/c'], ['apps/src/c']],
  ['./a.md, /b.md', ['a.md', 'b.md'], ['x/a.md', 'x/b.md']],
  ['.', ['a', 'x/y'], []],
  ['*.{ts, tsx，js}', ['a.tsx', 'a.js'], ['a.t']],
  ['{src/{a,b},*.md}', ['src/b/c', 'x/y.md'], ['x/src/a']],
  ['{{name}}/**', ['{{name}}/a'], ['name/a']],
  ['!src/gen/**, src/**', ['src/a'], ['src/gen/a', 'README.md']],
  ['!*.md, ！docs', ['a.ts'], ['x/a.md', 'docs/a.ts']],
  ['app/(auth)/[id]/**', ['app/(auth)/[id]/page.tsx'], ['app/auth/i/page.tsx', 'app/(auth)/i/page.tsx']],
  ['app/[[...slug]]/*, p/[user-id].vue', ['app/[[...slug]]/a', 'p/[user-id].vue'], ['app/s/a']],
  ['app/\\(auth\\)/\\[id\\]/*', ['app/(auth)/[id]/a'], ['app/auth/i/a']],
  ['[0-9][0-9]-*.[ch], x[!a]y', ['01-a.c', 'xby'], ['a1-a.c', 'xay', 'x/y']],
  ['src\\api\\**\\*.cs', ['src/api/x/a.cs'], ['src/a.cs']],
  ['c++/$a^/*, 文档/my notes/*', ['c++/$a^/b', '文档/my notes/说明'], ['cc/a/b']],
  ['caf\u00e9/*', ['cafe\u0301/a\nb'], []],
  ['', [], ['a']],
])('%s', (text, matches, misses) => {
  expect([...matches, ...misses].filter(compileGlobs(splitPatterns(text)))).toEqual(matches);
});

test.each([
  'a/**,*.{b,c},!d',
  ' a/** , *.{b,c} , !d, ',
  '"a/**, *.{b,c}, !d"',
  `"a/**", '*.{b,c}', "!d"`,
  '“a/**”，*.{b,c}、！"d"',
  'a/**\r\n*.{b,c}\r\n! d',
])('splits %j', (text) => {
  expect(splitPatterns(text)).toEqual(['a/**', '*.{b,c}', '!d']);
});

test.each([
  ['*.{ts,js', 'brace'],
  ['a}', 'brace'],
  ['[*.ts', 'partner'],
  ['../other/**', 'outside'],
  ['*.@(ts|js)', 'extended'],
  ['v{1..3}', 'range'],
  ['＊.ts', 'full-width'],
  ['!', 'empty'],
  ['{a,b}'.repeat(30), 'alternatives'],
])('refuses %s', (pattern, cause) => {
  expect(() => compileGlobs([pattern])).toThrow(cause);
});

test('a pattern that would backtrack for years gives its answer', () => {
  expect(compileGlobs([`${'*a'.repeat(40)}*b`])('a'.repeat(250))).toBe(false);
  expect(compileGlobs([`${'**/a/'.repeat(30)}b`])(`${'a/'.repeat(200)}b`)).toBe(true);
});

test('agrees with picomatch where their rules are the same', () => {
  const joined = (...names) => fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 });
  const folders = joined('a', 'b', '*', '**', '?', '{a,.b}', 'a*');
  const name = fc.constantFrom('*.ts', '?.ts', '*.{ts,js}', '[ab]*.js');
  const path = fc.tuple(joined('a', 'b', 'ab', '.b'), fc.constantFrom('a.ts', 'cd.ts', 'b.js', '.c.js', 'a.md'));
  const property = fc.property(folders, name, fc.array(path), (parents, last, tuples) => {
    const glob = [...parents, last].join('/');
    const paths = tuples.map((parts) => parts.flat().join('/'));
    const theirs = picomatch(glob, { dot: true });
    expect(paths.filter(compileGlobs([glob]))).toEqual(paths.filter((each) => theirs(each)));
  });
  fc.assert(property, SEEDED);
});

test('any text is refused with a reason, or is a pattern whose exclusion is its opposite', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab/*?[]{}(),.-^\\:|+$中😀'), minLength: 1 });
  const property = fc.property(text, text, (glob, path) => {
    let matches = (_) => false;
    try {
      matches = compileGlobs([glob]);
    } catch (thrown) {
      return thrown instanceof Failure;
    }
    return compileGlobs([`!${glob}`])(path) !== matches(path);
  });
  fc.assert(property, { ...SEEDED, numRuns: 3000 });
});
