import { posix } from 'node:path';
import { baseName } from './data.ts';
import { isRunnerSetup } from './test-files.ts';

/** Helpers that live among the sources, where no path gives them away. */

const IMPORTS_RUNNER =
  /\b(from|import|require)[\s(]*["'](vitest|node:test|bun:test|chai|@jest\/globals|@playwright\/test|@testing-library\/[\w/-]+)["']|^(import|from) (pytest|unittest)\b/m;
const ASSERTS = /["'](node:)?assert(\/strict)?["']|^\s*assert\b|\bAssertionError\b/m;
const HELPER_NAME = /helper|assert|expect|matcher|support|testing/i;
const SETUP_FILES = /\b(?:setupFiles\w*|global(?:Setup|Teardown)|preload)["']?\s*[:=]\s*(\[[^\]]*\]|\S+)/g;

export const mayBeHelper = (path: string): boolean => /\.([cm]?[jt]sx?|py)$/.test(path) && !/\.config\.\w+$/.test(path);

/** A module that ends by running its own tests is still the program. */
export const isHelper = (path: string, text: string): boolean =>
  !/__main__|import\.meta\.(main|vitest)|require\.main/.test(text) &&
  (IMPORTS_RUNNER.test(text) || (HELPER_NAME.test(path) && ASSERTS.test(text)));

export const mayNameSetupFiles = (path: string): boolean =>
  isRunnerSetup(path) || /^(vite\.config\.\w+|package\.json|bunfig\.toml)$/.test(baseName(path));

/** The files that a runner's settings load before the tests. Some lack their extension. */
export function setupFilesIn(path: string, text: string): string[] {
  return [...text.matchAll(SETUP_FILES)]
    .flatMap(([, list = '']) => [...list.matchAll(/["'](?:<rootDir>)?([^"']+)["']/g)])
    .map(([, file = '']) => posix.join(posix.dirname(path), file));
}
