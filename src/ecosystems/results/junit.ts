// JUnit XML: from Maven, from Gradle, and from any runner whose reports a setting names.

import { type Dirent, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { fail, tolerate, UNREADABLE } from '../../diagnostics/diagnostic.ts';
import { lines, printable } from '../../diagnostics/text.ts';
import { compileGlobs, isExclusion } from '../../patterns/globs.ts';
import { statOf } from '../../workspace/read.ts';
import type { Collector, TestResult, TestRun } from './results.ts';
import { inProject } from './wrapper.ts';

const BUILD_FILE = /^(pom\.xml|(build|settings)\.gradle(\.kts)?)$/;
const HOLDS_NO_MODULE = /^(\..*|node_modules|vendor|venv|src|target|build|buildSrc|dist)$/;
/** How far a module is looked for below the root and below another module, and in how many folders. */
const SEARCH = { depth: 2, depthInBuild: 3, folders: 200, foldersPerModule: 50 };
const CONTROL_REFERENCE = /&#(?!x0*[9ad];|0*(?:9|10|13);)(?:x0*1?[\da-f]|0*[12]?\d|0*3[01]);/gi;

const GRADLE_TASK = /^(?:> Task )?((?::[^\s:]+)+)(?: ([A-Z-]+))?$/;
const MAVEN_TESTS = /^\[INFO\] --- (maven-)?(surefire|failsafe)(-plugin)?:[^:]+:(integration-)?test /;
/** As Maven, javac and Kotlin word it. */
const COMPILE_ERROR =
  /^(?:\[ERROR\] (.+\.(?:java|kt)):\s?[[(](\d+), ?\d+[\])]|(.+\.java):(\d+): error:|e: (?:file:\/\/)?(.+\.kt):(\d+):\d+) (.*)/;

interface Report {
  path: string;
  module: string;
  /** The Gradle task that writes it. */
  task?: string;
}

export const junitResults: Collector = (run) => {
  const modules = modulesOf(run.root);
  if (modules.length === 0 && run.reports.length === 0) return { read: () => undefined };
  const before = new Map(reportsOf(run, modules).map(({ path }) => [path, stampOf(path)]));
  const tasks = new Map<string, string | undefined>();
  const broken = new Map<string, TestResult>();
  let hasStarted = false;
  return {
    onLine(line) {
      const text = printable(line.slice(0, 2000));
      const [, task, outcome] = GRADLE_TASK.exec(text) ?? [];
      if (task) tasks.set(task, outcome);
      hasStarted ||= MAVEN_TESTS.test(text) || Boolean(task?.endsWith(':test'));
      if (modules.length > 0) noteCompileError(run, text, broken);
      return undefined;
    },
    read() {
      // A quiet Gradle does not say which tasks it passed over, whose tests would then seem to come and go.
      const current = reportsOf(run, modules)
        .filter(({ task }) => !task || tasks.size > 0)
        .filter((report) => stampOf(report.path) !== before.get(report.path) || isUpToDate(run, report, tasks));
      if (current.length === 0 && broken.size === 0 && !hasStarted) return undefined;
      const locate = locatorOf(run);
      return [...broken.values(), ...current.flatMap((report) => resultsIn(report, locate))];
    },
  };
};

const entriesOf = (folder: string): Dirent[] =>
  tolerate(UNREADABLE, () => readdirSync(folder, { withFileTypes: true })) ?? [];
const foldersOf = (folder: string): string[] =>
  entriesOf(folder)
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name);

function stampOf(path: string): string {
  const stats = statOf(path);
  return `${stats?.ino}:${stats?.size}:${stats?.mtimeMs}:${stats?.ctimeMs}`;
}

/** The folders that may be modules. One of Gradle's needs no build file of its own. */
function modulesOf(root: string): string[] {
  const modules: string[] = [];
  const queue = [{ folder: root, depth: SEARCH.depth, isInBuild: false }];
  for (const [index, { folder, depth, isInBuild }] of queue.entries()) {
    if (index > SEARCH.folders + SEARCH.foldersPerModule * modules.length) break;
    const entries = entriesOf(folder);
    const isModule = entries.some(({ name }) => BUILD_FILE.test(name) || (isInBuild && name === 'src'));
    if (isModule) modules.push(folder);
    const next = { depth: isModule ? SEARCH.depthInBuild : depth - 1, isInBuild: isInBuild || isModule };
    if (next.depth < 0) continue;
    for (const entry of entries) {
      if (entry.isDirectory() && !HOLDS_NO_MODULE.test(entry.name))
        queue.push({ folder: join(folder, entry.name), ...next });
    }
  }
  return modules;
}

