import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addsAssertion, readTestSources } from '../../src/proof/test-sources.ts';
import { type Files, result, sourcesOf } from './sources.ts';

const [JS, PY, GO, RS] = ['test/a.test.js', 'tests/test_a.py', 'a_test.go', 'src/lib.rs'];
const NAMES = { [JS]: 'suite > it', [PY]: 'test_it', [GO]: 'TestIt', [RS]: 'tests::it' };
const WRAP = {
  [JS]: (body: string) => `describe('suite', () => {
  test('it', async (t) => {\n    ${body}\n  });
  test('next', () => { assert.ok(next()); });
});
function near(a) { assert.ok(a < 1); }
function idle(a) { return a; }
import * as auth from '../src/auth.js';
import same, { close, build } from './helper.js';`,
  [PY]: (body: string) =>
    `def test_it(check):\n    ${body}\n\ndef test_next():\n    assert f()\n\ndef near(a):\n    assert a < 1\n`,
  [GO]: (body: string) => `func TestIt(t *testing.T) {\n\t${body}\n}\nfunc TestNext(t *testing.T) { t.Fatal(f()) }`,
  [RS]: (body: string) => `#[cfg(test)]\nmod tests {\n    #[test]\n    fn it() {\n        ${body}\n    }\n}`,
};
const OTHERS = {
  'src/auth.js': "export function login(a) { if (!a) throw new Error('no'); }",
  'test/helper.js':
    'export const close = (a) => assert(a);\nexport function build() { return 1; }\nexport default (a) => assert(a);',
  'tests/conftest.py': '@pytest.fixture\ndef verify():\n    def run(a):\n        assert a\n    return run\n',
};

const read = async (before: Files, after: Files, path: string, name = NAMES[path], more = {}) =>
  (await readTestSources(sourcesOf(before, after), [result(path, name, more)]))[0];
const asserts = async (path: string, text: string, name?: string, more = {}) =>
  (await read({}, { ...OTHERS, [path]: text }, path, name, more)).asserts;
const rows = (bodies: Record<string, string[]>) =>
  Object.entries(bodies).flatMap(([path, list]) => list.map((body) => [path, body]));

