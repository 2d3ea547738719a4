import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPO, sandbox } from '../support/sandbox.ts';
import { collect, named, outcomes } from './collecting.ts';
import { collectBeside, expectProven } from './same-output.ts';

const LIB = 'package a\n\nfunc Half(n int) int { return n / 3 }\n';
const tests = (body, imports = '') => `package a\n\nimport ("testing"; ${imports})\n\n${body}\n`;
const ONE = tests('func TestOne(t *testing.T) { t.Log("quiet") }');
const MIXED = tests(
  `func TestRight(t *testing.T) { t.Log("quiet"); fmt.Print("no line end") }
func TestWrong(t *testing.T) { t.Errorf("got %d,\\nwant 2", Half(4)) }
func TestSkipped(t *testing.T) { t.Skip("later") }
func TestTable(t *testing.T) {
	t.Run("good one", func(t *testing.T) { t.Parallel() })
	t.Run("bad", func(t *testing.T) { t.Parallel(); t.Fatal("no") })
}`,
  '"fmt"',
);

function project(files, options = { git: false, name: "it's a project" }) {
  const box = sandbox({ 'go.mod': 'module example.com/m\n\ngo 1.18\n', ...files }, options);
  // An empty cache would have the standard library compiled for each test.
  Object.assign(box.env, { GOCACHE: join(REPO, 'build/test/go-cache'), GOPROXY: 'off', CGO_ENABLED: '0' });
  box.write({ '~/.config/go/telemetry/mode': 'off' });
  return box;
}

test.each(['go test ./...', 'make', 'go test -json ./...', 'GOFLAGS=-v go test ./...'])(
  '%s gives each test',
  async (command) => {
    const box = project({
      'a/a.go': LIB,
      'a/a_test.go': MIXED,
      'one_test.go': ONE,
      'c/c.go': LIB,
      Makefile: 'test:\n\t@go test ./...\n',
    });
    const result = await (/-json|-v/.test(command) ? collect : collectBeside)(box, command);
    expect(outcomes(result)).toEqual([
      'failed a: TestTable > bad',
      'failed a: TestWrong',
      'passed .: TestOne',
      'passed a: TestRight',
      'passed a: TestTable > good_one',
      'skipped a: TestSkipped',
    ]);
    expect(named(result, 'TestWrong')).toMatchObject({
      file: 'a/a_test.go',
      line: 6,
      place: 'a/a_test.go:6',
      message: 'a_test.go:6: got 1,\n    want 2',
    });
  },
);

test("pipes, other go commands, the user's flags and the cache are as they were", async () => {
  const box = project({ 'a/a.go': LIB, 'a/a_test.go': `${ONE}func TestLeftOut(t *testing.T) { t.Fail() }\n` });
  const command =
    'go env -w GOFLAGS=-run=One && go vet ./... && go list ./... && go env GOFLAGS && go test ./... | grep ^ok';
  expect(outcomes(await collectBeside(box, command))).toEqual(['passed a: TestOne']);
  expect(await collect(box, 'go test ./...')).toMatchObject({
    output: 'ok  \texample.com/m/a\t(cached)',
    tests: [{ name: 'TestOne' }],
  });
  expect(outcomes(await collectBeside(box, 'cd a && go test -count 2 -cover'))).toEqual(['passed a: TestOne']);
  expect(outcomes(await collectBeside(box, 'go test -v ./a'))).toEqual(['passed a: TestOne']);
  expect((await collectBeside(box, 'go build ./... && go test -list . ./a')).tests).toBeNull();
});

test('a package that does not compile fails as one, and a panic fails its test', async () => {
  const box = project({
    'a/a_test.go': tests('func TestNew(t *testing.T) { Missing() }'),
    'b/b_test.go': tests(
      'func TestWaits(t *testing.T) { t.Parallel() }\nfunc TestPanics(t *testing.T) { panic("boom") }',
    ),
    'c/c_test.go': ONE,
  });
  const result = await collect(box, 'go test ./...');
  expect(outcomes(result)).toEqual(['failed a', 'failed b: TestPanics', 'passed c: TestOne']);
  expect(named(result, 'example.com/m/a')).toMatchObject({
    place: 'a/a_test.go:5',
    message: expect.stringContaining('undefined: Missing'),
  });
  expect(named(result, 'TestPanics')).toMatchObject({
    place: 'b/b_test.go:6',
    message: expect.stringContaining('boom'),
  });
});

test('an empty TestMain gives no tests', async () => {
  const box = project({ 'a_test.go': `${ONE}func TestMain(m *testing.M) {}\n` });
  expect(await collect(box, 'go test ./...')).toMatchObject({ passed: true, tests: [] });
});

test('the modules of a workspace count, but not a run that a test starts', async () => {
  const box = project({
    'go.work': 'go 1.18\nuse (\n.\n./b\n)\n',
    'b/go.mod': 'module other\n\ngo 1.18\n',
    'b/b_test.go': ONE,
    'testdata/inner/a_test.go': tests('func TestInner(t *testing.T) { t.Fail() }'),
    'a_test.go': tests(
      'func TestOuter(t *testing.T) { if exec.Command("go", "test", "./testdata/inner").Run() == nil { t.Fail() } }',
      '"os/exec"',
    ),
  });
  expect(outcomes(await collect(box, 'go test . ./b'))).toEqual(['passed .: TestOuter', 'passed b: TestOne']);
});

test("only the wanted files' tests run, and never beyond the command's own choice", async () => {
  const box = project({ 'a_test.go': ONE, 'b_test.go': tests('func TestOneMore(t *testing.T) {}') });
  const only = ['a_test.go'];
  expect(outcomes(await collect(box, 'go test ./...', { only }))).toEqual(['passed .: TestOne']);
  expect(outcomes(await collect(box, 'go test -run More ./...', { only }))).toEqual(['passed .: TestOneMore']);
});

test('a build that stores where it found a program is given no wrapper', async () => {
  const box = project({ 'a_test.go': ONE, 'CMakeLists.txt': '' });
  expect((await collectBeside(box, 'command -v go && go test')).tests).toBeNull();
});

test('story: a stub is refused, and a feature with a test is verified', () =>
  expectProven(project({ 'a.go': LIB, 'a_test.go': ONE }, {}), 'go test ./...', {
    stub: { 'a.go': `${LIB}func Double(n int) int { return 0 }\n` },
    feature: {
      'a.go': `${LIB}func Double(n int) int { return n * 2 }\n`,
      'a_test.go': `${ONE}\nfunc TestDouble(t *testing.T) {\n\tif Double(2) != 4 {\n\t\tt.Fatal("wrong")\n\t}\n}\n`,
    },
    test: 'TestDouble',
  }));
