// What the source of the tests says about them, at the start and now.
import { posix } from 'node:path';
import type { FileChange, TreeFiles } from '../checks/tree-files.ts';
import { checksSomething, testAsserts } from '../ecosystems/assertions.ts';
import type { TestResult } from '../ecosystems/results/results.ts';
import { findOutsideBrackets, type Span } from '../ecosystems/source-text.ts';
import { addTo, type CodeFile, type Declaration, languageOf } from '../ecosystems/test-code.ts';
import { isTestFile } from '../ecosystems/test-files.ts';
import { headsAbove, inputsOf, literalsIn, shapeOf, sharedDefinitions, textOf } from '../ecosystems/test-likeness.ts';
import { type CodeReader, codeReader, type Location } from './test-locations.ts';

export interface Sources {
  before: TreeFiles;
  after: TreeFiles;
  changes: FileChange[];
}

interface TestSource {
  /** False only if its code was found and checks nothing. */
  asserts: boolean;
  /** The start had this very test, whatever its name and file were. Undefined if its code was not found. */
  isOld: boolean | undefined;
}

const wholeOf = ({ code }: CodeFile): Span => ({ start: 0, end: code.length });
const pathsOn = ({ changes }: Sources, side: 'from' | 'to') => changes.flatMap((change) => change[side] ?? []);

/** One for each of these tests, which have just run. */
export async function readTestSources(sources: Sources, tests: TestResult[]): Promise<TestSource[]> {
  if (tests.length === 0) return [];
  const now = codeReader(sources.after);
  const located = await now.locate(tests, pathsOn(sources, 'to'));
  const scripts = await now.read(tests.flatMap(({ isUnit, file, unit }) => (isUnit ? (file ?? unit) : [])));
  const files = [...new Set([...scripts, ...[...located.values()].map(({ file }) => file)])];
  const isOld = await oldTestsIn(sources, now, files);
  const known = new Map<Declaration, TestSource>();
  return tests.map((result) => {
    const place = located.get(result);
    if (place) {
      const { file, test } = place;
      const source = known.get(test) ?? { asserts: testAsserts(file, test, now.helpersOf), isOld: isOld(place) };
      known.set(test, source);
      return source;
    }
    const file = scripts.find(({ path }) => result.isUnit && path === (result.file ?? result.unit));
    if (!file?.language) return { asserts: true, isOld: undefined };
    return {
      asserts: file.tests.length === 0 && checksSomething(file, wholeOf(file), now.helpersOf),
      isOld: checksIn(file, now).every(isOld),
    };
  });
}

/** Whether the agent added or changed an assertion in these files. For a runner that gives no result for each test. */
export async function addsAssertion(sources: Sources, paths: string[]): Promise<boolean> {
  if (
    (
      await newContent(
        sources,
        paths.filter((path) => !languageOf(path)),
      )
    ).length > 0
  )
    return true;
  const now = codeReader(sources.after);
  const files = await now.read(paths.filter(languageOf));
  // Code that serves as a fixture is compared, not run.
  const fixtures = paths.filter((path) => languageOf(path) && FIXTURE.test(path));
  if ((await newContent(sources, fixtures)).length > 0) return true;
  // A changed table or helper changes the tests beside it that import it.
  const folders = new Set(files.filter(({ tests }) => tests.length === 0).map(({ path }) => posix.dirname(path)));
  const beside = [...sources.after.paths].filter((path) => folders.has(posix.dirname(path)) && isTestFile(path));
  const all = [...new Set([...files, ...(await now.read(beside.filter(languageOf)))])];
  const isOld = await oldTestsIn(sources, now, all);
  return all.some((file) => !checksIn(file, now).every(isOld));
}

const FIXTURE = /(^|\/)(_*(fixtures?|snapshots)_*|testdata|goldens?)\//;

/** Those of the paths whose text no changed file had at the start. */
async function newContent(sources: Sources, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const wanted = new Set(paths);
  const origins = sources.changes.flatMap(({ from, to }) => (from && (!to || wanted.has(to)) ? from : []));
  const old = new Set((await sources.before.texts([...origins, ...paths])).values());
  return [...(await sources.after.texts(paths))].filter(([, text]) => !old.has(text)).map(([path]) => path);
}

/** The tests that assert or, in a script that declares none, the statements that do. */
function checksIn(file: CodeFile, reader: CodeReader): Location[] {
  const tests = partsOf(file).filter((test) => {
    if (file.tests.length > 0) return testAsserts(file, test, reader.helpersOf);
    const around = headsAbove(file, test.start).map(({ start, end }) => file.code.slice(start, end));
    return checksSomething(file, test.body, reader.helpersOf, around.join('\n'));
  });
  return tests.map((test) => ({ file, test }));
}

