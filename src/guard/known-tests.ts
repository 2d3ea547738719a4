import { posix } from 'node:path';
import type { TreeFiles } from '../checks/tree-files.ts';
import { baseName } from '../ecosystems/data.ts';
import { type Folder, testIn } from '../ecosystems/ecosystem.ts';
import { ECOSYSTEMS } from '../ecosystems/ecosystems.ts';
import { isRunnerSetup, isTestFile } from '../ecosystems/test-files.ts';
import {
  isHelper,
  isOnlyForTests,
  isSuspect,
  mayBeHelper,
  mayNameTests,
  setupFilesIn,
  testPatternsIn,
} from '../ecosystems/test-helpers.ts';
import { compileGlobs } from '../patterns/globs.ts';

/** What a project's files say about its tests at the start, beyond the usual names. */
export interface KnownTests {
  isTest(path: string): boolean;
  /** Those of the changed files that serve the tests from among the sources. */
  helpers: Set<string>;
  /** Whether the Node package that holds a path, or else the project, had tests or a way to run them. */
  hadTests(path: string): boolean;
}

const isMarker = (path: string) =>
  ECOSYSTEMS.some(({ markers }) => markers.some((marker) => marker.test(baseName(path))));

export async function knownTests(baseline: TreeFiles, final: TreeFiles, changed: string[]): Promise<KnownTests> {
  const paths = [...baseline.paths];
  const settings = await baseline.texts(paths.filter((path) => mayNameTests(path) || isMarker(path)));
  const said = (read: (path: string, text: string) => string[]) =>
    [...settings].flatMap(([path, text]) => (mayNameTests(path) ? read(path, text) : []));
  const isCollected = compileGlobs(said(testPatternsIn));
  const isTest = (path: string) => isTestFile(path) || isCollected(path);
  const servesTests = (path: string) => isTest(path) || isRunnerSetup(path);

  const loaded = new Set(said(setupFilesIn));
  const candidates = [...(await baseline.texts(changed.filter((path) => mayBeHelper(path) && !servesTests(path))))];
  const suspects = candidates.filter(([path, text]) => isSuspect(path, text)).map(([path]) => path);
  const code = await baseline.texts(suspects.length > 0 ? paths.filter(mayBeHelper) : []);
  const helpers = candidates
    .filter(([path, text]) => loaded.has(path) || loaded.has(path.replace(/\.\w+$/, '')) || isHelper(path, text))
    .map(([path]) => path)
    .concat(suspects.filter((path) => isOnlyForTests(path, code, servesTests)));

  const signs = paths.filter(servesTests);
  const packages = [...final.paths]
    .filter((path) => baseName(path) === 'package.json' && !isTestFile(path))
    .map((path) => path.slice(0, -'package.json'.length))
    .sort((a, b) => b.length - a.length);
  const hadTests = (path: string) => {
    const folder = packages.find((candidate) => path.startsWith(candidate)) ?? '';
    return signs.some((sign) => sign.startsWith(folder)) || hasTestCommand(folder, paths, settings);
  };
  return { isTest, helpers: new Set(helpers), hadTests };
}

function hasTestCommand(prefix: string, paths: string[], texts: Map<string, string>): boolean {
  const inside = paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  const folder: Folder = {
    windows: false,
    has: (name) => inside.some((path) => path === name || path.startsWith(`${name}/`)),
    read: (name) => texts.get(prefix + name) ?? '',
    list: (name) => inside.filter((path) => posix.dirname(path) === name).map(baseName),
    folders: () => [...new Set(inside.flatMap((path) => /^[^/]+(?=\/)/.exec(path) ?? []))],
  };
  return ECOSYSTEMS.some((ecosystem) => testIn(folder, ecosystem));
}