describe('whether a test asserts', () => {
  test.each(
    rows({
      [JS]: [
        '',
        'auth.login();',
        'auth.verify(idle(build()));',
        "await import('../src/auth.js');",
        'auth.login(); assert.ok(true);',
        "assert.strictEqual(1 + 1, 2, 'sum');",
        'expect(1).toBe(1);',
        'expect({}).toEqual({});',
        'assert.equal([].length, 0);',
        't.assert.ok(true);',
        'expect(auth.login());',
        'expect(auth.login()).toBeDefined;',
        '// assert.ok(auth.login());',
        "console.log('assert.ok(a)', /expect(a).b/);",
        'console.assert(auth.login());',
        'try { auth.login(); } catch {} assert(true);',
      ],
      [PY]: ['pass', 'login()', 'assert True', 'assert 1 == 1, message', 'self.assertTrue(True)', '"""assert a"""'],
      [GO]: ['Login()', 't.Log(Login())', 'assert.True(t, true)'],
      [RS]: ['login();', 'assert!(true);', 'assert_eq!(1, 1);', 'println!("{}", login());'],
    }),
  )('%s does not: %s', async (path, body) => {
    expect(await asserts(path, WRAP[path](body))).toBe(false);
  });

  test.each(
    rows({
      [JS]: [
        'assert.equal(auth.login(), 1);',
        'expect(1)\n.toBe(auth.login());',
        'expect(auth.ok).to.be.true;',
        'auth.set(path); assert.ok(!({}.polluted));',
        'auth.set(path); assert.equal(({}).polluted, undefined);',
        'assert.equal([...auth.list()].length, 2);',
        "auth.set(path); expect([]['polluted']).toBeUndefined();",
        "auth.set(path); assert(!('polluted' in {}));",
        "auth.set(path); expect({}).not.toHaveProperty('polluted');",
        't.assert.equal(auth.login(), 1);',
        'near(auth.login());',
        '[1].forEach(near);',
        'close(auth.login());',
        'same(auth.login());',
        'unknown(t, 1);',
        "await request(app).get('/').expect(200);",
        'auth.login().should.equal(1);',
        "if (!auth.login()) throw new Error('no');",
        'auth.login((error) => done(error));',
        'sinon.assert.calledOnce(spy);',
        "expectValid('a');",
        'try { auth.login(); assert.fail(); } catch {}',
        'expect(auth.page()).toMatchSnapshot();',
        "screen.getByText('a');",
      ],
      [PY]: [
        'assert login() == 1',
        'assert (\n        login()\n    )',
        'with pytest.raises(ValueError):\n        login()',
        'mock.assert_called_once()',
        'near(login())',
        'verify(login())',
        'self.inherited(1)',
        'if login():\n        raise ValueError()',
        'np.testing.assert_allclose(login(), 1)',
      ],
      [GO]: ['for _, c := range cases {\n if F(c) { t.Errorf("no") }\n}', 'check(t, 1)', 'require.Equal(t, 1, F())'],
      [RS]: ['assert_eq!(login(), 1);', 'login().unwrap();', 'login()?;', 'check!(1, 2);', 'if login() { panic!() }'],
    }),
  )('%s does: %s', async (path, body) => {
    expect(await asserts(path, WRAP[path](body))).toBe(true);
  });

  test.each([
    [JS, "test('it', byName);\nfunction byName() { BODY }", 'it', 'assert(f())'],
    [JS, "it.each([[1, 2]])('adds %i and %i', (a) => { BODY });", 'adds 1 and 2', 'assert(a)'],
    [JS, `for (const a of all) it(\`adds \${a}\`, () => { BODY });`, 'adds 1', 'assert(a)'],
    [
      JS,
      "describe('a', () => it('b', () => assert(a)));\ndescribe('c', () => it('b', () => { BODY }));",
      'c > b',
      'assert(a)',
    ],
    [
      PY,
      'class TestA:\n    @mark.parametrize("a", [1])\n    def test_a(self, a):\n        BODY',
      'TestA > test_a[1 > 2]',
      'assert a',
    ],
    [
      GO,
      'func TestA(t *testing.T) {\n\tt.Run("a b", func(t *testing.T) { BODY })\n\tt.Fail()\n}',
      'TestA > a_b',
      't.Fail()',
    ],
    [GO, 'func ExampleF() {\n\tBODY\n}', 'ExampleF', '// Output: 1'],
    [
      'src/test/ATest.java',
      'class ATest {\n  @Test\n  void adds() { BODY; }\n}',
      'x.ATest > adds()',
      'assertEquals(1, f())',
    ],
  ])('the code is found in %s: %s', async (path, text, name, assertion) => {
    expect(await asserts(path, text.replace('BODY', assertion), name)).toBe(true);
    expect(await asserts(path, text.replace('BODY', 'f()'), name)).toBe(false);
  });

  test('a line tells two tests of one name apart', async () => {
    const text = "test('a', () => assert(a));\ntest('a', () => {});";
    expect([await asserts(JS, text, 'a', { line: 1 }), await asserts(JS, text, 'a', { line: 2 })]).toEqual([
      true,
      false,
    ]);
  });

  test('should_panic asserts, and so does a test whose code is out of sight', async () => {
    expect(await asserts(RS, '#[should_panic]\n#[test]\nfn it() { f(); }')).toBe(true);
    expect(await read({}, { [RS]: 'cases! { it: 1 }' }, RS)).toEqual({ asserts: true, isOld: undefined });
  });

  test.each([
    ['assert.equal(f(), 1);', true],
    ['if (f() !== 1) process.exit(1);', true],
    ["const assert = require('assert');\nf();", false],
    ["f();\ntest('a', () => assert(f()));", false],
  ])('a script: %s', async (text, expected) => {
    expect(await asserts(JS, text, JS, { isUnit: true })).toBe(expected);
  });
});

