// `go test` runs with `-v`, and its output is cut back to what was asked for. `GOFLAGS=-json` would change what
// every pipe gets, from `go list` and `go env` too, and `-exec` would turn off the test cache.

import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseJson, tolerate, UNREADABLE } from '../../diagnostics/diagnostic.ts';
import type { Collector, TestResult, TestRun } from './results.ts';
import { inProject, type Recording, recordProgram, sourceOf } from './wrapper.ts';

/** Each may follow a test's own output that lacks a line end. */
const TURN = /=== (RUN|PAUSE|CONT|NAME) +(\S*)$/;
const VERDICT = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/;
const PACKAGE_END = /^(ok {2}|FAIL|\? {3})\t(\S+)/;

const wrapper = (selection: string) => String.raw`
const selection = ${JSON.stringify(selection)};
let at = 0;
const skipFolder = () => (at += args[at] === '-C' ? 2 : /^-C=/.test(args[at]) ? 1 : 0);
skipFolder();
const isTest = args[at++] === 'test';
skipFolder();
const folder = args.slice(0, at).filter((word) => word !== 'test');
const own = args.slice(at, args.includes('-args') ? args.indexOf('-args') : undefined);
const flags = isTest ? [...ask(['env', 'GOFLAGS']).split(/\s+/), ...own] : [];
const has = (names) => flags.some((flag) => new RegExp('^--?(test\\.)?(' + names + ')(=|$)').test(flag));

if (!isTest || has('c|n|h|help|list|bench|fuzz|(v|json)=(false|0)')) passOn();
else {
  const isVerbose = has('v|json');
  const added = [...(isVerbose ? [] : ['-v']), ...(selection && !has('run') ? ['-run=' + selection] : [])];
  const modules = ask(['list', ...folder, '-m', '-f', '{{.Path}}\t{{.Dir}}']);
  const show = isVerbose ? (line) => line : withoutVerbose();
  record([...args.slice(0, at), ...added, ...args.slice(at)], { modules, isJson: has('json') }, show);
}

function withoutVerbose() {
  const takesValue = /^--?(test\.)?(run|skip|count|timeout|tags|p|parallel|cpu|shuffle|vet|mod|modfile|o|exec|cover(mode|pkg|profile)|\w+flags|(cpu|mem|block|mutex)profile|trace|outputdir)$/;
  // Given packages, Go prints only the last line of one that passes.
  const hasPackages = own.some((word, index) => word[0] !== '-' && !takesValue.test(own[index - 1]));
  let held = [], logs = new Map(), current, isLog = false;
  return (line, stream) => {
    if (stream === 'stderr' || (line === 'FAIL\n' && held.length + logs.size === 0)) return line;
    const text = line.replace(/\r?\n$/, '');
    const [turn, verdict, end] = [${TURN}, ${VERDICT}, ${PACKAGE_END}].map((pattern) => pattern.exec(text));
    isLog = logs.has(current) && (/^ {4}\S+:\d+: /.test(text) || (isLog && /^ {8}/.test(text)));
    if (end) {
      const shown = end[1] === 'FAIL' || !hasPackages ? held.join('') : '';
      held = [], logs = new Map();
      return shown + line;
    }
    if (isLog) logs.get(current).push(line);
    else if (turn) {
      current = turn[2];
      held.push(text.slice(0, turn.index));
      if (turn[1] === 'RUN') logs.set(current, []);
    } else if (verdict && logs.has(verdict[2])) {
      const before = text.slice(0, verdict.index);
      const indent = before.trim() ? '' : before;
      if (verdict[1] === 'FAIL') held.push(line, ...logs.get(verdict[2]).map((log) => indent + log));
      else if (before.trim()) held.push(before);
    } else held.push(line);
    return '';
  };
}
`;

type GoRecording = Recording & { modules: string; isJson: boolean };

