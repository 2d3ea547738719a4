import { isDeepStrictEqual } from 'node:util';
import { parse, type TomlError } from 'smol-toml';
import { attempt, fail } from '../../diagnostics/diagnostic.ts';
import { type AdditionOf, type Format, malformed, placeless, taken } from './format.ts';

type TomlPart = AdditionOf<'toml'>;

const BEGIN = '# Added by `solobot install`; `solobot uninstall` removes it.';
const END = '# End of what SoloBot added.';

/** A table: its header and the lines up to the next, less the comments and blank lines at their end. */
const TABLE = /^\[(.+)\][ \t\r]*(?:\n|$)(?:(?:[ \t\r]*(?:#[^\n]*)?\n)*[ \t]*[^[#\s][^\n]*\n?)*/gm;

function read(file: string, text: string): object {
  try {
    return parse(text);
  } catch (thrown) {
    return malformed(file, (thrown as TomlError).line, 'TOML');
  }
}

const holds = (whole: unknown, part: unknown): boolean =>
  typeof part === 'object' && part && !Array.isArray(part)
    ? Object.entries(part).every(([key, value]) => holds(Object(whole)[key], value))
    : isDeepStrictEqual(whole, part);

const namesOf = ({ text }: TomlPart): string[] => [...text.matchAll(TABLE)].map(([, name = '']) => name);

export const toml: Format<TomlPart> = {
  has: (text, part) => holds(read(part.file, text), parse(part.text)),

  add(text, part) {
    const present = read(part.file, text);
    const gap = text ? (text.endsWith('\n') ? '\n' : '\n\n') : '';
    const longer = `${text}${gap}${BEGIN}\n${part.text.trim()}\n${END}\n`;
    if (attempt([], () => parse(longer))) return longer;
    const [name = ''] = namesOf(part);
    const [parent = '', child = ''] = name.split('.');
    if (Object(present)[parent]?.[child] !== undefined) taken(part.file, `[${name}]`);
    return fail('not-ours', `TOML lets nothing be added to \`${parent} = …\`, so nothing was changed.`, {
      file: part.file,
      fix: `Write each of its entries as a table, [${parent}.NAME], and run the command again.`,
    });
  },

  // A host that edits its own file puts new tables between the markers, or drops a marker. So tables go by name.
  remove(text, part) {
    read(part.file, text);
    const names = namesOf(part);
    const written = [...part.text.matchAll(TABLE)].map(([table]) => placeless(table.trim()));
    const isOurs = ([table, name = '']: RegExpExecArray) =>
      names.includes(name) && (text.includes(BEGIN) || written.includes(placeless(table.trim())));
    const ours = [...text.matchAll(TABLE)].filter(isOurs).map(([, name]) => `${name}.`);
    const shorter = text
      .replace(TABLE, (table, name) => (ours.some((prefix) => `${name}.`.startsWith(prefix)) ? '' : table))
      .replace(new RegExp(`(^\\n)?${BEGIN}\\n?|${END}\\n?`, 'gm'), '');
    return attempt([], () => parse(shorter)) ? shorter : taken(part.file, `[${names.join('], [')}]`);
  },

  containers: () => [],
  isBlank: (text) => text.trim() === '',
};
