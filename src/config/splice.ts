// Edits of YAML and JSON text that touch nothing else. Both libraries' own editors move or drop comments and
// re-indent. Values are written as JSON, which is valid YAML too.
import type { Node } from './tree.ts';

const NEXT_COMMA = /^(?:\s|(?:\/\/|#).*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*,/;

export const splice = (text: string, start: number, end: number, put = ''): string =>
  text.slice(0, start) + put + text.slice(end);

export const lineStart = (text: string, at: number): number => text.slice(0, at).lastIndexOf('\n') + 1;
export const lineEnd = (text: string, at: number): number => `${text}\n`.indexOf('\n', at);
export const indentAt = (text: string, at: number): string =>
  /^[ \t]*/.exec(text.slice(lineStart(text, at)))?.[0] ?? '';

export function commaAfter(text: string, node: Node | undefined): number | undefined {
  const gap = node && NEXT_COMMA.exec(text.slice(node.end))?.[0];
  return node && gap ? node.end + gap.length - 1 : undefined;
}

/** With `indent`, an object or a list takes several lines. */
export function json(value: unknown, indent?: string): string {
  if (indent === undefined) return JSON.stringify(value);
  return JSON.stringify(value, null, indent.includes('\t') ? '\t' : 2).replaceAll('\n', `\n${indent}`);
}

export function replaceValue(text: string, node: Node, value: unknown, isYaml: boolean): string {
  const written = json(value, isYaml ? undefined : indentAt(text, node.start));
  const isBesideKey = node.flow && node.valueStart < node.end;
  if (isBesideKey || !node.name) return splice(text, node.valueStart, node.end, written);
  // An indented or missing value: the new one goes straight after the colon, before any comment.
  const afterColon = text.indexOf(':', node.start + node.name.length) + 1;
  const gap = text.slice(afterColon, node.valueStart);
  return splice(text, afterColon, node.end, ` ${written}${node.flow ? gap : gap.trimEnd()}`);
}

/** Adds a key to a map, or with no `name` an item to a list. */
export function addChild(text: string, parent: Node, name: string | undefined, value: unknown, isYaml: boolean) {
  const key = name === undefined ? '' : `${isYaml && /^[a-z][\w.-]*$/i.test(name) ? name : JSON.stringify(name)}: `;
  const last = parent.children.at(-1);
  if (!parent.flow && last) {
    const indent = ' '.repeat(last.start - lineStart(text, last.start));
    const at = lineEnd(text, last.end);
    return splice(text, at, at, `\n${indent}${key || '- '}${json(value)}`);
  }
  const close = parent.end - 1;
  const at = text.slice(0, close).trimEnd().length;
  const outer = indentAt(text, parent.valueStart);
  const indent =
    last && last.line > parent.line ? indentAt(text, last.start) : outer + (outer[0] === '\t' ? '\t' : '  ');
  const closesBelow = text.slice(at, close).includes('\n');
  const added =
    closesBelow || (!last && !isYaml)
      ? `\n${indent}${key}${json(value, isYaml ? undefined : indent)}${closesBelow ? '' : `\n${outer}`}`
      : ` ${key}${json(value)}`;
  const longer = splice(text, at, at, added);
  return last && commaAfter(text, last) === undefined ? splice(longer, last.end, last.end, ',') : longer;
}

export function removeChild(text: string, parent: Node, node: Node): string {
  const own = parent.flow ? commaAfter(text, node) : undefined;
  const before = parent.flow ? commaAfter(text, parent.children[parent.children.indexOf(node) - 1]) : undefined;
  let edited = splice(own === undefined ? text : splice(text, own, own + 1), node.start, node.end);
  const [start, end] = [lineStart(edited, node.start), lineEnd(edited, node.start)];
  const [left, right] = [edited.slice(start, node.start), edited.slice(node.start, end)];
  if (!(left + right).trim()) edited = splice(edited, start, end + 1);
  else if (!left.trim() || (own !== undefined && right.trim()))
    edited = splice(edited, node.start, end, right.trimStart());
  else if (parent.flow) edited = splice(edited, start, node.start, left.trimEnd());
  return own === undefined && before !== undefined ? splice(edited, before, before + 1) : edited;
}
