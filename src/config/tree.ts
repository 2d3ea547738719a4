import { fail } from '../diagnostics/diagnostic.ts';

/** A value in a YAML or JSON file, with its place in the text. */
export interface Node {
  kind: 'map' | 'list' | 'scalar';
  /** Its key; empty for an item of a list. */
  name: string;
  /** The keys from the top of the file, as a placeholder names it: `soloncode.models[0].apiKey`. */
  id: string;
  children: Node[];
  value?: unknown;
  /** A YAML scalar as written, since `0123` or `no` may be meant as text. */
  text?: string;
  /** In brackets, not indented. */
  flow: boolean;
  line: number;
  /** Where its key starts, where its value starts, and where that ends. */
  start: number;
  valueStart: number;
  end: number;
}

export const childId = (parent: string, name: string | number): string =>
  typeof name === 'number' ? `${parent}[${name}]` : parent ? `${parent}.${name}` : name;

export const scalarsOf = (node: Node): Node[] => (node.kind === 'scalar' ? [node] : node.children.flatMap(scalarsOf));

export const isNull = ({ kind, value }: Node): boolean => kind === 'scalar' && value === null;

export function plain(node: Node, scalar: (node: Node) => unknown): unknown {
  if (node.kind === 'scalar') return node.value === null ? null : scalar(node);
  if (node.kind === 'list') return node.children.map((child) => plain(child, scalar));
  return Object.fromEntries(node.children.map((child) => [child.name, plain(child, scalar)]));
}

/** `cause` must not quote the file, which may hold secrets. */
export const malformed = (file: string, line: number, format: string, cause: string, advice: string): never =>
  fail('bad-settings', `This is not valid ${format} (${cause}), so none of it applies.`, {
    file,
    line,
    fix: `Correct the ${format} at or just before this line. ${advice}`,
  });

/** Gives the line of an offset in `text`. */
export function lineFinder(text: string): (offset: number) => number {
  let [at, line] = [0, 1];
  // Offsets come nearly in order, so this moves a little each time.
  return (offset) => {
    for (; at < offset; at++) if (text[at] === '\n') line++;
    for (; at > offset; at--) if (text[at - 1] === '\n') line--;
    return line;
  };
}
