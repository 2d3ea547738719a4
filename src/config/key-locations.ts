import { holdsKeys } from './coerce.ts';
import { extend, isSection, keyOf, type Path, schemaAt, UNNAMED } from './keys.ts';
import type { Node } from './tree.ts';

/** A place in a file that sets a key, however it is spelt there. */
export interface KeyLocation {
  path: Path;
  node: Node;
  parent: Node | undefined;
  /** It holds a value, not further keys. */
  isLeaf: boolean;
  /** Locations with the same group make one entry. */
  group: string;
}

const ROOTS = ['soloncode', 'solobot'];

/** The key locations of a file, lowest first, and the parts of a `config.yml` that lie outside its section. */
export function findKeyLocations(documents: Node[], isYaml: boolean): { locations: KeyLocation[]; outside: Node[] } {
  const locations: KeyLocation[] = [];
  const outside: Node[] = [];

  function visit(node: Node, parent: Node | undefined, given: Path): void {
    const isPool = given.length === 2 && node.kind === 'scalar' && /(^|\.)skillPools\./.test(node.id);
    const path = isPool ? [...given, 'path'] : given;
    const isModelList = node.kind === 'list' && path.join() === 'models';
    const isLeaf = !isModelList && !(node.kind === 'map' && (isSection(path) || holdsKeys(schemaAt(path))));
    locations.push({ path, node, parent, isLeaf, group: keyOf(path) });
    for (const child of isLeaf ? [] : node.children) {
      const next = isModelList ? [...path, UNNAMED + child.start] : extend(path, child.name, child.kind === 'map');
      visit(child, node, next);
    }
  }

  for (const document of documents) {
    if (!isYaml) visit(document, undefined, []);
    for (const node of isYaml ? document.children : []) {
      const [root = '', ...rest] = node.name.split('.');
      if (!ROOTS.includes(root)) outside.push(node);
      else visit(node, document, rest.length > 0 ? extend([], rest.join('.'), node.kind === 'map') : []);
    }
  }
  const rank = ({ node }: KeyLocation) =>
    (node.id.startsWith('solobot') ? 2 : 0) - (node.id.endsWith('maxSteps') ? 1 : 0);
  return { locations: locations.toSorted((a, b) => rank(a) - rank(b)), outside };
}

/** Gives the models of a list, and `chatModel`, the names that their fields hold. */
export function nameModels(locations: KeyLocation[], textOf: (node: Node) => string): KeyLocation[] {
  const names = new Map<string, string>();
  for (const field of ['model', 'name']) {
    for (const { path, group, node } of locations) {
      const name = path[1]?.startsWith(UNNAMED) && path[2] === field && node.value !== null && textOf(node).trim();
      if (name) names.set(group, name);
    }
  }
  return locations.map((location) =>
    location.path[1]?.startsWith(UNNAMED)
      ? { ...location, path: location.path.with(1, names.get(location.group) ?? '') }
      : location,
  );
}
