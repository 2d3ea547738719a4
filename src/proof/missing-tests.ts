// Finds the tests that ran at the start and no longer do.
import { posix } from 'node:path';
import type { TestResult } from '../ecosystems/results/results.ts';
import type { Span } from '../ecosystems/source-text.ts';
import { addTo, ancestorsOf, type CodeFile, statementAt } from '../ecosystems/test-code.ts';
import { linesOf, shapeOf, textOf } from '../ecosystems/test-likeness.ts';
import { type CodeReader, codeReader } from './test-locations.ts';
import type { Sources } from './test-sources.ts';

/** A result that the other run has no namesake for. */
interface Unpaired {
  result: TestResult;
  /** Its unit as it is called now. */
  unit: string;
  code?: { file: CodeFile; body: Span; declaredAs: string };
}

const ran = ({ status }: TestResult) => status !== 'skipped';
const idOf = ({ unit, name }: TestResult) => `${unit}\n${name}`;

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string | undefined): Map<string | undefined, Item[]> {
  const groups = new Map<string | undefined, Item[]>();
  for (const item of items) addTo(groups, keyOf(item), item);
  return groups;
}

/** Those of `before` that ran, and are gone or skipped in `now`, unless they were only moved or renamed. */
export async function missingTests(sources: Sources, before: TestResult[], now: TestResult[]): Promise<TestResult[]> {
  const testsOf = (results: TestResult[]) =>
    groupBy(
      results.filter((each) => ran(each) && !each.isUnit),
      idOf,
    );
  const [old, current] = [testsOf(before), testsOf(now)];
  // Where a name is shared and its count changed, only the code can tell which is which.
  const unpaired = (side: typeof old, other: typeof old) =>
    [...side].flatMap(([id, results]) => (other.get(id)?.length === results.length ? [] : results));
  const [lost, gained] = [unpaired(old, current), unpaired(current, old)];
  const [start, end] = [codeReader(sources.before), codeReader(sources.after)];
  const moves = movesIn(sources);
  const missing = new Set(await missingUnits(sources, end, moves, before, now));
  if (lost.length > 0 && gained.length > 0) {
    const changed = (side: 'from' | 'to') => sources.changes.flatMap((change) => change[side] ?? []);
    const left = unmatched(
      await withCode(start, lost, changed('from'), moves),
      await withCode(end, gained, changed('to'), new Map()),
      new Set(changed('from')),
    );
    for (const { result } of left) missing.add(result);
  } else for (const result of lost) missing.add(result);
  return before.filter((result) => missing.has(result));
}

/** The new path of each moved file, and of each folder that was emptied. */
function movesIn({ changes, after }: Sources): Map<string, string> {
  const moved = changes.flatMap(({ from, to }) => (from && to && from !== to ? [[from, to] as const] : []));
  const folders = new Set(moved.length > 0 ? [...after.paths].map(posix.dirname) : []);
  const emptied = moved.map(([from, to]) => [posix.dirname(from), posix.dirname(to)] as const);
  return new Map([...moved, ...emptied.filter(([from]) => !folders.has(from))]);
}

/** The scripts and the files that failed to load at the start, of which nothing runs now. */
async function missingUnits(
  sources: Sources,
  reader: CodeReader,
  moves: Map<string, string>,
  before: TestResult[],
  now: TestResult[],
): Promise<TestResult[]> {
  const running = groupBy(now.filter(ran), ({ unit }) => unit);
  const oldUnits = new Set(before.map(({ unit }) => unit));
  const units = before.filter((result) => result.isUnit && ran(result));
  const resultsOf = ({ unit }: TestResult) => running.get(unit) ?? running.get(moves.get(unit)) ?? [];
  const asScript = (result: TestResult) =>
    resultsOf(result).find(({ isUnit, status }) => isUnit && status === 'passed');
  const pathOf = (result?: TestResult) => (result ? [result.file ?? result.unit] : []);
  const declaring = async (from: CodeReader, results: (TestResult | undefined)[]) =>
    new Set((await from.read(results.flatMap(pathOf))).filter(({ tests }) => tests.length > 0).map(({ path }) => path));
  const idle = await declaring(reader, units.map(asScript));
  const isIdle = (result: TestResult) => pathOf(asScript(result)).some((path) => idle.has(path));
  const wasIdle = await declaring(
    codeReader(sources.before),
    units.filter((result) => result.status === 'passed' && isIdle(result)),
  );
  const hasNewUnit = [...running.keys()].some((unit) => !oldUnits.has(unit ?? ''));
  return units.filter((result) => {
    if (isIdle(result)) return !pathOf(result).some((path) => wasIdle.has(path));
    if (resultsOf(result).length > 0) return false;
    // A build that failed as a whole has other names for its parts once it compiles.
    const isPath = [...sources.before.paths].some((path) => `${path}/`.startsWith(`${result.unit}/`));
    return isPath || result.status === 'passed' || !hasNewUnit;
  });
}

