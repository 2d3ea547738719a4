import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { hasCode, tolerate, UNREADABLE } from '../../diagnostics/diagnostic.ts';
import { within } from '../../workspace/paths.ts';
import { readText, statOf } from '../../workspace/read.ts';
import { destination, type Places } from './places.ts';

/** One ignore file. In a list, the innermost comes first and wins. */
interface Layer {
  folder: string;
  rules: Ignore;
}

/** These are searched only when named. */
const PASSED_OVER = ['.git', 'node_modules'];

export const byName = (a: { name: string }, b: { name: string }): number => (a.name < b.name ? -1 : 1);

function verdict({ folder, rules }: Layer, path: string, isFolder: boolean) {
  return rules.test(`${within(folder, path)}${isFolder ? '/' : ''}`);
}

function isIgnored(layers: Layer[], path: string, isFolder: boolean): boolean {
  const verdicts = layers.map((layer) => verdict(layer, path, isFolder));
  return verdicts.find(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

/** The layers that hold inside `folder`. One that ignores the folder itself would hide all that was asked for. */
function enter(outer: Layer[], folder: string): Layer[] {
  const own = ['.gitignore', '.git/info/exclude'].flatMap((name) => {
    const text = tolerate(UNREADABLE, () => readText(join(folder, name)));
    return text ? { folder, rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) } : [];
  });
  return [...own, ...outer.filter((layer) => !verdict(layer, folder, true).ignored)];
}

/** The regular files below `start` that git would not ignore, in order. Links to folders are not followed. */
export function filesBelow({ topOf, mayRead }: Places, start: string, signal: AbortSignal): AsyncGenerator<string> {
  const isReadable = (link: string) =>
    tolerate([...UNREADABLE, 'file-system'], () => statOf(link)?.isFile() && mayRead(destination(link)));
  async function* walk(folder: string, outer: Layer[]): AsyncGenerator<string> {
    signal.throwIfAborted();
    const layers = enter(outer, folder);
    const entries = await readdir(folder, { withFileTypes: true }).catch((thrown) => {
      if (folder === start || !hasCode(thrown, UNREADABLE)) throw thrown;
      return [];
    });
    for (const entry of entries.sort(byName)) {
      const path = join(folder, entry.name);
      if (PASSED_OVER.includes(entry.name) || isIgnored(layers, path, entry.isDirectory())) continue;
      if (entry.isDirectory()) yield* walk(path, layers);
      else if (entry.isFile() || (entry.isSymbolicLink() && isReadable(path))) yield path;
    }
  }

  let [folder, layers] = [topOf(start), [] as Layer[]];
  for (const name of within(folder, start)?.split('/').filter(Boolean) ?? []) {
    layers = enter(layers, folder);
    folder = join(folder, name);
  }
  return walk(start, layers);
}
