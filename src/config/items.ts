// Adds, moves and removes one item of a list or a map, in the style of its neighbours and with its comments.
import { stringify } from 'yaml';
import { isObject } from './coerce.ts';
import { type Comment, commentsIn } from './comments.ts';
import {
  addChild,
  commaAfter,
  indentAt,
  json,
  lineEnd,
  lineStart,
  removeChild,
  replaceValue,
  splice,
} from './splice.ts';
import { isNull, type Node } from './tree.ts';

/** Marks where an item was, so that its comments are not read as the next item's. */
const REMOVED = 'removed:';

const startsLine = (text: string, at: number): boolean => !text.slice(lineStart(text, at), at).trim();
const onOneLine = (text: string, from: number, to: number): boolean => !text.slice(from, to).includes('\n');
const sources = (comments: Comment[]): string[] => comments.map(({ source }) => source);
const cut = (text: string, comments: Comment[]): string =>
  comments.reduceRight((rest, { start, end }) => splice(rest, start, end), text);

/** The indent of a new line that belongs with what is at `at`. */
function indentFor(text: string, parent: Node, at: number): string {
  if (!parent.flow) return ' '.repeat(at - lineStart(text, at));
  const indent = indentAt(text, at);
  return onOneLine(text, parent.valueStart, at) ? indent + (indent[0] === '\t' ? '\t' : '  ') : indent;
}

/** An item's comments: those straight before it, within it, and after it on its line. */
export function commentsOf(text: string, parent: Node, node: Node, yaml: boolean) {
  const all = commentsIn(text, yaml);
  const next = parent.children[parent.children.indexOf(node) + 1];
  // In `"a", /* b */ "b"` the comment is the next item's.
  const gap = next && onOneLine(text, node.end, next.start) ? /^[ \t]*$/ : /^[ \t,]*$/;
  const beside: Comment[] = [];
  for (const comment of all.filter(({ start }) => start >= node.end)) {
    if (!gap.test(text.slice(beside.at(-1)?.end ?? node.end, comment.start))) break;
    beside.push(comment);
  }
  const above: Comment[] = [];
  for (const comment of all.filter(({ end }) => end <= node.start).reverse()) {
    const touches = /^[ \t]*\n?[ \t]*$/.test(text.slice(comment.end, above[0]?.start ?? node.start));
    const isOwn = startsLine(text, comment.start) || onOneLine(text, comment.end, node.start);
    const isDeeper = !parent.flow && indentAt(text, comment.start).length > indentFor(text, parent, node.start).length;
    if (!touches || !isOwn || isDeeper || comment.source.includes(REMOVED)) break;
    above.unshift(comment);
  }
  return { above, inside: all.filter(({ start }) => node.start < start && start < node.end), beside };
}

/** Quoted as `like` is, where YAML allows that. */
function yamlScalar(value: unknown, inFlow: boolean, like = ''): string {
  if (typeof value !== 'string' || like === '"' || /\p{C}/u.test(value)) return json(value);
  if (like === "'") return `'${value.replaceAll("'", "''")}'`;
  const isPlain = stringify(value, { version: '1.1', lineWidth: 0 }) === `${value}\n`;
  return isPlain && !(inFlow && /[,:[\]{}]/.test(value)) ? value : json(value);
}

const hasItems = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && Object.keys(value).length > 0;

function blockLines(value: object, indent: string): string {
  const items = Object.entries(value).map(([name, part]) =>
    blockItem(isObject(value) ? name : undefined, part, indent),
  );
  return items.map((item) => `\n${indent}${item}`).join('');
}

function blockItem(name: string | undefined, value: unknown, indent: string, like?: string): string {
  const written = hasItems(value) ? blockLines(value, `${indent}  `) : ` ${yamlScalar(value, false, like)}`;
  return name === undefined ? `- ${written.trimStart()}` : `${yamlScalar(name, false)}:${written}`;
}

/** Adds a key to a map, or with no `name` an item to a list, before the child at `index`. */
export function addItem(
  text: string,
  parent: Node,
  index: number,
  name: string | undefined,
  value: unknown,
  yaml: boolean,
) {
  const near = parent.children[index - 1] ?? parent.children[index];
  if (!near) return addChild(text, parent, name, value, yaml);
  const like = typeof near.value === 'string' ? text[near.valueStart] : '';
  const indent = indentFor(text, parent, near.start);
  if (!parent.flow) return insert(text, parent, index, yaml, blockItem(name, value, indent, like));
  const key = name === undefined ? '' : `${yaml ? yamlScalar(name, true, text[near.start]) : json(name)}: `;
  const written = yaml ? yamlScalar(value, true, like) : json(value, startsLine(text, near.start) ? indent : undefined);
  return insert(text, parent, index, yaml, key + written);
}

