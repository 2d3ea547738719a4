// Finds what the agent did to silence a linter or type checker that the proof runs.

import { posix } from 'node:path';
import { openStore } from '../checkpoints/store.ts';
import type { FileChange, TreeFiles } from '../checks/tree-files.ts';
import { namesExtendedBy, restoreCheckerSettings, sectionOf } from '../ecosystems/checker-settings.ts';
import { CHECKERS, type Checker, LAUNCHERS } from '../ecosystems/checkers.ts';
import { baseName, parsed, stringsAt } from '../ecosystems/data.ts';
import { withoutNewSuppressions } from '../ecosystems/suppressions.ts';
import type { Workspace } from '../workspace/workspace.ts';

const namesIn = (texts: Iterable<string>) => new Set([...texts].flatMap((text) => text.match(/[\w-]+/g) ?? []));

/** One too many costs only a replay, which passes. */
export async function checkersRun(baseline: TreeFiles, words: Set<string>): Promise<Checker[]> {
  const names = namesIn(words);
  const launchers = LAUNCHERS.filter(([programs]) => programs.some((program) => names.has(program)));
  const files = [...baseline.paths].filter((path) => launchers.some(([, name]) => name.test(baseName(path))));
  const launched = [...(await baseline.texts(files)).values()].flatMap((text) => text.match(/\w+(-lint)?/g) ?? []);
  return CHECKERS.filter(({ programs }) => programs.some((name) => names.has(name) || launched.includes(name)));
}

/** By path, the files in which the agent silenced one of these checkers, as they would be without that. */
export async function unsilencedSources(
  workspace: Workspace,
  [baselineTree, tree]: [string, string],
  changes: FileChange[],
  checkers: Checker[],
  rewritten: Map<string, string>,
): Promise<Map<string, string>> {
  const read = changes.filter(({ from, to }) => checkers.some(({ reads }) => reads.test(to ?? from ?? '')));
  // As bytes, since a formatter would object to other line endings.
  const textsOf = async (side: 'from' | 'to', inTree: string) => {
    const paths = read.flatMap((change) => change[side] ?? []);
    const blobs = await openStore(workspace).read(inTree, paths);
    return ({ [side]: path = '' }: FileChange) => (blobs.get(path)?.includes(0) ? '' : `${blobs.get(path) ?? ''}`);
  };
  const [before, after] = await Promise.all([textsOf('from', baselineTree), textsOf('to', tree)]);
  const files = read.map((change) => ({
    path: change.to ?? change.from ?? '',
    before: before(change),
    after: rewritten.get(change.to ?? '') ?? after(change),
  }));
  return withoutNewSuppressions(files, checkers);
}

const MAY_BE_SETTINGS = /\.(jsonc?|toml|ya?ml|[cm]?[jt]s)$/;
/** A linter's settings may load the very plugin that the project is. */
const SOURCE = /(^|\/)(src|lib|dist)\/|^index\.\w+$|(^|\/)package\.json$/;
const MANIFEST = /^(package\.json|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod|Gemfile|composer\.json)$/;
const SETTINGS_OPTION = /(?:^| )(?:-p|--project|--config-file)[ =](\S+)/g;

/** A checker's own files in a tree, and the project's files that they extend. */
async function settingsFiles(tree: TreeFiles, checker: Checker, commands: string[][]): Promise<Set<string>> {
  const paths = [...tree.paths];
  const named = commands
    .filter((words) => words.some((word) => checker.programs.includes(baseName(word))))
    .flatMap((words) => [...words.join(' ').matchAll(SETTINGS_OPTION)].map(([, path = '']) => posix.normalize(path)));
  const found = new Set(
    paths.filter((path) => checker.files?.test(baseName(path)) || sectionOf(checker, path) || named.includes(path)),
  );
  const texts = await tree.texts([...found, ...paths.filter((path) => baseName(path) === 'package.json')]);
  const packages = [...texts]
    .filter(([path]) => path.endsWith('/package.json'))
    .flatMap(([path, text]) => stringsAt(parsed(JSON.parse, text), 'name').map((name) => ({ name, path })));
  // A set's loop also visits what is added on the way.
  for (const path of found) {
    const text = texts.get(path) ?? (await tree.texts([path])).get(path) ?? '';
    for (const name of namesExtendedBy(text)) {
      const owner = packages.find((each) => `${name}/`.startsWith(`${each.name}/`));
      const place = posix.join(posix.dirname(owner?.path ?? path), name.slice(owner?.name.length ?? 0));
      const file = ['', '.json', '.js', '.cjs', '/index.js', '/tsconfig.json']
        .map((ending) => place + ending)
        .find((candidate) => tree.paths.has(candidate));
      if (file && MAY_BE_SETTINGS.test(file) && !SOURCE.test(file)) found.add(file);
    }
  }
  return found;
}

/** For each changed file that configures one of these checkers, what gives its final text the original settings. */
export async function checkerSettings(
  [baseline, final]: [TreeFiles, TreeFiles],
  changed: string[],
  checkers: Checker[],
  commands: string[][],
): Promise<Map<string, (original: string, text: string) => string>> {
  const restorers = new Map<string, (original: string, text: string) => string>();
  const folderOf = (path: string) => path.slice(0, -baseName(path).length);
  const isInNewPackage = (path: string) =>
    ![...baseline.paths].some((old) => old.startsWith(folderOf(path))) &&
    changed.some((other) => folderOf(other) === folderOf(path) && MANIFEST.test(baseName(other)));
  for (const checker of changed.length > 0 ? checkers : []) {
    const old = await settingsFiles(baseline, checker, commands);
    const isAdded = (path: string) => !baseline.paths.has(path) && !isInNewPackage(path);
    const mayBeNew = (path: string) =>
      isAdded(path) && (/\.(json|toml)$/.test(path) || checker.files?.test(baseName(path)) || sectionOf(checker, path));
    const now = changed.some(mayBeNew) ? await settingsFiles(final, checker, commands) : new Set<string>();
    const hadSettings = !checker.needsSettings || [...old].some((path) => !sectionOf(checker, path));
    for (const path of changed.filter((each) => old.has(each) || (now.has(each) && isAdded(each) && hadSettings))) {
      // A package that is gone needs no settings.
      if (![...final.paths].some((other) => other.startsWith(folderOf(path)))) continue;
      const earlier = restorers.get(path);
      restorers.set(path, (original, text) => {
        const change = { path, original, final: earlier?.(original, text) ?? text, finalPaths: final.paths };
        return restoreCheckerSettings(checker, change);
      });
    }
  }
  return restorers;
}
