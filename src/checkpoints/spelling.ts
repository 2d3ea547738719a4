// macOS, Windows and exFAT find a file by any case of its name, and macOS by either Unicode form. So the old name
// of a renamed file still opens it, and git goes on listing that name. Only the folder's listing tells the truth.
import { readdirSync } from 'node:fs';
import { folded } from '../workspace/paths.ts';
import { ifReachable, lstatOf } from './disk.ts';

const BEYOND_ASCII = /[^ -~]/;

/**
 * Gives each file one path, in the case that it has on disk. A path that leads nowhere stays as it is.
 * Of two Unicode forms, the first one asked for stays: git on macOS lists a name as it is typed, not as it is stored.
 */
export function speller(root: string): (path: string) => string {
  const listings = new Map<string, Set<string>>();
  const foldedListings = new Map<string, Map<string, string>>();
  const forms = new Map<string, string>();
  // Folders end in a slash.
  const folders = new Map([['', '']]);

  function spellName(folder: string, name: string): string {
    const names = listings.get(folder) ?? new Set(ifReachable(() => readdirSync(`${root}/${folder}`)));
    listings.set(folder, names);
    let stored = name;
    if (!names.has(name) && lstatOf(`${root}/${folder}${name}`)) {
      const twins = foldedListings.get(folder) ?? new Map([...names].map((other) => [folded(other), other]));
      foldedListings.set(folder, twins);
      stored = twins.get(folded(name)) ?? name;
    }
    if (!BEYOND_ASCII.test(stored)) return stored;
    const form = forms.get(folder + stored) ?? (stored.normalize() === name.normalize() ? name : stored);
    forms.set(folder + stored, form);
    return form;
  }

  function spell(path: string): string {
    const cut = path.lastIndexOf('/') + 1;
    const [given, name] = [path.slice(0, cut), path.slice(cut)];
    let folder = folders.get(given);
    if (folder === undefined) {
      folder = `${spell(given.slice(0, -1))}/`;
      folders.set(given, folder);
    }
    const spelled = spellName(folder, name);
    return folder === given && spelled === name ? path : folder + spelled;
  }
  return spell;
}

/** Spells a whole project's paths. Where case counts, only a name beyond ASCII has a twin, which spares most listings. */
export function spellAll(root: string, paths: string[]): string[] {
  const spell = speller(root);
  const names = new Set(ifReachable(() => readdirSync(root)));
  const absent = [...names]
    .map((name) => name.replace(/[a-z]/, (first) => first.toUpperCase()))
    .find((name) => !names.has(name));
  const caseCounts = absent !== undefined && !lstatOf(`${root}/${absent}`);
  return paths.map((path) => (caseCounts && !BEYOND_ASCII.test(path) ? path : spell(path)));
}
