// Parses JSON and YAML into one kind of tree, which keeps each value's place in the text.
import { type Node as JsonNode, type ParseError, parse, parseTree, printParseErrorCode } from 'jsonc-parser';
import { type Document, isAlias, isMap, isScalar, isSeq, type ParsedNode, parseAllDocuments } from 'yaml';
import { fail } from '../diagnostics/diagnostic.ts';
import { readText } from '../workspace/read.ts';
import { childId, isNull, lineFinder, malformed, type Node } from './tree.ts';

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

const YAML_ADVICE =
  'Indent with plain spaces, follow each key with an ASCII colon and a space, and quote a value that starts with * ! or @.';

/** Aliases can make a short file endless. */
const MAX_NODES = 50_000;
const MAX_DEPTH = 40;

/** The file's documents. SolonCode reads YAML 1.1, and lets the last of two equal keys win. */
export function parseYaml(file: string, text: string): Node[] {
  const lineAt = lineFinder(text);
  const refuse = (offset: number, cause: string) => malformed(file, lineAt(offset), 'YAML', cause, YAML_ADVICE);
  let count = 0;

  function convert(document: Document, given: ParsedNode, place: Pick<Node, 'name' | 'id' | 'start'>, depth: number) {
    if (++count > MAX_NODES || depth > MAX_DEPTH) refuse(place.start, 'too large or too deep');
    const source = isAlias(given) ? (given.resolve(document) ?? refuse(place.start, 'unknown alias')) : given;
    const [valueStart, end] = given.range;
    const line = lineAt(place.start);
    const node: Node = { kind: 'scalar', ...place, children: [], flow: true, line, valueStart, end };
    if (isScalar(source)) {
      const typed = source.value instanceof Date ? source.source : source.value;
      const ownEnd = valueStart + text.slice(valueStart, end).trimEnd().length;
      return { ...node, value: typed, text: source.source, end: ownEnd };
    }
    const child = (value: unknown, name: string, id: string, start: number): Node =>
      convert(document, value as ParsedNode, { name, id, start }, depth + 1);
    if (isSeq<ParsedNode>(source)) {
      node.kind = 'list';
      node.children = source.items.map((item, index) => {
        const start = source.flow ? item.range[0] : text.lastIndexOf('-', item.range[0] - 1);
        return child(item, '', childId(place.id, index), start);
      });
    }
    if (isMap<ParsedNode, ParsedNode>(source)) {
      node.kind = 'map';
      const merged: Node[] = [];
      for (const { key, value } of source.items) {
        if (!isScalar(key) || !value) return refuse(key.range[0], 'a key without a plain name or a value');
        const name = key.source.trim();
        if (name !== '<<') node.children.push(child(value, name, childId(place.id, name), key.range[0]));
        else {
          const maps = isSeq(value) ? value.items : [value];
          merged.push(...maps.flatMap((map) => child(map, '', place.id, key.range[0]).children));
        }
      }
      for (const each of merged) if (!node.children.some(({ name }) => name === each.name)) node.children.unshift(each);
    }
    if (isAlias(given) || source.flow) return node;
    // An indented block's own range takes in the comments around it.
    const lastEnd = Math.max(valueStart, ...node.children.map((each) => each.end));
    return { ...node, flow: false, end: text.slice(0, lastEnd).trimEnd().length };
  }

  return parseAllDocuments(text, { version: '1.1', uniqueKeys: false, prettyErrors: false }).flatMap((document) => {
    const [problem] = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
    if (problem) refuse(problem.pos[0], problem.code.toLowerCase().replaceAll('_', ' '));
    const { contents } = document;
    const root = contents && convert(document, contents, { name: '', id: '', start: contents.range[0] }, 0);
    if (!root || isNull(root)) return [];
    return root.kind === 'map' ? [root] : refuse(root.start, 'no keys');
  });
}

/** A small JSON file that a person wrote, comments and trailing commas allowed. Empty if it does not exist. */
export function readJsonObject(file: string): Record<string, unknown> {
  const text = readText(file) ?? '';
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors.length === 0 && typeof value === 'object' && !Array.isArray(value)) return { ...value };
  return fail('bad-json', 'This is not a valid JSON object, so none of it applies.', {
    file,
    line: text.slice(0, errors[0]?.offset ?? 0).split('\n').length,
    fix: 'Correct it at or just before this line. Quotes, colons and commas must be the ASCII ones.',
  });
}