async function withCode(reader: CodeReader, results: TestResult[], changed: string[], moves: Map<string, string>) {
  const located = await reader.locate(results, changed);
  const files = new Map(
    (await reader.read(results.flatMap(({ file }) => file ?? []))).map((file) => [file.path, file]),
  );
  return results.map((result): Unpaired => {
    const unit = moves.get(result.unit) ?? result.unit;
    const { file = files.get(result.file ?? ''), test } = located.get(result) ?? {};
    if (!file || !test) return { result, unit, code: file && codeAfterName(file, result) };
    const declaredAs = [test, ...ancestorsOf(test)].map(({ name }) => name).join('\n');
    return { result, unit, code: { file, body: test.body, declaredAs } };
  });
}

/** For a way to declare tests that is not known: the statement that holds the name. */
function codeAfterName(file: CodeFile, result: TestResult): Unpaired['code'] {
  const name = leafOf(result);
  const at = file.text.indexOf(name, file.lineStarts[(result.line ?? 1) - 1]);
  if (at < 0 || !name) return undefined;
  const start = at + name.length + (/["'`]/.test(file.text.charAt(at + name.length)) ? 1 : 0);
  const body = { start, end: statementAt(file, file.text.lastIndexOf('\n', at) + 1).end };
  return linesOf(file, body).length > 0 ? { file, body, declaredAs: name } : undefined;
}

/** Without its suites. A doctest's own name is its item's and a number. */
const leafOf = ({ name }: TestResult) => name.split(/ > (?!example \d+$)|::/).at(-1) ?? '';
/** Without paths, and words that hold a digit: times, ports, ids and line numbers. */
const steady = (name: string) => name.replace(/\S*[/\\]\S*|[\w-]*\d[\w-]*/g, '#');

/** Pairs each lost test with at most one gained test, the surest signs first, and gives those that are left. */
function unmatched(lost: Unpaired[], gained: Unpaired[], changed: Set<string>): Unpaired[] {
  const [left, free] = [new Set(lost), new Set(gained)];
  const pairBy = (keyOf: (test: Unpaired) => string | undefined, mayPair = (_: Unpaired) => true) => {
    if (left.size === 0) return;
    const partners = groupBy([...free], keyOf);
    partners.delete(undefined);
    for (const test of [...left].filter(mayPair)) {
      const partner = partners.get(keyOf(test))?.pop();
      if (partner && free.delete(partner)) left.delete(test);
    }
  };
  const text = once(textOf);
  const lacksCode = ({ code }: Unpaired) => !code;
  pairBy((test) => test.code && `${test.result.name}\n${text(test)}`);
  pairBy(({ unit, result }) => `${unit}\n${result.name}`);
  pairBy(text);
  pairBy(({ unit, code }) => code && `${unit}\n${code.declaredAs}`);
  pairBy(once(shapeOf));
  pairByLines(left, free);
  pairBy(({ result }) => result.name, lacksCode);
  pairBy(({ unit, result }) => `${unit}\n${steady(result.name)}`, lacksCode);
  pairBy(({ result }) => leafOf(result), lacksCode);
  // A file that was not touched has the same tests, whatever it calls them this time.
  pairBy(
    ({ unit }) => unit,
    ({ result, code }) =>
      !code && !changed.has(result.file ?? result.unit) && (result.file !== null || changed.size === 0),
  );
  // A test that gained subtests may be reported only through them.
  const parents = new Set([...free].map(({ unit, result }) => `${unit}\n${result.name.replace(/ > [^>]*$/, '')}`));
  return [...left].filter(({ unit, result }) => !parents.has(`${unit}\n${result.name}`));
}

/** The cases of one test share its body, which is worked on once. */
function once<Value>(compute: (file: CodeFile, body: Span) => Value): (test: Unpaired) => Value | undefined {
  const known = new Map<Span, Value>();
  return ({ code }) => {
    if (code && !known.has(code.body)) known.set(code.body, compute(code.file, code.body));
    return code && known.get(code.body);
  };
}

/** A line that so many tests share points to none of them. */
const MAX_SHARED = 50;

/** A test that was renamed and edited still has most of its old lines. */
function pairByLines(left: Set<Unpaired>, free: Set<Unpaired>): void {
  if (left.size === 0) return;
  const lines = once(linesOf);
  const holders = new Map<string, Unpaired[]>();
  for (const test of free) for (const line of lines(test) ?? []) addTo(holders, line, test);
  for (const test of left) {
    const own = lines(test) ?? [];
    const kept = (other: Unpaired) => own.filter((line) => lines(other)?.includes(line)).length;
    const candidates = new Set(own.flatMap((line) => holders.get(line)?.slice(0, MAX_SHARED) ?? []));
    const [best] = [...candidates]
      .filter((other) => free.has(other) && kept(other) * 2 > own.length)
      .sort((a, b) => kept(b) - kept(a));
    if (best && free.delete(best)) left.delete(test);
  }
}