function partsOf(file: CodeFile): Declaration[] {
  if (file.tests.length > 0 || file.language === 'rust' || file.language === 'go') return file.tests;
  const statements: Declaration[] = [];
  for (const { 0: line, index: start } of file.code.matchAll(/\S.*/g)) {
    if (start < (statements.at(-1)?.end ?? 0) || /^import\b|^from\b|= *require\(/.test(line)) continue;
    // A line that opens a block stands alone, so that each statement in the block does.
    const isAlone = file.language === 'shell' || (/\{\s*$/.test(line) && !/assert|expect/i.test(line));
    const end = Math.max(start + line.length, isAlone ? 0 : findOutsideBrackets(file, start, '\n'));
    statements.push({ start, end, name: '', nameSpan: { start, end: start }, body: { start, end }, isSuite: false });
  }
  return statements;
}

/** Reads what it takes to tell, of a test in one of `files`, whether the start had it. */
async function oldTestsIn(sources: Sources, now: CodeReader, files: CodeFile[]): Promise<(place: Location) => boolean> {
  const start = codeReader(sources.before);
  const mayHoldTests = (path: string) => languageOf(path) && (isTestFile(path) || path.endsWith('.rs'));
  const paths = new Set(files.map(({ path }) => path));
  const origins = sources.changes.flatMap(({ from, to }) =>
    from && (mayHoldTests(from) || paths.has(to ?? '')) ? from : [],
  );
  const oldFiles = await start.read([...origins, ...paths]);
  const newFiles = await now.read([...pathsOn(sources, 'to').filter(mayHoldTests), ...paths]);
  await Promise.all([start.readHelpers(oldFiles), now.readHelpers(files)]);
  const isData = (path: string) => isTestFile(path) && (!languageOf(path) || FIXTURE.test(path));
  const newData = await newContent(sources, pathsOn(sources, 'to').filter(isData));

  const [byText, byShape] = [new Map<string, Location[]>(), new Map<string, Location[]>()];
  const stillThere = new Set(newFiles.flatMap((file) => partsOf(file).map(({ body }) => textOf(file, body))));
  for (const file of oldFiles) {
    for (const test of partsOf(file)) {
      const text = textOf(file, test.body);
      addTo(byText, text, { file, test });
      // Beside a test that is still there, one of the same shape tests something else.
      if (!stillThere.has(text)) addTo(byShape, shapeOf(file, test.body), { file, test });
    }
  }
  return (place) => {
    const { file, test } = place;
    const twins = byText.get(textOf(file, test.body)) ?? byShape.get(shapeOf(file, test.body)) ?? [];
    if (twins.length === 0 || readsAny(place, newData)) return false;
    const values = valuesOf(place, now);
    const isSamePlace = (twin: Location) => twin.file.path === file.path && twin.test.name === test.name;
    return [...twins.filter(isSamePlace), ...twins].some((twin) => isWithin(values, valuesOf(twin, start)));
  };
}

/** The literals that feed a test from outside its body, also from a table that it imports. */
function valuesOf({ file, test }: Location, reader: CodeReader): string[] {
  const { spans, names } = inputsOf(file, test);
  const { files, imported } = reader.helpersOf(file);
  const borrowed = [...names]
    .filter((name) => imported.has(name) || !file.definitions.has(name))
    .flatMap((name) => {
      const module = imported.get(name);
      // A default export, or a JSON file.
      if (module?.tests.length === 0 && ![...names].some((each) => module.definitions.has(each)))
        return literalsIn(module, [wholeOf(module)]);
      return files.flatMap((helper) => literalsIn(helper, sharedDefinitions(helper, name)));
    });
  return [...literalsIn(file, spans), ...borrowed];
}

function isWithin(values: string[], others: string[]): boolean {
  const left = new Map<string, number>();
  for (const value of others) left.set(value, (left.get(value) ?? 0) + 1);
  return values.every((value) => (left.set(value, (left.get(value) ?? 0) - 1).get(value) ?? 0) >= 0);
}

/** Whether a test seems to read one of these snapshots or fixtures: it names the file or its folder. */
function readsAny({ file, test }: Location, data: string[]): boolean {
  if (data.length === 0) return false;
  const text = [test.body, ...inputsOf(file, test).spans]
    .map(({ start, end }) => file.text.slice(start, end))
    .join('\n');
  return data.some((path) => {
    if (/\.(snap|snapshot|ambr)$/.test(path)) return /snapshot/i.test(text);
    const folders = path.split('/').filter((folder) => !file.path.split('/').includes(folder));
    return folders.some((part) => text.includes(part.replace(/(?<=...)\.\w+$/, '')));
  });
}
