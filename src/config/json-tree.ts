import { type Node as JsonNode, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { childId, lineFinder, malformed, type Node } from './tree.ts';

const JSON_ADVICE = 'Quotes, colons, commas and spaces must be the ASCII ones.';

/** The file's one object, or none if it is empty. Comments and trailing commas are allowed. */
export function parseJson(file: string, text: string): Node[] {
  const lineAt = lineFinder(text);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
    malformed(file, lineAt(errors[0].offset), 'JSON', cause.toLowerCase(), JSON_ADVICE);
  }
  if (root && root.type !== 'object') malformed(file, lineAt(root.offset), 'JSON', 'no object', JSON_ADVICE);

  const convert = (node: JsonNode, name: string, id: string, start: number): Node => ({
    kind: node.type === 'object' ? 'map' : node.type === 'array' ? 'list' : 'scalar',
    ...{ name, id, value: node.value, flow: true, line: lineAt(start) },
    ...{ start, valueStart: node.offset, end: node.offset + node.length },
    children: (node.children ?? []).map((child, index) => {
      const [key, value] = child.type === 'property' ? (child.children ?? []) : [];
      const childName = key?.value.trim() ?? '';
      return convert(value ?? child, childName, childId(id, key ? childName : index), child.offset);
    }),
  });
  return root ? [convert(root, '', '', root.offset)] : [];
}
