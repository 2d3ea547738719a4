// Finds the helpers of tests that live among the sources, where no path gives them away.

import { posix } from 'node:path';
import { baseName } from './data.ts';
import { isRunnerSetup } from './test-files.ts';
import { ofAllRunners } from './test-runners.ts';

const IMPORTS_RUNNER = ofAllRunners('imports');
const USES_GLOBALS = /^(describe|it|test)(\.\w+)?\(\s*["'`]/m;
export const ASSERTS = /["'](node:test|(node:)?assert(\/strict)?)["']|^\s*assert\b|\bAssertionError\b/m;
export const TEST_NAME = /(^|[^a-z])(run|self|unit)?test(s|ing|kit|lib|helpers?)?([^a-z]|$)/;
const HELPER_NAME = /helper|assert|expect|matcher|support/i;
/** A module that ends by running its own tests is still the program. */
const RUNS_ITSELF = /__main__|import\.meta\.(main|vitest)|require\.main/;
const IMPORT = /\b(?:from|import|require)\b(?:.*\bimport\b)?\s*(?:\([^)]*|.*)/g;
const PYTHON_FILES = /^[ \t]*python_files\s*[=:][ \t]*(\[[^\]]*\]|.*(?:\n[ \t]+[^\s=]+$)*)/m;
const SETUP_FILES = /\b(?:setupFiles\w*|global(?:Setup|Teardown)|preload)["']?\s*[:=]\s*(\[[^\]]*\]|\S+)/g;

export const mayBeHelper = (path: string): boolean => /\.([cm]?[jt]sx?|py)$/.test(path) && !/\.config\.\w+$/.test(path);

/** In lower case, with a dash between the words of a camel-case name. */
export const wordsOf = (path: string): string => path.replace(/([a-z])([A-Z])/g, '$1-$2').toLowerCase();

export const isHelper = (path: string, text: string): boolean =>
  !RUNS_ITSELF.test(text) &&
  (IMPORTS_RUNNER.some((pattern) => pattern.test(text)) ||
    USES_GLOBALS.test(text) ||
    (TEST_NAME.test(wordsOf(baseName(path))) && ASSERTS.test(text)));

/** Programs have helpers that assert too, so it depends on who uses this one. */
export const isSuspect = (path: string, text: string): boolean =>
  !RUNS_ITSELF.test(text) && HELPER_NAME.test(path) && ASSERTS.test(text);

/** Whether tests import a module and nothing else does. One that has a test named after it is what they test. */
export function isOnlyForTests(path: string, code: Map<string, string>, isTest: (path: string) => boolean): boolean {
  const name = baseName(path.replace(/(\/(index|__init__))?\.\w+$/, ''));
  const imports = (text: string) => text.match(IMPORT)?.some((line) => line.split(/[^\p{L}\d_-]+/u).includes(name));
  const users = [...code].filter(([user, text]) => user !== path && text.includes(name) && imports(text));
  const isOwnTest = (user: string) => baseName(user).replace(/^test_|([._-](test|spec))?\.\w+$/g, '') === name;
  return users.length > 0 && users.every(([user, text]) => (isTest(user) || isHelper(user, text)) && !isOwnTest(user));
}

export const mayNameTests = (path: string): boolean =>
  isRunnerSetup(path) ||
  /^(vite\.config\.\w+|package\.json|bunfig\.toml|pyproject\.toml|setup\.cfg|tox\.ini)$/.test(baseName(path));

/** Globs of the files that pytest is told to collect. `*.py` takes in the program too, and so says nothing. */
export function testPatternsIn(path: string, text: string): string[] {
  const patterns = PYTHON_FILES.exec(text)?.[1]?.match(/[^\s"',[\]]+\.py\b/g) ?? [];
  return patterns.filter((glob) => glob !== '*.py').map((glob) => posix.join(posix.dirname(path), '**', glob));
}

/** The files that a runner's settings load before the tests. Some lack their extension. */
export function setupFilesIn(path: string, text: string): string[] {
  return [...text.matchAll(SETUP_FILES)]
    .flatMap(([, list = '']) => [...list.matchAll(/["'](?:<rootDir>)?([^"']+)["']/g)])
    .map(([, file = '']) => posix.join(posix.dirname(path), file));
}
