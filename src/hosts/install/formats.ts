import { isDeepStrictEqual } from 'node:util';
import { parse, type TomlError } from 'smol-toml';
import { parseToml } from '../../config/host-files.ts';
import { parseJson } from '../../config/parse.ts';
import { addChild, removeChild } from '../../config/splice.ts';
import { type Node, plain } from '../../config/tree.ts';
import { diagnose, fail } from '../../diagnostics/diagnostic.ts';
import type { Addition } from '../host.ts';

export type AdditionOf<Kind> = Extract<Addition, { kind: Kind }>;

/** How additions go into and out of one kind of the user's files. Each throws if the text is malformed. */
export interface Format<Part> {
  has(text: string, part: Part): boolean;
  /** Only ever inserts. Throws if the place is taken. */
  add(text: string, part: Part): string;
  /** Also takes out what the same part was when SoloBot was installed in another folder. `kept` is as `containers` gave it. */
  remove(text: string, part: Part, kept: string[]): string;
  /** The maps and lists on the way to this part that the text already has. */
  containers(text: string, part: Part): string[];
  isBlank(text: string): boolean;
}

/** A path, or a line, that holds one of the launcher's two programs. */
const LAUNCHER = /solobot\.cjs|[/\\]node(js|\.exe)?["',\s]*$/;

/** Whether a host's setting starts SoloBot, as ours still does after the user has changed it. */
export const startsSoloBot = (text: string): boolean => text.includes('solobot.cjs');

/** A text without what depends on where SoloBot and Node.js are installed. */
export const withoutInstallPaths = (text: string): string =>
  text
    .split(/\r?\n/)
    .map((line) => (LAUNCHER.test(line) ? '*' : line))
    .join('\n');

export const refuseAsNotOurs = (file: string, what: string): never =>
  fail('not-ours', `${what} is not as SoloBot would write it, so nothing was changed.`, {
    file,
    fix: 'Rename or remove it, and run the command again.',
  });

const malformed = (file: string, line: number | null, format: string): never =>
  fail('bad-settings', `This is not valid ${format}, so nothing was changed.`, {
    file,
    line,
    fix: `Correct the ${format} at or just before this line, and run the command again.`,
  });

type Part = AdditionOf<'json'>;

/** The file's object, and then the nodes along the part's path as far as they exist. */
function nodesOnPath(text: string, { file, path }: Part): Node[] {
  try {
    const nodes = parseJson(file, text);
    for (const [depth, name] of path.entries()) {
      const next = nodes[depth]?.children.findLast((child) => child.name === name);
      if (next) nodes.push(next);
    }
    return nodes;
  } catch (thrown) {
    return malformed(file, diagnose(thrown)[0]?.line ?? null, 'JSON');
  }
}

/** The same for values that differ only in the order of their keys. */
const canonical = (value: unknown): string =>
  JSON.stringify(value, (_, each) => (each?.constructor === Object ? Object.entries(each).sort() : each), 1);

function find(text: string, part: Part, form: (text: string) => string): { parent: Node; node: Node } | undefined {
  const [above, end] = nodesOnPath(text, part).slice(part.path.length - 1);
  if (!above || !end) return undefined;
  const same = (node: Node) => form(canonical(plain(node, ({ value }) => value))) === form(canonical(part.value));
  const node = (part.inList ? end.children : [end]).find(same);
  return node && { parent: part.inList ? end : above, node };
}

const isEmpty = (text: string, { valueStart, end }: Node): boolean =>
  /^[[{]\s*[\]}]$/.test(text.slice(valueStart, end));

export const json: Format<Part> = {
  has: (text, part) => find(text, part, (exact) => exact) !== undefined,

  add(text, part) {
    const nodes = nodesOnPath(text, part);
    const last = nodes.at(-1);
    if (!last) return json.add(`${text}${/[^\n]$/.test(text) ? '\n' : ''}{}\n`, part);
    const [name, ...rest] = part.path.slice(nodes.length - 1);
    const fits = name === undefined ? part.inList && last.kind === 'list' : last.kind === 'map';
    if (!fits) refuseAsNotOurs(part.file, `"${last.id}"`);
    // Beside a changed hook of ours, a new one would make each event fire twice.
    const twin = name === undefined && last.children.find(({ start, end }) => startsSoloBot(text.slice(start, end)));
    if (twin) refuseAsNotOurs(part.file, `"${twin.id}"`);
    const leaf = part.inList && name !== undefined ? [part.value] : part.value;
    const value = rest.reduceRight((inner, key) => ({ [key]: inner }), leaf);
    return addChild(text, last, name, value, false);
  },

  remove(given, part, kept) {
    const found = find(given, part, withoutInstallPaths);
    if (!found) return given;
    let text = removeChild(given, found.parent, found.node);
    for (;;) {
      const [node, parent] = nodesOnPath(text, part).reverse();
      if (!node || !parent || !isEmpty(text, node) || kept.includes(node.id)) return json.remove(text, part, kept);
      text = removeChild(text, parent, node);
    }
  },

  containers: (text, part) => nodesOnPath(text, part).map(({ id }) => id),
  isBlank: (text) => /^\s*(\{\s*\})?\s*$/.test(text),
};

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
    if (parseToml(longer)) return longer;
    const [name = ''] = namesOf(part);
    const [parent = '', child = ''] = name.split('.');
    if (Object(present)[parent]?.[child] !== undefined) refuseAsNotOurs(part.file, `[${name}]`);
    return fail('not-ours', `TOML lets nothing be added to \`${parent} = …\`, so nothing was changed.`, {
      file: part.file,
      fix: `Write each of its entries as a table, [${parent}.NAME], and run the command again.`,
    });
  },

  // A host that edits its own file puts new tables between the markers, or drops a marker. So tables go by name.
  remove(text, part) {
    read(part.file, text);
    const names = namesOf(part);
    const written = [...part.text.matchAll(TABLE)].map(([table]) => withoutInstallPaths(table.trim()));
    const isOurs = ([table, name = '']: RegExpExecArray) =>
      names.includes(name) && (text.includes(BEGIN) || written.includes(withoutInstallPaths(table.trim())));
    const ours = [...text.matchAll(TABLE)].filter(isOurs).map(([, name]) => `${name}.`);
    const shorter = text
      .replace(TABLE, (table, name) => (ours.some((prefix) => `${name}.`.startsWith(prefix)) ? '' : table))
      .replace(new RegExp(`(^\\n)?${BEGIN}\\n?|${END}\\n?`, 'gm'), '');
    return parseToml(shorter) ? shorter : refuseAsNotOurs(part.file, `[${names.join('], [')}]`);
  },

  containers: () => [],
  isBlank: (text) => text.trim() === '',
};
