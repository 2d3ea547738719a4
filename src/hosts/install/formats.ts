import { parseJson } from '../../config/parse.ts';
import { addChild, removeChild } from '../../config/splice.ts';
import { type Node, plain } from '../../config/tree.ts';
import { diagnose } from '../../diagnostics/diagnostic.ts';
import { type AdditionOf, type Format, malformed, placeless, startsSoloBot, taken } from './format.ts';

type Part = AdditionOf<'json'>;

/** The file's object, and then the nodes along the part's path as far as they exist. */
function trail(text: string, { file, path }: Part): Node[] {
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
  const [above, end] = trail(text, part).slice(part.path.length - 1);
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
    const nodes = trail(text, part);
    const last = nodes.at(-1);
    if (!last) return json.add(`${text}${/[^\n]$/.test(text) ? '\n' : ''}{}\n`, part);
    const [name, ...rest] = part.path.slice(nodes.length - 1);
    const fits = name === undefined ? part.inList && last.kind === 'list' : last.kind === 'map';
    if (!fits) taken(part.file, `"${last.id}"`);
    // Beside a changed hook of ours, a new one would make each event fire twice.
    const twin = name === undefined && last.children.find(({ start, end }) => startsSoloBot(text.slice(start, end)));
    if (twin) taken(part.file, `"${twin.id}"`);
    const leaf = part.inList && name !== undefined ? [part.value] : part.value;
    const value = rest.reduceRight((inner, key) => ({ [key]: inner }), leaf);
    return addChild(text, last, name, value, false);
  },

  remove(given, part, kept) {
    const found = find(given, part, placeless);
    if (!found) return given;
    let text = removeChild(given, found.parent, found.node);
    for (;;) {
      const [node, parent] = trail(text, part).reverse();
      if (!node || !parent || !isEmpty(text, node) || kept.includes(node.id)) return json.remove(text, part, kept);
      text = removeChild(text, parent, node);
    }
  },

  containers: (text, part) => trail(text, part).map(({ id }) => id),
  isBlank: (text) => /^\s*(\{\s*\})?\s*$/.test(text),
};
