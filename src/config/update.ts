// Brings a value in a settings file to a new one by changing only the items that differ.
import { isObject } from './coerce.ts';
import { isFreeForm } from './entries.ts';
import { addItem, commentsOf, moveItem, removeItem, replaceItem } from './items.ts';
import { maskText } from './secrets.ts';
import type { SettingsFile } from './settings-file.ts';
import { splice } from './splice.ts';
import type { Node } from './tree.ts';

export interface Editor {
  yaml: boolean;
  reread(text: string): SettingsFile;
  /** Throws: the change cannot be made safely. */
  refuse(): never;
}

const partsOf = (map: Record<string, unknown>) => Object.entries(map).filter(([, part]) => part !== undefined);
const childNamed = ({ children }: Node, name: string) => children.findLast((child) => child.name === name.trim());
const descendants = (node: Node): Node[] => [node, ...node.children.flatMap(descendants)];

/** Whether the file already says this. */
function says(node: Node | undefined, value: unknown): boolean {
  if (!node) return false;
  const { kind, children } = node;
  if (Array.isArray(value)) {
    return kind === 'list' && children.length === value.length && children.every((each, at) => says(each, value[at]));
  }
  if (isObject(value)) {
    const parts = partsOf(value);
    const hasAll = parts.every(([name, part]) => says(childNamed(node, name), part));
    return kind === 'map' && children.length === parts.length && hasAll;
  }
  if (kind !== 'scalar') return false;
  if (value === null || node.value === null || isFreeForm(node)) return node.value === value;
  return (node.text ?? String(node.value)) === String(value);
}

/** `isPrivate` keeps the text of a removed list item out of the file: any argument of a server may be a secret. */
export function updateValue(
  editor: Editor,
  given: string,
  parent: Node,
  old: Node,
  value: unknown,
  isPrivate: boolean,
): string {
  const { yaml } = editor;
  if (says(old, value)) return given;
  // Through an alias or `<<`, a child is written elsewhere in the file.
  const isOwn = ({ start }: Node) => start >= old.valueStart;
  const canKeep = (child: Node) => isOwn(child) || (isObject(value) && says(child, value[child.name]));
  const isSameKind = old.kind === (Array.isArray(value) ? 'list' : isObject(value) && 'map');
  const hasLayout =
    old.children.length > 0 ? old.children.some(isOwn) : /[\n*]/.test(given.slice(old.valueStart, old.end));
  if (!isSameKind || !hasLayout || !old.children.every(canKeep)) return replaceItem(given, parent, old, value, yaml);

  let [text, node] = [given, old];
  const find = (within: string): Node =>
    editor
      .reread(within)
      .everything.flatMap(descendants)
      .find(({ id, start }) => id === old.id && start === old.start) ?? editor.refuse();
  const apply = (next: string) => {
    if (next !== text) [text, node] = [next, find(next)];
  };
  const childAt = (index: number) => node.children[index] ?? editor.refuse();
  const update = (child: Node, part: unknown) => apply(updateValue(editor, text, node, child, part, isPrivate));
  function remove(index: number): void {
    const child = childAt(index);
    const isShown = !isPrivate && child.kind === 'scalar';
    const label = child.name || (isShown ? maskText(child.text ?? String(child.value)) : 'an item');
    apply(removeItem(text, node, child, yaml, label));
  }

  // Items are added first and removed last, since an indented block cannot be empty.
  if (isObject(value)) {
    const parts = partsOf(value);
    for (const [name, part] of parts) {
      const child = childNamed(node, name);
      if (child) update(child, part);
      else apply(addItem(text, node, node.children.length, name, part, yaml));
    }
    const kept = parts.map(([name]) => childNamed(node, name));
    const gone = node.children.flatMap((child, index) => (kept.includes(child) ? [] : index));
    gone.reverse().forEach(remove);
  } else if (Array.isArray(value)) {
    const isBare = (child: Node) => Object.values(commentsOf(text, node, child, yaml)).flat().length === 0;
    const places = placesOf(node.children, value, isBare);
    for (const [place, item] of value.entries()) {
      // The slot after the items that are done, and after those that will go.
      const waiting = places.findIndex((each) => each >= place);
      const [from, to] = [places.indexOf(place), waiting < 0 ? places.length : waiting];
      if (from < 0) apply(addItem(text, node, to, undefined, item, yaml));
      else if (from !== to) apply(moveItem(text, node, childAt(from), to, yaml, find));
      if (from >= 0) places.splice(from, 1);
      places.splice(to, 0, place);
      update(childAt(to), item);
    }
    for (let index = places.length - 1; index >= 0; index--) if (places[index] === GONE) remove(index);
  }
  if (node.kind === 'scalar') {
    const afterColon = text.indexOf(':', node.start + node.name.length) + 1;
    apply(splice(text, afterColon, afterColon, ` ${JSON.stringify(value)}`));
  }
  return says(node, value) ? text : editor.refuse();
}

const GONE = -1;

/** Each old item's place in the new list. An item with comments never becomes another, to which they may not apply. */
function placesOf(children: Node[], items: unknown[], isBare: (child: Node) => boolean): number[] {
  const places = children.map(() => GONE);
  const pairings: ((child: Node, at: number, item: unknown, place: number) => boolean)[] = [
    (child, _, item) => says(child, item),
    (child, _, item) => isObject(item) && ['id', 'name'].some((key) => says(childNamed(child, key), item[key])),
    (child, at, _, place) => place === (at === 0 ? 0 : (places[at - 1] ?? GONE) + 1) && isBare(child),
  ];
  for (const fits of pairings) {
    for (const [at, child] of children.entries()) {
      if (places[at] !== GONE) continue;
      places[at] = items.findIndex((item, place) => !places.includes(place) && fits(child, at, item, place));
    }
  }
  return places;
}
