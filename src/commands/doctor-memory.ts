import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { settingsFiles } from '../config/config.ts';
import { attempt, type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import type { Examined } from '../engine/doctor/examined.ts';
import { placesOf } from '../memory/dialects.ts';
import { spotsOf } from '../memory/locations.ts';
import { filesAt } from '../memory/memory.ts';
import { displayPath, projectFile, resolveLinks } from '../workspace/paths.ts';

const PROSE = /(?:\.(?:md[cx]?|markdown|txt))+$/i;
const DATA = /(?:\.(?:json[c5]?|ya?ml|toml|txt))+$/i;

/** What is left of a name without the slips that people make: case, dashes, a plural and the extension. */
const stem = (name: string, extension: RegExp) =>
  name
    .toLowerCase()
    .replace(extension, '')
    .replace(/[\s_-]|s$/g, '');

function isNear(name: string, expected: string): boolean {
  const extension = DATA.test(expected) ? DATA : PROSE;
  // A folder or a program called solobot is no attempt at SOLOBOT.md.
  if (extension.test(expected) && !extension.test(name)) return false;
  return stem(name, extension) === stem(expected, extension);
}

const spots = ({ workspace, config }: Examined) => spotsOf(workspace, placesOf(config.settings['memory.dialects']));

/** The files that SoloBot does read in some way. Where names ignore case, these have the spelling on disk. */
const readFiles = ({ memory }: Examined) => [...memory.sources, ...memory.idle].map(({ file }) => resolveLinks(file));

/** `solobot.md`, `.solobot/rule/`, `settings.yml`, or a plan file beside `planmem/` and not in it. */
export function misnamedFiles(examined: Examined): Diagnostic[] {
  const { workspace } = examined;
  const plans = (['goal', 'invariants'] as const).map((name) => projectFile(workspace, name));
  const expected = [...spots(examined).map(({ path }) => path), ...settingsFiles(workspace), ...plans];
  const known = new Set([...expected.map(resolveLinks), ...readFiles(examined)]);
  return expected.flatMap((path) =>
    (plans.includes(path) ? [dirname(path), dirname(dirname(path))] : [dirname(path)])
      .flatMap((folder) => (attempt([], () => readdirSync(folder)) ?? []).map((name) => join(folder, name)))
      .filter((file) => isNear(basename(file), basename(path)) && !known.has(resolveLinks(file)))
      .map((file) =>
        warning('near-miss', 'SoloBot reads nothing by this name.', {
          file,
          fix: `If it is meant for SoloBot, move what it holds to ${displayPath(workspace, path)}.`,
        }),
      ),
  );
}

/** Text in a rules folder whose name does not end as a rule's must. */
export function strayRules(examined: Examined): Diagnostic[] {
  const known = new Set(readFiles(examined));
  return spots(examined).flatMap((spot) => {
    const { suffix } = spot.place;
    if (suffix === undefined) return [];
    const isText = (name: string) => PROSE.test(name) || !name.includes('.');
    const isStray = (name: string) => isText(name) && !name.endsWith(suffix) && !/^(?:readme|licen[cs]e)\b/.test(name);
    return filesAt(examined.workspace, spot, '')
      .filter((file) => isStray(basename(file).toLowerCase()) && !known.has(resolveLinks(file)))
      .map((file) =>
        warning('near-miss', `Only files that end in ${suffix} are rules here, so this never loads.`, {
          file,
          fix: `Rename it to ${basename(file).replace(PROSE, '')}${suffix}.`,
        }),
      );
  });
}
