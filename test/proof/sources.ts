import type { TestResult } from '../../src/ecosystems/results/results.ts';
import type { Sources } from '../../src/proof/test-sources.ts';

export type Files = Record<string, string>;

/** Two versions of a project, and the paths that were read. `moves` gives the new path of each moved file. */
export function sourcesOf(before: Files, after: Files, moves: Files = {}): Sources & { read: Set<string> } {
  const read = new Set<string>();
  const tree = (files: Files) => ({
    paths: new Set(Object.keys(files)),
    async texts(paths: string[]) {
      for (const path of paths) read.add(path);
      return new Map(paths.filter((path) => path in files).map((path) => [path, files[path]]));
    },
  });
  const changes = Object.keys({ ...before, ...after })
    .filter((path) => before[path] !== after[path] && !Object.values(moves).includes(path))
    .map((path) => ({
      from: path in before ? path : undefined,
      to: moves[path] ?? (path in after ? path : undefined),
      status: 'modified',
    }));
  return { before: tree(before), after: tree(after), changes, read };
}

export const result = (file: string, name: string, more: Partial<TestResult> = {}): TestResult => ({
  name,
  file,
  unit: file,
  line: null,
  status: 'passed',
  ...more,
});
