// Finds the code of a runner's results in a checkpoint, and reads no more files than that takes.
import { posix } from 'node:path';
import type { TreeFiles } from '../checks/tree-files.ts';
import type { Helpers } from '../ecosystems/assertions.ts';
import type { TestResult } from '../ecosystems/results/results.ts';
import { addTo, type CodeFile, type Declaration, languageOf, readCode, testFinder } from '../ecosystems/test-code.ts';
import { isRunnerSetup, isTestFile } from '../ecosystems/test-files.ts';
import { isHelper } from '../ecosystems/test-helpers.ts';

export interface Location {
  file: CodeFile;
  test: Declaration;
}

export type CodeReader = ReturnType<typeof codeReader>;

const IMPORT =
  /\bimport\s+(?<names>[^'";]*?)\s*from\s*['"](?<from>[^'"]+)|\b(?:const|let|var)\s+(?<bound>\{[^}]*\}|[\w$]+)\s*=\s*(?:await +)?(?:require|import)\(\s*['"](?<required>[^'"]+)|^[ \t]*from +(?<module>[\w.]+) +import +(?<members>\([^)]*\)|.*)|^[ \t]*(?:import|(?:pub )?mod|use) +(?:(?:crate|super)::|static )*(?<whole>[\w.]+)(?: as (?<alias>\w+))?/gm;
const stemOf = (path: string) => path.replace(/(\/(index|__init__|mod))?\.\w+$/, '');

export function codeReader(tree: TreeFiles) {
  const files = new Map<string, CodeFile>();
  const finders = new Map<CodeFile, ReturnType<typeof testFinder>>();
  const helpers = new Map<CodeFile, Helpers>();
  let testPaths: string[] | undefined;
  const allTestPaths = () => (testPaths ??= [...tree.paths].filter((path) => isTestFile(path) || isRunnerSetup(path)));
  let byStem: Map<string, string[]> | undefined;

  async function read(paths: string[]): Promise<CodeFile[]> {
    const wanted = [...new Set(paths)].filter((path) => tree.paths.has(path));
    const unread = wanted.filter((path) => !files.has(path));
    for (const [path, text] of unread.length > 0 ? await tree.texts(unread) : []) files.set(path, readCode(path, text));
    return wanted.flatMap((path) => files.get(path) ?? []);
  }

  /** A result that names no file is looked for in `likely`, and in the test files of its unit. */
  async function locate(results: TestResult[], likely: string[]): Promise<Map<TestResult, Location>> {
    const code = likely.filter(languageOf);
    const units = new Map<string, string[]>();
    const pathsOf = ({ file, unit }: TestResult): string[] => {
      if (file) return [file];
      const isInUnit = (path: string) =>
        `/${unit}`.endsWith(`/${posix.dirname(path)}`) || `/${stemOf(path)}`.endsWith(`/${unit.replaceAll('.', '/')}`);
      if (!units.has(unit)) {
        const own = [unit, ...allTestPaths().filter((path) => languageOf(path) && isInUnit(path))];
        units.set(unit, [...new Set([...own, ...code])]);
      }
      return units.get(unit) ?? [];
    };
    await read([...new Set(results.map(pathsOf))].flat());
    const found = new Map<TestResult, Location>();
    const turns = new Map<Declaration | undefined, number>();
    for (const result of results.filter(({ isUnit }) => !isUnit)) {
      const candidates = pathsOf(result).flatMap((path) => {
        const file = files.get(path);
        if (!file?.tests.length) return [];
        const find = finders.get(file) ?? testFinder(file);
        finders.set(file, find);
        const tests = find(result.name, result.file ? result.line : null);
        // In a file that the runner did not name, a template would fit too much.
        return tests.length > 0 && (result.file || tests[0]?.name !== '*' || tests[0].parent) ? [{ file, tests }] : [];
      });
      const isNamed = ({ file }: { file: CodeFile }) => result.name.includes(posix.basename(stemOf(file.path)));
      const { file, tests = [] } = candidates.find(isNamed) ?? candidates[0] ?? {};
      // Tests of one name report in the order of the file.
      const turn = turns.get(tests[0]) ?? 0;
      turns.set(tests[0], turn + 1);
      const test = tests[turn % tests.length];
      if (file && test) found.set(result, { file, test });
    }
    return found;
  }

  /** The files that an import may mean: exactly for a relative one, and else any test file whose path ends like it. */
  function resolve(from: string, specifier: string): string[] {
    if (!byStem) {
      byStem = new Map();
      for (const path of tree.paths) addTo(byStem, posix.basename(stemOf(path)), path);
    }
    const isJs = languageOf(from) === 'js';
    const isRelative = isJs && specifier.startsWith('.');
    const target = isRelative
      ? posix.join(posix.dirname(from), specifier).replace(/(\/index)?(\.([cm]?[jt]sx?|json))?\/?$/, '')
      : isJs
        ? specifier.replace(/^[@~#][^/]*\/|\.[cm]?[jt]s$/g, '')
        : specifier.replace(/^\.+/, '').replaceAll('.', '/');
    return (byStem.get(posix.basename(target)) ?? []).filter((path) =>
      isRelative ? stemOf(path) === target : `/${stemOf(path)}`.endsWith(`/${target}`) && isTestFile(path),
    );
  }

  function importsOf(file: CodeFile): { path: string; names: string[] }[] {
    const imports = [...file.text.matchAll(IMPORT)].flatMap(({ groups = {} }) => {
      const { names, from, bound, required, module, members, whole = '', alias } = groups;
      const words = (names ?? bound ?? members ?? alias ?? whole).match(/[\w$]+/g) ?? [];
      const submodules = module ? words.map((word) => ({ specifier: `${module}.${word}`, names: [word] })) : [];
      return [{ specifier: from ?? required ?? module ?? whole, names: words }, ...submodules];
    });
    const folder = posix.dirname(file.path);
    const isInScope = (path: string) =>
      file.language === 'python'
        ? posix.basename(path) === 'conftest.py' && file.path.startsWith(path.slice(0, -'conftest.py'.length))
        : path.endsWith('_test.go') && posix.dirname(path) === folder;
    const implicit = file.language === 'python' || file.language === 'go' ? allTestPaths().filter(isInScope) : [];
    return [
      ...imports.flatMap(({ specifier, names }) => resolve(file.path, specifier).map((path) => ({ path, names }))),
      ...implicit.map((path) => ({ path, names: [] })),
    ].filter(({ path }) => path !== file.path);
  }

  /** Reads the test code that these files import, and what that imports. The code under test is no helper. */
  async function readHelpers(of: CodeFile[]): Promise<void> {
    const imports = new Map(
      [...new Set(of)].filter((file) => !helpers.has(file)).map((file) => [file, importsOf(file)] as const),
    );
    if (imports.size === 0) return;
    const paths = new Set([...imports.values()].flat().map(({ path }) => path));
    const isForTests = (path: string) => isTestFile(path) || isRunnerSetup(path);
    const others = await tree.texts([...paths].filter((path) => !isForTests(path)));
    const serving = new Set(
      await read([...paths].filter((path) => isForTests(path) || isHelper(path, others.get(path) ?? ''))),
    );
    for (const [file, list] of imports) {
      const own: Helpers = { files: [], imported: new Map() };
      for (const { path, names } of list) {
        const helper = files.get(path);
        if (!helper || !serving.has(helper)) continue;
        own.files.push(helper);
        for (const name of names) own.imported.set(name, helper);
      }
      helpers.set(file, own);
    }
    await readHelpers([...serving]);
  }

  const helpersOf = (file: CodeFile): Helpers => helpers.get(file) ?? { files: [], imported: new Map() };
  return { read, locate, readHelpers, helpersOf };
}