function insert(
  text: string,
  parent: Node,
  index: number,
  yaml: boolean,
  item: string,
  above: string[] = [],
  beside: string[] = [],
) {
  const [previous, next] = [parent.children[index - 1], parent.children[index]];
  const near = previous ?? (next as Node);
  const theirs = commentsOf(text, parent, near, yaml);
  const indent = indentFor(text, parent, near.start);
  const newLine = `\n${indent}`;
  const written = (comma: string) => [...above, [item + comma, ...beside].join(' ')].join(newLine);
  const hasComments = above.length + beside.length > 0;
  if (!previous) {
    const at = theirs.above[0]?.start ?? near.start;
    const isAlone = !parent.flow || hasComments || startsLine(text, at);
    const opening = above.length > 0 && !startsLine(text, at) ? newLine : '';
    return splice(text, at, at, opening + written(parent.flow ? ',' : '') + (isAlone ? newLine : ' '));
  }
  if (!parent.flow) {
    // What is commented out at the end of the item before stays with that item.
    const dashes = previous.kind === 'list' ? String.raw`|#\s*- ` : '';
    const end = lineEnd(text, previous.end);
    const at = end + (new RegExp(`^(\n${indent}( +#${dashes}).*)*`).exec(text.slice(end))?.[0].length ?? 0);
    return splice(text, at, at, newLine + written(''));
  }
  const comma = commaAfter(text, previous);
  const hasComma = comma !== undefined && onOneLine(text, previous.end, comma);
  const at = Math.max(theirs.beside.at(-1)?.end ?? previous.end, hasComma ? comma + 1 : 0);
  const endsLine = !text.slice(at, lineEnd(text, at)).trim();
  const isAlone = hasComments || (endsLine && (startsLine(text, previous.start) || theirs.beside.length > 0));
  const added = (isAlone ? newLine : ' ') + written(hasComma ? ',' : '') + (hasComments && !endsLine ? newLine : '');
  const longer = splice(text, at, at, added);
  return hasComma ? longer : splice(longer, previous.end, previous.end, ',');
}

/** Removes an item, and the comments before and after it. */
function takeOut(text: string, parent: Node, node: Node, above: Comment[], beside: Comment[]): string {
  const rest = cut(text, beside);
  const end = lineEnd(rest, node.end);
  const trimmed = beside.length > 0 ? splice(rest, node.end, end, rest.slice(node.end, end).trimEnd()) : rest;
  const whole = { ...node, start: above[0]?.start ?? node.start };
  return removeChild(
    trimmed,
    { ...parent, children: parent.children.map((each) => (each === node ? whole : each)) },
    whole,
  );
}

/** Moves an item of a list up to `index`. `again` finds the list in a changed text. */
export function moveItem(
  text: string,
  parent: Node,
  node: Node,
  index: number,
  yaml: boolean,
  again: (text: string) => Node,
) {
  const { above, beside } = commentsOf(text, parent, node, yaml);
  const shorter = takeOut(text, parent, node, above, beside);
  return insert(
    shorter,
    again(shorter),
    index,
    yaml,
    text.slice(node.start, node.end),
    sources(above),
    sources(beside),
  );
}

/** Puts whole lines before an item. Gives the text, and how far the item has moved. */
function writeBefore(text: string, parent: Node, node: Node, lines: string[]): [string, number] {
  const newLine = `\n${indentFor(text, parent, node.start)}`;
  const opening = lines.length > 0 && parent.flow && !startsLine(text, node.start) ? newLine : '';
  const added = opening + lines.map((line) => line + newLine).join('');
  return [splice(text, node.start, node.start, added), added.length];
}

const moved = (node: Node, by: number): Node => ({
  ...node,
  ...{ start: node.start + by, valueStart: node.valueStart + by, end: node.end + by },
});

/** Its comments stay, with a line that names it by `label`. With `whole`, those below its first line go with it. */
export function removeItem(text: string, parent: Node, node: Node, yaml: boolean, label: string, whole = false) {
  const { above, inside, beside } = commentsOf(text, parent, node, yaml);
  const stays = ({ start }: Comment) => !whole || onOneLine(text, node.start, start);
  const [within, after] = [inside.filter(stays), parent.flow ? beside : beside.filter(stays)];
  const note = [
    yaml ? '#' : '//',
    REMOVED,
    label.replace(/\s+/g, ' '),
    ...sources(after).map((each) => each.replace(/\s*\n\s*/g, ' ')),
  ];
  const lines = above.length + within.length + after.length > 0 ? [...sources(within), note.join(' ')] : [];
  const [noted, by] = writeBefore(text, parent, node, lines);
  const item = moved(node, by);
  const children = parent.children.map((each) => (each === node ? item : each));
  const shifted = beside.map((comment) => ({ ...comment, start: comment.start + by, end: comment.end + by }));
  return takeOut(noted, { ...parent, children }, item, [], shifted);
}

/** Writes a value anew. The comments within the old one go above it. */
export function replaceItem(text: string, parent: Node, node: Node, value: unknown, yaml: boolean): string {
  if (!parent.flow && isNull(node) && !node.text && node.name && hasItems(value)) {
    const at = lineEnd(text, node.start);
    return splice(text, at, at, blockLines(value, `${indentFor(text, parent, node.start)}  `));
  }
  const within = commentsOf(text, parent, node, yaml).inside.filter(({ start }) => start > node.valueStart);
  const [noted, by] = writeBefore(text, parent, node, sources(within));
  const item = moved(node, by);
  if (!yaml || !node.flow || node.valueStart === node.end) return replaceValue(noted, item, value, yaml);
  return splice(noted, item.valueStart, item.end, yamlScalar(value, parent.flow, text[node.valueStart]));
}