describe('whether the start had a test', () => {
  const js = `import { add } from '../src/a.js';
const CASES = [
  [1, 2],
];
describe('suite', () => {
  beforeEach(() => reset('x'));
  for (const [a, b] of CASES) {
    test('it', () => {
      expect(add(a, 1, Mode.Fast)).toBe(b);
    });
  }
});`;
  const py = `@pytest.mark.parametrize("a", [\n    1,\n])\ndef test_it(a):\n    from old import add\n    assert add(a) == 'x'\n`;
  const go =
    'var cases = []int{1}\n\nfunc TestIt(t *testing.T) {\n\tfor _, c := range cases {\n\t\tcheck(t, Add(c))\n\t}\n}';
  const TEXTS = { [JS]: js, [PY]: py, [GO]: go };

  test.each<[string, string | RegExp, string, boolean]>([
    [JS, '../src/a.js', '../lib/b.js', true],
    [JS, /add/g, 'sum', true],
    [JS, 'add(a', 'math.add(a', true],
    [JS, 'a, 1, Mode.Fast', '\n a, // why\n 1,\n Mode.Fast,\n', true],
    [JS, /'/g, '"', true],
    [JS, '  beforeEach', "  const unused = 'y';\n  beforeEach", true],
    [JS, /$/, "\ndescribe('more', () => {\n  const b = 5;\n});\nfunction more() {\n  const a = 6;\n}", true],
    [JS, 'a, 1', 'a, 2', false],
    [JS, 'Fast', 'Slow', false],
    [JS, '.toBe', '.not.toBe', false],
    [JS, '[1, 2],', '[1, 2], [2, 1],', false],
    [JS, "reset('x')", "reset('y')", false],
    [PY, 'from old', 'from new.place', true],
    [PY, '(a):\n', '(a):\n    """Why."""\n', true],
    [PY, '1,', '1, 2,', false],
    [GO, 'Add', 'math.Sum', true],
    [GO, '{1}', '{1, 2}', false],
  ])('%s with %s as %j: %s', async (path, from, to, isOld) => {
    const after = TEXTS[path].replace(from, to);
    expect(after).not.toBe(TEXTS[path]);
    expect((await read({ [path]: TEXTS[path] }, { [path]: after }, path)).isOld).toBe(isOld);
  });

  test('a test of another function is new beside the one that it copies', async () => {
    const [old, added] = ["test('a', () => assert(add(2, 2)));", "test('b', () => assert(mul(2, 2)));"];
    expect((await read({ [JS]: old }, { [JS]: old + added }, JS, 'b')).isOld).toBe(false);
  });

  test.each([
    [
      "import { rows } from './rows.js';\ntest.each(rows)('it', (a) => assert(a));",
      'test/rows.js',
      'export const rows = [1];',
    ],
    ["import rows from './rows.json';\ntest.each(rows)('it', (a) => assert(a));", 'test/rows.json', '[1]'],
    ["test('it', () => expect(f()).toMatchSnapshot());", 'test/__snapshots__/a.test.js.snap', '1'],
    ["function adds(a) {\n  test('it', () => assert(a));\n}\nadds(1);", JS, undefined],
  ])('data from elsewhere counts: %s', async (text, path, data = text) => {
    const before = { [JS]: text, [path]: data };
    expect((await read(before, before, JS, 'it')).isOld).toBe(true);
    expect((await read(before, { ...before, [path]: data.replace('1', '2') }, JS, 'it')).isOld).toBe(false);
  });

  test('name, file and layout never matter, and a literal always does', async () => {
    const gap = fc.constantFrom('', ' ', '\n', '\n\t', ' /* a */ ');
    const cases = fc.tuple(fc.array(gap, { minLength: 9, maxLength: 9 }), fc.string(), fc.nat(3));
    const property = fc.asyncProperty(cases, async ([gaps, name, sum]) => {
      const tokens = ['() => {', 'assert.equal(', 'add(', '1', ',', '2),', `${sum}`, ')', '})'];
      const text = `test(${JSON.stringify(name)}, ${tokens.map((token, at) => token + gaps[at]).join('')}`;
      const before = { [JS]: "test('it', () => { assert.equal(add(1, 2), 3); });" };
      const source = await read(before, { 'b.test.js': text }, 'b.test.js', name, { line: 1 });
      expect(source).toEqual({ asserts: true, isOld: sum === 3 });
    });
    await fc.assert(property, { seed: 14, numRuns: 200 });
  });
});

describe('whether an assertion was added', () => {
  const script = "const { add } = require('../a');\nconst rows = [1];\nfor (const a of rows) {\n  assert(add(a));\n}\n";
  const c = 'int main(void) {\n  assert(add(1) == 1);\n}\n';
  test.each([
    ['test/a.js', script, `${script}assert(add(2));`, true],
    ['test/a.js', script, script.replace('[1]', '[1, 2]'), true],
    ['test/a.js', script, `${script}if (!add(2)) {\n  process.exit(1);\n}`, true],
    ['test/a.js', script, `${script}login();\nassert(true);`, false],
    ['test/a.js', script, script.replace('../a', '../b').replaceAll('add', 'sum'), false],
    ['test/a.js', '', "test('a', (t) => { t.is(f(), 1); });", true],
    ['test/a.js', '', "test('a', (t) => { f(); t.pass(); });", false],
    [PY, '', 'class A(TestCase):\n    def test_a(self):\n        self.assertEqual(f(), 1)', true],
    [PY, '', 'class A(TestCase):\n    def test_a(self):\n        f()', false],
    ['test/a.sh', './a\n', './a\n[ "$(./a 1)" = 1 ] || exit 1\n', true],
    ['test/a.sh', './a | grep 1\n', '# Why.\n./a | grep 1\necho ok\n', false],
    ['test/a.c', c, c.replace('}', '  assert(add(2) == 2);\n}'), true],
    ['test/a.c', c, c.replace('}', '  login();\n}'), false],
    ['test/expected.txt', '1', '2', true],
    ['test/a.lua', '', 'f()', true],
  ])('%s from %j to %j: %s', async (path, before, after, expected) => {
    expect(await addsAssertion(sourcesOf({ [path]: before }, { [path]: after }), [path])).toBe(expected);
  });

  test('a moved fixture adds none', async () => {
    const sources = sourcesOf({ 'test/a.txt': '1' }, { 'test/b.txt': '1' }, { 'test/a.txt': 'test/b.txt' });
    expect(await addsAssertion(sources, ['test/b.txt'])).toBe(false);
  });
});