function reportsOf(run: TestRun, modules: string[]): Report[] {
  const inFolder = (folder: string) =>
    entriesOf(folder).flatMap(({ name }) => (/^TEST-.*\.xml$/.test(name) ? join(folder, name) : []));
  const built = modules.flatMap((module): Report[] => [
    ...['surefire', 'failsafe']
      .flatMap((plugin) => inFolder(join(module, `target/${plugin}-reports`)))
      .map((path) => ({ path, module })),
    ...foldersOf(join(module, 'build/test-results')).flatMap((task) =>
      inFolder(join(module, 'build/test-results', task)).map((path) => ({ path, module, task })),
    ),
  ]);
  const named = namedReports(run).map((path) => ({ path, module: run.root }));
  return [...new Map([...named, ...built].map((report) => [report.path, report])).values()];
}

/** Reads only as far down as a glob reaches, from its last plain folder. */
function namedReports({ root, reports }: TestRun): string[] {
  const matches = compileGlobs(reports);
  const walk = (folder: string, depth: number): string[] =>
    entriesOf(join(root, folder)).flatMap((entry) => {
      const path = posix.join(folder, entry.name);
      if (!entry.isDirectory()) return path.toLowerCase().endsWith('.xml') && matches(path) ? join(root, path) : [];
      return depth > 0 && !/^(\..*|node_modules)$/.test(entry.name) ? walk(path, depth - 1) : [];
    });
  return reports.flatMap((glob) => {
    if (isExclusion(glob)) return [];
    const parts = glob.split('/');
    const wild = parts.findIndex((part) => /[*?[{]/.test(part));
    if (wild < 0) return statOf(join(root, glob))?.isFile() ? join(root, glob) : walk(glob, Infinity);
    // A glob with no slash matches in any folder.
    const isDeep = glob.includes('**') || parts.length === 1;
    return walk(parts.slice(0, wild).join('/'), isDeep ? Infinity : parts.length - wild - 1);
  });
}

/** Gradle has then checked that the report is what the task would write. */
function isUpToDate(run: TestRun, { module, task }: Report, tasks: Map<string, string | undefined>): boolean {
  if (!task) return false;
  const isBuild = (folder: string) => entriesOf(folder).some(({ name }) => name.startsWith('settings.gradle'));
  let build = module;
  while (build !== run.root && !isBuild(build)) build = dirname(build);
  const path = module.slice(build.length).replace(/[\\/]/g, ':');
  // A project may be named after its folder alone, or after its path with hyphens.
  const names = isBuild(build) ? [path, `:${basename(module)}`, `:${path.slice(1).replaceAll(':', '-')}`] : [''];
  const outcome = names.map((name) => `${name}:${task}`).find((name) => tasks.has(name));
  return /^(UP-TO-DATE|FROM-CACHE)$/.test(tasks.get(outcome ?? '') ?? '');
}

function noteCompileError(run: TestRun, text: string, broken: Map<string, TestResult>): void {
  const [path, line, said] = COMPILE_ERROR.exec(text)?.slice(1).filter(Boolean) ?? [];
  const file = path && inProject(run, resolve(run.root, path.trim()));
  if (!file || broken.has(file)) return;
  const failure = { status: 'failed', isUnit: true, message: said, place: `${file}:${line}` } as const;
  broken.set(file, { name: file, file, unit: file, line: null, ...failure });
}

type Locator = ReturnType<typeof locatorOf>;

/** Finds a test's file from the path that its report gives, or from its class. */
function locatorOf(run: TestRun) {
  const known = new Map<string, string | null>();
  const find = (module: string, path: string | undefined, className: string) => {
    const stem = className.replace(/\$.*/, '').replaceAll('.', '/');
    const inSets = foldersOf(join(module, 'src')).flatMap((set) =>
      Object.entries({ java: 'java', kotlin: 'kt', groovy: 'groovy', scala: 'scala' }).flatMap(([language, ending]) =>
        [language, 'java'].map((folder) => `src/${set}/${folder}/${stem}.${ending}`),
      ),
    );
    const found = [path ?? [], className, inSets].flat().map((each) => resolve(module, each));
    const file = found.find((each) => tolerate([...UNREADABLE, 'ENAMETOOLONG'], () => statOf(each)?.isFile()));
    return file ? inProject(run, file) : null;
  };
  return (module: string, path: string | undefined, className: string) => {
    const key = JSON.stringify([module, path, className]);
    if (!known.has(key)) known.set(key, find(module, path, className));
    const file = known.get(key) ?? null;
    return { file, unit: file ?? inProject(run, module) ?? '.' };
  };
}

const childrenOf = (element: XmlElement, name: RegExp): XmlElement[] =>
  element.children.filter((child): child is XmlElement => child instanceof XmlElement && name.test(child.name));

/** XML names its own encoding, in a byte order mark or in its first line. */
function decode(bytes: Buffer): string {
  const marked = { fffe: 'utf-16le', feff: 'utf-16be', efbb: 'utf-8' }[bytes.toString('hex', 0, 2)];
  const declared = /^<\?xml[^>]* encoding=["'](?!utf)([\w-]+)/i.exec(bytes.toString('latin1', 0, 100))?.[1];
  return new TextDecoder(marked ?? declared).decode(bytes);
}

function parseReport(file: string): XmlElement | null {
  try {
    // Runners copy a test's output into the report, with the control characters that XML forbids.
    const text = printable(decode(readFileSync(file)).replace(CONTROL_REFERENCE, '').replace(/\r\n?/g, '\n'));
    return parseXml(text.trimStart(), { ignoreUndefinedEntities: true }).root;
  } catch (thrown) {
    const cause = (thrown as Error).message.split('\n')[0];
    return fail('bad-report', `This test report cannot be read as well-formed XML: ${cause}`, {
      file,
      fix: 'Run the tests again.',
    });
  }
}

function resultsIn({ path, module }: Report, locate: Locator): TestResult[] {
  const visit = (element: XmlElement, suites: string[], suiteFile?: string): TestResult[] => {
    const { name = '', classname, file = suiteFile, line } = element.attributes;
    if (element.name !== 'testcase') {
      const inner = element.name === 'testsuite' && name ? [...suites, name] : suites;
      return childrenOf(element, /^test(suites?|case)$/).flatMap((child) => visit(child, inner, file));
    }
    const where = locate(module, file, classname ?? suites.at(-1) ?? '');
    // Some runners give every test the same class, and tell them apart by their suites.
    const isClass = classname && (where.file || suites.length === 0 || /\./.test(classname));
    const names = [...new Set([...(isClass ? [] : suites), classname, name])].filter(Boolean);
    const [failure] = childrenOf(element, /^(failure|error)$/);
    const isSkipped =
      childrenOf(element, /^skipped$/).length > 0 ||
      /^(notrun|disabled|skipped)$/.test(element.attributes.status ?? '');
    const result = { name: names.join(' > '), ...where, line: Number(line) || null };
    if (failure) return [{ ...result, status: 'failed', ...failureOf(failure, where.file) }];
    const isFlaky = childrenOf(element, /^flaky(Failure|Error)$/).length > 0;
    return [{ ...result, status: isSkipped ? 'skipped' : 'passed', ...(isFlaky && { flaky: true }) }];
  };
  const root = parseReport(path);
  return root ? visit(root, []) : [];
}

function failureOf(failure: XmlElement, file: string | null): Pick<TestResult, 'message' | 'place'> {
  const trace = failure.text.trim();
  const { message = '', type } = failure.attributes;
  const said = trace.split(/\n\s+at /)[0] ?? '';
  const line = file && /^\d+/.exec(trace.split(`${basename(file)}:`)[1] ?? '')?.[0];
  const isRepeated = said.replace(/\s/g, '').includes(message.replace(/\s/g, ''));
  return {
    message: lines(!isRepeated && message, said) || type || 'It failed.',
    ...(line && { place: `${file}:${line}` }),
  };
}