const TEST_FUNCTION = /^func ((?:Test|Example|Fuzz)[\p{L}\p{N}_]*)\(/u;
/** A method of a suite runs as a subtest. */
const SUITE_METHOD = /^func \([^)]*\) (Test[\p{L}\p{N}_]*)\(/u;

export const goResults: Collector = (run) => {
  const { env, recordings } = recordProgram<GoRecording>(run, 'go', ['test'], wrapper(selectionOf(run)));
  return {
    env,
    read() {
      const all = recordings();
      return all.length > 0 ? all.flatMap((recording) => resultsOf(run, recording)) : undefined;
    },
  };
};

/** A pattern for `-run`, or '' where the tests of the wanted files cannot be named. */
function selectionOf({ root, only = [] }: TestRun): string {
  const sources = only.filter((file) => file.endsWith('_test.go')).map((file) => sourceOf(join(root, file)));
  const lines = sources.flatMap((source) => source.split('\n'));
  const names = lines.flatMap((line) => TEST_FUNCTION.exec(line)?.[1] ?? []);
  return names.length === 0 || lines.some((line) => SUITE_METHOD.test(line)) ? '' : `^(${names.join('|')})$`;
}

function resultsOf(run: TestRun, recording: GoRecording): TestResult[] {
  const { output, errors } = textOf(recording);
  const results: TestResult[][] = [];
  let first = 0;
  for (const [index, line] of output.entries()) {
    const [, verdict, path] = PACKAGE_END.exec(line) ?? [];
    if (!path) continue;
    const printed = output.slice(first, index);
    first = index + 1;
    const folder = folderOf(run, recording, path);
    const unit = folder && inProject(run, folder);
    // Another package was tested by a `go test` that a test started.
    if (!unit) continue;
    const tests = testsOf(run, folder, unit, printed, verdict === 'FAIL');
    if (verdict === 'FAIL' && !tests.some(({ status }) => status === 'failed')) {
      const said = line.endsWith(' failed]') ? buildErrors(errors, path) : printed.slice(-30);
      const message = said.join('\n').trim() || line;
      const place = placeIn(run, recording.cwd, message);
      const name = path.startsWith('_/') ? unit : path;
      tests.push({ name, file: null, unit, line: null, status: 'failed', isUnit: true, message, ...place });
    }
    results.push(tests);
  }
  return results.flat();
}

/** The output as `-v` prints it, one package after another. */
function textOf({ lines, isJson }: GoRecording): { output: string[]; errors: string[] } {
  const of = (wanted: string) => lines.filter(([stream]) => stream === wanted).map(([, text]) => text);
  if (!isJson) return { output: of('stdout'), errors: of('stderr') };
  const packages = new Map<string, string>();
  const errors = of('stderr');
  for (const line of of('stdout')) {
    const event = (parseJson(line) ?? { Output: `${line}\n` }) as {
      Action?: string;
      Package?: string;
      Output?: string;
    };
    const { Action, Package = '', Output = '' } = event;
    if (Action === 'build-output') errors.push(Output.trimEnd());
    else packages.set(Package, (packages.get(Package) ?? '') + Output);
  }
  return { output: [...packages.values()].join('').split('\n'), errors };
}

function folderOf(run: TestRun, { cwd, modules }: GoRecording, path: string): string | undefined {
  if (path === 'command-line-arguments') return cwd;
  if (path.startsWith('_/')) return path.slice(1);
  if (path.startsWith('.')) return resolve(cwd, path);
  const [name, folder] =
    modules
      .split('\n')
      .map((line) => line.split('\t'))
      .filter(([name]) => `${path}/`.startsWith(`${name}/`))
      .sort(([a = ''], [b = '']) => b.length - a.length)[0] ?? [];
  if (name && folder) return join(folder, path.slice(name.length));
  // In a GOPATH, there are no modules.
  const [, inside] = run.root.split(/\/src\/(.*)/);
  return inside && `${path}/`.startsWith(`${inside}/`) ? join(run.root, path.slice(inside.length)) : undefined;
}

/** What the compiler said of the package, or else of all those that it may depend on. */
function buildErrors(errors: string[], path: string): string[] {
  const parts = errors.join('\n').split(/^(?=# )/m);
  const own = parts.filter((part) => [path, `${path}_test`, `[${path}]`].includes(part.split(/\s/)[1] ?? ''));
  return (own.length > 0 ? own : parts).map((part) => part.replace(/^# .*\n?/, '').trimEnd()).filter(Boolean);
}

function testsOf(run: TestRun, folder: string, unit: string, printed: string[], hasFailed: boolean): TestResult[] {
  const tests = new Map<string, { verdict?: string; turn?: string; said: string[] }>();
  let current: { said: string[] } | undefined;
  for (const line of printed) {
    const [, turn, started = ''] = TURN.exec(line) ?? [];
    const [, verdict, ended = ''] = VERDICT.exec(line) ?? [];
    if (turn === 'RUN' && !tests.has(started)) tests.set(started, { said: [] });
    const test = tests.get(turn ? started : ended);
    if (test && turn) test.turn = turn;
    if (turn || test) current = test;
    else if (!/^(PASS|FAIL|exit status \d+|coverage: .*)$/.test(line)) current?.said.push(line.replace(/^ {4}/, ''));
    // With `-count`, one failure is enough.
    if (test && verdict && test.verdict !== 'FAIL') test.verdict = verdict;
  }
  const defined = tests.size > 0 ? definitionsIn(run, folder) : undefined;
  // A test with no verdict was cut short. It is to blame unless it was waiting, or another one panicked.
  const hasPanicked = [...tests.values()].some(({ verdict, said }) => verdict === 'FAIL' && said.some(isPanic));
  for (const [name, { verdict, turn }] of tests) if (!verdict && (hasPanicked || turn === 'PAUSE')) tests.delete(name);
  const failed = new Set([...tests].filter(([, test]) => (test.verdict ?? 'FAIL') === 'FAIL').map(([name]) => name));
  const failedParents = new Set([...failed].flatMap(parentsOf));
  return [...tests].flatMap(([name, { verdict, said }]): TestResult[] => {
    const names = name.split('/');
    const home = defined?.get(names[0] ?? '');
    const isFailure = failed.has(name);
    // In a package that passed, a failure is only something that a test printed.
    if (isFailure && !hasFailed) return [];
    const where = defined?.get(`.${names[1]}`) ?? home ?? { file: null, line: null };
    const result = { name: names.join(' > '), ...where, unit };
    if (!isFailure) return [{ ...result, status: verdict === 'PASS' ? 'passed' : 'skipped' }];
    if (failedParents.has(name) && !said.some((line) => /^\S+\.go:\d+: /.test(line))) return [];
    const message = said.join('\n').trim() || (verdict ? 'It failed.' : 'The tests ended while it was running.');
    return [{ ...result, status: 'failed', message, ...placeIn(run, folder, message) }];
  });
}

const isPanic = (line: string): boolean => line.startsWith('panic: ');

const parentsOf = (name: string): string[] => [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));

/** Test functions by name, and suites' methods by `.` and their name. */
function definitionsIn(run: TestRun, folder: string) {
  const found = new Map<string, Pick<TestResult, 'file' | 'line'>>();
  for (const name of tolerate(UNREADABLE, () => readdirSync(folder)) ?? []) {
    if (!name.endsWith('_test.go')) continue;
    const file = inProject(run, join(folder, name));
    for (const [index, line] of sourceOf(join(folder, name)).split('\n').entries()) {
      const test = TEST_FUNCTION.exec(line)?.[1] ?? SUITE_METHOD.exec(line)?.[1]?.replace(/^/, '.');
      if (test) found.set(test, { file, line: index + 1 });
    }
  }
  return found;
}

/** The first place of the project in a message or a stack trace. */
function placeIn(run: TestRun, folder: string, message: string): { place?: string } {
  for (const [, path = '', line] of message.matchAll(/^\s*(\S.*?\.go):(\d+)/gm)) {
    const file = inProject(run, resolve(folder, path));
    if (file && sourceOf(join(run.root, file))) return { place: `${file}:${line}` };
  }
  return {};
}
