// Finds the project's own path in commands and variables, however it is spelled, so that a copy's can take its place.

import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { fromHome, resolveLinks, within } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Where a path may begin: at a slash, a drive, `~` or a variable. Two slashes begin another machine's. */
const START = /(?<=^|[^\w./\\}~-]|(?:^|\s)-[A-Z]|file:\/\/)(?:\/(?!\/)|[A-Za-z]:[\\/]|~|\$\{?\w|%\w+%)/g;
/** Where a name in it may end. A name may hold spaces, so only the disk can tell. */
const END = /(?<=[^/\\])(?![\p{L}\p{N}_.-])/gu;
const MAX_PATH_LENGTH = 1024;

/** As a shell would read it. `$PWD` is left alone: in a copy it is the copy. */
function expand({ system }: Workspace, spelled: string): string {
  const path = spelled
    .replace(/["']|\\(?= )/g, '')
    .replace(/\$\{(\w+)\}|\$(\w+)|%(\w+)%/g, (whole, braced, plain, windows) => {
      const name = braced ?? plain ?? windows;
      return (!name.endsWith('PWD') && system.env[name]) || whole;
    });
  return fromHome(path, system.home);
}

const placeOf = (path: string) => (isAbsolute(path) && existsSync(path) ? resolveLinks(path) : undefined);

interface Mention {
  start: number;
  end: number;
  /** Where it leads in the project. Not '' only for a link or a variable that leads further in. */
  inner: string;
}

function mentionsIn(workspace: Workspace, text: string): Mention[] {
  const found: Mention[] = [];
  for (const { index: start } of text.matchAll(START)) {
    if (start < (found.at(-1)?.end ?? 0)) continue;
    const rest = text.slice(start, start + MAX_PATH_LENGTH);
    for (const { index: length } of rest.matchAll(END)) {
      const place = placeOf(expand(workspace, rest.slice(0, length)));
      const inner = place && within(workspace.root, place);
      if (inner !== undefined) found.push({ start, end: start + length, inner });
      if (inner !== undefined || (!place && rest[length] === '/')) break;
    }
  }
  return found;
}

/** Whether a word of a script would lead from a copy to the project. A variable that holds the whole path is redirected. */
export const namesProject = (workspace: Workspace, word: string): boolean =>
  mentionsIn(workspace, word).some(({ start, end }) => !/^\$\{?\w+\}?$/.test(word.slice(start, end)));

/** Whether this is a `cd` to a folder above the project by its full path, from where a relative path leads into it. */
export function entersParent(workspace: Workspace, [program, folder = '~']: string[]): boolean {
  const place = (program === 'cd' || program === 'pushd') && placeOf(expand(workspace, folder));
  return !!place && !!within(place, workspace.root);
}

function replaceMentions(workspace: Workspace, text: string, spell: (mention: Mention) => string): string {
  return mentionsIn(workspace, text).reduceRight(
    (result, mention) => result.slice(0, mention.start) + spell(mention) + result.slice(mention.end),
    text,
  );
}

/** A variable's value or a file's text, with the copy's path in place of the project's. */
export const redirectText = (workspace: Workspace, text: string, copy: string): string =>
  replaceMentions(workspace, text, ({ inner }) => join(copy, inner));

/** The quote that is open at the end of a shell line, or ''. */
const openQuote = (line: string) => /["']/.exec(line.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/g, ''))?.[0] ?? '';

/** The same for a shell line. The copy's path may need quotes where a link's did not. */
export const redirect = (workspace: Workspace, line: string, copy: string): string =>
  replaceMentions(workspace, line, ({ start, end, inner }) => {
    const [before, after] = [start, end].map((index) => openQuote(line.slice(0, index)));
    const path = join(copy, inner);
    const quoted = !before && /[^\w/\\:.-]/.test(path) ? `"${path}"` : path;
    return before === after ? quoted : `${quoted}${before}${after}`;
  });
